"""The Stanford Sentiment Treebank (Socher et al., 2013): binary trees with labels 0 to 4."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rlstm.data.download import Download
from rlstm.data.files import read_lines
from rlstm.data.parser import Parser
from rlstm.errors import InputError
from rlstm.structure.brackets import spans
from rlstm.structure.graph import MAX_WORDS, Brackets, Tree

NAMES = {2: ("negative", "negative", "neutral", "positive", "positive"), 5: tuple("01234")}
"""What each of the five labels is called, by the number of classes."""

_MIRRORS = tuple(
    f"https://raw.githubusercontent.com/{folder}/data/trees/"
    for folder in (
        "neulab/dynet-benchmark/b23f01f6f3c5386f67c9a355d9b25d72deb03ced",
        "neubig/nn4nlp-code/970d91a51664b3d91a9822b61cd76abea20218cb",
    )
)
FILES = tuple(
    Download(*file, _MIRRORS, "sst")
    for file in (
        (
            "train.txt",
            2_160_058,
            "e2f3f41b0b1e6d4dddc0effe3bfc2d27ed8928079aa9a03d652311614fc5feb7",
        ),
        ("dev.txt", 280_825, "0e9336aed6e4730e19f58d00a77b3f0297efdb755f7b5e598c98a05e3f97ea40"),
        ("test.txt", 559_614, "6e54806dee95cf80cd918e7dfb3f6770f6df24bf826f289a4d1f709e1c8f6761"),
    )
)
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "``": '"', "''": '"'}
# A leaf, an opening, a closing, or a mistake. Not \s: a no-break space is part of its token.
_PIECE = re.compile(r"\(([0-4])[ \t]+([^ \t()]+)[ \t]*\)|\(([0-4])(?=[ \t(])|(\))|[^ \t]")


class Sentence(NamedTuple):
    place: str
    words: tuple[str, ...]
    brackets: Brackets
    labels: list[int]
    """Those of the words, then of the brackets, so the last is the sentence's."""


def read(folder: Path) -> list[list[Sentence]]:
    """The training, dev and test sentences, from the folder or its ``trees``."""
    folder = folder / "trees" if (folder / "trees").is_dir() else folder
    if missing := [file.name for file in FILES if not (folder / file.name).is_file()]:
        raise InputError(f"{folder} lacks SST's {', '.join(missing)}")
    parts = []
    for path in (folder / file.name for file in FILES):
        lines = enumerate(read_lines(path), 1)
        parts.append([_sentence(f"{path}, line {n}", line) for n, line in lines if line.strip()])
        if not parts[-1]:
            raise InputError(f"{path} holds no sentences")
    return parts


def parsed(parts: list[list[Sentence]], parser: Parser) -> list[list[Tree]]:
    """Dependency trees over SST's own tokens, which also keep its constituency trees."""
    trees = iter(parser.parse_words([sentence.words for part in parts for sentence in part]))
    return [[next(trees).with_brackets(sentence.brackets) for sentence in part] for part in parts]


def phrase_table(sentences: Iterable[Sentence]) -> dict[tuple[str, ...], int]:
    return {
        sentence.words[slice(*span)]: label
        for sentence in sentences
        for span, label in zip(spans(sentence.brackets), sentence.labels, strict=True)
        if span
    }


def _sentence(place: str, line: str) -> Sentence:
    pieces = _PIECE.findall(line)
    n = sum(bool(word) for _, word, _, _ in pieces)
    if n > MAX_WORDS:
        raise InputError(f"{place}: over the limit of {MAX_WORDS:,} words")
    words, brackets, labels = list[str](), list[tuple[int, int]](), [0] * n
    open_nodes: list[list[int]] = [[0]]  # each with its label, then its children so far
    for label, word, opening, closing in pieces:
        if word.strip():
            labels[len(words)] = int(label)
            open_nodes[-1].append(len(words))
            words.append(_ESCAPES.get(word) or re.sub(r"\\([/*])", r"\1", word))
        elif opening:
            open_nodes.append([int(opening)])
        elif closing and len(open_nodes) > 1 and len(open_nodes[-1]) == 3:
            own, left, right = open_nodes.pop()
            open_nodes[-1].append(n + len(brackets))
            brackets.append((left, right))
            labels.append(own)
        else:
            break
    else:
        if [len(node) for node in open_nodes] == [2]:
            return Sentence(place, tuple(words), tuple(brackets), labels)
    raise InputError(
        f"{place} is not one binary tree with labels 0 to 4, like (3 (2 It) (4 works))"
    )
