"""Losses on the direction of predicted vectors y. Each returns its mean, and the gradient at y."""

from collections.abc import Callable

from rlstm.backend import Array, xp_of
from rlstm.network.losses import nll_loss

MARGIN = 0.1
"""That of Hill et al. (2016)."""
SHARPNESS = 20


def unit(y: Array) -> tuple[Array, Callable[[Array], Array]]:
    """Each row, scaled to length 1."""
    length = xp_of(y).sqrt((y * y).sum(axis=1, keepdims=True) + 1e-12)
    u = y / length
    return u, lambda du: (du - u * (du * u).sum(axis=1, keepdims=True)) / length


def cosine_loss(y: Array, targets: Array) -> tuple[Array, Array]:
    """1 - cos(y, target)"""
    (u, back), (v, _), m = unit(y), unit(targets), len(y)
    return 1 - (u * v).sum() / m, back(v / -m)


def ranking_loss(y: Array, targets: Array) -> tuple[Array, Array]:
    """max(0, margin - cos(y, target) + cos(y, rival)), where the rival is the next row's target."""
    (u, back), (v, _), m = unit(y), unit(targets), len(y)
    towards_rival = xp_of(y).concatenate([v[1:], v[:1]]) - v
    shortfall = MARGIN + (u * towards_rival).sum(axis=1, keepdims=True)
    counts = (shortfall > 0).astype(y.dtype)
    return (counts * shortfall).sum() / m, back(counts * towards_rival / m)


def contrastive_loss(y: Array, targets: Array) -> tuple[Array, Array]:
    """The NLL of picking each row's own target among those of the batch, by scaled cosines."""
    (u, back), (v, _) = unit(y), unit(targets)
    loss, dlogits = nll_loss(SHARPNESS * u @ v.T, xp_of(y).arange(len(y)))
    return loss, back(SHARPNESS * dlogits @ v)


VECTOR_LOSSES = {"cosine": cosine_loss, "ranking": ranking_loss, "contrastive": contrastive_loss}
