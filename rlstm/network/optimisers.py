"""SGD, Adagrad and Adam. Each updates one vector θ (see ``pack``) in place, from its gradient."""

from abc import ABC, abstractmethod

from rlstm.backend import Array, backend_of, xp_of
from rlstm.network.parameters import Parameter


class Optimiser(ABC):
    n_moments: int
    """How many running values it keeps for each weight."""

    def __init__(self, theta: Parameter, lr: float) -> None:
        self.theta, self.lr, self.steps = theta, lr, 0
        backend = backend_of(theta.value)
        self.moments = [backend.xp.zeros_like(theta.value) for _ in range(self.n_moments)]
        self._blocks = [
            [a[start : start + backend.block] for a in (theta.value, theta.grad, *self.moments)]
            for start in range(0, len(theta.value), backend.block)
        ]

    def step(self) -> None:
        self.steps += 1
        for theta, grad, *moments in self._blocks:
            self.update(theta, grad, moments)

    def step_rows(self, rows: Array, grad: Array) -> None:
        """Update only these distinct rows of a matrix θ, such as the vectors of a batch's words."""
        self.steps += 1
        wholes = [self.theta.value, *self.moments]
        theta, *moments = parts = [whole.take(rows, axis=0) for whole in wholes]
        self.update(theta, grad, moments)
        for whole, part in zip(wholes, parts, strict=True):
            whole[rows] = part

    @abstractmethod
    def update(self, theta: Array, grad: Array, moments: list[Array]) -> None:
        """Change one block of θ, and its moments, in place."""


class SGD(Optimiser):
    n_moments = 0

    def update(self, theta: Array, grad: Array, moments: list[Array]) -> None:
        theta -= self.lr * grad


class Adagrad(Optimiser):
    """Duchi, Hazan and Singer (2011): a weight's steps shrink as its squared gradients add up."""

    n_moments = 1
    epsilon = 1e-10

    def update(self, theta: Array, grad: Array, moments: list[Array]) -> None:
        (squares,) = moments
        squares += grad * grad
        theta -= self.lr * grad / (xp_of(grad).sqrt(squares) + self.epsilon)


class Adam(Optimiser):
    """Kingma and Ba (2015): running means of the gradient and its square, corrected for bias."""

    n_moments = 2
    beta1, beta2, epsilon = 0.9, 0.999, 1e-8

    def update(self, theta: Array, grad: Array, moments: list[Array]) -> None:
        m, v = moments
        m += (1 - self.beta1) * (grad - m)
        v += (1 - self.beta2) * (grad * grad - v)
        # The corrections of m and v are moved into the two constants, as in their section 2.
        m_scale, v_scale = 1 - self.beta1**self.steps, (1 - self.beta2**self.steps) ** 0.5
        theta -= self.lr * v_scale / m_scale * m / (xp_of(grad).sqrt(v) + self.epsilon * v_scale)


OPTIMISERS: dict[str, type[Optimiser]] = {"sgd": SGD, "adagrad": Adagrad, "adam": Adam}
