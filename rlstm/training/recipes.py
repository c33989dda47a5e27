"""Every setting of a model and its training, and each task's values for them."""

import math
from dataclasses import dataclass

from rlstm.errors import InputError

MODELS = ("typed", "untyped")
MAX_DIM = 4_096


@dataclass(frozen=True)
class Recipe:
    """The defaults are the ``paper`` recipe for SICK: eq. 6 to 9, set as in Tai et al. (2015)."""

    name: str = "paper"
    model: str = "typed"
    seed: int = 0
    # The network
    dim: int = 150
    g: str = "sigmoid"
    relation_spread: float = 0.0
    hidden: int = 50
    squash: str = "sigmoid"
    dropout: float = 0.0
    # The training
    optimiser: str = "adagrad"
    lr: float = 0.05
    l2: float = 1e-4
    batch_size: int = 25
    epochs: int = 10

    def __post_init__(self) -> None:
        for name, valid, expected in [
            ("model", self.model in MODELS, " or ".join(MODELS)),
            ("seed", self.seed >= 0, "0 or more"),
            ("dim", 1 <= self.dim <= MAX_DIM, f"from 1 to {MAX_DIM}"),
            ("lr", 0 < self.lr < math.inf, "a number above 0"),
            ("batch_size", self.batch_size >= 1, "1 or more"),
            ("epochs", self.epochs >= 1, "1 or more"),
        ]:
            if not valid:
                option = name.replace("_", "-")
                raise InputError(f"--{option} must be {expected}, not {getattr(self, name)!r}")


RECIPES = {
    # The gates start far apart and do not decay, since only their differences can solve this task.
    "roles": Recipe(
        name="roles",
        dim=64,
        relation_spread=2.0,
        hidden=64,
        squash="relu",
        dropout=0.1,
        optimiser="adam",
        lr=0.005,
        l2=0.0,
        batch_size=50,
        epochs=8,
    ),
    "sick": Recipe(),
}
