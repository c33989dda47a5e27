"""The ordered set D of relations that a model knows (eq. 4)."""

from collections.abc import Iterable

from rlstm.structure.graph import DAG


class Relations:
    """Numbers the known relations from 0. Every unknown one gets the number ``len(self)``."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(dict.fromkeys(name.lower() for name in names))
        self._numbers = {name: j for j, name in enumerate(self.names)}

    @classmethod
    def found_in(cls, graphs: Iterable[DAG]) -> "Relations":
        return cls(sorted({edge.relation for graph in graphs for edge in graph.edges}))

    def __len__(self) -> int:
        return len(self.names)

    def index(self, relation: str) -> int:
        """The relation's number. An unknown subtype such as ``obl:tmod`` counts as ``obl``."""
        relation = relation.lower()
        while relation and relation not in self._numbers:
            relation = relation.rpartition(":")[0]
        return self._numbers.get(relation, len(self))
