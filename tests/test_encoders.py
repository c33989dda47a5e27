"""Every encoder behind --model: its gradients, its equations, and its way through a run."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rlstm
from rlstm import DAG, Relations, Tree, check_backprop, check_cell
from rlstm.baselines.gru import GRU
from rlstm.network.activations import sigmoid
from rlstm.structure import shapes
from rlstm.structure.brackets import binarise, from_parents, spans
from rlstm.structure.forest import Forest
from rlstm.training.models import MODELS, Parts
from rlstm.training.settings import Recipe
from tests import samples
from tests.samples import DOGS, RELATIONS, STRUCTURES, batches, word_inputs

VARIANTS = [{"model": model} for model in MODELS] + [{"output_gate": "off"}, {"readout": "cell"}]
each_variant = pytest.mark.parametrize("variant", VARIANTS, ids=lambda v: str(*v.values()))


class Every:
    def __contains__(self, words):
        return True


def build(graphs, share=True, wanted=(), **variant):
    recipe = Recipe(**variant, relation_spread=1.0)
    model = MODELS[recipe.model]
    edges = {"relations": RELATIONS, "positions": Relations(shapes.POSITIONS), None: Relations([])}
    encoder = model.build(Parts(3, 2, np.random.default_rng(0), edges[model.edges], recipe))
    forest = Forest(graphs, edges[model.edges], share, model.shape, wanted)
    schedule, words = forest.batch(np.arange(len(graphs)))
    return encoder, schedule, word_inputs([forest.words[j] for j in words])


def encode(graphs, **options):
    encoder, schedule, x = build(graphs, **options)
    return encoder.forward(schedule, x)[0]


@settings(max_examples=4)
@given(batches)
@each_variant
def test_gradients_at_every_phrase(variant, graphs):
    graphs = [samples.tree("a b c a b"), *graphs]
    encoder, schedule, x = build(graphs, wanted=Every(), **variant)
    checked = check_backprop(lambda x: encoder.forward(schedule, x), {"x": x}, encoder)
    assert set(checked) == {"x", *encoder.weights()}


def test_a_new_cell_passes_the_public_check():
    assert "U_q" in check_cell(GRU(2, 3, np.random.default_rng(0)))


@settings(max_examples=8)
@given(batches)
@each_variant
def test_a_batch_with_shared_subtrees_equals_each_graph_alone(variant, graphs):
    alone = [encode([graph], share=False, **variant) for graph in graphs]
    assert_allclose(encode(graphs, **variant), np.concatenate(alone), atol=1e-12)


def lstm(w, xs, prefix=""):
    """Eq. 1, one word at a time."""
    h = c = np.zeros(2)
    for x in xs:
        a = {
            g: w[f"{prefix}W_{g}"] @ x + w[f"{prefix}U_{g}"] @ h + w[f"{prefix}b_{g}"]
            for g in "ifou"
        }
        c = sigmoid(a["i"]) * np.tanh(a["u"]) + sigmoid(a["f"]) * c
        h = sigmoid(a["o"]) * np.tanh(c)
        yield h


def two_layers(w, xs):
    lower = list(lstm(w, xs))
    return np.concatenate([lower[-1], list(lstm(w, lower, "upper."))[-1]])


def gru(w, xs):
    h = np.zeros(2)
    for x in xs:
        z, q = (sigmoid(w[f"W_{g}"] @ x + w[f"U_{g}"] @ h + w[f"b_{g}"]) for g in "zq")
        h = z * h + (1 - z) * np.tanh(w["W_u"] @ x + w["U_u"] @ (q * h) + w["b_u"])
    return h


def constituency(w, xs):
    def leaf(x):
        i, o, u = (w[f"W_{g}"] @ x + w[f"b_{g}"] for g in "iou")
        c = sigmoid(i) * np.tanh(u)
        return sigmoid(o) * np.tanh(c), c

    def join(left, right):
        h = np.concatenate([left[0], right[0]])
        i, o, u, f1, f2 = (w[f"U_{g}"] @ h + w[f"b_inner_{g}"] for g in ("i", "o", "u", "f1", "f2"))
        c = sigmoid(i) * np.tanh(u) + sigmoid(f1) * left[1] + sigmoid(f2) * right[1]
        return sigmoid(o) * np.tanh(c), c

    dogs, chased, cats = map(leaf, xs)
    return join(dogs, join(chased, cats))[0]


def recursive(w, xs, kinds):
    dogs, chased, cats = (w["W"] @ x + w["b"] for x in xs)
    left, right = (np.eye(2) + w["U"][kind] / np.sqrt(2) for kind in kinds)
    return np.tanh((chased + left @ np.tanh(dogs) + right @ np.tanh(cats)) / 3)


BY_HAND = {
    "mean": lambda w, xs: xs.mean(axis=0),
    "lstm": lambda w, xs: list(lstm(w, xs))[-1],
    "bilstm": lambda w, xs: [list(lstm(w, way))[-1] for way in (xs, xs[::-1])],
    "lstm2": two_layers,
    "bilstm2": lambda w, xs: [two_layers(w, way) for way in (xs, xs[::-1])],
    "gru": gru,
    "constituency": constituency,
    "dt-rnn": lambda w, xs: recursive(w, xs, (0, 3)),
    "sdt-rnn": lambda w, xs: recursive(w, xs, (0, 1)),
}


@pytest.mark.parametrize("model", BY_HAND)
def test_the_equations(model):
    encoder, schedule, x = build([DOGS], model=model)
    expected = BY_HAND[model](encoder.weights(), word_inputs(DOGS.words))
    assert_allclose(encoder.forward(schedule, x)[0].ravel(), np.ravel(expected), atol=1e-12)


def test_the_sequential_rlstm_gates_each_word_by_its_relation():
    as_chain = Tree.chain(DOGS.words, DOGS.relations)
    assert_allclose(encode([DOGS], model="rlstm"), encode([as_chain], model="typed"))


@pytest.mark.parametrize("model", ["untyped", "constituency", "lstm", "bilstm2", "mean"])
def test_a_phrase_gets_the_vector_that_it_would_have_alone(model):
    sentence, phrase = samples.tree("a b c d e"), Tree(["d", "e"], [2, 0], ["det", "root"])
    both = encode([sentence], wanted={phrase.words}, model=model)
    assert_allclose(both, encode([sentence, phrase], model=model), atol=1e-12)


@st.composite
def forests(draw):
    """Crossing arcs, and any number of roots."""
    order = draw(st.permutations(range(1, draw(st.integers(1, 12)) + 1)))
    edges = [(t, draw(st.sampled_from([0, *order[:j]])), "dep") for j, t in enumerate(order)]
    return DAG(["w"] * len(order), edges)


@settings(max_examples=100)
@given(st.one_of(forests(), STRUCTURES["dag"]))
def test_binarising_makes_every_word_a_leaf_once(graph):
    brackets, n = binarise(graph), len(graph)
    assert sorted(node for pair in brackets for node in pair) == list(range(2 * n - 2))
    assert all(max(pair) < n + j for j, pair in enumerate(brackets))


def test_binarising_keeps_the_order_of_a_projective_tree():
    found = spans(binarise(samples.tree("The dog sees the cat")))[5:]
    assert sorted(found) == [(0, 2), (0, 5), (2, 5), (3, 5)]


def test_parent_pointers():
    assert from_parents([5, 4, 4, 5, 0], 3) == ((1, 2), (0, 3))
    for parents in [4, 5, 4, 5, 0], [5, 4, 4, 5, 4], [3, 3, 0], [9, 9, 9, 9, 0]:
        with pytest.raises(rlstm.InputError, match="binary tree"):
            from_parents(parents, 3)


@pytest.mark.parametrize("model", MODELS)
def test_extreme_shapes(model):
    star = Tree(["w"] * 500, [0] + [1] * 499, ["dobj"] * 500)
    graphs = [Tree(["w"], [0], ["root"]), star, Tree.chain(["a", "b"] * 1_000)]
    assert np.isfinite(encode(graphs, model=model)).all()


@each_variant
def test_it_learns_and_loads_as_it_was_saved(fit, variant):
    inputs, scores = samples.tree_pairs()
    model = fit(inputs, scores, "pairs", **variant, epochs=6, lr=0.1, word_lr=0.1)
    losses = [epoch["loss"] for epoch in model.metrics["epochs"]]
    assert losses[-1] < losses[0]
    model.save("m")
    assert rlstm.load("m").predict(inputs).tolist() == model.predict(inputs).tolist()


@each_variant
def test_cupy_trains_and_explains_as_numpy_does(fit, device, variant):
    inputs, scores = samples.tree_pairs("dev")
    a, b = (
        fit(inputs, scores, "pairs", **variant, epochs=1, word_lr=0.1, backend=backend)
        for backend in ("numpy", "cupy")
    )
    assert_allclose(a.predict(inputs), b.predict(inputs), atol=1e-2)
    parts = [[w.contribution for w in m.explain(*inputs[0]).sentences[0]] for m in (a, b)]
    assert_allclose(*parts, atol=1e-2)


def test_the_parsed_layout_gives_its_own_constituency_trees(cli, tiny_sick, tmp_path):
    def predictions(out):
        assert cli(*tiny_sick, "--model", "constituency", "--out", out).status == 0
        return (tmp_path / out / "predictions.tsv").read_bytes()

    binarised = predictions("before")
    for split, n in samples.SIZES.items():
        for side in "ab":
            path = tmp_path / "parsed" / split / f"{side}.cparents"
            samples.write(path, ["6 6 7 8 9 7 8 9 0"] * n)
    assert predictions("after") != binarised
    samples.replace_line(path, 2, "6 6 7")
    assert "line 2: in .cparents" in cli(*tiny_sick, "--model", "constituency").err
