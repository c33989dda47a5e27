"""What the notebooks share: a style for plots, and ``show``, ``train``, ``claim`` and ``check``."""

import inspect
import os
import textwrap
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt
from exercises import EXERCISES, Unanswered, Wrong
from IPython.display import Markdown

from rlstm import GradientError, Model, load
from rlstm.experiment.run import run
from rlstm.training.recipes import recipe_for
from rlstm.training.task import Task

FULL = not os.environ.get("RLSTM_SMALL_COURSE")
"""The tests set that variable, to run the notebooks on less data."""

# Okabe and Ito's colours. Lines differ in their dashes too, so that none relies on colour alone.
BLUE, ORANGE, GREEN, BLACK = "#0072B2", "#E69F00", "#009E73", "#000000"


def set_style() -> None:
    lines = plt.cycler(color=[BLUE, ORANGE, BLACK, GREEN], linestyle=["-", "--", ":", "-."])
    plt.rcParams.update(
        {
            "axes.prop_cycle": lines,
            "axes.spines.right": False,
            "axes.spines.top": False,
            "figure.constrained_layout.use": True,
            "figure.figsize": (6.4, 3),
            "legend.frameon": False,
            "lines.linewidth": 2,
        }
    )


def show(*definitions: Callable[..., Any]) -> Markdown:
    """The library's own source of these functions or classes."""
    source = "\n".join(textwrap.dedent(inspect.getsource(item)) for item in definitions)
    path = definitions[0].__module__.replace(".", "/")
    return Markdown(f"From `{path}.py`:\n\n```python\n{source}```")


def train(task: Task, recipe: str = "paper", **settings: Any) -> Model:
    """As ``rlstm train`` does, but it keeps no folder."""
    with TemporaryDirectory() as out:
        done = run(task, recipe_for(task.name, recipe, False, {}, settings), out=Path(out))
        model = load(out)
    model.metrics = done.metrics
    return model


def claim(holds: object) -> None:
    """What the text says of a result must be true, in a run of full size."""
    assert holds or not FULL, "this run does not bear out the text"


def check(exercise: str, answer: Callable[..., Any]) -> None:
    """Say whether the answer is right. It never raises, so "Run all" goes on."""

    def answered(*args: Any) -> Any:
        result = answer(*args)
        if result is ...:
            raise Unanswered
        return result

    test = EXERCISES[exercise]
    try:
        test(answered)
        verdict = "correct."
    except Unanswered:
        verdict = "not answered yet."
    except (Wrong, GradientError) as error:
        verdict = f"not yet: {error}"
    except Exception as error:
        verdict = f"not yet: trying your answer raised {type(error).__name__}: {error}"
    print(f"Exercise {exercise}: {verdict}")
