"""Rewrites English trees so that content words are heads, as in Universal Dependencies.

It takes spaCy's (ClearNLP) or basic Stanford relations. The new names are those of UD 1, which the
paper uses (``dobj``, ``nsubjpass``, ``nmod``, ``case``). Conjunctions attach as in UD 2.
"""

from rlstm.structure.graph import DAG, ROOT, Tree

_BE = {"be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m"}
_PREPOSITIONS = ("prep", "agent", "dative")
_NAMES = {
    "acomp": "xcomp",
    "agent": "nmod",
    "attr": "xcomp",
    "dative": "iobj",
    "intj": "discourse",
    "meta": "dep",
    "nn": "compound",
    "npadvmod": "nmod:npmod",
    "num": "nummod",
    "oprd": "xcomp",
    "pcomp": "advcl",
    "pobj": "nmod",
    "poss": "nmod:poss",
    "possessive": "case",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prep": "nmod",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "rcmod": "acl:relcl",
    "relcl": "acl:relcl",
    "vmod": "acl",
}


def to_universal(graph: DAG) -> DAG:
    """A DAG, and a tree without such relations, keep their heads."""
    if not isinstance(graph, Tree):
        return graph
    tree = _Editable(graph)
    for t in graph.order:
        _lift_object(tree, t)
    for t in graph.order:
        _lift_predicate(tree, t)
    for t in [t for t in graph.order[::-1] if tree.relation[t] != "conj"]:
        _flatten_conjuncts(tree, t)
    relations = [
        "mark" if (word.lower(), name) == ("to", "aux") else _NAMES.get(name, name)
        for word, name in zip(graph.words, tree.relation[1:], strict=True)
    ]
    return Tree(graph.words, tree.head[1:], relations).with_brackets(graph.brackets)


class _Editable:
    def __init__(self, tree: Tree) -> None:
        self.words = ["", *(word.lower().replace("\u2019", "'") for word in tree.words)]
        self.head, self.relation = [ROOT, *tree.heads], ["", *tree.relations]
        self._below = [{k for k, _, _ in edges} for edges in tree.incoming]

    def children(self, t: int, *relations: str) -> list[int]:
        return sorted(k for k in self._below[t] if not relations or self.relation[k] in relations)

    def attach(self, t: int, head: int, relation: str | None = None) -> None:
        self._below[self.head[t]].remove(t)
        self._below[head].add(t)
        self.head[t], self.relation[t] = head, relation or self.relation[t]

    def lift(self, child: int, relation: str) -> None:
        """The child takes its head's place and dependents. The head gets that relation to it."""
        t = self.head[child]
        self.attach(child, self.head[t], self.relation[t])
        for k in self.children(t):
            self.attach(k, child)
        self.attach(t, child, relation)


def _lift_object(tree: _Editable, t: int) -> None:
    """sat -> on -> mat becomes sat -> mat -> on."""
    objects = tree.children(t, "pobj", "pcomp")
    if not objects and tree.relation[t] == "prep":  # out -> of -> town
        objects = [k for k in tree.children(t, "prep") if tree.children(k, "case")]
    if objects:
        k = objects[0]
        clause = tree.relation[k] == "pcomp" and not tree.children(k, "case")
        tree.lift(k, "mark" if clause else "case")
        if tree.relation[k] in _PREPOSITIONS:
            tree.relation[k] = "advcl" if clause else "prep"


def _lift_predicate(tree: _Editable, t: int) -> None:
    """is -> big becomes big -> is. In "there is a cat", the verb stays the head."""
    if tree.words[t] not in _BE:
        return
    if tree.children(t, "expl"):
        for k in tree.children(t, "attr"):
            tree.relation[k] = "nsubj"
        return
    places = [k for k in tree.children(t, "prep") if k > t and tree.children(k, "case")]
    if predicates := tree.children(t, "acomp", "attr")[::-1] or places:
        tree.lift(predicates[0], "cop")


def _flatten_conjuncts(tree: _Editable, first: int) -> None:
    """A -> B -> C becomes A -> B and A -> C. "And" and commas go to the conjunct after them."""
    conjuncts = [first]
    for t in conjuncts:  # The list grows.
        conjuncts += tree.children(t, "conj")
    for t in conjuncts:
        joiners: list[int] = []
        for k in tree.children(t):
            if tree.relation[k] == "conj":
                for joiner in joiners:
                    tree.attach(joiner, k)
            joins = tree.relation[k] == "cc" or (tree.relation[k], tree.words[k]) == ("punct", ",")
            joiners = [*joiners, k] if joins and k > t else []
    for t in conjuncts[1:]:
        tree.attach(t, first)
