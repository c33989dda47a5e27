"""Cuts the lines of a TSV, CSV or JSON Lines file into rows of cells, all of them text."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from rlstm.errors import InputError

SEPARATORS = "\t,;|"
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


class Cells(NamedTuple):
    line: int
    """The row's first line, from 1."""
    cells: list[str]


def rough_cells(line: str, separator: str) -> list[str]:
    """The cells of a line on its own, up to the last filled one: enough to judge a layout by."""
    if separator == "\t":
        cells = [_unquoted(cell.strip()) for cell in line.split("\t")]
    else:
        reader = csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)
        cells = [cell.strip() for cell in next(reader, [])]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def table_rows(
    name: str, lines: Iterable[str], separator: str, width: int, number: int = 1
) -> Iterator[Cells]:
    """The rows of a table with ``width`` columns, whose first line has that number."""
    rest = (line + "\n" for line in lines)
    for line in rest:
        # In a TSV file a quote is text, unless it wraps a cell or the row is broken without it.
        if separator == "\t" and not _is_split(line, width):
            yield Cells(number, [_unquoted(cell.strip()) for cell in line.split("\t")])
            number += 1
            continue
        source = chain([line], rest)
        reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            raise InputError(f"{name}, line {number}: broken quoting ({error})") from error
        if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
            raise InputError(
                f"{name}, line {number}: too few cells, and a quote that swallows the next rows"
            )
        yield Cells(number, cells)
        number += reader.line_num


def json_records(name: str, lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
    """Each line's number and value, with numbers as they are spelt."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, json.loads(line, parse_int=str, parse_float=str, parse_constant=str)
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{name}, line {number} is not JSON ({error}): JSON Lines has one whole "
                    "record on each line"
                ) from error


def _is_split(line: str, width: int) -> bool:
    """Whether a TSV line may hold a quoted cell that a tab or a line break has cut in two."""
    if '"' not in line:
        return False
    cells = line.rstrip("\n").split("\t")
    opened = any(cell.startswith('"') and not _QUOTED.fullmatch(cell) for cell in cells)
    return opened and (len(cells) < width or any(cells[width:]))


def _unquoted(cell: str) -> str:
    quoted = cell.startswith('"') and _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"').strip() if quoted else cell
