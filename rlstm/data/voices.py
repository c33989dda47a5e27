"""Pairs that differ in voice or in who does what, made from the parts of English training trees.

A data set such as SICK has too few of them to teach that a passive means the same as its active,
and that swapping the subject and the object does not.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rlstm.structure.graph import DAG, Tree
from rlstm.structure.shapes import headed_phrases

_LONGEST = 6  # words in a phrase
_ACTIVE = {"ing": (("is",), ("was",)), "s": ((),), "": ((), ("has",))}  # by the verb's ending
_PASSIVE = (("is",), ("was",), ("is", "being"), ("is", "being"), ("has", "been"))


class _Phrase(NamedTuple):
    """Heads count from 1 within the phrase. Its own head has 0."""

    words: tuple[str, ...]
    heads: tuple[int, ...] = (0,)
    relations: tuple[str, ...] = ("",)


class _Short:
    def __contains__(self, words: Any) -> bool:
        return len(words) <= _LONGEST


def voice_pairs(graphs: Sequence[DAG], count: int) -> Iterator[tuple[Tree, Tree, str]]:
    """Two sentences with the same parts, and whether the roles are the ``same`` or ``swapped``."""
    nouns, adjuncts, verbs = list[_Phrase](), list[_Phrase](), defaultdict(set)
    trees = [graph for graph in dict.fromkeys(graphs) if isinstance(graph, Tree)]
    for tree in trees:
        for (_, t, relation), start, stop in headed_phrases(tree, _Short()):
            if relation in ("nsubj", "dobj") and tree.relations[start] == "det":
                nouns.append(_cut(tree, start, stop))
            elif relation in ("prep", "nmod") and t == tree.root.child:
                adjuncts.append(_cut(tree, start, stop))
            if relation in ("dobj", "nsubjpass"):
                verbs[_stem(tree.words[t - 1])].add(tree.words[t - 1].lower())
    nouns = list(dict.fromkeys(nouns))
    forms = [sorted(own) for own in verbs.values() if len(own) > 1]
    has_agents = any("pobj" in tree.relations for tree in trees)
    rng = np.random.default_rng(0)

    def pick(items: Sequence[Any]) -> Any:
        return items[int(rng.integers(len(items)))]

    def clause(agent: _Phrase, verb: list[str], patient: _Phrase, passive: bool) -> list[Any]:
        if not passive:
            form = pick(verb)
            helpers = [(_Phrase((word,)), "aux") for word in pick(_ACTIVE[_kind(form)])]
            return [(agent, "nsubj"), *helpers, (_Phrase((form,)), "root"), (patient, "dobj")]
        *first, last = (_Phrase((word,)) for word in pick(_PASSIVE))
        helpers = [*((word, "aux") for word in first), (last, "auxpass")]
        done = _Phrase((pick([form for form in verb if not _kind(form)] or verb),))
        by = _joined([(_Phrase(("by",)), "case"), (agent, "root")]), "nmod"
        if has_agents:
            by = _joined([(_Phrase(("by",)), "root"), (agent, "pobj")]), "agent"
        return [(patient, "nsubjpass"), *helpers, (done, "root"), by]

    for j in range(count if len(nouns) > 1 and forms else 0):
        x, y = (nouns[k] for k in rng.choice(len(nouns), 2, replace=False))
        verb, same, passive = pick(forms), bool(j % 2), rng.random() < 0.3
        end = (
            [(p := pick(adjuncts), p.relations[p.heads.index(0)])] * (j % 3 == 0)
            if adjuncts
            else []
        )
        end += [(_Phrase((".",)), "punct")] * (j % 5 < 2)
        first = clause(x, verb, y, passive)
        second = clause(*((x, verb, y) if same else (y, verb, x)), passive != (rng.random() < 0.65))
        yield _sentence(first + end), _sentence(second + end), "same" if same else "swapped"


def _kind(verb: str) -> str:
    return next(ending for ending in _ACTIVE if verb.endswith(ending))


def _stem(verb: str) -> str:
    return re.sub(r"(?<=...)(ing|e?[dns]|e)$|(.)(?=\2)", "", verb.lower())


def _cut(tree: Tree, start: int, stop: int) -> _Phrase:
    heads = (head - start if start < head <= stop else 0 for head in tree.heads[start:stop])
    words = tuple(word.lower() for word in tree.words[start:stop])
    return _Phrase(words, tuple(heads), tuple(tree.relations[start:stop]))


def _joined(parts: list[tuple[_Phrase, str]]) -> _Phrase:
    """All the parts hang under the one that is the ``root``."""
    words, heads, relations = list[str](), list[int](), list[str]()
    for phrase, relation in parts:
        for head, own in zip(phrase.heads, phrase.relations, strict=True):
            heads.append(head and head + len(words))
            relations.append(own if head else relation)
        words += phrase.words
    root = relations.index("root") + 1
    heads = [head or root * (t != root) for t, head in enumerate(heads, 1)]
    return _Phrase(tuple(words), tuple(heads), tuple(relations))


def _sentence(parts: list[tuple[_Phrase, str]]) -> Tree:
    (first, *rest), heads, relations = _joined(parts)
    return Tree([first.capitalize(), *rest], heads, relations)
