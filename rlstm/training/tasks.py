"""The tasks: each gathers its examples, and says what is learned from them."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from rlstm.data import roles, sick, sst
from rlstm.data.download import benchmark_folder
from rlstm.data.examples import Examples, Row, Splits, hold_out
from rlstm.errors import InputError
from rlstm.progress import log
from rlstm.training import published
from rlstm.training.dictionary import glossary_task
from rlstm.training.targets import Labels, Scores, Target
from rlstm.training.task import FEWEST_TO_DECIDE, Supplies, Task, assemble

OWN_TASKS = {
    "pairs": (2, "score"),
    "regress": (1, "score"),
    "classify": (None, "label"),
    "dict": (1, "word"),
}
"""The tasks on the user's data: the sentences in an example (None: one or two), and its target."""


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
    supplies = Supplies(parser, vectors)
    data = benchmark_folder(data, "sick", sick.FILES, supplies.download)
    if sick.is_parsed(data):
        if target == "entailment":
            raise InputError(f"--target entailment: the parsed layout in {data} has no labels")
        splits = sick.read_parsed(data)
    else:
        splits = sick.read_texts(data, target)
    if target == "entailment":
        task = assemble("sick", splits, Labels(sick.LABELS), supplies, head="ordered")
    else:
        scores = Scores(sick.LOWEST, sick.HIGHEST)
        task = assemble("sick", splits, scores, supplies, published=published.SICK)
    log.info("SICK: %d training, %d dev and %d test pairs", *map(len, splits))
    return task


def sst_task(
    data: Path | None = None,
    parser: str | None = None,
    vectors: str | Path | None = None,
    classes: int = 2,
) -> Task:
    """SST's own tokens, parsed. Each phrase of ``train.txt`` has its label wherever it occurs."""
    supplies = Supplies(parser, vectors)
    parts = sst.read(benchmark_folder(data, "sst", sst.FILES, supplies.download))
    names = sst.NAMES[classes]
    target = Labels(("negative", "positive"), ("neutral",)) if classes == 2 else Labels(names)
    rows = (
        [Row(s.place, (tree,), names[s.labels[-1]]) for s, tree in zip(part, trees, strict=True)]
        for part, trees in zip(parts, sst.parsed(parts, supplies.pipeline), strict=True)
    )
    splits = Splits(*(Examples([r for r in part if r.target in target.names]) for part in rows))
    if not all(splits):
        raise InputError("each of SST's files needs a sentence that is not neutral")
    phrases = {words: names[label] for words, label in sst.phrase_table(parts[0]).items()}
    log.info("SST: %d training, %d dev and %d test sentences", *map(len, splits))
    table, scores = supplies.word_vectors(splits), published.SST[classes]
    return Task("sst", splits, target, table, supplies.origin, "single", phrases, published=scores)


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
    if name == "dict":
        return glossary_task(train, dev, test, seed, Supplies(parser, vectors))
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
    task = assemble(name, splits, target, Supplies(parser, vectors), head=head)
    log.info("%d training, %d dev and %d test examples", *map(len, splits))
    if held_out and len(dev) < FEWEST_TO_DECIDE:
        log.info("So few dev examples cannot choose an epoch: the last one is kept")
        return replace(task, dev_decides=False)
    return task
