"""Sentences as typed dependencies (eq. 5): chains, trees, and DAGs with several parents."""

import copy
import sys
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, NamedTuple, Self

from rlstm.errors import InputError

ROOT = 0
"""The node above the sentence. Words are numbered from 1, as in CoNLL-U."""

MAX_WORDS = 10_000

type Brackets = tuple[tuple[int, int], ...]

_WHOLE = (int, Integral)  # The first is much faster to test for.


class Edge(NamedTuple):
    child: int
    parent: int
    relation: str


class DAG:
    """Words joined by (child, parent, relation) edges, without a cycle.

    Relations are lower-cased. A word with no parent is a root. Where there are several roots,
    the later ones hang under the first and keep their relation, so that one edge reaches ROOT.

    Attributes:
        words: word t is ``words[t - 1]``.
        edges: the edges that the network follows.
        incoming: ``incoming[t]`` holds the edges from the children of t; t may be ROOT.
        order: every word's number, children before their parents.
        brackets: a constituency tree, if the data came with one (see ``brackets.py``).
    """

    brackets: Brackets | None = None

    def __init__(self, words: Sequence[str], edges: Iterable[tuple[int, int, str]]) -> None:
        if isinstance(words, str):
            raise InputError(f"words must be a list of words, not the string {words[:60]!r}")
        self.words = tuple(words)
        self._check_words()
        self.edges = self._under_one_root(list(map(self._checked, edges)))
        self.incoming: list[list[Edge]] = [[] for _ in range(len(self) + 1)]
        for edge in self.edges:
            self.incoming[edge.parent].append(edge)
        self.order = self._children_first()

    def with_brackets(self, brackets: Brackets | None) -> Self:
        twin = copy.copy(self)
        twin.brackets = brackets
        return twin

    @property
    def root(self) -> Edge:
        """The edge from the root word to ROOT."""
        return self.incoming[ROOT][0]

    @property
    def text(self) -> str:
        return " ".join(map(str, self.words))

    def __len__(self) -> int:
        return len(self.words)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DAG) and (self.words, self.edges) == (other.words, other.edges)

    def __hash__(self) -> int:
        return hash((self.words, self.edges))

    def __repr__(self) -> str:
        return f"DAG(words={list(self.words)}, edges={[tuple(edge) for edge in self.edges]})"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """In a notebook, a graph shows as a picture, unless it is too large for one."""
        from rlstm.drawing.graphs import MAX_EDGES, draw

        return draw(self)._repr_mimebundle_(**options) if len(self.edges) <= MAX_EDGES else {}

    def _error(self, problem: str) -> InputError:
        shown = self.text if len(self.text) <= 80 else self.text[:77] + "..."
        return InputError(f"{problem} in the sentence {shown!r}")

    def _check_words(self) -> None:
        if not self.words:
            raise InputError("the sentence has no words")
        if len(self) > MAX_WORDS:
            raise self._error(f"{len(self):,} words, over the limit of {MAX_WORDS:,},")
        for t, word in enumerate(self.words, 1):
            if not isinstance(word, str) or not word.strip():
                raise self._error(f"word {t} ({word!r}) is blank or not text")

    def _checked(self, edge: tuple[int, int, str]) -> Edge:
        if len(edge) != 3:
            raise self._error(f"the edge {edge!r} is not (child, parent, relation)")
        (child, parent, relation), n = edge, len(self.words)
        if not (isinstance(child, _WHOLE) and 1 <= child <= n):
            raise self._error(f"the child {child!r} is not a word's number (1 to {n})")
        if not (isinstance(parent, _WHOLE) and ROOT <= parent <= n):
            raise self._error(f"the head of word {child} is {parent!r}, not 0 to {n},")
        if child == parent:
            raise self._error(f"word {child} ({self.words[child - 1]!r}) is its own head")
        if not isinstance(relation, str) or not (name := relation.strip().lower()):
            raise self._error(f"word {child} has no relation ({relation!r})")
        return tuple.__new__(Edge, (int(child), int(parent), sys.intern(name)))

    def _under_one_root(self, edges: list[Edge]) -> tuple[Edge, ...]:
        loose = set(range(1, len(self) + 1)).difference([child for child, _, _ in edges])
        edges = sorted(dict.fromkeys(edges + [Edge(t, ROOT, "root") for t in loose]))
        tops = [edge for edge in edges if edge.parent == ROOT]
        dependents = {child for child, parent, _ in edges if parent != ROOT}
        root = next((edge for edge in tops if edge.child not in dependents), None)
        if root is None:
            raise self._error("there is no root (head 0), so the heads form a cycle,")
        if len(tops) == 1:
            return tuple(edges)
        if sum(edge.child == root.child for edge in tops) > 1:
            raise self._error(f"the root, word {root.child}, has more than one relation")
        return tuple(
            edge._replace(parent=root.child) if edge.parent == ROOT and edge != root else edge
            for edge in edges
        )

    def _children_first(self) -> tuple[int, ...]:
        parents_left = [0] * (len(self) + 1)
        for child, _, _ in self.edges:
            parents_left[child] += 1
        top_down = [ROOT]
        for t in top_down:  # The list grows as words run out of parents.
            for child, _, _ in self.incoming[t]:
                parents_left[child] -= 1
                if not parents_left[child]:
                    top_down.append(child)
        if len(top_down) <= len(self):
            stuck = next(t for t, left in enumerate(parents_left) if left)
            raise self._error(f"the heads above word {stuck} form a cycle")
        return tuple(top_down[:0:-1])


class Tree(DAG):
    """A dependency tree: each word's head (0 for the root) and its relation to that head."""

    def __init__(
        self, words: Sequence[str], heads: Sequence[int], relations: Sequence[str]
    ) -> None:
        if not isinstance(words, str) and not len(words) == len(heads) == len(relations):
            self.words = tuple(words)
            raise self._error(
                f"{len(words)} words but {len(heads)} heads and {len(relations)} relations"
            )
        super().__init__(words, zip(range(1, len(words) + 1), heads, relations, strict=False))

    @classmethod
    def chain(cls, words: Sequence[str], relations: Sequence[str] | None = None) -> "Tree":
        """A sequence, in which each word's parent is the next word (eq. 1 and 3)."""
        heads = [t + 1 if t < len(words) else ROOT for t in range(1, len(words) + 1)]
        if relations is None:
            relations = ["root" if head == ROOT else "next" for head in heads]
        return cls(words, heads, relations)

    @property
    def heads(self) -> list[int]:
        return [edge.parent for edge in self.edges]

    @property
    def relations(self) -> list[str]:
        return [edge.relation for edge in self.edges]

    def __repr__(self) -> str:
        return f"Tree(words={list(self.words)}, heads={self.heads}, relations={self.relations})"
