"""The SL-GPN paper's tables, its published figures, and the grid of runs behind ours."""

from dataclasses import replace
from itertools import permutations

from torch import Tensor, ones_like

from slgpn.training.backbones import BACKBONES, Backbone, PaperBackbone, SpectralBackbone
from slgpn.training.methods.anil import Anil
from slgpn.training.methods.base import Weights
from slgpn.training.methods.cnn import Cnn
from slgpn.training.methods.maml import Maml
from slgpn.training.methods.meta_sgd import MetaSgd
from slgpn.training.methods.protonet import ProtoNet
from slgpn.training.methods.relation_net import RelationNet
from slgpn.training.methods.sl_gpn import SlGpn
from slgpn.training.papers.sl_gpn_protocol import Cell, WithTargetSupport
from slgpn.training.papers.study import Row, Size, Table, baseline_row, learner_row
from slgpn.training.papers.trials import Learner, ServedLearner
from slgpn.training.recipe import Recipe

CLEAN, NOISY, ONE_SHOT = Cell(wrong_per_class=0), Cell(wrong_per_class=3), Cell(n_shot=1)
KEY_CELLS = frozenset({CLEAN, NOISY, ONE_SHOT})
TRANSFERS = {f"{a} to {b} hp": (f"{a}hp", f"{b}hp") for a, b in permutations(range(3), 2)}

TABLES = (
    Table(
        "Table 3: share of wrong labels",
        {f"{10 * wrong}%": Cell(wrong_per_class=wrong) for wrong in (3, 2, 1, 0)},
        {
            "SL-GPN": (79.26, 82.29, 83.36, 99.80),
            "CNN-FT": (33.63, 38.54, 34.43, 95.87),
            "ProtoNet": (40.09, 36.71, 38.90, 97.96),
            "RelationNet": (54.88, 63.24, 55.75, 98.75),
            "Meta-SGD": (40.09, 36.71, 38.90, 98.25),
            "MAML": (69.92, 79.85, 68.29, 98.36),
            "ANIL": (62.51, 55.20, 59.49, 97.58),
        },
    ),
    Table(
        "Table 4: shots, with one label wrong",
        {f"{n_shot}-shot": Cell(n_shot=n_shot) for n_shot in (1, 3, 5, 10, 20)},
        {
            "SL-GPN": (99.13, 99.54, 99.67, 99.80, 99.95),
            "CNN-FT": (89.63, 93.46, 94.15, 95.87, 97.98),
            "ProtoNet": (94.34, 94.65, 96.78, 97.96, 98.25),
            "RelationNet": (95.68, 97.23, 97.68, 98.75, 99.64),
            "Meta-SGD": (96.23, 96.25, 97.35, 98.25, 98.75),
            "MAML": (96.38, 96.83, 98.28, 98.36, 99.64),
            "ANIL": (95.52, 96.75, 97.75, 97.58, 98.55),
        },
    ),
    Table(
        "Load transfers, with five support samples a class from the target load",
        {name: WithTargetSupport(source=a, target=b) for name, (a, b) in TRANSFERS.items()},
        {
            "SL-GPN": (98.97, 98.95, 99.55, 99.97, 99.85, 99.14, 99.41),
            "CNN-FT": (81.00, 87.90, 85.34, 85.60, 86.83, 85.28, 85.33),
            "ProtoNet": (94.51, 94.55, 91.95, 95.50, 94.15, 93.75, 94.07),
            "RelationNet": (95.17, 98.13, 97.30, 97.26, 96.35, 96.96, 96.86),
        },
        with_mean=True,
    ),
    Table(
        "Load transfers, with no sample from the target load",
        {name: Cell(source=a, target=b) for name, (a, b) in TRANSFERS.items()},
        with_mean=True,
    ),
)

# The paper's optimiser, in far fewer than its 30,000 episodes.
RECIPES: dict[type[Backbone], Recipe] = {
    SpectralBackbone: Recipe(episodes=100, epoch=10),
    PaperBackbone: Recipe(episodes=360, epoch=30, n_shot=2, n_query=2, rotate=True),
}
SERVED_EPISODES, SERVED_EPOCH = 40, 10
# A run costs a minute there, so each ablation runs only in the cell that it should decide.
ON_PAPER_BACKBONE = {
    "SL-GPN": KEY_CELLS,
    "no-soft-labels": frozenset({NOISY}),
    "no-rotation": frozenset({CLEAN}),
}


class WithoutPrecision(SlGpn):
    def embed(
        self, *parts: Tensor, weights: Weights | None = None
    ) -> tuple[tuple[Tensor, ...], tuple[Tensor, ...]]:
        embeddings, precisions = super().embed(*parts, weights=weights)
        return embeddings, tuple(map(ones_like, precisions))


def learners(backbone: type[Backbone]) -> dict[str, Learner]:
    recipe = RECIPES[backbone]
    stepping = replace(recipe, inner_steps=3, inner_rate=0.05)
    rotation = {"no-rotation": Learner(backbone, replace(recipe, rotate=False))}
    return {
        "default": ServedLearner(
            backbone, replace(backbone.recipe, episodes=SERVED_EPISODES, epoch=SERVED_EPOCH)
        ),
        "SL-GPN": Learner(backbone, recipe),
        "no-soft-labels": Learner(backbone, replace(recipe, alpha=1.0)),
        "no-precision": Learner(backbone, recipe, WithoutPrecision),
        **(rotation if recipe.rotate else {}),
        "inner-update": Learner(backbone, replace(recipe, inner_steps=1)),
        "CNN-FT": Learner(backbone, replace(recipe, inner_steps=100, inner_rate=0.5), Cnn),
        "ProtoNet": Learner(backbone, recipe, ProtoNet),
        "RelationNet": Learner(backbone, recipe, RelationNet),
        "Meta-SGD": Learner(backbone, replace(stepping, inner_steps=1), MetaSgd),
        "MAML": Learner(backbone, stepping, Maml),
        "ANIL": Learner(backbone, stepping, Anil),
    }


def rows(size: Size, backbone: str | None = None) -> list[Row]:
    """Every method on `backbone`. By default on `spectral`, and SL-GPN on `paper` as well."""
    kind = BACKBONES[backbone] if backbone else SpectralBackbone
    grid = [baseline_row(size, 10)]
    for name, learner in learners(kind).items():
        everywhere = size == "full" or (name == "default" and kind is SpectralBackbone)
        n_seeds, cells = (10, None) if everywhere else (3, KEY_CELLS)
        grid.append(learner_row(name, learner, size, n_seeds, cells))
    if backbone is None:
        paper = learners(PaperBackbone)
        grid += [
            learner_row(name, paper[name], size, *((10, None) if size == "full" else (3, cells)))
            for name, cells in ON_PAPER_BACKBONE.items()
        ]
    return grid
