import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from slgpn.training.soft_labels import OnlineSoftLabels

BOTH = torch.tensor([0, 1])


def after_epoch(n_classes, probabilities, labels, classes, alpha=0.5):
    soft_labels = OnlineSoftLabels(n_classes, alpha=alpha)
    soft_labels.record(torch.tensor(probabilities).log(), torch.tensor(labels), classes)
    soft_labels.end_epoch()
    return soft_labels


def loss(soft_labels, probabilities, label, classes=BOTH):
    return soft_labels.loss(
        torch.tensor([probabilities]).log(), torch.tensor([label]), classes
    ).item()


def test_the_first_epoch_mixes_the_hard_label_with_a_uniform_one():
    expected = -0.75 * math.log(0.8) - 0.25 * math.log(0.2)
    assert loss(OnlineSoftLabels(2, alpha=0.5), [0.8, 0.2], 0) == pytest.approx(expected)


def test_at_alpha_one_the_loss_is_the_hard_one():
    assert loss(OnlineSoftLabels(2, alpha=1), [0.8, 0.2], 1) == pytest.approx(-math.log(0.2))


def test_a_row_is_the_mean_of_its_right_answers_and_uniform_without_any():
    answers = [[0.9, 0.1], [0.7, 0.3], [0.4, 0.6], [0.8, 0.2]]
    soft_labels = after_epoch(2, answers, [0, 0, 0, 1], BOTH)
    torch.testing.assert_close(soft_labels.matrix, torch.tensor([[0.8, 0.2], [0.5, 0.5]]))


def test_the_last_epoch_supervises_this_one():
    soft_labels = after_epoch(2, [[0.8, 0.2]], [0], BOTH, alpha=0.25)
    soft_labels.record(torch.tensor([[0.99, 0.01]]).log(), torch.tensor([0]), BOTH)
    expected = -(0.25 + 0.75 * 0.8) * math.log(0.6) - 0.75 * 0.2 * math.log(0.4)
    assert loss(soft_labels, [0.6, 0.4], 0) == pytest.approx(expected)


def test_each_epoch_starts_from_nothing():
    soft_labels = after_epoch(2, [[0.8, 0.2]], [0], BOTH)
    soft_labels.end_epoch()
    assert (soft_labels.matrix == 0.5).all()


def test_rows_belong_to_the_data_sets_classes_and_are_cut_to_an_episodes():
    soft_labels = after_epoch(3, [[0.6, 0.2, 0.2]], [0], torch.tensor([2, 0, 1]), alpha=0)
    torch.testing.assert_close(soft_labels.matrix[2], torch.tensor([0.2, 0.2, 0.6]))
    expected = -0.25 * math.log(0.1) - 0.75 * math.log(0.9)
    assert loss(soft_labels, [0.1, 0.9], 1, torch.tensor([1, 2])) == pytest.approx(expected)


@given(st.integers(0, 1000), st.integers(2, 6))
def test_every_row_stays_a_distribution_that_favours_its_own_class(seed, n_way):
    generator = torch.Generator().manual_seed(seed)
    probabilities = (5 * torch.randn(12, n_way, generator=generator)).softmax(dim=1)
    labels = torch.randint(n_way, (12,), generator=generator)
    classes = torch.randperm(6, generator=generator)[:n_way]
    matrix = after_epoch(6, probabilities.tolist(), labels.tolist(), classes).matrix
    torch.testing.assert_close(matrix.sum(dim=1), torch.ones(6))
    assert (matrix.diagonal() == matrix.amax(dim=1)).all()
