"""Relatedness, role sensitivity, speed and size: of saved models, and of all-MiniLM-L6-v2.

    python benchmarks/meaning.py MODEL... [--minilm] [--timed]

The MODELs are seeds of one ``train sick``. ``--minilm`` needs sentence-transformers, and downloads
that model.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from role_cases import cases

import rlstm
from rlstm.model.search import cosine
from rlstm.network.losses import softmax
from rlstm.study.benchmarks import sick_pairs, sts_sets
from rlstm.study.statistics import spread, table
from rlstm.training.targets import pearson

Score = Callable[[Sequence[str], Sequence[str]], np.ndarray]

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def figures(score: Score, way: str) -> dict[str, float]:
    """A role case is right if the passive scores above both the swap and the swap's passive."""
    test, (active, *others) = sick_pairs(None), zip(*cases("test"), strict=True)
    passive, swap, both = (score(active, other) for other in others)
    sets = sts_sets(None).values()
    elsewhere = [pearson(score(own.a, own.b), np.array(own.targets)) for own in sets]
    return {
        f"STS 2014 mean Pearson, {way}": np.mean(elsewhere),
        f"SICK Pearson, {way}": pearson(score(test.a, test.b), np.array(test.targets)),
        f"roles right, {way}": np.mean(passive > np.maximum(swap, both)),
    }


def timings(encode: Callable[[list[str]], object]) -> dict[str, float]:
    texts, seconds = list(dict.fromkeys(sick_pairs(None).sentences)), []
    for part in [*([text] for text in texts[:300]), texts]:
        start = time.perf_counter()
        encode(part)
        seconds.append(time.perf_counter() - start)
    return {"texts a second": len(texts) / seconds[-1], "ms for one": 1e3 * np.median(seconds[:-1])}


def of_model(folder: Path, timed: bool) -> dict[str, float]:
    model = rlstm.load(folder)

    def by_vectors(a: Sequence[str], b: Sequence[str]) -> np.ndarray:
        logits = model.predictor.compare(model.encode(a), model.encode(b))
        return np.array(model.blueprint.target.decode(softmax(logits)))

    found = figures(lambda a, b: model.predict(zip(a, b, strict=True)), "predict")
    found |= figures(by_vectors, "vectors alone")
    found["MB of weights"] = (folder / "weights.safetensors").stat().st_size / 1e6
    return found | (timings(model.encode) if timed else {})


def of_minilm(timed: bool) -> dict[str, float]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MINILM, device="cpu")
    found = figures(lambda a, b: cosine(model.encode(a), model.encode(b)), "vectors alone")
    found["MB of weights"] = sum(weight.nbytes for weight in model.parameters()) / 1e6
    return found | (timings(model.encode) if timed else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--minilm", action="store_true")
    parser.add_argument("--timed", action="store_true")
    args = parser.parse_args()
    ours = [of_model(folder, args.timed) for folder in args.models]
    theirs = of_minilm(args.timed) if args.minilm else {}
    rows = [
        [name, spread([own[name] for own in ours]), f"{theirs[name]:.4f}" if name in theirs else ""]
        for name in ours[0]
    ]
    print(table(["", f"{len(ours)} models", "MiniLM" * args.minilm], rows))


if __name__ == "__main__":
    main()
