"""Every setting of a model and its training, and the values that each may take."""

import math
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

from rlstm.errors import InputError
from rlstm.network.activations import ACTIVATIONS
from rlstm.network.cosine import VECTOR_LOSSES
from rlstm.network.optimisers import OPTIMISERS
from rlstm.training.models import MODELS

MAX_DIM = 4_096
MAX_MEMBERS = 100
_MOST_EPOCHS = 50


@dataclass(frozen=True)
class Recipe:
    """The defaults are the ``paper`` recipe for SICK: eq. 6 to 9, set as in Tai et al. (2015)."""

    name: str = "paper"
    model: str = "typed"
    seed: int = 0
    # The network
    scheme: str = "parser"
    dim: int = 150
    g: str = "sigmoid"
    relation_spread: float = 0.0
    output_gate: str = "on"
    readout: str = "hidden"
    hidden: int = 50
    squash: str = "sigmoid"
    dropout: float = 0.0
    # For a dictionary: the loss at the root, and the share of the loss that lies at the leaves
    loss: str = "cosine"
    backward_link: float = 0.0
    # The training
    optimiser: str = "adagrad"
    lr: float = 0.05
    l2: float = 1e-4
    batch_size: int = 25
    epochs: int = 10
    least_steps: int = 0  # A small training set gets more epochs, unless the user sets them.
    # The word vectors, which a rate of 0 leaves as they are
    word_lr: float = 0.0
    word_optimiser: str = "sgd"
    # What ``best`` adds to the network
    case: str = "kept"
    pool: str = "off"
    align: int = 0
    # and to the training
    input_dropout: float = 0.0
    average: float = 0.0
    second_loss: float = 0.0
    extra: float = 0.0
    most_steps: int = 0  # A large training set gets fewer epochs, unless the user sets them.
    ensemble: int = 1

    def __post_init__(self) -> None:
        kinds: dict[Any, Any] = {int: Integral, float: Real, str: str}
        for field in fields(self):
            kind: Any = field.type
            value = getattr(self, field.name)
            if not isinstance(value, kinds[kind]):
                raise _wrong(field.name, f"of type {kind.__name__}", value)
            object.__setattr__(self, field.name, kind(value))  # JSON takes no NumPy numbers.
        for name, valid, expected in [
            ("seed", self.seed >= 0, "0 or more"),
            ("dim", 1 <= self.dim <= MAX_DIM, f"from 1 to {MAX_DIM}"),
            ("lr", 0 < self.lr < math.inf, "a number above 0"),
            ("batch_size", self.batch_size >= 1, "1 or more"),
            ("epochs", self.epochs >= 1, "1 or more"),
            ("hidden", 1 <= self.hidden <= MAX_DIM, f"from 1 to {MAX_DIM}"),
            ("align", 0 <= self.align <= MAX_DIM, f"from 0 to {MAX_DIM}"),
            ("ensemble", 1 <= self.ensemble <= MAX_MEMBERS, f"from 1 to {MAX_MEMBERS}"),
            *(
                (name, 0 <= getattr(self, name) < 1, "from 0 to below 1")
                for name in ("dropout", "input_dropout", "backward_link")
            ),
            *(
                (name, 0 <= getattr(self, name) < math.inf, "a number from 0")
                for name in (
                    "l2",
                    "relation_spread",
                    "word_lr",
                    "average",
                    "second_loss",
                    "extra",
                )
            ),
            *(
                (name, getattr(self, name) in choices, f"one of {', '.join(choices)}")
                for name, choices in CHOICES.items()
            ),
        ]:
            if not valid:
                raise _wrong(name, expected, getattr(self, name))

    def sized(self, examples: int) -> "Recipe":
        """With its epochs settled for a training set of that size."""
        steps = math.ceil(examples / self.batch_size)
        epochs = max(self.epochs, min(math.ceil(self.least_steps / steps), _MOST_EPOCHS))
        if self.most_steps:
            epochs = min(epochs, math.ceil(self.most_steps / steps))
        return replace(self, epochs=epochs, least_steps=0, most_steps=0)


CHOICES: dict[str, Any] = {
    "model": MODELS,
    "scheme": ("parser", "universal"),
    "output_gate": ("on", "off"),
    "readout": ("hidden", "cell"),
    "case": ("kept", "folded"),
    "pool": ("on", "off"),
    "loss": VECTOR_LOSSES,
    "g": ACTIVATIONS,
    "squash": ACTIVATIONS,
    "optimiser": OPTIMISERS,
    "word_optimiser": OPTIMISERS,
}
SETTINGS = tuple(field.name for field in fields(Recipe) if field.name != "name")


def _wrong(name: str, expected: str, value: Any) -> InputError:
    return InputError(f"--{name.replace('_', '-')} must be {expected}, not {value!r}")
