"""Reads CoNLL-U: basic dependencies as trees, and enhanced ones as DAGs."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from rlstm.data.examples import Row
from rlstm.errors import InputError
from rlstm.structure.graph import DAG, MAX_WORDS, ROOT, Tree

_ID, _FORM, _LEMMA, _HEAD, _DEPREL, _DEPS = 0, 1, 2, 6, 7, 8
_COMMENT = re.compile(r"#\s*(label|score)\s*[=:](.*)", re.IGNORECASE)


class Sentence(NamedTuple):
    place: str
    graph: DAG
    comments: dict[str, str]
    """Its ``label`` and ``score``, if it has them."""


def looks_like_conllu(lines: Iterable[str]) -> bool:
    first = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    fields = _fields(first)
    return len(fields) == 10 and fields[_ID] in ("1", "1-2", "1-3") and "_" in fields


def read_sentences(name: str, lines: Iterable[str], enhanced: bool) -> Iterator[Sentence]:
    """With ``enhanced``, a sentence whose DEPS column is filled becomes a DAG."""
    words: list[list[str]] = []
    comments: dict[str, str] = {}
    start = count = 0
    for number, line in enumerate(chain(lines, [""]), 1):
        line = line.strip(" \t")
        if words and (not line or line[0] == "#"):
            place = f"{name}, line {start}"
            try:
                graph = _graph(words, enhanced)
            except InputError as error:
                raise InputError(f"{place}: {error}") from error
            yield Sentence(place, graph, comments)
            words, comments, count = [], {}, 0
        if line.startswith("#"):
            if found := _COMMENT.match(line):
                if (key := found[1].lower()) in comments:
                    raise InputError(f"{name}, line {number}: a second {key} for one sentence")
                comments[key] = found[2].strip()
        elif line:
            fields = _fields(line)
            if len(fields) != 10:
                raise InputError(f"{name}, line {number}: {len(fields)} fields, but CoNLL-U has 10")
            if "-" in fields[_ID]:  # A multiword token; its words follow.
                continue
            count += "." not in fields[_ID]
            if "." not in fields[_ID] and fields[_ID] != str(count):
                raise InputError(
                    f"{name}, line {number}: the ID is {fields[_ID]!r}, where {count} is due. "
                    "A blank line ends a sentence"
                )
            if len(words) >= MAX_WORDS:
                raise InputError(f"{name}, line {number}: over the limit of {MAX_WORDS:,} words")
            start = start if words else number
            words.append(fields)
    if comments:
        raise InputError(f"{name} ends in a {next(iter(comments))} that no sentence follows")


def to_rows(sentences: Iterable[Sentence], arity: int, target: str | None) -> Iterator[Row]:
    """Single sentences, or consecutive pairs, with the comment ``target`` of either one."""
    sentences = iter(sentences)
    for first in sentences:
        group = [first]
        if arity == 2:
            if (second := next(sentences, None)) is None:
                raise InputError(f"{first.place}: the last sentence has no second one in its pair")
            group.append(second)
        values = {s.comments[target] for s in group if target and s.comments.get(target)}
        if target and not values:
            raise InputError(f"{first.place}: there is no comment '# {target} = ...'")
        if len(values) > 1:
            raise InputError(f"{first.place}: the two sentences of this pair differ in {target}")
        yield Row(first.place, tuple(s.graph for s in group), next(iter(values), None))


def arity_of(name: str, sentences: list[Sentence], target: str) -> int:
    """1 if every sentence has its own target, or 2 if every two share one."""
    values = [sentence.comments.get(target) for sentence in sentences]
    if len(values) % 2:
        return 1
    pairs = list(zip(values[::2], values[1::2], strict=True))
    if 2 * sum(not (a and b) for a, b in pairs) > len(pairs):
        return 2
    changes = sum(a != b for a, b in pairwise(values))
    if all(a == b for a, b in pairs) and changes > len(set(values)):
        raise InputError(
            f"{name}: every two sentences have the same {target}, so they may be pairs. "
            "Say which with --sentences 1 or --sentences 2"
        )
    return 1


def _fields(line: str) -> list[str]:
    return line.split("\t") if "\t" in line else line.split()


def _graph(nodes: list[list[str]], enhanced: bool) -> DAG:
    if enhanced and any(node[_DEPS] != "_" for node in nodes):
        return _enhanced(nodes)
    words = [node for node in nodes if "." not in node[_ID]]
    for word in words:
        if not word[_HEAD].isdecimal() or word[_DEPREL] == "_":
            raise InputError(
                f"word {word[_ID]} has the head {word[_HEAD]!r} and the relation "
                f"{word[_DEPREL]!r}: the file must be parsed"
            )
    return Tree(
        [word[_FORM] for word in words],
        [int(word[_HEAD]) for word in words],
        [word[_DEPREL] for word in words],
    )


def _enhanced(nodes: list[list[str]]) -> DAG:
    """Empty nodes such as ``8.1`` count as words. One without DEPS keeps its basic edge."""
    basic = _graph(nodes, enhanced=False)  # It refuses a broken sentence.
    numbers = {"0": ROOT} | {node[_ID]: t for t, node in enumerate(nodes, 1)}
    below: list[list[tuple[bool, int, str]]] = [[] for _ in range(len(nodes) + 1)]
    for t, node in enumerate(nodes, 1):
        deps = node[_DEPS] if node[_DEPS] != "_" else f"{node[_HEAD]}:{node[_DEPREL]}"
        for head, _, relation in (entry.partition(":") for entry in deps.split("|")):
            if head not in numbers or not relation:
                raise InputError(f"word {node[_ID]} has the DEPS {deps!r} in {basic.text!r:.80}")
            below[numbers[head]].append((head != node[_HEAD], t, relation))
    words = [node[_FORM] if node[_FORM] != "_" else node[_LEMMA] for node in nodes]
    return DAG(words, _without_cycles(below))


def _without_cycles(below: list[list[tuple[bool, int, str]]]) -> list[tuple[int, int, str]]:
    """Walk down from ROOT, basic edges first, and drop each edge that leads back up the path.

    So in "the dog that barks", ``barks`` stays under ``dog``, and the edge back to ``dog`` goes.
    """
    edges, seen = [], set()
    for top in range(len(below)):  # ROOT, then whatever it does not reach
        if top in seen:
            continue
        seen.add(top)
        path = {top: iter(sorted(below[top]))}
        while path:
            parent = next(reversed(path))
            if (edge := next(path[parent], None)) is None:
                path.popitem()
            elif (child := edge[1]) not in path:
                edges.append((child, parent, edge[2]))
                if child not in seen:
                    seen.add(child)
                    path[child] = iter(sorted(below[child]))
    return edges
