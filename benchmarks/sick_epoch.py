"""Seconds per SICK training epoch: rlstm against PyTorch batched by hand, in one run.

    python benchmarks/sick_epoch.py [--shared DIR] [--rounds N]

DIR holds ``peers/sick_epoch.py`` and ``data/``. Both sides train the typed model on the Stanford
parses: 4,500 pairs, batch 25, 300 -> 150, Adagrad, float32. Batch assembly is timed; reading
the files, and whatever is prepared once for all epochs, is not. Each contender has its own
process and warms up for one epoch; then they take turns. The peer runs at several thread counts,
and its best one counts. rlstm runs as a user gets it, with no setting.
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
from importlib.metadata import version
from pathlib import Path

import numpy as np

_train_epoch: Callable[[], float]  # set in each contender's process


def start_rlstm(shared: Path) -> None:
    from rlstm.training.loop import Trainer
    from rlstm.training.recipes import RECIPES
    from rlstm.training.tasks import sick_task

    global _train_epoch
    vectors = shared / "data" / "glove-sick" / "glove.840B.300d.sick.txt.gz"
    task = sick_task(shared / "data" / "sick-stanford", vectors=vectors)
    _train_epoch = Trainer(task, RECIPES["sick"]).train_epoch


def start_peer(shared: Path, threads: int) -> None:
    import torch

    global _train_epoch
    torch.set_num_threads(threads)
    peers = runpy.run_path(str(shared / "peers" / "sick_epoch.py"))
    step, rng = peers["pytorch_batched"](*peers["load"]()), np.random.default_rng(0)

    def train_epoch() -> float:
        return statistics.mean(step(rows) for rows in rng.permutation(4500).reshape(-1, 25))

    _train_epoch = train_epoch


def time_epoch() -> float:
    time.sleep(0.3)  # The last contender's threads spin for a while before they rest.
    start = time.perf_counter()
    _train_epoch()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    if not (args.shared / "peers" / "sick_epoch.py").is_file():
        parser.error(f"{args.shared} has no peers/sick_epoch.py: name the folder with --shared")

    cores = os.cpu_count() or 1
    contenders = {"rlstm": (start_rlstm, (args.shared,))}
    for threads in sorted({min(n, cores) for n in (1, 2, 4, 8)}):
        contenders[f"PyTorch, threads: {threads}"] = (start_peer, (args.shared, threads))
    spawn = multiprocessing.get_context("spawn")
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    with ExitStack() as stack:
        pools = {
            name: stack.enter_context(ProcessPoolExecutor(1, spawn, *start))
            for name, start in contenders.items()
        }
        for _ in range(1 + args.rounds):
            for name, pool in pools.items():
                seconds[name].append(pool.submit(time_epoch).result())

    print(f"{cores} cores, Python {platform.python_version()}, ", end="")
    print(f"NumPy {version('numpy')}, PyTorch {version('torch')}, {args.rounds} epochs each\n")
    print("| implementation | median s/epoch | range |\n|---|---|---|")
    medians = {}
    for name, (_, *times) in seconds.items():
        medians[name] = statistics.median(times)
        print(f"| {name} | {medians[name]:.3f} | {min(times):.3f} to {max(times):.3f} |")
    ours = medians.pop("rlstm")
    print(f"\nrlstm is {min(medians.values()) / ours:.2f}x as fast as the peer at its best.")


if __name__ == "__main__":
    main()
