"""Checks the CuPy backend on a GPU, and times it beside NumPy and beside PyTorch on the same GPU.

    python benchmarks/gpu.py [--shared DIR]

DIR holds SICK's Stanford parses and their vectors in ``data/``, so spaCy is not needed.
"""

import argparse
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import torch
from works import PEER, WORKS, Training

from rlstm.backend import NUMPY, get_backend
from rlstm.study.statistics import table
from rlstm.training.loop import Trainer
from rlstm.training.recipes import BEST
from rlstm.training.settings import Recipe

RECIPES = [
    *(Recipe(batch_size=size) for size in (1, 4, 8, 25, 128, 1_024)),
    Recipe(dim=1_024),
    Recipe(dim=1_024, batch_size=1_024),
    replace(BEST["sick"], extra=0),
]


def race(work: Training) -> list[str]:
    """A turn ends with its loss on the host, so it waits for the GPU."""
    work.check("cuda")
    gpu = get_backend("cupy")
    started = [work.start("rlstm"), work.start("rlstm", gpu), work.start(PEER, gpu)]
    times: list[list[float]] = [[] for _ in started]
    for _ in range(7):  # The first two compile and record.
        for (turn, turns), own in zip(started, times, strict=True):
            begin = time.perf_counter()
            turn()
            own.append(turns * (time.perf_counter() - begin))
    numpy, cupy, peer = (statistics.median(own[2:]) for own in times)
    shape = work.recipe.name, work.recipe.batch_size, work.recipe.dim
    return [*shape, f"{numpy:.3f}", f"{cupy:.3f}", f"{peer:.3f}", f"{peer / cupy:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--shared", type=Path, default=WORKS["sick"].shared)
    sick, gpu = replace(WORKS["sick"], shared=parser.parse_args().shared), get_backend("cupy")
    tests = [sys.executable, "-m", "pytest", "-q", "-m", "gpu"]
    subprocess.run(tests, cwd=Path(__file__).parents[1], check=True)

    print(
        f"\n{torch.cuda.get_device_name()}, CuPy {gpu.xp.__version__}, PyTorch {torch.__version__}"
    )
    for backend in NUMPY, gpu:
        (trainer := Trainer(sick.task(), Recipe(epochs=3), backend)).fit()
        scores = (f"{epoch.loss:.4f}/{epoch.dev['pearson']:.4f}" for epoch in trainer.epochs)
        print(f"{backend.name:5} loss/dev Pearson by epoch:", *scores)
    works = (replace(sick, recipe=r, examples=min(4_500, 50 * r.batch_size)) for r in RECIPES)
    header = ["recipe", "batch", "dim", "NumPy s", "CuPy s", "PyTorch CUDA s", "over CuPy"]
    print(table(header, map(race, works)))


if __name__ == "__main__":
    main()
