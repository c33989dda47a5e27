"""Seconds per training epoch: rlstm against PyTorch batched by hand, in one run.

    python benchmarks/epoch.py [sick|sst|sst-constituency|dict] [--shared DIR] [--rounds N]

Both sides train the task's ``paper`` recipe on the same trees, in float32. Batch assembly is timed;
reading the files, and whatever is prepared once for all epochs, is not. Each contender has its own
process and warms up first; then they take turns. The peer runs at several thread counts, and its
best one counts. rlstm runs as a user gets it, with no setting.

For ``sick``, DIR holds the peer, ``peers/sick_epoch.py``, and the Stanford parses in ``data/``.
The other tasks find their data as ``train`` does, and have their peer in ``torch_peer.py``. A turn
is a whole epoch, or for ``dict`` a tenth of one.
"""

import argparse
import multiprocessing
import os
import platform
import runpy
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from rlstm.study.statistics import table
from rlstm.training.dictionary import wordnet_task
from rlstm.training.loop import Trainer
from rlstm.training.recipes import RECIPES
from rlstm.training.tasks import sick_task, sst_task

TURNS = {"sick": 1, "sst": 1, "sst-constituency": 1, "dict": 10}  # in an epoch

_turn: Callable[[], object]  # set in each contender's process


def trainer_for(task: str, shared: Path) -> Trainer:
    if task == "sick":
        vectors = shared / "data" / "glove-sick" / "glove.840B.300d.sick.txt.gz"
        return Trainer(sick_task(shared / "data" / "sick-stanford", vectors=vectors), RECIPES[task])
    if task == "dict":
        return Trainer(wordnet_task(), RECIPES[task])
    model = "typed" if task == "sst" else "constituency"
    return Trainer(sst_task(), replace(RECIPES["sst"], model=model))


def start(task: str, shared: Path, threads: int | None) -> None:
    """Without ``threads``, the contender is rlstm."""
    global _turn
    trainer, rng = trainer_for(task, shared), np.random.default_rng(0)
    n, size = len(trainer.train), trainer.recipe.batch_size

    def batches() -> list[np.ndarray]:
        rows = rng.permutation(n)[: n // TURNS[task]]
        return np.split(rows, range(size, len(rows), size))

    if not threads:
        _turn = lambda: trainer.train_on(batches())  # noqa: E731
        return
    import torch
    import torch_peer

    torch.set_num_threads(threads)
    if task == "sick":
        peers = runpy.run_path(str(shared / "peers" / "sick_epoch.py"))
        step = peers["pytorch_batched"](*peers["load"]())
    else:
        step = torch_peer.checked_step(trainer)
    _turn = lambda: list(map(step, batches()))  # noqa: E731


def time_turn() -> float:
    time.sleep(0.3)  # The last contender's threads spin for a while before they rest.
    begin = time.perf_counter()
    _turn()
    return time.perf_counter() - begin


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", nargs="?", choices=TURNS, default="sick")
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if args.task == "sick" and not (args.shared / "peers" / "sick_epoch.py").is_file():
        parser.error(f"{args.shared} has no peers/sick_epoch.py: name the folder with --shared")

    cores = os.cpu_count() or 1
    contenders: dict[str, int | None] = {"rlstm": None}
    contenders |= {f"PyTorch, threads: {n}": n for n in (1, 2, 4, 8) if n <= cores}
    spawn = multiprocessing.get_context("spawn")
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    with ExitStack() as stack:
        pools = {
            name: stack.enter_context(
                ProcessPoolExecutor(1, spawn, start, (args.task, args.shared, threads))
            )
            for name, threads in contenders.items()
        }
        for _ in range(1 + args.rounds):
            for name, pool in pools.items():
                seconds[name].append(TURNS[args.task] * pool.submit(time_turn).result())

    print(f"{args.task}: {cores} cores, Python {platform.python_version()}, ", end="")
    print(f"NumPy {version('numpy')}, PyTorch {version('torch')}, {args.rounds} turns each\n")
    medians = {name: statistics.median(times[1:]) for name, times in seconds.items()}
    rows = [
        [name, f"{medians[name]:.3f}", f"{min(times):.3f} to {max(times):.3f}"]
        for name, (_, *times) in seconds.items()
    ]
    print(table(["implementation", "median s/epoch", "range"], rows))
    ours = medians.pop("rlstm")
    print(f"\nrlstm is {min(medians.values()) / ours:.2f}x as fast as the peer at its best.")


if __name__ == "__main__":
    main()
