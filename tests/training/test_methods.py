import math
from dataclasses import replace

import pytest
import torch

from slgpn.training.methods.anil import Anil
from slgpn.training.methods.cnn import Cnn
from slgpn.training.methods.dann import mean_discrepancy
from slgpn.training.methods.isspn import Isspn
from slgpn.training.methods.maml import Maml
from slgpn.training.methods.meta_sgd import MetaSgd
from slgpn.training.methods.protonet import ProtoNet
from slgpn.training.methods.sl_gpn import SlGpn
from slgpn.training.recipe import Recipe

ONE_STEP = Recipe(inner_steps=1, inner_rate=0.5, alpha=1)
APART = [(0, 1, 0), (1, 1, 1)]


def sigmoid(value):
    return 1 / (1 + math.exp(-value))


def first_class(method, episode):
    return method.predict(episode)[0, 0].item()


def test_gaussian_prototypes_weigh_by_precision_in_classes_of_unequal_size(line, episode):
    # The first centre is (1*0 + 3*4) / 4 = 3, with the mean precision 2. The second is 1, with 1.
    task = episode([(0, 1, 0), (4, 3, 0), (1, 1, 1)], [(2, 9, 0)])
    assert first_class(SlGpn(line, Recipe(), 2), task) == pytest.approx(sigmoid(1 - 2))


def test_protonet_ignores_the_precision(line, episode):
    task = episode([(0, 1, 0), (4, 3, 0), (1, 1, 1)], [(2, 9, 0)])
    assert first_class(ProtoNet(line, Recipe(), 2), task) == pytest.approx(sigmoid(1 - 0))


def test_fine_tuning_takes_one_gradient_step_on_the_support_set(line, episode):
    # The support loss is log(1 + exp(-w^2)), whose slope at w = 1 is -2 sigmoid(-1).
    tuned = 1 + 0.5 * 2 * sigmoid(-1)
    answer = first_class(SlGpn(line, ONE_STEP, 2), episode(APART, [(0, 1, 0)]))
    assert answer == pytest.approx(sigmoid(tuned**2))
    assert line.weight.item() == 1


def test_the_outer_gradient_flows_through_the_inner_step(line, episode):
    def outer_loss(weight):
        tuned = weight + 0.5 * 2 * weight * sigmoid(-(weight**2))
        return -math.log(sigmoid(tuned**2))

    SlGpn(line, ONE_STEP, 2).loss(episode(APART, [(0, 1, 0)])).backward()
    slope = (outer_loss(1 + 1e-6) - outer_loss(1 - 1e-6)) / 2e-6
    assert line.weight.grad.item() == pytest.approx(slope, rel=1e-4)


@pytest.mark.parametrize("method", [SlGpn, Isspn])
def test_unlabelled_samples_move_the_boundary(method, line, episode):
    support, query = [(0, 1, 0), (10, 1, 1)], [(5.5, 1, 0)]
    plain, purified = (
        first_class(method(line, Recipe(), 2), episode(support, query, unlabelled))
        for unlabelled in ([], [(3, 1, 0)] * 4)
    )
    assert plain < 0.5 < purified


@pytest.mark.parametrize("method", [Maml, Anil, MetaSgd])
def test_a_step_from_the_zero_head_points_each_class_at_its_sample(method, line, episode):
    # With the gain of 3, the rows' gradients are -3/2 and 3/2. Half a step gives 3/4 and -3/4.
    task = episode([(1, 1, 0), (-1, 1, 1)], [(0.2, 1, 0)])
    assert first_class(method(line, ONE_STEP, 2), task) == pytest.approx(sigmoid(3 * 0.2 * 1.5))


def test_meta_sgd_learns_its_step_sizes(line, episode):
    method = MetaSgd(line, ONE_STEP, 2)
    method.loss(episode([(1, 1, 0), (-1, 1, 1)], [(0.2, 1, 0)])).backward()
    assert method.step_sizes[-1].grad.item() == pytest.approx(-3 * 0.2 * 3 * sigmoid(-0.9))


def test_fine_tuning_overrules_a_classifiers_head(line, episode):
    task = episode([(1, 1, 0), (-1, 1, 1)], [(1, 1, 0)])
    method = Cnn(line, Recipe(), 2)
    method.head.load_state_dict({"weight": torch.tensor([[-1.0], [1.0]]), "bias": torch.zeros(2)})
    assert first_class(method, task) == pytest.approx(sigmoid(-2))
    method.recipe = replace(ONE_STEP, inner_steps=20)
    assert first_class(method, task) > 0.8


def test_the_discrepancy_of_two_points():
    # The mean squared distance is 2, so the kernel between the points is exp(-4 / 2).
    discrepancy = mean_discrepancy(torch.tensor([[0.0]]), torch.tensor([[2.0]]))
    assert discrepancy.item() == pytest.approx(2 - 2 * math.exp(-2))
