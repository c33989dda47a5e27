"""Reading and writing files, the same way everywhere."""

import json
import os
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import safetensors.numpy

from rlstm.backend import Array, backend_of
from rlstm.errors import InputError

STDIN = Path("-")


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def stream_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file or of ``-``, with any kind of line end, which is left off."""
    piped = path == STDIN
    try:
        with open(
            sys.stdin.fileno() if piped else path, encoding="utf-8-sig", closefd=not piped
        ) as f:
            for line in f:
                yield line.removesuffix("\n")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name_of(path)} is not UTF-8 text ({error.reason}): save it as UTF-8"
        ) from error


def read_lines(path: Path) -> list[str]:
    return list(stream_lines(path))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_file(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    write_file(path, (text + "\n").encode("utf-8"))


def write_arrays(path: Path, arrays: Mapping[str, Array], notes: dict[str, str]) -> None:
    # safetensors writes an array's memory as it lies.
    on_host = {name: np.ascontiguousarray(backend_of(a).to_host(a)) for name, a in arrays.items()}
    write_file(path, safetensors.numpy.save(on_host, notes))


def read_arrays(path: Path) -> tuple[dict[str, Array], dict[str, str]]:
    """The arrays of a safetensors file, and its notes."""
    try:
        with safetensors.safe_open(path, "np") as file:
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}, file.metadata() or {}
    except (safetensors.SafetensorError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error})") from error
