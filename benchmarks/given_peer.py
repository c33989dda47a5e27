"""Checks the SICK peer of ``peers/sick_epoch.py``, as it stands, against rlstm."""

import inspect
import runpy
from pathlib import Path

import numpy as np
import torch

from rlstm.training.loop import Trainer


def check(trainer: Trainer, shared: Path, rows: np.ndarray) -> None:
    """It keeps its layers to itself, but its step's optimiser holds their weights."""
    given, model = runpy.run_path(str(shared / "peers" / "sick_epoch.py")), trainer.model
    a, b, p, vectors = given["load"]()
    relation = {}  # from its number to rlstm's
    for (words, _, numbers, _), tree in zip(
        a + b, trainer.task.splits.train.sentences, strict=True
    ):
        relation |= zip(numbers, map(model.edges.index, tree.relations), strict=True)
        for word in np.array(tree.words)[words == 0]:  # It gives an unknown word zeros.
            model.embedding.values[model.blueprint.words.index(word)] = 0
    columns = [relation[j] for j in range(len(relation))]

    def as_the_peer(w: dict[str, np.ndarray], b_r: np.ndarray | float) -> list[np.ndarray]:
        W, b, U = (np.concatenate([w[f"{s}_{gate}"] for gate in "iouf"]) for s in "WbU")
        head = [np.hstack([w["U"], w["V"]]), w["b_h"], w["W"], w["b_p"]]
        return [*head, W, b, *np.split(U, [3 * len(w["U_f"])]), w["W_r"].T[columns] + b_r]

    step = given["pytorch_batched"](a, b, p, vectors)
    theirs = inspect.getclosurevars(step).nonlocals["opt"].param_groups[0]["params"]
    weights = model.encoder.weights() | model.head.weights()
    for weight, ours in zip(theirs, as_the_peer(weights, weights["b_r"]), strict=True):
        weight.data[: len(ours)] = torch.from_numpy(ours)

    entropy = -(p[rows] * np.log(p[rows] + 1e-30)).sum() / len(rows)  # Its loss leaves this in.
    np.testing.assert_allclose(
        step(rows) - entropy, trainer.backpropagate(rows, None)[0], rtol=1e-4
    )
    gradients = as_the_peer(model.encoder.gradients() | model.head.gradients(), 0)
    for weight, ours in zip(theirs, gradients, strict=True):
        np.testing.assert_allclose(weight.grad[: len(ours)], ours, atol=1e-4 * abs(ours).max())
