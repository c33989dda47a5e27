"""The batched path against the reference, and both against the paper."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

from rlstm import DAG, InputError, Relations, Tree, TreeLSTM
from rlstm.network import reference
from rlstm.structure.forest import Forest
from tests.samples import DOGS, RELATIONS, batches, word_inputs

G = {
    "sigmoid": reference.sigmoid,
    "tanh": np.tanh,
    "relu": lambda a: np.where(a > 0, a, 0),
    "leaky_relu": lambda a: np.where(a > 0, a, a / 100),
}


def model(relations=RELATIONS, g="sigmoid"):
    return TreeLSTM(3, 4, np.random.default_rng(0), relations, g, spread=1.0)


def encode(encoder, graphs, share=False):
    forest = Forest(graphs, encoder.relations, share)
    schedule, words = forest.batch(np.arange(len(graphs)))
    return encoder.forward(schedule, word_inputs(forest.words)[words])[0]


@given(batches)
@pytest.mark.parametrize("share", [False, True])
@pytest.mark.parametrize("g", [None, *G])
def test_the_batched_path_equals_the_reference(g, share, graphs):
    relations = RELATIONS if g else None
    encoder = model(relations, g or "sigmoid")
    expected = [
        reference.encode(graph, word_inputs(graph.words), encoder.weights(), relations, G.get(g))
        for graph in graphs
    ]
    assert_allclose(encode(encoder, graphs, share), expected, rtol=1e-10, atol=1e-14)


@given(batches)
def test_a_batch_may_be_any_selection_of_a_forest(graphs):
    encoder, forest = model(), Forest([*graphs, DOGS], RELATIONS, share=True)
    chosen = np.array([len(graphs), 0, len(graphs)])
    schedule, words = forest.batch(chosen)
    h, _ = encoder.forward(schedule, word_inputs(forest.words)[words])
    alone = [encode(encoder, [graph])[0] for graph in (DOGS, graphs[0], DOGS)]
    assert_allclose(h, alone, rtol=1e-10)


def test_figure_6_worked_by_hand():
    """One unit. Word 1 feeds both word 2 and word 3, with another gate for each."""
    relations = Relations(["open", "half"])
    encoder = TreeLSTM(1, 1, np.random.default_rng(0), relations, g="relu")
    weights = encoder.weights()
    for array in weights.values():
        array[...] = 0  # so i = o = f = 1/2
    weights["W_u"][...] = weights["U_u"][...] = 1
    weights["W_r"][...] = [1, 0.5]
    dag = DAG(list("abc"), [(1, 2, "open"), (1, 3, "half"), (2, 3, "open"), (3, 0, "open")])
    c_1 = np.tanh(2) / 2
    h_12, h_13 = np.tanh(c_1) / 2, np.tanh(c_1 / 2) / 2
    c_2 = np.tanh(h_12) / 2 + c_1 / 2
    c_3 = np.tanh(h_13 + np.tanh(c_2) / 2) / 2 + c_1 / 2 + c_2 / 2
    x = np.array([[2.0], [0], [0]])
    assert_allclose(encoder.forward(encoder.schedule([dag]), x)[0], [[np.tanh(c_3) / 2]])
    assert_allclose(reference.encode(dag, x, weights, relations, G["relu"]), [np.tanh(c_3) / 2])


def test_a_chain_of_2000_without_the_gate_is_the_lstm_of_eq_1():
    encoder, x = model(None), np.random.default_rng(1).normal(size=(2000, 3))
    w, h, c = encoder.weights(), np.zeros(4), np.zeros(4)
    for x_t in x:
        z = {gate: w[f"W_{gate}"] @ x_t + w[f"U_{gate}"] @ h + w[f"b_{gate}"] for gate in "ifou"}
        i, f, o = (reference.sigmoid(z[gate]) for gate in "ifo")
        c = i * np.tanh(z["u"]) + f * c
        h = o * np.tanh(c)
    y, backprop = encoder.forward(encoder.schedule([Tree.chain(["w"] * 2000)]), x)
    assert_allclose(y, [h])
    assert np.isfinite(backprop(np.ones_like(y))).all()


@pytest.mark.parametrize("n", [1, 500])
def test_one_word_and_a_star(n):
    star = Tree([f"w{j}" for j in range(n)], [0] + [1] * (n - 1), ["dobj"] * n)
    encoder = model()
    expected = reference.encode(star, word_inputs(star.words), encoder.weights(), RELATIONS)
    assert_allclose(encode(encoder, [star]), [expected])


def test_the_order_of_children_does_not_matter():
    mirrored = Tree(["cats", "chased", "Dogs"], [2, 0, 2], ["dobj", "root", "nsubj"])
    assert_allclose(*encode(model(), [DOGS, mirrored]), rtol=1e-12)


def test_only_the_typed_model_tells_subject_from_object():
    swapped = Tree(["cats", "chased", "Dogs"], [2, 0, 2], ["nsubj", "root", "dobj"])
    assert_allclose(*encode(model(None), [DOGS, swapped]), rtol=1e-12)
    assert np.ptp(encode(model(), [DOGS, swapped]), axis=0).max() > 1e-3


def test_unknown_relations_share_one_gate():
    trees = [Tree(DOGS.words, DOGS.heads, [r, "root", "dobj"]) for r in ("x", "y", "nsubj:pass")]
    x, y, subtype, known = encode(model(), [*trees, DOGS])
    assert_allclose(x, y)
    assert_allclose(subtype, known)
    assert abs(x - known).max() > 1e-4


def test_inputs_of_the_wrong_shape_are_refused():
    encoder = model()
    with pytest.raises(InputError, match=r"\(4, 3\), but this batch needs \(3, 3\)"):
        encoder.forward(encoder.schedule([DOGS]), np.zeros((4, 3)))
