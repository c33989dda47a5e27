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


def cached(kind: str, key: object, build: Callable[[], bytes]) -> bytes:
    """The bytes that ``build`` made for this key. A missing or damaged entry is built anew."""
    path = cache_folder() / kind / digest(key)
    if path.is_file():
        entry = path.read_bytes()
        checksum, content = entry[:32], entry[32:]
        if hashlib.sha256(content).digest() == checksum:
            return content
    content = build()
    write_file(path, hashlib.sha256(content).digest() + content)
    return content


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
