"""The checker itself: it has to fail, and say where."""

import numpy as np
import pytest

from rlstm import GradientError, InputError, check_backprop, check_cell, check_gradients
from rlstm.network.lstm import RelationGatedLSTM


def wrong_in(cell):
    with pytest.raises(GradientError) as caught:
        check_cell(cell)
    return caught.value


@pytest.mark.parametrize("d", [3, 16])  # entry by entry, then along random directions
def test_a_planted_mistake_is_named(d):
    cell = RelationGatedLSTM(2, d, np.random.default_rng(0))
    right = cell.U_f.add_gradients
    cell.U_f.add_gradients = lambda x, dy: right(x, 1.001 * dy)
    error = wrong_in(cell)
    assert list(error.wrong) == ["U_f"]
    assert str(error).startswith("wrong gradient for U_f\n")


def test_a_forgotten_term_is_found():
    class Forgetful(RelationGatedLSTM):
        def edge(self, state, r):
            message, backprop = super().edge(state, r)

            def without_dr(dmessage):
                dstate, dr = backprop(dmessage)
                return dstate, 0 * dr

            return message, without_dr

    assert list(wrong_in(Forgetful(2, 3, np.random.default_rng(0))).wrong) == ["r"]


@pytest.mark.parametrize(
    "gradients", [{}, {"w": None}, {"w": np.ones(1)}, {"w": np.array([1, np.nan])}]
)
def test_a_missing_misshapen_or_nan_gradient_fails(gradients):
    w = np.array([0.3, 0.7])
    with pytest.raises(GradientError, match="wrong gradient for w"):
        check_gradients(w.sum, {"w": w}, gradients)
    assert w.tolist() == [0.3, 0.7]


def test_a_backprop_that_returns_too_few_gradients_fails():
    inputs = {"a": np.ones(2), "b": np.ones(2)}
    with pytest.raises(GradientError, match="wrong gradient for b\n"):
        check_backprop(lambda a, b: (a + b, lambda dy: dy), inputs)


@pytest.mark.parametrize("values", [{}, {"w": np.ones(2, np.float32)}, {"w": np.float64(1)}])
def test_what_cannot_be_checked_is_refused(values):
    with pytest.raises(InputError):
        check_gradients(lambda: 0, values, values)
