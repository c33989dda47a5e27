"""WordNet 3.0 (Princeton University, 2006), as pairs of a definition and a word."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from rlstm.data.download import Download
from rlstm.data.examples import Examples, Row
from rlstm.errors import InputError

ARCHIVE = Download(
    "wordnet.zip",
    10_775_600,
    "cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59",
    (
        "https://raw.githubusercontent.com/nltk/nltk_data/"
        "96f9b3252457a2b97e52aec64c3dfceeb5c312d5/packages/corpora/",
    ),
)
_FILES = ("data.noun", "data.verb", "data.adj", "data.adv")
# offset, file number, part of speech, the count of words in hexadecimal, the words, ... | gloss
_SYNSET = re.compile(r"\d{8} \d\d [nvasr] ([0-9a-f]{2}) ([^|]*)\|(.*)")
_EXAMPLES = re.compile(r'[;:]\s*(e\.g\.,? )?".*')


def read(place: Path) -> Examples:
    """From the downloaded archive, or a folder that holds the data files itself or in ``dict``.

    Each single word of a synset gives one pair. Phrases and example sentences are left out.
    """
    if place.is_file() and zipfile.is_zipfile(place):
        with zipfile.ZipFile(place) as archive:
            return _read(zipfile.Path(archive, "wordnet/"))
    return _read(place / "dict" if (place / "dict").is_dir() else place)


def _read(folder: Path | zipfile.Path) -> Examples:
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise InputError(f"{folder} lacks WordNet's {', '.join(missing)}")
    return Examples([row for name in _FILES for row in _rows(folder / name)])


def _rows(path: Path | zipfile.Path) -> Iterator[Row]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text ({error.reason})") from error
    for number, line in enumerate(lines, 1):
        if line.startswith("  ") or not line.strip():  # the licence
            continue
        place = f"{path.name}, line {number}"
        if not (synset := _SYNSET.fullmatch(line)):
            raise InputError(f"{path}, line {number} is not a WordNet synset")
        definition = (_EXAMPLES.sub("", synset[3]).strip("; "),)
        for word in synset[2].split()[: 2 * int(synset[1], 16) : 2]:
            if "_" not in word and definition[0]:
                yield Row(place, definition, word.partition("(")[0])  # as in "galore(ip)"
