"""The cache of slow results. An entry is named after everything that it was computed from."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path

from rlstm.data.files import write_file

_REMEMBER_HASHES_FROM = 16 << 20  # bytes


def cache_folder() -> Path:
    return Path(os.environ.get("RLSTM_CACHE") or "~/.cache/rlstm").expanduser()


def digest(value: object) -> str:
    """The SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value).encode("utf-8")).hexdigest()


def recall(kind: str, key: object) -> bytes | None:
    """What was remembered for this key, unless it is missing or damaged."""
    path = cache_folder() / kind / digest(key)
    entry = path.read_bytes() if path.is_file() else b""
    checksum, content = entry[:32], entry[32:]
    return content if hashlib.sha256(content).digest() == checksum else None


def remember(kind: str, key: object, content: bytes) -> bytes:
    write_file(cache_folder() / kind / digest(key), hashlib.sha256(content).digest() + content)
    return content


def cached(kind: str, key: object, build: Callable[[], bytes]) -> bytes:
    """The bytes that ``build`` made for this key. A missing or damaged entry is built anew."""
    content = recall(kind, key)
    return remember(kind, key, build()) if content is None else content


def note_place(sha256: str, path: Path) -> None:
    """Note where a parser or a file of vectors is, so that a saved model can find it again."""
    if last_place(sha256) != path.resolve():
        remember("places", sha256, os.fsencode(path.resolve()))


def last_place(sha256: str) -> Path | None:
    place = recall("places", sha256)
    return Path(os.fsdecode(place)) if place else None


def fingerprint(path: Path) -> str:
    """The SHA-256 of a file. A large one is read again only after it was changed or moved."""

    def compute() -> bytes:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()

    stat = path.stat()
    if stat.st_size < _REMEMBER_HASHES_FROM:
        return compute().hex()
    key = str(path.resolve()), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
    return cached("fingerprints", key, compute).hex()
