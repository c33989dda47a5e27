"""SICK (Marelli et al., 2014): sentence pairs with a relatedness score and an entailment label."""

import re
from functools import cache
from itertools import zip_longest
from pathlib import Path

from rlstm.data.download import Download
from rlstm.data.examples import Examples, Row, Splits
from rlstm.data.files import read_lines, stream_lines
from rlstm.data.readers.columns import Wanted
from rlstm.data.readers.tables import read_table
from rlstm.errors import InputError
from rlstm.structure.brackets import from_parents
from rlstm.structure.graph import Tree

LOWEST, HIGHEST = 1.0, 5.0
LABELS = ("CONTRADICTION", "ENTAILMENT", "NEUTRAL")
TARGETS = ("relatedness", "entailment")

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
_PARSED = [f"{side}.{kind}" for side in "ab" for kind in ("toks", "parents", "rels")] + ["sim.txt"]


def is_parsed(folder: Path) -> bool:
    """Whether the folder has the layout of stanfordnlp/treelstm, which holds trees."""
    return (folder / "train").is_dir()


def read_texts(folder: Path, target: str = "relatedness") -> Splits:
    """The three SemEval files or, failing them, ``SICK.txt``."""
    if not folder.is_dir():
        raise InputError(f"--data {folder}: there is no such folder")
    here = {path.name.lower(): path for path in folder.iterdir()}
    missing = [file.name for file in FILES if file.name.lower() not in here]
    if not missing:
        paths = [here[file.name.lower()] for file in FILES]
        column = "relatedness_score" if target == "relatedness" else "entailment_judgment"
        return Splits(*(_pairs(_rows(path, column), str(path), target) for path in paths))
    if "sick.txt" not in here:
        raise InputError(
            f"{folder} lacks {', '.join(missing)}. SICK is read from the three SemEval files, "
            "from SICK.txt, or from the folders train, dev and test of the parsed layout"
        )
    path = here["sick.txt"]
    column = "relatedness_score" if target == "relatedness" else "entailment_label"
    rows: dict[str, list[Row]] = {"TRAIN": [], "TRIAL": [], "TEST": []}
    for row, (place, _, split) in zip(_rows(path, column), _rows(path, "SemEval_set"), strict=True):
        if split.upper() not in rows:
            raise InputError(f"{place}: SemEval_set is {split!r}, not TRAIN, TRIAL or TEST")
        rows[split.upper()].append(row)
    return Splits(*(_pairs(rows[name], f"the {name} set of {path}", target) for name in rows))


def _rows(path: Path, column: str) -> list[Row]:
    wanted = Wanted(2, "label", ["sentence_A", "sentence_B", column])
    return list(read_table(str(path), stream_lines(path), wanted, header=True).rows)


def read_parsed(folder: Path) -> Splits:
    """The parsed layout: in each split's folder, line n of every file belongs to pair n."""
    tree = cache(_tree)  # Most sentences occur several times.
    splits = []
    for split in (folder / name for name in Splits._fields):
        rows = []
        extra = ["a.cparents", "b.cparents"] if (split / "a.cparents").exists() else []
        names = _PARSED + extra
        files = [read_lines(split / name) for name in names]
        for number, cells in enumerate(zip_longest(*files, fillvalue=""), 1):
            empty = [name for name, cell in zip(names, cells, strict=True) if not cell.strip()]
            if len(empty) == len(cells):
                continue
            if empty:
                raise InputError(
                    f"{split / empty[0]}, line {number}: empty or missing, unlike the other files"
                )
            trees = []
            for side, lines in ("a", cells[:3] + cells[7:8]), ("b", cells[3:6] + cells[8:]):
                try:
                    trees.append(tree(*lines))
                except ValueError as error:
                    place = f"{split / side}.toks, .parents and .rels, line {number}"
                    raise InputError(f"{place}: {error}") from error
            rows.append(Row(f"{split / 'sim.txt'}, line {number}", tuple(trees), cells[6]))
        splits.append(_pairs(rows, str(split), "relatedness"))
    return Splits(*splits)


def _tree(*lines: str) -> Tree:
    # Not str.split: a no-break space is part of its token.
    words, heads, relations, *parents = (re.findall(r"[^ \t]+", line) for line in lines)
    if odd := [head for column in (heads, *parents) for head in column if not head.isdecimal()]:
        raise InputError(f"the head {odd[0]!r} is not a word's number or 0")
    tree = Tree(words, [int(head) for head in heads], relations)
    try:
        return (
            tree.with_brackets(from_parents(list(map(int, *parents)), len(tree)))
            if parents
            else tree
        )
    except InputError as error:
        raise InputError(f"in .cparents, {error}") from error


def _pairs(rows: list[Row], source: str, target: str) -> Examples:
    if not rows:
        raise InputError(f"{source} holds no pairs")
    read = _score if target == "relatedness" else _label
    return Examples(rows).with_targets(read(row.place, row.target) for row in rows)


def _label(place: str, text: str) -> str:
    if text.upper() not in LABELS:
        raise InputError(f"{place}: the label {text!r} is not one of {', '.join(LABELS)}")
    return text.upper()


def _score(place: str, text: str) -> float:
    try:
        score = float(text.replace(",", "."))  # On this scale a comma can only be a decimal mark.
        if LOWEST <= score <= HIGHEST:
            return score
    except ValueError:
        pass
    raise InputError(f"{place}: the score {text!r} is not a number from 1 to 5")
