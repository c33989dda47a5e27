import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rlstm
from rlstm import Tree
from rlstm.structure.universal import to_universal
from tests import samples


def tree(text):
    """From word/head/relation."""
    words, heads, relations = zip(*(word.split("/") for word in text.split()), strict=True)
    return Tree(words, list(map(int, heads)), relations)


PASSIVE = tree("cat/3/nsubjpass is/3/auxpass sees/0/root by/3/agent dog/4/pobj")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (PASSIVE, "cat/3/nsubjpass is/3/auxpass sees/0/root by/5/case dog/3/nmod"),
        (tree("Bill/2/nsubj is/0/root big/2/acomp"), "Bill/3/nsubj is/3/cop big/0/root"),
        (tree("there/2/expl is/0/root tea/2/attr"), "there/2/expl is/0/root tea/2/nsubj"),
        (
            tree("ran/0/root out/1/prep of/2/prep town/3/pobj"),
            "ran/0/root out/4/case of/4/case town/1/nmod",
        ),
        (
            tree("a/0/root ,/1/punct b/1/conj and/3/cc c/3/conj"),
            "a/0/root ,/3/punct b/1/conj and/5/cc c/1/conj",
        ),
    ],
)
def test_content_words_become_heads(given, expected):
    assert to_universal(given) == tree(expected)


@st.composite
def trees(draw):
    order = draw(st.permutations(range(1, draw(st.integers(1, 9)) + 1)))
    heads = {t: draw(st.sampled_from(order[:j] or [0])) for j, t in enumerate(order)}
    names = st.sampled_from(["prep", "pobj", "pcomp", "acomp", "attr", "conj", "cc", "expl"])
    words = [draw(st.sampled_from(["is", "to", ","])) for _ in order]
    relations = [draw(names) if heads[t] else "root" for t in sorted(heads)]
    return Tree(words, [heads[t] for t in sorted(heads)], relations)


@settings(max_examples=200)
@given(trees())
def test_any_tree_stays_a_tree(given):
    converted = to_universal(given)
    assert converted.words == given.words
    assert converted.root.relation == "root"
    assert not {"prep", "pobj", "attr"} & set(converted.relations)


def test_a_saved_model_converts_what_it_is_given(fit):
    pairs = [(a, PASSIVE) for a, _ in samples.tree_pairs()[0]]
    fit(pairs, samples.tree_pairs()[1], "pairs", scheme="universal").save("m")
    model = rlstm.load("m")
    assert {"nmod", "case"} < set(model.blueprint.relations)
    assert model.sources.graphs([rlstm.data.examples.Row("", (PASSIVE,))]) == [
        to_universal(PASSIVE)
    ]


def test_agreement_with_gold_trees(data, english):
    file = data / "ud" / "UD_English-EWT" / "en_ewt-ud-dev.conllu"
    lines = samples.python(samples.CHECKOUT / "benchmarks" / "universal.py", file).stdout
    before, after = (float(line.split("|")[2]) for line in lines.splitlines()[-2:])
    assert before < 65 < 78 < after
