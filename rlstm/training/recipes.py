"""Each task's named recipes, and how a user's settings change one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rlstm.errors import InputError
from rlstm.training.models import MODELS
from rlstm.training.settings import SETTINGS, Recipe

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
