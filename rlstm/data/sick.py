"""SICK (Marelli et al., 2014): sentence pairs with a relatedness score from 1 to 5."""

import os
import re
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

from rlstm.data.download import Download
from rlstm.data.files import read_lines
from rlstm.data.pairs import Pairs, Splits
from rlstm.data.tables import read_columns
from rlstm.errors import InputError
from rlstm.structure.graph import Tree

LOWEST, HIGHEST = 1.0, 5.0

_MIRRORS = tuple(
    f"https://raw.githubusercontent.com/{folder}/"
    for folder in (
        "brmson/dataset-sts/e1d3375f5b3bc24f21aa4e46f96eb379e9fc1081/data/sts/sick2014",
        "castorini/MP-CNN-Torch/68cb72f677062113f54071fc9b8c05e7b5ff6152/data/sick",
        "alvations/stasis/1fc82d8a9bc988b7d2ddedc8fc61b71ec2e69c4d/SICK-data",
    )
)
FILES = (
    Download(
        "SICK_train.txt",
        506_243,
        "266cf8047149bd1d68138dd30439f3122bff30069740ac6705bb6197d9f1b48e",
        _MIRRORS,
    ),
    Download(
        "SICK_trial.txt",
        57_225,
        "5a88cfb62f8c6bd2a3cce0f2421ba2cb8c2be5ab4a800f6f01e2c64aafb7db56",
        _MIRRORS,
    ),
    Download(
        "SICK_test_annotated.txt",
        559_979,
        "2b8aa806658d6fc23c6824c83776c2d4fee7556000817b5ec0f982861413b7d0",
        _MIRRORS,
    ),
)
_COLUMNS = ["sentence_A", "sentence_B", "relatedness_score"]
_PARSED = [f"{side}.{kind}" for side in "ab" for kind in ("toks", "parents", "rels")] + ["sim.txt"]


def local_folder() -> Path | None:
    """SICK's folder under ``RLSTM_DATA``, if there is one."""
    if not (setting := os.environ.get("RLSTM_DATA")):
        return None
    root = Path(setting).expanduser()
    if not root.is_dir():
        raise InputError(f"RLSTM_DATA is {root}, which is not a folder")
    return root / "sick" if (root / "sick").is_dir() else None


def is_parsed(folder: Path) -> bool:
    """Whether the folder has the layout of stanfordnlp/treelstm, which holds trees."""
    return (folder / "train").is_dir()


def read_texts(folder: Path) -> Splits[str]:
    """The three SemEval files or, failing them, ``SICK.txt``."""
    if not folder.is_dir():
        raise InputError(f"--data {folder}: there is no such folder")
    here = {path.name.lower(): path for path in folder.iterdir()}
    missing = [file.name for file in FILES if file.name.lower() not in here]
    if not missing:
        paths = [here[file.name.lower()] for file in FILES]
        return Splits(*(_pairs(list(read_columns(p, _COLUMNS)), str(p)) for p in paths))
    if "sick.txt" not in here:
        raise InputError(
            f"{folder} lacks {', '.join(missing)}. SICK is read from the three SemEval files, "
            "from SICK.txt, or from the folders train, dev and test of the parsed layout"
        )
    rows: dict[str, list[tuple[str, list[str]]]] = {"TRAIN": [], "TRIAL": [], "TEST": []}
    for place, (*cells, split) in read_columns(here["sick.txt"], [*_COLUMNS, "SemEval_set"]):
        if split.upper() not in rows:
            raise InputError(f"{place}: SemEval_set is {split!r}, not TRAIN, TRIAL or TEST")
        rows[split.upper()].append((place, cells))
    return Splits(*(_pairs(rows[name], f"the {name} set of {here['sick.txt']}") for name in rows))


def read_parsed(folder: Path) -> Splits[Tree]:
    """The parsed layout: in each split's folder, line n of every file belongs to pair n."""
    tree = cache(_tree)  # Most sentences occur several times.
    splits = []
    for split in (folder / name for name in Splits._fields):
        rows = []
        files = [read_lines(split / name) for name in _PARSED]
        for number, cells in enumerate(zip_longest(*files, fillvalue=""), 1):
            empty = [name for name, cell in zip(_PARSED, cells, strict=True) if not cell.strip()]
            if len(empty) == len(cells):
                continue
            if empty:
                raise InputError(
                    f"{split / empty[0]}, line {number}: empty or missing, unlike the other files"
                )
            trees = []
            for side, lines in ("a", cells[:3]), ("b", cells[3:6]):
                try:
                    trees.append(tree(*lines))
                except ValueError as error:
                    place = f"{split / side}.toks, .parents and .rels, line {number}"
                    raise InputError(f"{place}: {error}") from error
            rows.append((f"{split / 'sim.txt'}, line {number}", [*trees, cells[6]]))
        splits.append(_pairs(rows, str(split)))
    return Splits(*splits)


def _tree(*lines: str) -> Tree:
    # Not str.split: a no-break space is part of its token.
    words, heads, relations = (re.findall(r"[^ \t]+", line) for line in lines)
    if odd := [head for head in heads if not head.isdecimal()]:
        raise InputError(f"the head {odd[0]!r} is not a word's number or 0")
    return Tree(words, [int(head) for head in heads], relations)


def _pairs(rows: list[tuple[str, list[Any]]], source: str) -> Pairs[Any]:
    if not rows:
        raise InputError(f"{source} holds no pairs")
    a, b, scores = zip(*((a, b, _score(place, y)) for place, (a, b, y) in rows), strict=True)
    return Pairs(a, b, scores)


def _score(place: str, text: str) -> float:
    try:
        score = float(text.replace(",", "."))  # On this scale a comma can only be a decimal mark.
        if LOWEST <= score <= HIGHEST:
            return score
    except ValueError:
        pass
    raise InputError(f"{place}: the score {text!r} is not a number from 1 to 5")
