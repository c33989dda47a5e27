"""A file of word vectors, kept whole in the cache in a form from which any word is read at once.

The vectors lie end to end as float32. An index gives each word's row and checksum, by its hash.
"""

import hashlib
import zlib
from array import array
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import safetensors.numpy

from rlstm.backend import Array
from rlstm.data.cache import cache_folder, fingerprint, note_place, recall, remember
from rlstm.data.files import replacing
from rlstm.data.vectors_file import read_vectors
from rlstm.errors import InputError


class NotStored(Exception):
    """The cache lacks these vectors, or they are damaged, and their file is not at hand."""


class VectorStore:
    """The vectors with this identity. ``path`` is their file, which is read on a cache miss."""

    def __init__(self, identity: Mapping[str, str], path: Path | None = None) -> None:
        self.identity, self._path = identity, path
        self._table = cache_folder() / "tables" / f"{identity['sha256']}.f32"

    @classmethod
    def of_file(cls, path: Path) -> "VectorStore":
        if not path.is_file():
            raise InputError(f"--vectors {path}: there is no such file")
        identity = {"kind": "file", "name": path.name, "sha256": fingerprint(path)}
        note_place(identity["sha256"], path)
        return cls(identity, path)

    def find_vectors(self, words: Collection[str]) -> dict[str, Array]:
        """The vectors of those words that have one. Only they are held in memory."""
        try:
            return self._read(list(words))
        except NotStored:
            if self._path is None:
                raise
        self._store(self._path)
        vars(self).pop("_index", None)
        return self._read(list(words))

    @cached_property
    def _index(self) -> dict[str, Array]:
        if (index := recall("tables", self.identity["sha256"])) is None:
            raise NotStored
        return safetensors.numpy.load(index)

    def _read(self, words: list[str]) -> dict[str, Array]:
        index, found = self._index, {}
        if not self._table.is_file():
            raise NotStored
        size, keys = 4 * int(index["width"][0]), np.array([_key(word) for word in words], np.uint64)
        places = index["keys"].searchsorted(keys).clip(max=len(index["keys"]) - 1)
        with self._table.open("rb", buffering=0) as file:
            for j in np.flatnonzero(index["keys"][places] == keys):
                file.seek(size * int(index["rows"][places[j]]))
                vector = file.read(size)
                if len(vector) < size or zlib.crc32(vector) != index["checksums"][places[j]]:
                    raise NotStored
                found[words[j]] = np.frombuffer(vector, "<f4")
        return found

    def _store(self, path: Path) -> None:
        keys, checksums = array("Q"), array("L")
        with replacing(self._table) as file:
            for words, table in read_vectors(path):
                table = table.astype("<f4", copy=False)
                keys.extend(map(_key, words))
                checksums.extend(map(zlib.crc32, table))
                file.write(table.tobytes())
        distinct, rows = np.unique(keys, return_index=True)  # A word's first vector counts.
        index = {
            "keys": distinct,
            "rows": rows.astype(np.uint32),
            "checksums": np.array(checksums, np.uint32)[rows],
            "width": np.array([table.shape[1]]),
        }
        remember("tables", self.identity["sha256"], safetensors.numpy.save(index))


def _key(word: str) -> int:
    return int.from_bytes(hashlib.blake2b(word.encode("utf-8"), digest_size=8).digest())
