"""Every backward pass against central differences, in float64, at rtol 1e-6 and atol 1e-9."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlstm import Tree, TreeLSTM, check_backprop, check_cell, check_gradients
from rlstm.backend import NUMPY
from rlstm.network.activations import ACTIVATIONS
from rlstm.network.heads import RelatednessHead, SentenceHead
from rlstm.network.linear import Linear
from rlstm.network.losses import kl_loss, l2_loss, nll_loss, target_distribution
from rlstm.network.lstm import RelationGatedLSTM
from rlstm.network.optimisers import SGD
from rlstm.network.parameters import Layer, Parameter, pack
from rlstm.structure.forest import Forest
from rlstm.training.embedding import Embedding
from tests.samples import DOGS, RELATIONS, STRUCTURES, batches, word_inputs

LOSSES = {
    "kl": (kl_loss, lambda n: target_distribution(np.linspace(1, 4.6, n), 5)),
    "nll": (nll_loss, lambda n: np.arange(n) % 5),
}
few = settings(max_examples=8)


def rng():
    return np.random.default_rng(0)


def check_encoder(encoder, graphs, share):
    forest = Forest(graphs, encoder.relations, share)
    schedule, words = forest.batch(np.arange(len(graphs)))
    x = rng().normal(size=(len(words), encoder.n))
    return check_backprop(lambda x: encoder.forward(schedule, x), {"x": x}, encoder)


@few
@given(st.data())
@pytest.mark.parametrize("share", [False, True])
@pytest.mark.parametrize("typed", [True, False])
@pytest.mark.parametrize("structure", STRUCTURES)
def test_the_encoder(structure, typed, share, data):
    graphs = data.draw(st.lists(STRUCTURES[structure], min_size=1, max_size=3))
    encoder = TreeLSTM(2, 3, rng(), RELATIONS if typed else None, spread=1.0)
    symbols = {f"{kind}_{gate}" for kind in "WUb" for gate in "ifou"}
    expected = symbols | ({"W_r", "b_r"} if typed else set()) | {"x"}
    assert set(check_encoder(encoder, graphs, share)) == expected


@few
@given(batches)
@pytest.mark.parametrize("g", ACTIVATIONS)
def test_each_g(g, graphs):
    assert "W_r" in check_encoder(TreeLSTM(2, 2, rng(), RELATIONS, g, spread=1.0), graphs, True)


def test_a_batch_large_enough_for_sparse_sums():
    heads = [0, *(rng().integers(1, 1 + np.arange(1, 200) ** 0.8))]
    tree = Tree([f"w{j % 90}" for j in range(200)], heads, ["nsubj", "dobj"] * 100)
    assert check_encoder(TreeLSTM(2, 2, rng(), RELATIONS), [tree], share=True)


@few
@given(STRUCTURES["dag"])
def test_a_gradient_at_every_node_and_edge(graph):
    assert {"x", "r"} < set(check_cell(RelationGatedLSTM(2, 3, rng()), graph))


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("dropout", [0, 0.4])
@pytest.mark.parametrize("squash", ["sigmoid", "relu"])
def test_the_relatedness_head(squash, dropout, ordered):
    head = RelatednessHead(3, 4, 5, rng(), squash, dropout, ordered)
    inputs = dict(zip(["h_l", "h_r"], rng().normal(size=(2, 6, 3)), strict=True))
    checked = check_backprop(lambda h_l, h_r: head.forward(h_l, h_r, rng()), inputs, head)
    assert set(checked) == {"U", "V", "b_h", "W", "b_p", "h_l", "h_r", *["D"] * ordered}


def test_the_sentence_head():
    head = SentenceHead(3, 4, rng(), dropout=0.4)
    checked = check_backprop(lambda h: head.forward(h, rng()), {"h": rng().random((5, 3))}, head)
    assert set(checked) == {"W", "b", "h"}


def test_a_word_that_is_read_twice_is_tuned_by_the_sum_and_others_stay():
    embedding = Embedding("abc", np.zeros((3, 2)), tuned=True)
    rows, _ = embedding.find(["c", "a", "C"], None)
    embedding.tune(rows, np.arange(6.0).reshape(3, 2), SGD(Parameter(embedding.values, "x"), 0.5))
    assert embedding.values.tolist() == [[-1, -1.5], [0, 0], [-2, -3]]


def test_a_classifier_at_each_node():
    """Eq. 10 and 11."""
    layer, h, labels = Linear(3, 5, rng(), "W", "b"), rng().normal(size=(4, 3)), np.arange(4)
    dh = layer.backward(h, nll_loss(layer(h), labels)[1])
    values, gradients = {"h": h, **layer.weights()}, {"h": dh, **layer.gradients()}
    assert check_gradients(lambda: nll_loss(layer(h), labels)[0], values, gradients)


class Whole(Layer):
    """Encoder, head, loss and L2."""

    def __init__(self, loss):
        self.encoder = TreeLSTM(3, 2, rng(), RELATIONS, spread=1.0)
        self.head = RelatednessHead(2, 3, 5, rng())
        self.loss = LOSSES[loss][0]

    def objective(self, theta, a, b, targets, share=True):
        forest, xp = Forest([*a, *b], RELATIONS, share), self.backend.xp
        schedule, _ = forest.batch(np.arange(len(forest)), self.backend)
        penalty = l2_loss(theta, 0.01)
        h, back_encoder = self.encoder.forward(schedule, xp.asarray(word_inputs(forest.words)))
        logits, back_head = self.head.forward(h[: len(a)], h[len(a) :])
        loss, dlogits = self.loss(logits, xp.asarray(targets))
        back_encoder(xp.concatenate(back_head(dlogits)))
        return loss + penalty


def whole(loss, backend):
    model = Whole(loss)
    model.backend = backend
    return model, pack(model, backend, np.float64)


def check_whole(loss, graphs, backend):
    model, theta = whole(loss, backend)
    args = theta, graphs, [DOGS] * len(graphs), LOSSES[loss][1](len(graphs))
    model.objective(*args)
    return check_gradients(lambda: model.objective(*args), model.weights(), model.gradients())


@few
@given(batches)
@pytest.mark.parametrize("loss", LOSSES)
def test_the_whole_objective(loss, graphs):
    assert len(check_whole(loss, graphs, NUMPY)) == 19


@settings(max_examples=3)
@given(batches)
@pytest.mark.parametrize("loss", LOSSES)
def test_the_whole_objective_on_cupy(loss, device, graphs):
    assert len(check_whole(loss, graphs, device)) == 19


def test_the_cell_on_cupy(device):
    pack(cell := RelationGatedLSTM(2, 3, rng()), device, np.float64)
    assert check_cell(cell)


@given(batches)
def test_neither_sharing_nor_doubling_a_batch_changes_the_gradient(graphs):
    model, theta = whole("kl", NUMPY)
    others, p = [DOGS] * len(graphs), LOSSES["kl"][1](len(graphs))
    model.objective(theta, graphs, others, p, share=False)
    expected = theta.grad.copy()
    for share in True, False:
        model.objective(theta, graphs * 2, others * 2, np.concatenate([p, p]), share)
        assert_allclose(theta.grad, expected, rtol=1e-9, atol=1e-14)


def test_a_parent_with_one_child_trains_the_forget_gate():
    encoder = TreeLSTM(3, 2, rng())
    y, backprop = encoder.forward(encoder.schedule([Tree.chain(["a", "b"])]), word_inputs("ab"))
    backprop(np.ones_like(y))
    assert all(encoder.gradients()[symbol].all() for symbol in ("W_f", "U_f", "b_f"))


def test_two_passes_before_their_backprops_add_up():
    encoder = TreeLSTM(3, 2, rng(), RELATIONS)
    first, second = encoder.schedule([DOGS]), encoder.schedule([Tree.chain(["a", "b"])])

    def forward(x_1, x_2):
        (y_1, back_1), (y_2, back_2) = encoder.forward(first, x_1), encoder.forward(second, x_2)
        return (y_1, y_2), lambda dy_1, dy_2: (back_1(dy_1), back_2(dy_2))

    assert check_backprop(forward, {"x_1": word_inputs("abc"), "x_2": word_inputs("de")}, encoder)
