"""Decides which columns of a table hold the sentences and the target, or says why it cannot."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from rlstm.errors import InputError

_TEXTS = """text sentence review comment tweet utterance phrase message question query title
    headline content body document input"""
_DEFINITIONS = ("definition", "definitions", "gloss", "meaning", "description", "explanation")
_STEMS = ("sentence", "sent", "text", "question", "phrase", "s", "q", "")
_PAIRS = [(stem + a, stem + b) for stem in _STEMS for a, b in ("ab", "12") if stem or a == "a"] + [
    ("premise", "hypothesis"),
    ("left", "right"),
    ("first", "second"),
    ("question", "answer"),
    ("query", "document"),
]
_TARGETS = {  # A name of the first kind that is there counts.
    "score": (
        "score relatednessscore",
        "relatedness similarity similarityscore sim rating stars gold",
        "target label y value",
    ),
    "word": ("word headword term", "lemma entry name concept keyword expression"),
    "label": (
        "label goldlabel",
        "class category target y sentiment intent topic tag entailment entailmentjudgment "
        "entailmentlabel isduplicate",
    ),
}
_IDS = {"", "id", "idx", "index", "no", "nr", "row", "pairid", "unnamed0"}
_KNOWN = {*_TEXTS.split(), *" ".join(_TARGETS["score"] + _TARGETS["label"]).split()}
_KNOWN |= {*_DEFINITIONS, *_TARGETS["word"][0].split()}
_KNOWN |= {name for pair in _PAIRS for name in pair if len(name) > 2}


@dataclass(frozen=True)
class Wanted:
    """What a caller needs from each row."""

    arity: int | None
    """The number of sentences; None takes one or two."""
    target: str | None = None
    """``score``, ``label``, or the ``word`` that a definition is of."""
    columns: Sequence[str] = ()
    """The user's choice, by name or by number from 1."""
    usual: Sequence[str] = ()
    """The names that the columns had in training."""

    def __post_init__(self) -> None:
        counts = [n + bool(self.target) for n in ([self.arity] if self.arity else [1, 2])]
        if self.columns and len(self.columns) not in counts:
            raise InputError(f"--columns names {len(self.columns)}, but {self.described} needed")

    @property
    def described(self) -> str:
        texts = {1: "one text", 2: "two texts", None: "one or two texts"}[self.arity]
        verb = "is" if self.arity == 1 and not self.target else "are"
        return f"{texts}{f' and a {self.target}' if self.target else ''} {verb}"


def folded(name: str) -> str:
    """``Sentence A`` and ``"sentence_a"`` name the same column."""
    return re.sub(r"[\W_]", "", name).lower()


def by_name(cells: Sequence[str], wanted: Wanted) -> list[int] | None:
    """The wanted columns, if these cells are a header whose names leave no doubt."""
    header = [folded(cell) for cell in cells]
    if wanted.columns:
        names = [column for column in wanted.columns if not column.isdecimal()]
        if not names or not all(folded(name) in header for name in names):
            return None
        return [int(c) - 1 if c.isdecimal() else _index(cells, c) for c in wanted.columns]
    usual = wanted.usual[: (wanted.arity or 0) + bool(wanted.target)]
    if usual and all(folded(name) in header for name in usual):
        return [_index(cells, name) for name in usual]

    pairs = [[header.index(a), header.index(b)] for a, b in _PAIRS if {a, b} <= {*header}]
    singles = [[j] for j, name in enumerate(header) if name in _TEXTS.split()]
    singles = [[j] for (j,) in singles if header[j] in ("text", "sentence")] or singles
    if wanted.target == "word":
        singles = [[j] for j, name in enumerate(header) if name in _DEFINITIONS] or singles
    texts = {1: [] if pairs else singles, 2: pairs, None: pairs or singles}[wanted.arity]
    targets: list[int] = []
    for kind in _TARGETS.get(wanted.target or "", ()):
        targets = targets or [j for j, name in enumerate(header) if name in kind.split()]
    return texts[0] + targets if len(texts) == 1 and len(targets) == bool(wanted.target) else None


def is_header(first: Sequence[str], rows: Sequence[Sequence[str]]) -> bool | None:
    """Whether the first row, whose names did not settle it, is a header. None if it may be."""
    filled = [cell for cell in first if cell]
    if any(len(cell.split()) > 4 or _is_number(cell) or cell[-1] in ".!?" for cell in filled):
        return False
    columns = [_column(rows, j) for j in range(len(first))]
    if any(cell in column for cell, column in zip(first, columns, strict=True)):
        return False
    words = [folded(word) for cell in filled for word in re.split(r"[\W_]", cell)]
    if _KNOWN.intersection(words) and all(len(cell.split()) <= 2 for cell in filled):
        return True
    # Names are shorter than sentences, and are neither among the numbers nor among the labels.
    if not any(_words(column) > 2 + max(map(_words, zip(filled))) for column in columns):
        return None if any(map(_are_numbers, columns)) else False
    if any(map(_are_numbers, columns)):
        return True
    return (len(filled) > 1 and _words(filled) == 1 and any(map(_repeats, columns))) or None


def by_position(
    header: Sequence[str] | None, rows: Sequence[Sequence[str]], width: int, wanted: Wanted
) -> list[int] | None:
    """The columns of a plain table: its texts, then perhaps a target, and an id if so named."""
    if wanted.columns:
        numbers = [int(column) - 1 for column in wanted.columns if column.isdecimal()]
        return numbers if len(numbers) == len(wanted.columns) else None
    columns = {j: column for j in range(width) if (column := _column(rows, j))}
    for j, name in enumerate(header or ()):
        if folded(name) in _IDS and _words(columns.get(j, [""])) <= 1:
            columns.pop(j, None)
    if wanted.target == "word":  # A glossary has its words on either side.
        columns = dict(sorted(columns.items(), key=lambda column: -_words(column[1])))
    arity = wanted.arity or len(columns) - bool(wanted.target)
    texts, rest = list(columns)[:arity], list(columns)[arity:]
    if arity not in (1, 2) or len(texts) < arity or not bool(wanted.target) <= len(rest) <= 1:
        return None
    if any(_are_numbers(columns[j]) for j in texts) and len(columns) > 1:
        return None
    for last in (columns[j] for j in rest):  # It must be less like a text than the texts are.
        as_wordy = any(_words(last) >= _words(columns[j]) for j in texts)
        if not _are_numbers(last) and not _repeats(last) and (as_wordy or _words(last) > 3):
            return None
    if wanted.arity is None and any(_looks_like_ids(columns[j]) for j in texts) and arity == 2:
        return None
    return texts + rest[: bool(wanted.target)]


def other_texts(chosen: Sequence[int], rows: Sequence[Sequence[str]], width: int) -> bool:
    """Whether a column that was not chosen holds sentences too."""
    others = (_column(rows, j) for j in range(width) if j not in chosen)
    return any(2 * len(c) > len(rows) and _words(c) > 2 and not _repeats(c) for c in others)


def _index(cells: Sequence[str], name: str) -> int:
    same = [j for j, cell in enumerate(cells) if folded(cell) == folded(name)]
    if len(same) > 1:
        raise InputError(f"two columns are named {name}")
    return same[0]


def _column(rows: Sequence[Sequence[str]], j: int) -> list[str]:
    return [row[j] for row in rows if j < len(row) and row[j]]


def _words(cells: Sequence[str]) -> float:
    return statistics.mean(len(cell.split()) for cell in cells) if cells else 0


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?%?", cell))


def _are_numbers(cells: Sequence[str]) -> bool:
    return 2 * sum(map(_is_number, cells)) > len(cells)


def _repeats(cells: Sequence[str]) -> bool:
    return 2 * len(set(cells)) <= len(cells) > 0


def _looks_like_ids(cells: Sequence[str]) -> bool:
    return _words(cells) == 1 and all(re.search(r"\d", cell) for cell in cells)
