"""A moving average of the weights, which predicts better than the weights of any one step."""

from rlstm.network.parameters import Parameter

_EVERY = 4  # steps


class MovingAverage:
    """Over about so many ``steps``. Inside ``with``, training moves θ; outside, θ is the average.

    Attributes:
        other: whichever of the two θ is not.
    """

    def __init__(self, theta: Parameter, steps: float) -> None:
        self._theta, self._steps, self.other = theta.value, steps, theta.value.copy()

    def update(self, step: int) -> None:
        """Early on, it looks back over only the last quarter of the steps."""
        if step % _EVERY == 0:
            self.other += min(1, _EVERY / min(self._steps, step / 4)) * (self._theta - self.other)

    def _swap(self, *_: object) -> None:
        self.other[...], self._theta[...] = self._theta.copy(), self.other.copy()

    __enter__ = __exit__ = _swap
