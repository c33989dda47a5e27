"""Reads word vectors in the text format of GloVe, word2vec and fastText, plain or compressed."""

import bz2
import gzip
import io
import lzma
import statistics
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from rlstm.backend import Array
from rlstm.errors import InputError
from rlstm.progress import bar

_UNREADABLE = (
    UnicodeDecodeError,
    EOFError,
    OSError,
    zipfile.BadZipFile,
    lzma.LZMAError,
    zlib.error,
)
_BLOCK = 2_000  # lines


def read_vectors(path: Path) -> Iterator[tuple[list[str], Array]]:
    """Blocks of words with their float32 vectors. The file may begin with their counts."""
    unpackers: dict[str, Callable[[IO[bytes]], Any]] = {
        ".gz": gzip.open,
        ".bz2": bz2.open,
        ".xz": lzma.open,
        ".zip": _only_member,
    }
    unpack = unpackers.get(path.suffix.lower())
    size = path.stat().st_size
    progress = bar(total=size, desc=f"Reading {path.name}", unit="B", unit_scale=True, delay=1)
    try:
        with (
            progress,
            path.open("rb") as raw,
            io.TextIOWrapper(unpack(raw) if unpack else raw, encoding="utf-8-sig") as file,
        ):
            for block in _blocks(path, _rows(file)):
                progress.update(raw.tell() - progress.n)
                yield block
    except _UNREADABLE as error:
        raise InputError(
            f"{path} cannot be read as word vectors in UTF-8 text format ({error})"
        ) from error


def _blocks(path: Path, rows: Iterator[tuple[int, str]]) -> Iterator[tuple[list[str], Array]]:
    first = list(islice(rows, 100))
    header = first[0][1].split() if first else []
    count = None
    if len(header) == 2 and all(field.isdecimal() for field in header):
        count, first = int(header[0]), first[1:]
    width = statistics.mode(row.count(" ") for _, row in first) if first else 0
    if not width:
        raise InputError(f"{path} has no lines of a word and numbers, split by spaces")

    total, rows = 0, chain(first, rows)
    while block := list(islice(rows, _BLOCK)):
        total += len(block)
        try:
            yield _parse([row for _, row in block], width)
        except ValueError:
            for number, row in block:
                try:
                    _parse([row], width)
                except ValueError as error:
                    problem = str(error).partition(" at row ")[0]
                    raise InputError(f"{path}, line {number}: {problem}") from error
            raise
    if count is not None and total < count:
        raise InputError(f"{path} is cut short: {total:,} of {count:,} words are there")


def _parse(rows: list[str], width: int) -> tuple[list[str], Array]:
    words, numbers = [], []
    for row in rows:
        spaces = row.count(" ")
        word = row.partition(" ")[0] if spaces <= width else row.rsplit(" ", width)[0]
        if spaces == width - 1 and _is_number(word):  # the vector of a word that is whitespace
            word, row = " ", f"  {row}"
        elif spaces < width:
            raise ValueError(f"{spaces} numbers, where other lines have {width}")
        elif spaces > width and all("." in part and _is_number(part) for part in word.split()[1:]):
            raise ValueError(f"more than the {width} numbers that other lines have")
        words.append(word)
        numbers.append(row[len(word) + 1 :])
    table = np.loadtxt(numbers, np.float32, comments=None, delimiter=" ", ndmin=2)
    if not np.isfinite(table).all():
        raise ValueError(f"expected {width} finite numbers after the word")
    return words, table


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _rows(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, numbered, with single spaces between their fields."""
    for number, line in enumerate(lines, 1):
        row = line.replace("\t", " ").strip(" \n")
        if "  " in row:
            row = " ".join(filter(None, row.split(" ")))
        if row:
            yield number, row


def _only_member(file: IO[bytes]) -> IO[bytes]:
    with zipfile.ZipFile(file) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) != 1:
            raise InputError(f"{file.name} holds {', '.join(names)}: unpack the one that you want")
        return archive.open(names[0])
