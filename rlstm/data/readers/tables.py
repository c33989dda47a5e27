"""Finds a table's separator, header and columns, and reads the wanted cells of every row."""

import json
import re
import statistics
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from rlstm.data.examples import Row
from rlstm.data.readers import columns
from rlstm.data.readers.cells import SEPARATORS, Cells, json_records, rough_cells, table_rows
from rlstm.data.readers.columns import Wanted, folded
from rlstm.errors import InputError
from rlstm.progress import log

SAMPLE = 200
"""The layout is judged from so many lines."""
_HEADER_WITHIN = 50


class Table(NamedTuple):
    rows: Iterator[Row]
    columns: tuple[str, ...] = ()
    """The header's names for the wanted columns."""


def find_header(name: str, lines: Sequence[str], wanted: Wanted) -> tuple[int, str] | None:
    """The index of the line whose names settle the columns, and its separator."""
    for j, line in enumerate(lines[:_HEADER_WITHIN]):
        for separator in SEPARATORS:
            cells = rough_cells(line, separator)
            if len(cells) == 1 and any(len(rough_cells(line, s)) > 1 for s in SEPARATORS):
                continue
            try:
                found = columns.by_name(cells, wanted)
            except InputError as error:
                raise InputError(f"{name}, line {j + 1}: {error}") from error
            # A lone word further down is a sentence, unless the user has named it.
            if found and (len(cells) > 1 or wanted.columns or not "".join(lines[:j]).strip()):
                return j, separator
    return None


def find_separator(lines: Sequence[str]) -> tuple[str, int]:
    """The separator that gives most lines the same number of cells, and that number."""
    filled = [line for line in lines if line.strip(SEPARATORS + ' "')]
    best, most = ("\t", 1), 0.0
    for separator in SEPARATORS:
        widths = [len(rough_cells(line, separator)) for line in filled]
        width = max(statistics.multimode(widths), default=1)
        # Sentences hold commas, but seldom the others.
        votes = widths.count(width) * (1 if separator == "," else 1.5)
        if width > 1 and 2 * widths.count(width) > len(widths) and votes > most:
            best, most = (separator, width), votes
    return best


def read_table(name: str, lines: Iterator[str], wanted: Wanted, header: bool | None) -> Table:
    """``header`` says whether there is one; None leaves it to the evidence."""
    sample = list(islice(lines, SAMPLE))
    if sample and re.fullmatch(r'"?sep=."?', sample[0]):  # Excel's hint
        sample[0] = ""
    named = None if header is False else find_header(name, sample, wanted)
    if named:
        start, separator = named
        width = len(rough_cells(sample[start], separator))
    else:
        separator, width = find_separator(sample)
        wide = (j for j, line in enumerate(sample) if len(rough_cells(line, separator)) >= width)
        start = next(wide, 0)

    def rows_from(j: int) -> Iterator[Cells]:
        rows = table_rows(name, chain(sample[j:], lines), separator, width, j + 1)
        return rows if width == 1 else (row for row in rows if any(row.cells))

    if not named and header is None and start:  # Only a header can have a title above it.
        below = [rough_cells(line, separator) for line in sample[start:]]
        header = bool(columns.is_header(below[0], below[1:])) or None
    above = [j for j in range(start) if rough_cells(sample[j], separator)]
    if not named and not header:
        if above and '"' not in sample[above[0]]:
            raise InputError(
                f"{name}, line {above[0] + 1} has fewer than the {width} cells of the rows below. "
                "If it is a title, delete it, or put a header under it"
            )
        return _select(name, rows_from(0), width, wanted, header)
    full = [j for j in above if len(rough_cells(sample[j], separator)) >= width]
    if len(full) > 2:
        raise InputError(
            f"{name}, line {full[0] + 1}: rows stand above the header, line {start + 1}"
        )
    if above:
        log.info("%s: skipped what stands above the header in line %d", name, start + 1)
    return _select(name, rows_from(start), width, wanted, header=True)


def read_json_lines(name: str, lines: Iterator[str], wanted: Wanted) -> Table:
    """Each line is an object, whose keys are the header, an array, or a string."""
    records = json_records(name, lines)
    sample = list(islice(records, SAMPLE))
    keys = list(dict.fromkeys(k for _, r in sample if isinstance(r, dict) for k in r))

    def cells(number: int, record: Any) -> Cells:
        if bool(keys) != isinstance(record, dict):
            raise InputError(f"{name}, line {number} is not an object, as other lines are")
        values = record if isinstance(record, list) else [record]
        return Cells(
            number, [_text(value) for value in (map(record.get, keys) if keys else values)]
        )

    rows = (cells(*record) for record in chain(sample, records))
    if keys:
        return _select(name, chain([Cells(1, keys)], rows), len(keys), wanted, header=True)
    width = len(cells(*sample[0]).cells) if sample else 1
    return _select(name, rows, width, wanted, header=False)


class _Nested(str):
    """A JSON array or object, which is harmless in a column that is not wanted."""


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        return _Nested("[...]")
    return json.dumps(value) if isinstance(value, bool) else (value or "").strip()


def _select(
    name: str, rows: Iterator[Cells], width: int, wanted: Wanted, header: bool | None
) -> Table:
    head = list(islice(rows, SAMPLE))
    if not any(any(row.cells) for row in head):
        return Table(iter(()))
    first, *others = (row.cells for row in head)
    place = f"{name}, line {head[0].line}"
    if header is None and (header := columns.is_header(first[:width], others)) is None:
        raise InputError(
            f"{place} may be a header or an example: {_listed(first)}. "
            "Say which with --header or --no-header"
        )
    names, body = (first, others) if header else (None, [first, *others])
    chosen = columns.by_name(first, wanted) if header else None
    if chosen and not wanted.columns and not wanted.arity and len(chosen) == 2:
        chosen = None if columns.other_texts(chosen, body, width) else chosen
        chosen = chosen or []  # One text or two? Its position cannot settle that.
    if chosen is None:
        chosen = columns.by_position(names, body, width, wanted)
    if not chosen and header and not body:
        return Table(iter(()))
    if not chosen or not all(0 <= j < width for j in chosen) or len(set(chosen)) < len(chosen):
        raise InputError(
            f"{place}: {wanted.described} needed, and the columns are {_listed(first[:width])}. "
            + (
                f"They do not fit --columns {' '.join(wanted.columns)}"
                if wanted.columns
                else "Choose with --columns, by name or number"
            )
        )
    called = [(names and names[j]) or f"column {j + 1}" for j in chosen]
    log.info("%s: reading %s", name, ", ".join(called))
    rows = chain(head[bool(header) :], rows)
    picked = _picked(name, rows, width, dict(zip(chosen, called, strict=True)), names)
    arity = len(chosen) - bool(wanted.target)
    return Table(
        (Row(place, tuple(cells[:arity]), *cells[arity:]) for place, cells in picked),
        tuple(called) if names else (),
    )


def _picked(
    name: str, rows: Iterable[Cells], width: int, chosen: dict[int, str], names: list[str] | None
) -> Iterator[tuple[str, list[str]]]:
    header, blank = [folded(cell) for cell in names or ()][:width], None
    for line, cells in rows:
        place = f"{name}, line {line}"
        if width == 1 and not any(cells):  # In a list of texts it is an empty text, unless last.
            blank = blank or place
            continue
        if blank:
            raise InputError(f"{blank} is empty. Delete it, so that rows and results line up")
        like_header = width > 1 and header and folded(cells[0]) == header[0]
        if like_header and [folded(cell) for cell in cells[:width]] == header:
            continue
        if any(cells[width:]):
            raise InputError(f"{place}: {len(cells)} cells, but {width} columns")
        for j, called in chosen.items():
            if j >= len(cells) or not cells[j]:
                raise InputError(f"{place}: {called} is empty")
            if isinstance(cells[j], _Nested):
                raise InputError(
                    f"{place}: {called} is an array or an object, not a text or number"
                )
        yield place, [cells[j] for j in chosen]


def _listed(cells: Sequence[str]) -> str:
    shown = ", ".join(f"{j}: {cell[:40]!r}" for j, cell in enumerate(cells[:20], 1))
    return shown + (", ..." if len(cells) > 20 else "")
