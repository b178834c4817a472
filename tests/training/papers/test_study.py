import json
from dataclasses import dataclass, replace

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from slgpn.cli.main import app
from slgpn.errors import InvalidInput
from slgpn.evaluation.manifest import write_manifest
from slgpn.training.backbones import SpectralBackbone
from slgpn.training.papers import isspn, sl_gpn
from slgpn.training.papers.study import Row, Table, run_study, select

CPU = torch.device("cpu")
TABLE = Table("Table", {"clean": sl_gpn.CLEAN, "noisy": sl_gpn.NOISY}, with_mean=True)


@dataclass(frozen=True)
class Guess:
    """Gets 10% of the 600 test windows wrong for each step of the seed."""

    def __call__(self, trial, seed, device):
        return np.where(np.arange(600) < 60 * seed, -1, trial.test.labels)


@pytest.fixture
def study(loads, tmp_path):
    row = Row("guess", None, Guess(), episodes=0, n_seeds=3)
    return lambda entries=loads, **options: run_study(
        [TABLE], [row], entries, folder=tmp_path, device=CPU, **options
    )


def reproduce(*arguments):
    return CliRunner().invoke(app, ["reproduce", *map(str, arguments)], catch_exceptions=False)


def test_a_score_is_the_mean_and_spread_over_the_seeds(study):
    scores = study().tables[0].rows[0].scores
    assert list(scores) == ["clean", "noisy", "mean"]
    assert (scores["mean"].runs, scores["mean"].mean, scores["mean"].std) == ([100, 90, 80], 90, 10)


def test_an_interrupted_study_goes_on_where_it_stopped(study):
    def interrupt(done, total, detail):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study(report=interrupt)
    resumed, fresh = study(), study(fresh=True)
    assert (resumed.resumed, fresh.resumed) == (4, 0)
    assert resumed.tables == fresh.tables


def test_other_data_does_not_reuse_a_result(study, loads):
    study()
    assert study([replace(e, recording=e.recording.cut(1, 60_000)) for e in loads]).resumed == 0


def test_an_unknown_method_is_refused_with_the_choices():
    with pytest.raises(InvalidInput, match=r"no method 'svm'.*ProtoNet"):
        select(sl_gpn.rows("quick"), ["SVM"])


@pytest.mark.parametrize("name", sl_gpn.learners(SpectralBackbone))
def test_every_method_learns_three_clear_classes(loads, name):
    learner, trial = sl_gpn.learners(SpectralBackbone)[name], sl_gpn.CLEAN(loads, 0)
    learner = replace(learner, recipe=replace(learner.recipe, episodes=40))
    assert (learner(trial, 0, CPU) == trial.test.labels).mean() > 0.8


@pytest.mark.parametrize("name", ["ISSPN-5", "DaNN"])
def test_the_block_encoder_learns_with_unlabelled_samples(speeds, name):
    tables = isspn.tables(speeds, ["normal", "outer"])
    learner = select(isspn.rows("quick", *tables), [name])[-1].predict
    trial = tables[0].cells["4"](speeds, 0)
    assert (learner(trial, 0, CPU) == trial.test.labels).mean() > 0.8


def test_the_command_prints_our_figures_beside_the_published_ones(loads, tmp_path):
    manifest = write_manifest(loads, tmp_path / "data")
    command = ("sl-gpn", manifest, "--quick", "--method", "protonet", "--runs", tmp_path / "runs")
    table = json.loads(reproduce(*command, "--json").stdout)["tables"][0]
    assert table["published"]["SL-GPN"]["30%"] == 79.26
    text = reproduce(*command).stdout
    assert f"{table['rows'][0]['scores']['30%']['mean']:.2f}" in text
    assert "3 of them had finished earlier" in text


def test_without_a_manifest_the_command_says_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InvalidInput, match="slgpn datasets fetch cwru"):
        reproduce("sl-gpn")
