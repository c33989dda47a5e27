"""The task ``dict``: from a definition to its word, on WordNet or on the user's glossary."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rlstm.data import wordnet
from rlstm.data.download import local_folder
from rlstm.data.examples import HELD_OUT, Examples, Splits, text_of
from rlstm.data.vectors import load_vectors
from rlstm.errors import InputError
from rlstm.progress import log
from rlstm.training.headwords import Headwords
from rlstm.training.task import FEWEST_TO_DECIDE, Supplies, Task, assemble

MOST_HELD_OUT = 1_000  # words in dev, and in test


def wordnet_task(
    data: Path | None = None,
    parser: str | None = None,
    vectors: str | Path | None = None,
    every: int = 1,
) -> Task:
    """The same words are held out whatever the seed. ``every`` takes only each nth entry."""
    data, supplies = data or local_folder("wordnet"), Supplies(parser, vectors)
    if not data:
        supplies.download(wordnet.ARCHIVE)
    entries = Examples(wordnet.read(data or wordnet.ARCHIVE.path).rows[::every])
    target = _headwords(entries, supplies)
    rest, test = _hold_out(target.checked(entries), seed=0)
    task = _task(Splits(*_hold_out(rest, seed=0), test), target, supplies)
    supplies.pipeline.unload()
    return task


def glossary_task(
    train: Examples, dev: Examples | None, test: Examples | None, seed: int, supplies: Supplies
) -> Task:
    """Without ``dev``, the seed chooses some of the words for it."""
    given = [train, dev or Examples([]), test or Examples([])]
    target = _headwords(Examples([row for split in given for row in split.rows]), supplies)
    splits = Splits(*map(target.checked, given))
    if dev:
        return _task(splits, target, supplies)
    task = _task(Splits(*_hold_out(splits.train, seed), splits.test), target, supplies)
    return replace(task, dev_decides=len(task.splits.dev) >= FEWEST_TO_DECIDE)


def _headwords(entries: Examples, supplies: Supplies) -> Headwords:
    """They keep pretrained vectors even where those of the definitions' words are random."""
    return Headwords().extended(entries, lambda words: load_vectors(supplies.source, [], words))


def _hold_out(entries: Examples, seed: int) -> tuple[Examples, Examples]:
    """Some words go with all their definitions. No synonym keeps such a definition for training."""
    words = sorted(set(entries.targets))
    size = min(MOST_HELD_OUT, max(1, round(HELD_OUT * len(words))))
    chosen = {words[j] for j in np.random.default_rng(seed).permutation(len(words))[:size]}
    held = [row for row in entries.rows if row.target in chosen]
    seen = {text_of(row.sentences[0]).lower() for row in held}
    rest = [row for row in entries.rows if text_of(row.sentences[0]).lower() not in seen]
    if not rest:
        raise InputError(f"{len(entries)} usable entries are too few to hold some out: give more")
    if twins := len(entries) - len(held) - len(rest):
        log.info("Left out, since a held-out word has the same definition: %d entries", twins)
    return replace(entries, rows=rest), replace(entries, rows=held)


def _task(splits: Splits, target: Headwords, supplies: Supplies) -> Task:
    task = assemble("dict", splits, target, supplies, head="projection")
    counts = *map(len, splits), len(target.names)
    log.info("%d training, %d dev and %d test definitions of %d words", *counts)
    return task
