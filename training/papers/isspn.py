"""The ISSPN paper's two experiments, and the grid of runs behind our figures."""

from collections.abc import Sequence
from dataclasses import replace

from slgpn.errors import InvalidInput
from slgpn.evaluation.manifest import Entry
from slgpn.training.backbones.blocks import BlockEncoder
from slgpn.training.methods.cnn import Cnn
from slgpn.training.methods.dann import Dann
from slgpn.training.methods.isspn import Isspn
from slgpn.training.methods.protonet import ProtoNet
from slgpn.training.papers.isspn_protocol import Cell
from slgpn.training.papers.study import Row, Size, Table, baseline_row, learner_row
from slgpn.training.papers.trials import Learner

PUBLISHED_ACCURACY = 98.64
"""The one figure in the paper's text: three classes, one labelled sample at each speed."""
METHODS = {
    "ISSPN-1": (Isspn, 1),
    "ISSPN-5": (Isspn, 5),
    "CNN": (Cnn, 0),
    "DaNN": (Dann, 5),
    "ProtoNet": (ProtoNet, 0),
}
"""Each with its unlabelled samples a class."""
ONE_SPEED_EPISODES = 80


def tables(entries: Sequence[Entry], across_speeds: Sequence[str]) -> tuple[Table, Table]:
    """The classes `across_speeds` at every condition, then all classes at the fastest."""
    if len(set(across_speeds)) < max(len(across_speeds), 2):
        raise InvalidInput("Name at least two different classes, each once.", field="label")
    labels = tuple(sorted({entry.label for entry in entries}))
    conditions = tuple(dict.fromkeys(entry.condition for entry in entries))
    fastest = max(entries, key=lambda entry: entry.recording.rpm or 0).condition
    return (
        Table(
            f"{len(across_speeds)} classes at {len(conditions)} speeds: labelled samples a speed",
            {str(n): Cell(tuple(across_speeds), conditions, n, 100) for n in (1, 2, 3, 4)},
            {"ISSPN": (PUBLISHED_ACCURACY, None, None, None)},
        ),
        Table(
            f"{len(labels)} classes at one speed: labelled samples",
            {str(n): Cell(labels, (fastest,), n, 200) for n in (5, 10, 20, 30)},
        ),
    )


def rows(size: Size, across_speeds: Table, one_speed: Table) -> list[Row]:
    grid = []
    for table, episodes, standard_seeds in (
        (across_speeds, BlockEncoder.recipe.episodes, 5),
        (one_speed, ONE_SPEED_EPISODES, 3),
    ):
        cells = frozenset(table.cells.values())
        n_seeds = 10 if size == "full" else standard_seeds
        grid.append(baseline_row(size, n_seeds, cells))
        for name, (method, n_unlabelled) in METHODS.items():
            recipe = replace(BlockEncoder.recipe, episodes=episodes, n_unlabelled=n_unlabelled)
            learner = Learner(BlockEncoder, recipe, method)
            grid.append(learner_row(name, learner, size, n_seeds, cells))
    return grid
