"""Every setting of a model and its training, and each task's values for them."""

import math
from collections.abc import Mapping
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


_PAPER = {
    "sick": Recipe(),
    "sst": Recipe(dim=168, dropout=0.5, word_lr=0.1),
    "dict": Recipe(
        model="treedict",
        optimiser="adam",
        lr=0.002,
        l2=0.0,
        batch_size=30,
        epochs=2,
        least_steps=2_000,
    ),
    **dict.fromkeys(["pairs", "classify", "regress"], Recipe()),
}
_OWN = Recipe(
    name="best",
    case="folded",
    relation_spread=2.0,
    pool="on",
    align=100,
    hidden=100,
    squash="relu",
    input_dropout=0.2,
    dropout=0.1,
    optimiser="adam",
    lr=0.003,
    l2=0.0,
    average=1.0,
    batch_size=32,
    epochs=10,
    least_steps=60,
    most_steps=10_000,
)
BEST = {
    "sick": replace(_OWN, dim=250, second_loss=1.0, extra=0.08),
    "sst": replace(
        _OWN,
        dim=250,
        relation_spread=0.5,
        pool="off",
        align=0,
        dropout=0.5,
        lr=0.002,
        word_lr=0.3,
        second_loss=1.0,
        extra=0.25,
        epochs=7,
    ),
    "dict": replace(_OWN, align=0, loss="contrastive", batch_size=128, epochs=2, average=0.25),
    **dict.fromkeys(["pairs", "classify"], _OWN),
    "regress": replace(_OWN, align=0),
}
# The gates start far apart and do not decay, since only their differences can solve this task.
_ROLES = Recipe(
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
)
RECIPES = {"roles": _ROLES, **_PAPER}
"""Each task's plain recipe."""
_FROM_SCRATCH: dict[str, Any] = {"word_lr": 0.2, "word_optimiser": "adagrad"}


def named(task: str, name: str | None) -> Recipe:
    """Without a name, the task's plain recipe."""
    recipes = {table[task].name: table[task] for table in (RECIPES, BEST) if task in table}
    if name is None:
        return RECIPES[task]
    if name not in recipes:
        raise InputError(f"--recipe {name}: {task} has {' and '.join(recipes)}")
    return recipes[name]


def recipe_for(
    task: str,
    name: str | None,
    random_vectors: bool,
    resumed: Mapping[str, Any],
    settings: Mapping[str, Any],
    in_grid: bool = False,
) -> Recipe:
    """The task's recipe, changed by that of a ``resumed`` run, then by ``settings`` not None.

    A setting of a part that the model lacks is refused or, ``in_grid``, left out.
    """
    usual, plain = named(task, name), RECIPES[task]
    if unknown := settings.keys() - set(SETTINGS):
        raise InputError(f"unknown option {min(unknown)}: the settings are {', '.join(SETTINGS)}")
    settings = {key: value for key, value in settings.items() if value is not None}
    if "epochs" in settings:
        settings |= {"least_steps": 0, "most_steps": 0}
    from_scratch = _FROM_SCRATCH if random_vectors else {}
    recipe = replace(usual, **{**from_scratch, **resumed, "name": usual.name, **settings})
    while idle := [o for o in unused(task, recipe) if getattr(recipe, o) != getattr(plain, o)]:
        option = idle[0]
        if not in_grid and getattr(recipe, option) != getattr(usual, option):
            flag = option.replace("_", "-")
            raise InputError(f"--{flag} has no use in {task} with --model {recipe.model}")
        recipe = replace(recipe, **{option: getattr(plain, option)})
    return recipe


def unused(task: str, recipe: Recipe) -> list[str]:
    """The settings of parts that this task or model lacks."""
    model = MODELS[recipe.model]
    has_use = {
        **dict.fromkeys(["g", "relation_spread"], model.is_gated),
        **dict.fromkeys(["output_gate", "readout"], model.is_lstm),
        "loss": task == "dict",
        "backward_link": task == "dict" and model.is_binary,
        "pool": model.gives_words,
        "align": model.gives_words and task not in ("sst", "dict", "regress"),
        **dict.fromkeys(["second_loss", "extra"], task in ("sick", "sst")),
    }
    return [option for option, used in has_use.items() if not used]
