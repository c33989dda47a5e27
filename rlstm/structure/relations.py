"""The ordered set D of relations that a model knows (eq. 4)."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rlstm.errors import InputError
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

    def knows(self, relation: str) -> bool:
        return self.index(relation) < len(self)

    def check(self, graphs: Sequence[DAG], place: str) -> None:
        """Refuse graphs in another scheme. An odd relation in a few graphs does not make one."""
        names = [name for graph in graphs for _, _, name in graph.edges]
        if self._numbers.keys() >= set(names):
            return
        counts = Counter(names)
        unknown = [name for name, _ in counts.most_common() if not self.knows(name)]
        share = sum(counts[name] for name in unknown) / len(names)
        if not self.names or share <= 0.5:
            return
        odd = set(unknown)
        if sum(len({edge.relation for edge in graph.edges} & odd) for graph in graphs) >= 5:
            raise InputError(
                f"from {place} on, {share:.0%} of the relations are unknown to the model, such as "
                f"{', '.join(unknown[:5])}: the trees follow another scheme than its training did"
            )
