"""Reads named columns from a table, as a program or a spreadsheet saved it."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from rlstm.data.files import read_lines
from rlstm.errors import InputError

_SEPARATORS = "\t,;|"
_HEADER_WITHIN = 50  # lines
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def read_columns(path: Path, names: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Each row's place, for messages, and its cells in those columns, none of them empty.

    The header is the first line that holds all the names, and it tells the separator.
    """
    lines = read_lines(path)
    start, separator, header = _find_header(path, lines, names)
    for name in names:
        if header.count(_folded(name)) > 1:
            raise InputError(f"{path}, line {start}: two columns are named {name}")
    columns = [header.index(_folded(name)) for name in names]
    number = start
    try:
        for end, cells in _rows(lines[start:], separator, len(header)):
            place, number = f"{path}, line {number + 1}", start + end
            if not any(cells) or (_folded(cells[0]) == header[0] and _header(cells) == header):
                continue
            if any(cells[len(header) :]):
                raise InputError(f"{place}: {len(cells)} cells, but {len(header)} column names")
            for name, column in zip(names, columns, strict=True):
                if column >= len(cells) or not cells[column]:
                    raise InputError(f"{place}: {name} is empty")
            yield place, [cells[column] for column in columns]
    except csv.Error as error:
        raise InputError(f"{path}, line {number + 1}: broken quoting ({error})") from error


def _find_header(path: Path, lines: list[str], names: Sequence[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
        for separator in _SEPARATORS:
            header = _header(line.split(separator))
            if all(_folded(name) in header for name in names):
                return number, separator, header
    raise InputError(
        f"{path} has no header line with the columns {', '.join(names)}; "
        f"it begins {next(filter(str.strip, lines), '')[:120]!r}"
    )


def _rows(lines: list[str], separator: str, width: int) -> Iterator[tuple[int, list[str]]]:
    """The number of each row's last line, and its cells."""
    rest, number = (line + "\n" for line in lines), 0
    for line in rest:
        # In a TSV file a quote is text, unless it wraps a cell or the row is broken without it.
        if separator == "\t" and not _is_split(line, width):
            cells = [_unquoted(cell.strip()) for cell in line.split("\t")]
            number += 1
        else:
            source = chain([line], rest)
            reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
            cells = [cell.strip() for cell in next(reader)]
            number += reader.line_num
        yield number, cells


def _is_split(line: str, width: int) -> bool:
    """Whether a TSV line may hold a quoted cell that a tab or a line break has cut in two."""
    cells = line.rstrip("\n").split("\t")
    opened = any(cell.startswith('"') and not _QUOTED.fullmatch(cell) for cell in cells)
    return opened and (len(cells) < width or any(cells[width:]))


def _unquoted(cell: str) -> str:
    quoted = cell.startswith('"') and _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"').strip() if quoted else cell


def _header(cells: list[str]) -> list[str]:
    return [_folded(cell) for cell in cells]


def _folded(name: str) -> str:
    """``Sentence A`` and ``"sentence_a"`` name the same column."""
    return re.sub(r"[\W_]", "", name).lower()
