"""Checksummed downloads into the cache, from the first mirror that works."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from rlstm.data.cache import cache_folder, fingerprint
from rlstm.data.files import replacing
from rlstm.errors import InputError
from rlstm.progress import bar, log

TIMEOUTS = (4, 30)
"""Seconds to wait for a connection, and then for each piece of the file."""


@dataclass(frozen=True)
class Download:
    name: str
    size: int
    """In bytes. It is only for show, so it need not be exact."""
    sha256: str
    mirrors: tuple[str, ...]
    """Addresses of folders that hold the file, each ending in a slash."""
    folder: str = ""
    """Its folder among the downloads, where its name alone would not say what it is."""

    @property
    def path(self) -> Path:
        return cache_folder() / "downloads" / self.folder / self.name

    @property
    def label(self) -> str:
        return f"{self.name} ({self.size / 2**20:,.{0 if self.size > 2**24 else 2}f} MB)"

    def is_here(self) -> bool:
        return self.path.is_file() and fingerprint(self.path) == self.sha256


def benchmark_folder(
    given: Path | None, name: str, files: Sequence[Download], download: Callable[..., None]
) -> Path:
    """The folder given, or else that under ``RLSTM_DATA``, or else that of ``download(*files)``."""
    if folder := given or local_folder(name):
        return folder
    download(*files)
    return files[0].path.parent


def local_folder(name: str) -> Path | None:
    """A benchmark's folder under ``RLSTM_DATA``, which takes the place of its download."""
    if not (setting := os.environ.get("RLSTM_DATA")):
        return None
    root = Path(setting).expanduser()
    if not root.is_dir():
        raise InputError(f"RLSTM_DATA is {root}, which is not a folder")
    return root / name if (root / name).is_dir() else None


def fetch(downloads: Sequence[Download], otherwise: str = "") -> None:
    """Make sure that all these files are in the cache.

    If one cannot be had, the error lists all that are still missing, and ends with ``otherwise``.
    """
    missing = [download for download in downloads if not download.is_here()]
    for j, download in enumerate(missing):
        if failures := _try_mirrors(download):
            raise InputError(_by_hand(missing[j:], failures) + otherwise)


def _try_mirrors(download: Download) -> list[str]:
    """Download the file. Returns what went wrong at each mirror, or nothing on success."""
    import requests

    log.info("Downloading %s", download.label)
    failures, silent_hosts = [], set()
    for mirror in download.mirrors:
        host = urlsplit(mirror).netloc
        if host in silent_hosts:  # Waiting for it again would only delay the message.
            continue
        try:
            with requests.get(mirror + download.name, stream=True, timeout=TIMEOUTS) as response:
                response.raise_for_status()
                _save(download, response.iter_content(1 << 16))
            return []
        except requests.HTTPError:
            failures.append(f"{host} answered {response.status_code} {response.reason}")
        except requests.Timeout:
            failures.append(f"{host} did not answer in time")
            silent_hosts.add(host)
        except requests.RequestException as error:
            failures.append(f"no working connection to {host} ({type(error).__name__})")
        except _WrongChecksum:
            failures.append(f"the copy at {host} has the wrong checksum")
    return failures


class _WrongChecksum(Exception):
    pass


def _save(download: Download, pieces: Iterable[bytes]) -> None:
    checksum = hashlib.sha256()
    progress = bar(total=download.size, unit="B", unit_scale=True, unit_divisor=1024)
    with progress, replacing(download.path) as file:
        for piece in pieces:
            checksum.update(piece)
            progress.update(file.write(piece))
        if checksum.hexdigest() != download.sha256:
            raise _WrongChecksum


def _by_hand(missing: Sequence[Download], failures: list[str]) -> str:
    lines = [
        f"could not download {missing[0].name}: {'; '.join(dict.fromkeys(failures))}.",
        f"Get these files by other means, and put them in {cache_folder() / 'downloads'}",
    ]
    for download in missing:
        damaged = ": the copy there has the wrong checksum" if download.path.exists() else ""
        inside = f"{download.folder}/" if download.folder else ""
        lines += [
            f"  {inside}{download.label}{damaged}",
            f"    {download.mirrors[0]}{download.name}",
        ]
    return "\n".join(lines) + "\n"
