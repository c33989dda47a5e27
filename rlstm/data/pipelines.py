"""Finds a spaCy pipeline on disk, or unpacks the default one, without importing spaCy."""

import json
import shutil
import zipfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from rlstm.data.cache import cache_folder
from rlstm.data.download import Download, fetch
from rlstm.data.files import replacing, write_file
from rlstm.errors import InputError
from rlstm.progress import log

DEFAULT = "en_core_web_lg"
_RELEASE = f"{DEFAULT}-3.8.0"  # setup.cfg pins spaCy to the versions that this fits
WHEEL = Download(
    f"{_RELEASE}-py3-none-any.whl",
    382 * 2**20,
    "293e9547a655b25499198ab15a525b05b9407a75f10255e405e8c3854329ab63",
    (f"https://github.com/explosion/spacy-models/releases/download/{_RELEASE}/",),
)


def downloads_for(name: str) -> list[Download]:
    """What ``locate`` would have to download."""
    return [] if _find(name) else [WHEEL]


def locate(name: str) -> Path:
    """The folder of a pipeline that is given by its package's name or its path."""
    return _find(name) or _unpack()


def is_installed(name: str) -> bool:
    return _installed(name) is not None


def _installed(name: str) -> Path | None:
    places = [Path(name).expanduser()]
    if name.isidentifier() and (package := find_spec(name)):
        places += map(Path, package.submodule_search_locations or ())
    for place in places:
        # A package holds the pipeline in a folder named after its version.
        for config in [place / "config.cfg", *sorted(place.glob("*-*/config.cfg"))]:
            if config.is_file() and config.with_name("meta.json").is_file():
                return config.parent
    return None


def _find(name: str) -> Path | None:
    """The pipeline's folder, or None for the default one where it is yet to be unpacked."""
    if folder := _installed(name):
        return folder
    if name != DEFAULT:
        raise InputError(
            f"--parser {name}: this is neither an installed spaCy pipeline nor a folder that "
            f"holds one. Only {DEFAULT} is downloaded for you; python -m spacy download gets others"
        )
    return _unpacked() if _is_whole() else None


def _unpacked() -> Path:
    return cache_folder() / "pipelines" / _RELEASE


def _manifest() -> Path:
    """The size of each unpacked file. It is written last."""
    return _unpacked().with_name(f"{_RELEASE}.json")


def _is_whole() -> bool:
    with suppress(OSError, ValueError):
        sizes = json.loads(_manifest().read_text(encoding="utf-8"))
        return all((_unpacked() / name).stat().st_size == size for name, size in sizes.items())
    return False


def _unpack() -> Path:
    fetch([WHEEL])
    log.info("Unpacking %s into %s", DEFAULT, _unpacked())
    inside, sizes = f"{DEFAULT}/{_RELEASE}/", {}
    with zipfile.ZipFile(WHEEL.path) as wheel:
        for member in wheel.infolist():
            if member.filename.startswith(inside) and not member.is_dir():
                name = member.filename.removeprefix(inside)
                with wheel.open(member) as source, replacing(_unpacked() / name) as target:
                    shutil.copyfileobj(source, target, 1 << 20)
                sizes[name] = member.file_size
    write_file(_manifest(), json.dumps(sizes).encode("utf-8"))
    return _unpacked()
