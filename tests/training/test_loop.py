import pytest
import torch

from slgpn.errors import InvalidInput, SetupError
from slgpn.training.devices import choose_device, repeatable
from slgpn.training.loop import Fit, fit
from slgpn.training.methods.base import Method
from slgpn.training.methods.sl_gpn import SlGpn
from slgpn.training.recipe import Recipe


class Slope(Method):
    """Under a constant gradient, each step of Adam is exactly its learning rate."""

    def loss(self, episode):
        return -self.backbone.weight * episode.query[0, 0, 0]


@pytest.fixture
def draw(episode):
    return lambda x=1: episode([(0, 1, 0), (2, 1, 1)], [(x, 1, 0)])


def test_the_learning_rate_halves_at_even_intervals(line, draw):
    fit(Slope(line, Recipe(episodes=6, halvings=2, learning_rate=0.4), 2), draw)
    assert line.weight.item() == pytest.approx(1 + 2 * (0.4 + 0.2 + 0.1))


def test_training_stops_early_and_goes_back_to_the_best_weights(line, draw):
    recipe = Recipe(episodes=100, halvings=0, learning_rate=0.1, epoch=2, patience=3)
    run = fit(Slope(line, recipe, 2), draw, validate=lambda _: 1 - abs(line.weight.item() - 1.4))
    assert run == Fit(episodes=10, kept=4)
    assert line.weight.item() == pytest.approx(1.4)


def test_training_that_only_harms_leaves_the_starting_weights(line, draw):
    run = fit(Slope(line, Recipe(epoch=1), 2), draw, validate=lambda _: 2 - line.weight.item())
    assert (run.kept, line.weight.item()) == (0, 1)


def test_progress_counts_every_episode(line, draw):
    seen = []
    fit(Slope(line, Recipe(episodes=3, epoch=2), 2), draw, report=lambda *a: seen.append(a[:2]))
    assert seen == [(1, 3), (2, 3), (3, 3)]


def test_soft_labels_are_renewed_after_an_epoch(line, draw):
    method = SlGpn(line, Recipe(episodes=1, epoch=1), 2)
    fit(method, lambda: draw(0))
    assert method.soft_labels.matrix[0, 0] == pytest.approx(torch.tensor(4.0).sigmoid())


def test_divergence_is_an_error(line, draw):
    with pytest.raises(InvalidInput, match="diverged in episode 1"):
        fit(Slope(line, Recipe(), 2), lambda: draw(float("nan")))


def test_a_seeded_block_repeats_and_leaves_the_callers_generator_alone():
    before, draws = torch.get_rng_state(), []
    for seed in (1, 1, 2):
        with repeatable(seed):
            draws.append(torch.rand(()).item())
    assert draws[0] == draws[1] != draws[2]
    assert torch.get_rng_state().equal(before)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_cuda_is_never_silently_replaced():
    assert choose_device("auto").type == "cpu"
    with pytest.raises(SetupError, match="--device cpu"):
        choose_device("cuda")
