"""How far ``--scheme universal`` agrees with gold Universal Dependencies.

    python benchmarks/universal.py FILE.conllu

The default pipeline parses the file's own words. Relations are compared without their subtypes,
after the gold ones are given their UD 1 names. Punctuation is left out.
"""

import sys
from collections import Counter
from pathlib import Path

from rlstm.data.parser import Parser
from rlstm.data.readers.inputs import Layout, read_rows
from rlstm.structure.universal import to_universal
from rlstm.study.statistics import table

OLD_NAMES = {
    "nsubj:pass": "nsubjpass",
    "csubj:pass": "csubjpass",
    "aux:pass": "auxpass",
    "obj": "dobj",
    "obl": "nmod",
    "flat": "compound",
    "neg": "advmod",  # UD 2 has no neg.
}
SHOWN = ["nsubj", "dobj", "nsubjpass", "nmod", "case", "amod", "conj", "cop"]


def arcs(trees: list) -> set[tuple[int, int, int, str]]:
    return {
        (n, child, head, OLD_NAMES.get(name) or OLD_NAMES.get(base, base))
        for n, tree in enumerate(trees)
        for child, head, name in tree.edges
        for base in [name.partition(":")[0]]
    }


def main(file: str) -> None:
    trees = [row.sentences[0] for row in read_rows(Path(file), 1, Layout(enhanced=False))]
    parsed = Parser().parse_words([tree.words for tree in trees])
    gold = {arc for arc in arcs(trees) if arc[3] != "punct"}
    words, rows = {arc[:2] for arc in gold}, []
    for label, ours in ("as parsed", parsed), ("converted", list(map(to_universal, parsed))):
        found = {arc for arc in arcs(ours) if arc[:2] in words}
        heads = len({arc[:3] for arc in found} & {arc[:3] for arc in gold})
        right, given, true = (Counter(arc[3] for arc in s) for s in (found & gold, found, gold))
        f1 = [2 * right[name] / (given[name] + true[name]) for name in SHOWN]
        shares = [heads / len(gold), right.total() / len(gold), *f1]
        rows.append([label, *(f"{100 * share:.1f}" for share in shares)])
    print(f"{len(trees):,} sentences, {len(gold):,} words; for a relation, the F1 of its arcs\n")
    print(table(["%", "head", "head and relation", *SHOWN], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
