"""The tests behind ``check``, one for each exercise. Reading them may spoil a few."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlstm import DAG, Relations, Tree, TreeLSTM, check_backprop, check_gradients
from rlstm.backend import Array
from rlstm.data import roles
from rlstm.network.activations import sigmoid
from rlstm.network.cosine import cosine_loss
from rlstm.network.engine import propagate
from rlstm.network.losses import expected_score, softmax
from rlstm.network.optimisers import Adagrad
from rlstm.network.parameters import Parameter
from rlstm.structure.forest import Forest

type Answer = Callable[..., Any]
EXERCISES: dict[str, Callable[[Answer], None]] = {}

_DAG = DAG(list("abcde"), [(1, 2, "x"), (2, 3, "x"), (2, 5, "y"), (4, 5, "x"), (5, 3, "y")])


class Unanswered(Exception):
    """The answer still returns ``...``."""


class Wrong(Exception):
    """The answer is wrong, and the message is a hint."""


def _exercise(number: str) -> Callable[[Callable[[Answer], None]], None]:
    return lambda test: EXERCISES.update({number: test})


def _expect(condition: object, hint: str) -> None:
    if not condition:
        raise Wrong(hint)


def _close(got: Any, expected: Any) -> bool:
    return np.shape(got) == np.shape(expected) and np.allclose(got, expected, atol=1e-9)


def _random(**shapes: tuple[int, ...]) -> dict[str, Array]:
    rng = np.random.default_rng(0)
    return {name: rng.normal(size=shape) for name, shape in shapes.items()}


def _check_backward(forward: Answer, backward: Answer, inputs: dict[str, Array]) -> None:
    check_backprop(lambda *args: (forward(*args), lambda dy: backward(dy, *args)), inputs)


@_exercise("1.1")
def _a_tree(answer: Answer) -> None:
    tree = answer()
    _expect(isinstance(tree, Tree), "return an rlstm.Tree.")
    _expect(tree.text.lower() == "the fox follows the old wolf", f"its words are {tree.text!r}.")
    heads, relations = [2, 3, 0, 6, 6, 3], ["det", "nsubj", "root", "det", "amod", "dobj"]
    for t, parent, relation in tree.edges:
        word = f"word {t}, {tree.words[t - 1]!r}"
        _expect(parent == heads[t - 1], f"look again at the head of {word}.")
        _expect(relation == relations[t - 1], f"look again at the relation of {word}.")


@_exercise("1.2")
def _swapped_roles(answer: Answer) -> None:
    for form in roles.active, roles.progressive:
        tree, mirror = form("dog", "chase", "cat"), form("cat", "chase", "dog")
        swapped = answer(tree)
        _expect(isinstance(swapped, Tree), "return an rlstm.Tree.")
        _expect(
            (swapped.words, swapped.heads) == (tree.words, tree.heads), "change only relations."
        )
        encoder = TreeLSTM(roles.WIDTH, 4, np.random.default_rng(0), Relations.found_in([tree]))
        got, expected = (
            encoder.encode(t, roles.vectors().table(t.words)) for t in (swapped, mirror)
        )
        _expect(_close(got, expected), f"its vector is not that of {mirror.text!r}.")


@_exercise("1.3")
def _a_blind_gate(answer: Answer) -> None:
    W_r = _random(W_r=(4, 6))["W_r"]
    for nsubj, dobj in (1, 4), (5, 0):
        changed = np.asarray(answer(W_r.copy(), nsubj, dobj))
        _expect(changed.shape == W_r.shape, "return the whole matrix.")
        differs = (changed != W_r).any(axis=0)
        _expect(not np.delete(differs, [nsubj, dobj]).any(), "leave the other relations alone.")
        _expect(_close(changed[:, nsubj], changed[:, dobj]), "the two still have different gates.")


@_exercise("2.1")
def _a_running_sum(answer: Answer) -> None:
    encoder, x = TreeLSTM(3, 4, np.random.default_rng(0)), _random(x=(10, 3))["x"]
    w = encoder.weights()
    w["b_i"][:], w["b_f"][:] = answer()
    w["U_u"][:] = 0
    schedule = encoder.schedule([Tree.chain(["w"] * 10)])
    (_, (c, _)), _ = propagate(encoder.cell, schedule, x, np.ones((10, 4)))
    error = abs(c[-1] - np.tanh(x @ w["W_u"].T + w["b_u"]).sum(axis=0)).max()
    _expect(error < 0.01, f"after ten words, c is off by {error:.2g}. What must i and f be?")


@_exercise("2.2")
def _parameters(answer: Answer) -> None:
    for n, d, l in (3, 2, 1), (300, 150, 47):
        encoder = TreeLSTM(n, d, np.random.default_rng(0), Relations(map(str, range(l))))
        got, true = answer(n, d, l), sum(array.size for array in encoder.weights().values())
        _expect(got == true, f"for n={n}, d={d}, l={l} there are {true:,}, not {got:,}.")


@_exercise("2.3")
def _levels(answer: Answer) -> None:
    for graph in Tree.chain(list("abc")), roles.passive("dog", "chase", "cat"), _DAG:
        layout = TreeLSTM(1, 1, np.random.default_rng(0)).schedule([graph]).layout
        got, true = list(answer(graph)), layout.level[layout.input.argsort()].tolist()
        _expect(got == true, f"for {graph.text!r} the library has {true}, not {got}.")


@_exercise("3.1")
def _the_memory(answer: Answer) -> None:
    def forward(a_i: Array, a_u: Array, c_k: Array) -> Array:
        return sigmoid(a_i) * np.tanh(a_u) + (1 - sigmoid(a_i)) * c_k

    _check_backward(forward, answer, _random(a_i=(3,), a_u=(3,), c_k=(3,)))


@_exercise("3.2")
def _a_gate_outside(answer: Answer) -> None:
    _check_backward(lambda c, o, r: o * r * np.tanh(c), answer, _random(c=(3,), o=(3,), r=(3,)))


@_exercise("3.3")
def _a_lookup(answer: Answer) -> None:
    rows = np.array([2, 0, 2, 3, 2])
    _check_backward(lambda E: E[rows], lambda dx, E: answer(dx, E, rows), _random(E=(4, 2)))


@_exercise("4.1")
def _squared_error(answer: Answer) -> None:
    a = _random(a=(5,))["a"]

    def loss() -> Any:
        return (expected_score(softmax(a[None]))[0] - 3.6) ** 2

    check_gradients(loss, {"a": a}, {"a": answer(a.copy(), 3.6)})


@_exercise("4.2")
def _adagrad(answer: Answer) -> None:
    for lr, steps, gradient in (0.05, 1, 3.0), (0.05, 4, 3.0), (0.2, 50, 0.5):
        theta = Parameter(np.zeros(1), "theta")
        theta.grad[:], optimiser = gradient, Adagrad(theta, lr)
        for _ in range(steps):
            optimiser.step()
        got, true = answer(lr, steps, gradient), -theta.value[0]
        _expect(_close(got, true), f"{steps} step(s) at lr={lr} move it {true:.4g}, not {got:.4g}.")


@_exercise("4.3")
def _the_planted_bug(answer: Answer) -> None:
    inputs = _random(h_l=(4,), h_r=(4,), U=(3, 4), V=(3, 4))
    check_backprop(answer, inputs)
    h_l, h_r, U, V = inputs.values()
    expected = sigmoid(U @ (h_l * h_r) + V @ abs(h_l - h_r))
    _expect(_close(answer(h_l, h_r, U, V)[0], expected), "the forward pass was right as it was.")


@_exercise("4.4")
def _a_recursive_network(answer: Answer) -> None:
    tree, inputs = roles.passive("dog", "chase", "cat"), _random(x=(7, 2), W=(3, 2), U=(3, 3))
    x, W, U = inputs.values()
    U *= 0.3
    h = np.zeros((8, 3))
    for t in tree.order:
        h[t] = np.tanh(W @ x[t - 1] + U @ h[[edge.child for edge in tree.incoming[t]]].sum(axis=0))
    _expect(_close(answer(tree, x, W, U)[0], h[tree.root.child]), "the root's h is wrong.")
    check_backprop(lambda *arrays: answer(tree, *arrays), inputs)


@_exercise("5.1")
def _a_sum_as_a_product(answer: Answer) -> None:
    rows, parent, sums = _random(rows=(5, 3))["rows"], np.array([0, 0, 2, 3, 2]), np.zeros((5, 3))
    np.add.at(sums, parent, rows)
    _expect(_close(answer(rows, parent, 5), sums), "each of the n nodes needs its rows' sum, or 0.")


@_exercise("5.2")
def _distinct_subtrees(answer: Answer) -> None:
    first, turned = roles.active("dog", "chase", "cat"), roles.active("cat", "chase", "dog")
    mirrored = Tree(turned.words, turned.heads, ["det", "dobj", "root", "det", "nsubj"])
    for trees in [first], [first, turned], [first, mirrored]:
        forest = Forest(trees, Relations.found_in(trees), share=True)
        got, true = answer(trees), forest.batch(np.arange(len(trees)))[0].n_nodes
        _expect(got == true, f"{[tree.text for tree in trees]} have {true}, not {got}.")


@_exercise("5.3")
def _the_floor(answer: Answer) -> None:
    for n, d, rows, inner, edges in (3, 2, 5, 0, 0), (300, 150, 160, 130, 300):
        cell = TreeLSTM(n, d, np.random.default_rng(0)).weights()
        uses = {"W": rows, "U": inner, "U_f": edges, "b": 0}
        true = sum(array.size * uses.get(name, uses[name[0]]) for name, array in cell.items())
        got = answer(n, d, rows, inner, edges)
        _expect(got == true, f"it is {true:,}, not {got:,}. Which matrix does each edge need?")


@_exercise("6.1")
def _pearson(answer: Answer) -> None:
    x, y = _random(x=(9,), y=(9,)).values()
    _expect(_close(answer(x + 3, y), np.corrcoef(x, y)[0, 1]), "take each one's mean off first.")


@_exercise("6.2")
def _an_interval(answer: Answer) -> None:
    got = answer(np.array([1.0, 5.0, 9.0]), np.array([0.0, 3.0, 6.0]), 3**0.5)
    _expect(_close(got, (1, 3)), "use the differences' standard deviation, with n - 1 below.")


@_exercise("6.3")
def _enough_seeds(answer: Answer) -> None:
    for gain, sd, true in (0.003, 0.0047, 10), (0.001, 0.0047, 89), (0.01, 0.009, 4):
        got = answer(gain, sd)
        _expect(got == true, f"for gain={gain} and sd={sd} it takes {true}, not {got}.")


@_exercise("7.1")
def _two_classes(answer: Answer) -> None:
    p = np.array([[0.1, 0.0, 0.6, 0.2, 0.1], [0.2, 0.2, 0.2, 0.2, 0.2]])
    _expect(_close(answer(p), [0.75, 0.5]), "divide by the share that is not neutral.")


@_exercise("7.2")
def _a_phrase(answer: Answer) -> None:
    tree = roles.passive("dog", "chase", "cat")
    for t, true in (1, tree.words[:1]), (7, tree.words[4:]), (4, tree.words):
        _expect(tuple(got := answer(tree, t)) == true, f"under word {t} lies {true}, not {got}.")


@_exercise("7.3")
def _a_negation(answer: Answer) -> None:
    relations = ["nsubj", "root", "advmod", "acomp"]
    got = answer(Tree(["It", "is", "very", "good"], [2, 0, 4, 2], relations))
    _expect(isinstance(got, Tree) and got.text == "It is not very good", "return the new Tree.")
    _expect(got.heads == [2, 0, 2, 5, 2], f"the heads are {got.heads}. Which words moved?")
    _expect(got.relations == [*relations[:2], "neg", *relations[2:]], "look at the relations.")


@_exercise("8.1")
def _the_cosine(answer: Answer) -> None:
    y, v = _random(y=(4,), v=(4,)).values()
    check_gradients(lambda: cosine_loss(y[None], v[None])[0], {"y": y}, {"y": answer(y.copy(), v)})


@_exercise("8.2")
def _the_middle(answer: Answer) -> None:
    V = _random(V=(5, 4))["V"] * np.arange(1, 6)[:, None]
    y = np.tile(answer(V.copy()), (5, 1))
    flat = _close(cosine_loss(y, V)[1].sum(axis=0), np.zeros(4))
    _expect(flat and cosine_loss(y, V)[0] < 1, "another direction is better. Do lengths count?")


@_exercise("8.3")
def _reciprocal_ranks(answer: Answer) -> None:
    scores = np.array([[0.9, 0.1, 0.5, 0.2], [0.3, 0.1, 0.4, 0.2]])
    got = answer(scores, np.array([0, 0]))
    _expect(_close(got, 0.75), f"ranks 1 and 2 give 0.75, not {got}.")


@_exercise("9.1")
def _a_subtraction(answer: Answer) -> None:
    graphs, x = [answer("x", "y"), answer("y", "x")], _random(x=(2,), y=(2,), minus=(2,))
    _expect(all(isinstance(graph, DAG) for graph in graphs), "return an rlstm.Tree or DAG.")
    _expect(all(sorted(graph.words) == sorted(x) for graph in graphs), "use just three nodes.")
    _expect(graphs[0].words[graphs[0].root.child - 1] == "minus", "'minus' must be the root.")
    encoder = TreeLSTM(2, 4, np.random.default_rng(0), Relations.found_in(graphs))
    a, b = (encoder.encode(g, np.array([x[word] for word in g.words])) for g in graphs)
    _expect(not _close(a, b), "x - y and y - x get one vector. The model never sees an order.")


@_exercise("9.2")
def _a_signed_gate(answer: Answer) -> None:
    inputs = _random(s=(3,), r=(3,))
    s, r = inputs.values()
    _expect(_close(answer(s, r)[0], (2 * r - 1) * s), "the message is wrong.")
    check_backprop(answer, inputs)


@_exercise("9.3")
def _a_circuit(answer: Answer) -> None:
    wires = [(1, 3, "plain"), (2, 3, "plain"), (1, 4, "not"), (2, 4, "not")]
    for a, b in (0, 0), (0, 1), (1, 0), (1, 1):
        xor = DAG([str(a), str(b), "and", "and", "and"], [*wires, (3, 5, "not"), (4, 5, "not")])
        _expect(answer(xor) == a ^ b, f"a circuit for XOR must give {a ^ b} for {a} and {b}.")
