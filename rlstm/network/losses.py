"""The losses of eq. 9 and 11. A loss is a 0-d array on the backend, so nothing waits for a GPU."""

import numpy as np

from rlstm.backend import Array, xp_of
from rlstm.network.parameters import Parameter


def log_softmax(logits: Array) -> Array:
    xp = xp_of(logits)
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - xp.log(xp.exp(shifted).sum(axis=1, keepdims=True))


def softmax(logits: Array) -> Array:
    return xp_of(logits).exp(log_softmax(logits))


def target_distribution(y: Array, K: int) -> Array:
    """Eq. 8: for each score y from 1 to K, the distribution p over 1..K whose mean is y."""
    return np.maximum(0, 1 - abs(np.arange(1, K + 1) - y[:, None]))


def expected_score(p: Array) -> Array:
    """The last line of eq. 7, and the inverse of eq. 8."""
    return p @ np.arange(1, p.shape[1] + 1)


def kl_loss(logits: Array, p: Array) -> tuple[Array, Array]:
    """Eq. 9: the mean of KL(p || softmax(logits)) over the rows, and its gradient at the logits."""
    xp, m = xp_of(logits), len(logits)
    log_q = log_softmax(logits)
    log_p = xp.log(p + (p == 0))  # so that 0 log 0 = 0
    return (p * (log_p - log_q)).sum() / m, (xp.exp(log_q) - p) / m


def nll_loss(logits: Array, labels: Array) -> tuple[Array, Array]:
    """Eq. 11: the mean of -log softmax(logits)[label], which is KL from a one-hot p."""
    one_hot = labels[:, None] == xp_of(logits).arange(logits.shape[1])
    return kl_loss(logits, one_hot.astype(logits.dtype))


def l2_loss(theta: Parameter, strength: float) -> Array:
    """The term λ/2 ||θ||² of eq. 9 and 11.

    Call it first in a step: it *sets* θ's gradient to λθ, which also clears the last step's.
    """
    xp_of(theta.value).multiply(theta.value, strength, out=theta.grad)
    return theta.value.dot(theta.grad) / 2
