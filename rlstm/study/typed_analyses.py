"""Tables 3 to 5 of the typed paper: what the model finds alike, and its relation vectors."""

from itertools import product

import numpy as np

from rlstm.backend import Array
from rlstm.data.examples import Row
from rlstm.model.search import Index
from rlstm.study.bench import Bench
from rlstm.study.relations import RelationVectors
from rlstm.study.statistics import paired, plain, spread, table
from rlstm.study.typed_scores import SEEDS, TYPED, UNIVERSAL, UNTYPED

# The paper's queries, each with the sentences that it retrieved and their (untyped, typed) scores.
_RETRIEVED = {
    "The turtle is following the fish": {
        "The turtle is following the fish": (4.48, 4.81),
        "The turtle is following the red fish": (4.48, 4.66),
        "The fish is following the turtle": (4.48, 4.57),
    },
    "A boy is running towards the ocean": {
        "A boy is running through the sand": (4.12, 4.51),
        "The young boy is running through the ocean waves": (4.11, 4.15),
        "A boy is running towards the fishing line": (4.16, 4.11),
    },
    "A guy is riding a horse": {
        "A guy is riding a horse": (4.79, 4.87),
        "A horse is being ridden by a guy": (4.82, 4.88),
        "The horse is being ridden by a man": (4.85, 4.87),
    },
}
# Its sample of SICK, with its model's score and the true one.
_SAMPLE = [
    ("The elephant is being ridden by the woman", "The woman is riding the elephant", 4.9, 4.8),
    (
        "Two kids are pulling an inflatable crocodile out of a pool",
        "Two kids are pushing an inflatable crocodile in a pool",
        4.23,
        3.7,
    ),
    ("A man is riding a horse", "A woman is riding a horse", 3.57, 3.7),
    ("A man is preparing some dish", "A man is preparing a dish", 4.52, 5),
    (
        "A man is sitting near a flower bed and is overlooking a tunnel",
        "Two people are sitting on a bench",
        1.91,
        1.73,
    ),
    ("Oil is being poured into the pan by the woman", "The boy is playing the piano", 1.09, 1.0),
]
_MAGNITUDES = {
    "dobj": 9.16,
    "nmod": 7.62,
    "amod": 7.31,
    "nsubj": 7.27,
    "conj": 6.97,
    "neg": 6.90,
    "case": 6.76,
}

_NOUNS = ["man", "woman", "boy", "girl", "dog", "cat", "horse", "monkey"]
_VERBS = ["chas", "follow", "watch", "push", "pull"]
_CHANGES = {
    "nothing": "A small {s} is {v}ing a {o}",
    "the voice": "A {o} is being {v}ed by a small {s}",
    "a determiner": "The small {s} is {v}ing a {o}",
    "the adjective": "A young {s} is {v}ing a {o}",
    "the subject": "A small {other} is {v}ing a {o}",
    "the object": "A small {s} is {v}ing a {other}",
    "subject and object swapped": "A {o} is {v}ing a small {s}",
}


def table3(bench: Bench) -> str:
    """Table 3: the closest sentences of SICK's test set"""
    test = bench.runs("sick").task.splits.test
    pairs = zip(test.texts, test.rows, strict=True)
    trees = {text: row.sentences[j] for pair, row in pairs for j, text in enumerate(pair)}
    corpus, texts, rows = [Row("", (tree,)) for tree in trees.values()], list(trees), []
    queries = [Row("query", (query,)) for query in _RETRIEVED]
    untyped, typed = (
        np.array(
            [
                list(Index(model, corpus).scores(queries))
                for model in bench.models("sick", SEEDS, settings)
            ]
        )
        for settings in (UNTYPED, TYPED)
    )
    for q, (query, theirs) in enumerate(_RETRIEVED.items()):
        rows.append([f"**{query}**", *[""] * 5])
        for rank, j in enumerate(np.argsort(-typed[:, q].mean(axis=0), kind="stable"), 1):
            if rank <= 3 or texts[j] in theirs:
                quoted = [f"{score:.2f}" for score in theirs.get(texts[j], ())] or ["", ""]
                ours = spread(untyped[:, q, j], 2), spread(typed[:, q, j], 2)
                rows.append([plain(texts[j]), str(rank), ours[0], quoted[0], ours[1], quoted[1]])
    header = ["query; our first three and the paper's", "our rank", "untyped", "published"]
    return table([*header, "typed", "published"], rows)


def table4(bench: Bench) -> str:
    """Table 4: sample pairs, and the effect of one change"""
    fillings = [
        {"s": _NOUNS[j], "o": _NOUNS[j - step], "other": _NOUNS[j - step - 1], "v": verb}
        for j, step, verb in product(range(len(_NOUNS)), (1, 3, 5), _VERBS)
    ]
    probes = [
        (_CHANGES["nothing"].format(**words), form.format(**words))
        for form in _CHANGES.values()
        for words in fillings
    ]
    pairs = [(a, b) for a, b, _, _ in _SAMPLE] + probes
    untyped, typed = (_scores(bench, settings, pairs) for settings in (UNTYPED, TYPED))
    sample = [
        [a, b, spread(typed[:, j], 2), f"{theirs:.2f}", f"{truth:.2f}"]
        for j, (a, b, theirs, truth) in enumerate(_SAMPLE)
    ]
    by_change = [
        own[:, len(_SAMPLE) :].reshape(len(own), len(_CHANGES), -1).mean(axis=2).T
        for own in (untyped, typed)
    ]
    changes = [
        [name, spread(a, 2), spread(b, 2), paired(b, a, 2)]
        for name, a, b in zip(_CHANGES, *by_change, strict=True)
    ]
    return "\n\n".join(
        [
            table(["sentence 1", "sentence 2", "typed", "published", "true"], sample),
            f'The mean score of {len(fillings)} sentences such as "{probes[0][0]}" against '
            "themselves with one change:",
            table(["changed", "untyped", "typed", "typed minus untyped"], changes),
        ]
    )


def _scores(bench: Bench, settings: dict[str, str], pairs: list[tuple[str, str]]) -> Array:
    """(seeds, pairs)"""
    models = bench.models("sick", SEEDS, settings)
    trees = models[0].sources.graphs([Row("", pair) for pair in pairs])
    parsed = list(zip(trees[: len(pairs)], trees[len(pairs) :], strict=True))
    return np.array([model.predict(parsed) for model in models])


def table5(bench: Bench) -> str:
    """Table 5: the relation vectors on SICK, with `--scheme universal`"""
    vectors = RelationVectors([model.predictor for model in bench.models("sick", SEEDS, UNIVERSAL)])
    theirs = {name: f"{m:.2f} ({n})" for n, (name, m) in enumerate(_MAGNITUDES.items(), 1)}
    rows = [
        [place, *vectors.row(name), theirs.get(name, "")]
        for place, name in enumerate(vectors.ranked, 1)
        if place <= 10 or name in theirs
    ]
    parts = [table(["", *vectors.header, "published (rank)"], rows), vectors.stability()]
    if vectors.voice:
        parts.append(vectors.analogies([vectors.voice]))
    return "\n\n".join([*parts, bench.show(vectors.picture(), "table5")])
