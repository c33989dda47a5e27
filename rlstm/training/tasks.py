"""The tasks: each gathers its examples, and says what is learned from them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rlstm.data import roles, sick, sst
from rlstm.data.download import benchmark_folder
from rlstm.data.examples import Examples, Row, Splits, hold_out
from rlstm.data.voices import voice_pairs
from rlstm.errors import InputError
from rlstm.progress import log
from rlstm.training import published
from rlstm.training.dictionary import glossary_task
from rlstm.training.targets import Labels, Scores, Target
from rlstm.training.task import FEWEST_TO_DECIDE, Second, Supplies, Task, assemble

OWN_TASKS = {
    "pairs": (2, "score"),
    "regress": (1, "score"),
    "classify": (None, "label"),
    "dict": (1, "word"),
}
"""The tasks on the user's data: the sentences in an example (None: one or two), and its target."""


# What SICK's scales would say of the pairs from ``voice_pairs``
_VOICES: dict[str, dict[Any, Any]] = {
    "relatedness": {"same": 4.9, "swapped": 3.8},
    "entailment": {"same": "ENTAILMENT", "swapped": "NEUTRAL"},
}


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
    targets: dict[str, Any] = {
        "relatedness": Scores(sick.LOWEST, sick.HIGHEST),
        "entailment": Labels(sick.LABELS),
    }
    (other,), second = targets.keys() - {target}, None
    if sick.is_parsed(data):
        if target == "entailment":
            raise InputError(f"--target entailment: the parsed layout in {data} has no labels")
        splits = sick.read_parsed(data)
    else:
        splits = sick.read_texts(data, target)
        answers = {row.place: row.target for row in sick.read_texts(data, other).train.rows}
        second = Second(targets[other], answers | _VOICES[other])
    details = {"head": "ordered"} if target == "entailment" else {"published": published.SICK}
    more = partial(_voice_rows, _VOICES[target])
    task = assemble("sick", splits, targets[target], supplies, second=second, more=more, **details)
    log.info("SICK: %d training, %d dev and %d test pairs", *map(len, splits))
    return task


def _voice_rows(targets: Mapping[str, Any], train: Examples) -> list[Row]:
    pairs = voice_pairs(train.sentences, len(train))
    return [Row(kind, (a, b), targets[kind]) for a, b, kind in pairs]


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
    rows = [
        [Row(s.place, (tree,), names[s.labels[-1]]) for s, tree in zip(part, trees, strict=True)]
        for part, trees in zip(parts, sst.parsed(parts, supplies.pipeline), strict=True)
    ]
    splits = Splits(*(Examples([r for r in part if r.target in target.names]) for part in rows))
    if not all(splits):
        raise InputError("each of SST's files needs a sentence that is not neutral")
    labels = sst.phrase_table(parts[0])
    log.info("SST: %d training, %d dev and %d test sentences", *map(len, splits))
    phrases = {words: names[label] for words, label in labels.items()}
    table = supplies.word_vectors(splits._replace(train=Examples(rows[0])))
    task = Task("sst", splits, target, table, supplies.origin, "single", phrases)
    if classes == 2:
        answers: Any = labels | {s.place: s.labels[-1] for s in parts[0]}
        neutral = partial(_given, [row for row in rows[0] if row.target not in target.names])
        task = replace(task, second=Second(Labels(tuple(range(5))), answers), more=neutral)
    return replace(task, published=published.SST[classes])


def _given(rows: list[Row], train: Examples) -> list[Row]:
    return rows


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
