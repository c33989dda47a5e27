"""A linear support vector machine, with which ``polarity`` probes sentence vectors."""

import numpy as np

from rlstm.backend import Array


def train_svm(x: Array, labels: Array, C: float, balanced: bool) -> Array:
    """Each class against the rest: w minimises |w|² / 2 + C Σ s max(0, 1 - y w·x)².

    A row's weight s is 1 or, if ``balanced``, such that all classes count alike.
    Returns W (width, classes). x needs a constant column for the bias.
    """
    identity, columns = np.eye(x.shape[1]), []
    sizes = np.bincount(labels)
    root_s = np.sqrt(len(x) / np.count_nonzero(sizes) / sizes[labels]) ** balanced
    for y in (np.where(labels == k, 1.0, -1.0) for k in range(labels.max() + 1)):
        # The loss is quadratic while the same rows lie inside the margin: solve, and look again.
        w, inside = np.zeros(x.shape[1]), np.ones(len(x), bool)
        for _ in range(30):
            rows, wanted = x[inside] * root_s[inside, None], (y * root_s)[inside]
            w = np.linalg.solve(identity / (2 * C) + rows.T @ rows, rows.T @ wanted)
            if np.array_equal(inside, inside := y * (x @ w) < 1):
                break
        columns.append(w)
    return np.stack(columns, axis=1)


def f1_scores(predicted: Array, true: Array) -> dict[str, float]:
    """The mean of the classes' F1: plain, and weighted by their sizes."""
    K = max(predicted.max(), true.max()) + 1
    hits, said, sizes = (
        np.bincount(k, minlength=K) for k in (true[predicted == true], predicted, true)
    )
    f1 = 2 * hits / np.maximum(said + sizes, 1)
    macro, weighted = f1[said + sizes > 0].mean(), np.average(f1, weights=sizes)
    return {"macro_f1": float(macro), "weighted_f1": float(weighted)}
