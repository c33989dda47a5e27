"""The tasks: each gathers its examples, and says what is learned from them."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from rlstm.data import pipelines, roles, sick
from rlstm.data.download import fetch
from rlstm.data.examples import Examples, Splits, hold_out
from rlstm.errors import InputError
from rlstm.progress import log
from rlstm.training.targets import Labels, Scores, Target
from rlstm.training.task import WITHOUT_DOWNLOADS, Task, assemble

OWN_TASKS = {"pairs": (2, "score"), "regress": (1, "score"), "classify": (None, "label")}
"""The tasks on the user's data: the sentences in an example (None: one or two), and its target."""

_FEWEST_TO_DECIDE = 10


def roles_task() -> Task:
    parser = {"kind": "built-in", "name": "roles"}
    labels, examples = Labels(roles.LABELS), roles.examples()
    return Task("roles", roles.generate(), labels, roles.vectors(), parser, examples=examples)


def sick_task(
    data: Path | None = None,
    parser: str | None = None,
    vectors: str | Path | None = None,
    target: str = "relatedness",
) -> Task:
    """SICK from the folder ``data`` or by download. Without ``vectors``, the parser's are used."""
    data = data or sick.local_folder()
    if data and sick.is_parsed(data):
        if target == "entailment":
            raise InputError(f"--target entailment: the parsed layout in {data} has no labels")
        splits = sick.read_parsed(data)
    else:
        if not data:  # Ask for everything at once, so that one message lists all that is missing.
            pipeline = pipelines.downloads_for(parser or pipelines.DEFAULT)
            fetch([*sick.FILES, *pipeline], WITHOUT_DOWNLOADS)
        splits = sick.read_texts(data or sick.FILES[0].path.parent, target)
    if target == "entailment":
        task = assemble("sick", splits, Labels(sick.LABELS), parser, vectors, head="ordered")
    else:
        published = {  # table 2
            "typed": {"pearson": 0.8731, "mse": 0.2427},
            "untyped": {"pearson": 0.8676, "mse": 0.2532},
        }
        scores = Scores(sick.LOWEST, sick.HIGHEST)
        task = assemble("sick", splits, scores, parser, vectors, published=published)
    log.info("SICK: %d training, %d dev and %d test pairs", *map(len, splits))
    return task


def own_task(
    name: str,
    train: Examples,
    dev: Examples | None,
    test: Examples | None,
    seed: int,
    parser: str | None = None,
    vectors: str | Path | None = None,
) -> Task:
    """The user's examples. Without ``dev``, the seed chooses a part of ``train`` for it."""
    labelled = OWN_TASKS[name][1] == "label"
    target: Target = Labels.found_in(train) if labelled else Scores.spanning(train)
    train, held_out = target.checked(train), dev is None
    if labelled:
        counts = Counter(train.targets).most_common()
        log.info("Labels: %.500s", ", ".join(f"{label!r} ({n:,})" for label, n in counts))
    if dev is None:
        train, dev = hold_out(train, seed, labelled)
    splits = Splits(train, target.checked(dev), target.checked(test or Examples([])))
    head = "single" if train.arity == 1 else "ordered" if labelled else "symmetric"
    task = assemble(name, splits, target, parser, vectors, head=head)
    log.info("%d training, %d dev and %d test examples", *map(len, splits))
    if held_out and len(dev) < _FEWEST_TO_DECIDE:
        log.info("So few dev examples cannot choose an epoch: the last one is kept")
        return replace(task, dev_decides=False)
    return task
