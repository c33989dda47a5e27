"""Reads word vectors in the text format of GloVe, word2vec and fastText, plain or compressed."""

import bz2
import gzip
import io
import lzma
import statistics
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from rlstm.backend import Array
from rlstm.data.cache import fingerprint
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


class VectorsFile:
    """A word and its numbers on each line, perhaps under a header with their counts."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"--vectors {path}: there is no such file")
        self.path = path
        self.identity = {"kind": "file", "name": path.name, "sha256": fingerprint(path)}

    def find_vectors(self, words: Collection[str]) -> dict[str, Array]:
        """The vectors of those words that have one. Only they are held in memory."""
        openers: dict[str, Callable[[Path], Any]] = {
            ".gz": gzip.open,
            ".bz2": bz2.open,
            ".xz": lzma.open,
            ".zip": _only_member,
        }
        opener = openers.get(self.path.suffix.lower(), partial(open, mode="rb"))
        try:
            with io.TextIOWrapper(opener(self.path), encoding="utf-8-sig") as file:
                lines = bar(file, desc="Reading vectors", unit=" words", unit_scale=True, delay=1)
                return self._select(_rows(lines), words)
        except _UNREADABLE as error:
            raise InputError(
                f"{self.path} cannot be read as word vectors in UTF-8 text format ({error})"
            ) from error

    def _select(self, rows: Iterator[tuple[int, str]], words: Collection[str]) -> dict[str, Array]:
        first = list(islice(rows, 100))
        header = first[0][1].split() if first else []
        count = None
        if len(header) == 2 and all(field.isdecimal() for field in header):
            count, first = int(header[0]), first[1:]
        width = statistics.mode(row.count(" ") for _, row in first) if first else 0
        if not width:
            raise InputError(f"{self.path} has no lines of a word and numbers, split by spaces")

        found: dict[str, Array] = {}
        too_long: dict[str, int] = {}
        total = 0
        for number, row in chain(first, rows):
            total += 1
            spaces = row.count(" ")
            if spaces < width - 1:  # One short may be the vector of a word that is whitespace.
                raise self._error(number, f"{spaces} numbers, where other lines have {width}")
            word = row.partition(" ")[0] if spaces <= width else row.rsplit(" ", width)[0]
            if word in words and word not in found:
                found[word] = self._numbers(number, row[len(word) + 1 :], width)
            elif spaces > width and "." in word.rpartition(" ")[2][1:-1]:
                too_long.setdefault(word.partition(" ")[0], number)
        for word, number in too_long.items():
            if word in words and word not in found:
                raise self._error(number, f"more than the {width} numbers that other lines have")
        if count is not None and total < count:
            raise InputError(f"{self.path} is cut short: {total:,} of {count:,} words are there")
        return found

    def _numbers(self, number: int, text: str, width: int) -> Array:
        try:
            with np.errstate(over="ignore"):
                vector = np.array(text.split(" "), np.float32)
        except ValueError as error:
            raise self._error(number, str(error)) from error
        if len(vector) != width or not np.isfinite(vector).all():
            raise self._error(number, f"expected {width} finite numbers after the word")
        return vector

    def _error(self, number: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {number}: {problem}")


def _rows(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, numbered, with single spaces between their fields."""
    for number, line in enumerate(lines, 1):
        row = line.replace("\t", " ").strip(" \n")
        if "  " in row:
            row = " ".join(filter(None, row.split(" ")))
        if row:
            yield number, row


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) != 1:
            raise InputError(f"{path} holds {', '.join(names)}: unpack the one that you want")
        return archive.open(names[0])
