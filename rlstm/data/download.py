"""Checksummed downloads into the cache, from the first mirror that works."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from rlstm.data.cache import cache_folder, fingerprint
from rlstm.errors import InputError
from rlstm.progress import bar, log

TIMEOUTS = (4, 30)
"""Seconds to wait for a connection, and then for each piece of the file."""


@dataclass(frozen=True)
class Download:
    name: str
    size: int
    sha256: str
    mirrors: tuple[str, ...]
    """Addresses of folders that hold the file, each ending in a slash."""

    @property
    def path(self) -> Path:
        return cache_folder() / "downloads" / self.name

    @property
    def label(self) -> str:
        return f"{self.name} ({self.size / 2**20:,.{0 if self.size > 2**24 else 2}f} MB)"

    def is_here(self) -> bool:
        return self.path.is_file() and fingerprint(self.path) == self.sha256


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
    try:
        import pooch
        import requests
    except ImportError as error:
        return [f"downloads need the package {error.name}, which is not installed"]

    log.info("Downloading %s", download.label)
    pooch.get_logger().setLevel("WARNING")
    failures, silent_hosts = [], set()
    for mirror in download.mirrors:
        host = urlsplit(mirror).netloc
        if host in silent_hosts:  # Waiting for it again would only delay the message.
            continue
        try:
            with bar(
                total=download.size, unit="B", unit_scale=True, unit_divisor=1024, delay=0.5
            ) as b:
                get = pooch.HTTPDownloader(b if not b.disable else False, 1 << 16, timeout=TIMEOUTS)
                pooch.retrieve(
                    mirror + download.name,
                    download.sha256,
                    fname=download.name,
                    path=download.path.parent,
                    downloader=get,
                )
            return []
        except requests.HTTPError as error:
            failures.append(f"{host} answered {error}".partition(" for url")[0])
        except requests.Timeout:
            failures.append(f"{host} did not answer in time")
            silent_hosts.add(host)
        except requests.RequestException:
            failures.append(f"no working connection to {host}")
        except ValueError:
            failures.append(f"the copy at {host} has the wrong checksum")
    return failures


def _by_hand(missing: Sequence[Download], failures: list[str]) -> str:
    lines = [
        f"could not download {missing[0].name}: {'; '.join(dict.fromkeys(failures))}.",
        f"Get these files by other means, and put them in {missing[0].path.parent}",
    ]
    for download in missing:
        damaged = ": the copy there has the wrong checksum" if download.path.exists() else ""
        lines += [f"  {download.label}{damaged}", f"    {download.mirrors[0]}{download.name}"]
    return "\n".join(lines) + "\n"
