"""The tests behind ``check``, one for each exercise. Reading them may spoil a few."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from rlstm import DAG, Relations, Tree, TreeLSTM, check_backprop, check_gradients
from rlstm.backend import Array
from rlstm.data import roles
from rlstm.network.activations import sigmoid
from rlstm.network.engine import propagate
from rlstm.network.losses import expected_score, softmax
from rlstm.network.optimisers import Adagrad
from rlstm.network.parameters import Parameter

Answer: TypeAlias = Callable[..., Any]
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
