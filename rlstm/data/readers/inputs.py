"""Opens a user's file in the right reader."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from rlstm.data.examples import Examples, Row
from rlstm.data.files import name_of, stream_lines
from rlstm.data.readers import conllu, tables, values
from rlstm.data.readers.columns import Wanted, by_name
from rlstm.data.readers.tables import Table
from rlstm.errors import InputError
from rlstm.progress import log

FORMATS = ("table", "lines", "jsonl", "conllu")
_SUFFIXES = {
    **dict.fromkeys([".tsv", ".tab", ".csv"], "table"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".conllu", ".conll"], "conllu"),
}
_ENTRY = re.compile(r"\s*([^\t,;|#{\[]{1,60}?)\s*(?::| [-\u2013\u2014=])\s+(\S.*)")


@dataclass(frozen=True)
class Layout:
    """What the user says of a file. Whatever is left out is found from the file itself."""

    columns: Sequence[str] = ()
    format: str | None = None
    header: bool | None = None
    enhanced: bool = True
    """Whether CoNLL-U's DEPS column is used, where it is filled."""


def read_rows(
    path: Path, arity: int | None, layout: Layout, usual: Sequence[str] = (), gaps: bool = False
) -> Iterator[Row]:
    """The sentences of each row, read as they are asked for. ``gaps`` allows blank lines."""
    wanted = Wanted(arity, None, layout.columns, usual)
    return _read(path, wanted, layout, gaps).rows


def read_examples(
    path: Path, arity: int | None, target: str, layout: Layout, usual: Sequence[str] = ()
) -> Examples:
    """All rows, each with its ``score``, ``label`` or ``word``."""
    table = _read(path, Wanted(arity, target, layout.columns, usual), layout)
    rows = list(table.rows)
    if not rows:
        raise InputError(f"{name_of(path)} holds no examples")
    values.refuse_merged_rows(rows, target)
    if target == "word":
        return Examples(rows, columns=table.columns)
    read = values.scores if target == "score" else values.labels
    return Examples(rows, columns=table.columns).with_targets(read(rows))


def _read(path: Path, wanted: Wanted, layout: Layout, gaps: bool = False) -> Table:
    name, suffix = name_of(path), path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".numbers", ".parquet", ".gz", ".zip"):
        raise InputError(f"{name} is not a text file: save or unpack it as CSV in UTF-8")
    lines = stream_lines(path)
    sample = list(islice(lines, tables.SAMPLE))
    lines = chain(sample, lines)
    if wanted.target == "word" and not (layout.format or suffix in _SUFFIXES or layout.columns):
        filled = [line for line in sample if line.strip()]
        if 2 * sum(bool(_ENTRY.fullmatch(line)) for line in filled) > len(filled):
            return Table(_entries(name, lines))
    kind = layout.format or _SUFFIXES.get(suffix) or _format_of(name, sample, wanted, layout)
    if kind == "table":
        return tables.read_table(name, lines, wanted, layout.header)
    if kind == "jsonl":
        return tables.read_json_lines(name, lines, wanted)
    if layout.columns:
        raise InputError(f"--columns is for tables and JSON Lines, and {name} is read as {kind}")
    if kind == "lines":
        if wanted.arity == 2 or wanted.target:
            raise InputError(f"{name} has one text a line, but {wanted.described} needed")
        return Table(_lines(name, lines, bool(layout.header), gaps))
    sentences = conllu.read_sentences(name, lines, layout.enhanced)
    if wanted.arity or not wanted.target:
        return Table(conllu.to_rows(sentences, wanted.arity or 1, wanted.target))
    whole = list(sentences)
    return Table(conllu.to_rows(whole, conllu.arity_of(name, whole, wanted.target), wanted.target))


def _format_of(name: str, sample: list[str], wanted: Wanted, layout: Layout) -> str:
    filled = [line.strip() for line in sample if line.strip()]
    if conllu.looks_like_conllu(sample):
        return "conllu"
    if filled and re.fullmatch(r'\{\s*".*\}|\[\s*".*\]', filled[0]):
        return "jsonl"
    if wanted.arity == 2 or wanted.target or wanted.columns:
        return "table"
    if layout.header is not False and tables.find_header(name, sample, wanted):
        return "table"
    separator, width = tables.find_separator(sample)
    if width > 1 and separator == "\t" and len(filled) > 1:
        return "table"
    # Prose has a space after its commas.
    if width > 1 and len(filled) > 2 and all(re.search(rf"\{separator}\S", t) for t in filled):
        raise InputError(
            f"{name} may be a table, split by {separator!r}, or one sentence a line. "
            "Say which with --format table or --format lines"
        )
    return "lines"


def _entries(name: str, lines: Iterator[str]) -> Iterator[Row]:
    """A glossary as people type it, perhaps under a title."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for j, (number, line) in enumerate(filled):
        if entry := _ENTRY.fullmatch(line):
            if j > 1 or not by_name(entry.groups(), Wanted(1, "word")):
                yield Row(f"{name}, line {number}", (entry[2],), entry[1])
        elif j == 0 and len(line.split()) <= 6:
            log.info("%s: skipped the title in line %d", name, number)
        else:
            raise InputError(f"{name}, line {number} is not like the others, 'word: definition'")


def _lines(name: str, lines: Iterator[str], header: bool, gaps: bool) -> Iterator[Row]:
    blank = None
    for number, line in islice(enumerate(lines, 1), header, None):
        if not line.strip():
            blank = blank or number
        elif blank and not gaps:
            raise InputError(
                f"{name}, line {blank} is empty. Delete it, so that rows and results line up"
            )
        else:
            yield Row(f"{name}, line {number}", (line,))
