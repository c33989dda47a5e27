"""Binary trees over a sentence's words.

The words are nodes 0 to n - 1. Each (left, right) pair of a list of brackets makes the next node,
so the last one is the whole sentence.
"""

from collections.abc import Sequence

from rlstm.errors import InputError
from rlstm.structure.graph import DAG, Brackets


def brackets_of(graph: DAG) -> Brackets:
    """The graph's own constituency tree if it has one, or else its binarised dependencies."""
    return binarise(graph) if graph.brackets is None else graph.brackets


def binarise(graph: DAG) -> Brackets:
    """A head takes in its right dependents and then its left ones, the nearest first.

    So "Dogs chased cats" is (Dogs (chased cats)). A word with several parents joins one of them.
    """
    brackets: list[tuple[int, int]] = []
    phrase: dict[int, int] = {}  # of each finished word that has yet to join a head
    for t in graph.order:
        node, children = t - 1, sorted({k for k, _, _ in graph.incoming[t] if k in phrase})
        for k in [k for k in children if k > t] + [k for k in children[::-1] if k < t]:
            brackets.append((node, phrase.pop(k)) if k > t else (phrase.pop(k), node))
            node = len(graph) + len(brackets) - 1
        phrase[t] = node
    return tuple(brackets)


def from_parents(parents: Sequence[int], n: int) -> Brackets:
    """From the 1-based parent of each of 2n - 1 nodes, the n words first, with 0 for the root."""
    if len(parents) != 2 * n - 1:
        raise InputError(f"{len(parents)} parents, but a binary tree of {n} words has {2 * n - 1}")
    brackets: list[tuple[int, int]] = []
    stack: list[tuple[int, int]] = []  # finished nodes, each with its parent
    for word in range(n):
        node, parent = word, parents[word]
        while stack and stack[-1][1] == parent and n < parent <= len(parents):
            brackets.append((stack.pop()[0], node))
            node, parent = n + len(brackets) - 1, parents[parent - 1]
        stack.append((node, parent))
    if len(stack) != 1 or stack[0][1] != 0:
        raise InputError("the parents do not form a binary tree over the words in their order")
    return tuple(brackets)


def spans(brackets: Brackets) -> list[tuple[int, int] | None]:
    """Each node's (start, stop) among the words, or None if its words are not side by side."""
    found: list[tuple[int, int] | None] = [(j, j + 1) for j in range(len(brackets) + 1)]
    for a, b in ((found[left], found[right]) for left, right in brackets):
        found.append((a[0], b[1]) if a and b and a[1] == b[0] else None)
    return found
