"""Losses, targets, metrics and optimisers, against values worked out by hand."""

import math

import numpy as np
import pytest
import scipy.stats
from numpy.testing import assert_allclose

from rlstm.network.activations import dropout, sigmoid
from rlstm.network.heads import RelatednessHead
from rlstm.network.losses import expected_score, kl_loss, l2_loss, nll_loss, target_distribution
from rlstm.network.optimisers import Adagrad, Adam
from rlstm.network.parameters import Parameter
from rlstm.training.targets import Scores


def test_the_target_distribution():
    p = target_distribution(np.array([1, 3.6, 5]), 5)
    assert_allclose(p, [[1, 0, 0, 0, 0], [0, 0, 0.4, 0.6, 0], [0, 0, 0, 0, 1]])
    assert_allclose(expected_score(p), [1, 3.6, 5])


@pytest.mark.parametrize("high", [1, 5, 100])
def test_scores_come_back_on_their_own_scale(high):
    target, scores = Scores(0, high), [0, 0.37 * high, high]
    assert_allclose(target.decode(target.encode(scores)), scores, rtol=1e-6)


def test_eq_7():
    rng = np.random.default_rng(0)
    head, (h_l, h_r) = RelatednessHead(3, 4, 5, rng), rng.normal(size=(2, 3))
    w = head.weights()
    h_s = 1 / (1 + np.exp(-(w["U"] @ (h_l * h_r) + w["V"] @ abs(h_l - h_r) + w["b_h"])))
    assert_allclose(head.forward(h_l[None], h_r[None])[0], [w["W"] @ h_s + w["b_p"]])


def test_kl_and_nll():
    logits = np.log([[0.25, 0.25, 0.5], [0.2, 0.7, 0.1]])
    p = np.array([[0.5, 0.5, 0], [0.2, 0.7, 0.1]])
    assert_allclose(kl_loss(logits, p)[0], math.log(2) / 2)
    assert_allclose(nll_loss(logits, np.array([2, 0]))[0], -(math.log(0.5) + math.log(0.2)) / 2)


def test_extreme_inputs_do_not_overflow():
    a = np.array([[-1e4, 1e4]], np.float32)
    assert nll_loss(a, np.array([0]))[0] == 2e4
    assert sigmoid(a).tolist() == [[0, 1]]


def test_l2_starts_the_gradient():
    theta = Parameter(np.array([3.0, -4.0]), "theta")
    theta.grad += 7
    assert_allclose(l2_loss(theta, 0.1), 1.25)
    assert_allclose(theta.grad, [0.3, -0.4])


def test_dropout_keeps_the_mean_and_is_off_without_a_generator():
    x = np.ones(10_000)
    y, _ = dropout(x, 0.2, np.random.default_rng(0))
    assert set(y) == {0, 1.25}
    assert y.mean() == pytest.approx(1, abs=0.02)
    assert dropout(x, 0.2, None)[0] is x


def steps(kind, gradients):
    """θ after each step from 1, at a rate of 0.1. It is longer than two of the blocks."""
    theta = Parameter(np.ones(70_000), "theta")
    optimiser = kind(theta, 0.1)
    for gradient in gradients:
        theta.grad[...] = gradient
        optimiser.step()
        assert np.ptp(theta.value) == 0
        yield theta.value[0]


def test_adagrad():
    # The root of the summed squares is 0, 3, 5, 13.
    expected = [1, 0.9, 0.9 + 0.1 * 4 / 5, 0.98 - 0.1 * 12 / 13]
    assert_allclose(list(steps(Adagrad, [0, 3, -4, 12])), expected, rtol=1e-9)


def test_adam():
    # After the second step m = 0.9 * 0.2 - 0.1 = 0.08, and v = 0.999 * 0.004 + 0.001 = 0.004996.
    second = 0.9 - 0.1 * (0.08 / 0.19) / math.sqrt(0.004996 / 0.001999)
    assert_allclose(list(steps(Adam, [2, -1])), [0.9, second], rtol=1e-8)


def test_metrics_agree_with_scipy_when_there_are_ties():
    x, y = np.random.default_rng(0).integers(1, 6, (2, 50)).astype(float)
    assert Scores(1, 5).metrics(x, y) == pytest.approx(
        {
            "pearson": scipy.stats.pearsonr(x, y).statistic,
            "spearman": scipy.stats.spearmanr(x, y).statistic,
            "mse": np.square(x - y).mean(),
        }
    )
