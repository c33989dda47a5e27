"""rlstm beside its peers: seconds, peak memory, and the floor that matrix products set.

    python benchmarks/speed.py [WORK ...|shapes] [--rounds N] [--shared DIR]

Each contender has its own process and warms up first; then they take turns. A peer runs at several
thread counts, and its best one counts. rlstm runs as a user gets it, with no setting. Batch
assembly is timed; reading the files, and whatever is prepared once for all epochs, is not.

For ``sick``, DIR holds the peers, ``peers/sick_epoch.py``, and the Stanford parses in ``data/``.
The other works find their data as ``train`` does. It runs on Linux and macOS.
"""

import argparse
import os
import platform
import resource
import statistics
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from importlib.metadata import version
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from works import OTHER_PEERS, PEER, SWEEP, UNSHARED, WORKS, Training, floor

from rlstm.study.statistics import table

THREADS = [n for n in (1, 2, 4, 8) if n <= (os.cpu_count() or 1)]
PACKAGES = dict(zip(OTHER_PEERS, ["treelstm", "dgl", "dynet"], strict=True))

_started: dict[str, Any] = {}  # in each contender's process


def start(work: Any, contender: str) -> None:
    _started["turn"], _started["turns"] = work.start(contender)


def seconds(threads: int | None) -> float:
    if threads:
        sys.modules["torch"].set_num_threads(threads)
    time.sleep(0.2)  # The last contender's threads spin for a while before they rest.
    begin = time.perf_counter()
    _started["turn"]()
    return _started["turns"] * (time.perf_counter() - begin)


def megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def own_floor() -> float:
    return _started["turns"] * floor(_started["turn"])


def race(name: str, work: Any, rounds: int) -> list[list[str]]:
    contenders: dict[str, list[Any]] = {"rlstm": [None], PEER: THREADS}
    if name in WORKS and isinstance(work, Training):
        contenders[UNSHARED] = [None]
    for peer in OTHER_PEERS if work.has_given_peers else ():
        if find_spec(PACKAGES[peer]):
            contenders[peer] = [None] if PACKAGES[peer] == "dynet" else THREADS
    spawn, times = get_context("spawn"), defaultdict(list)
    with ProcessPoolExecutor(1, spawn) as pool:
        pool.submit(work.check).result()
    with ExitStack() as stack:
        pools = {
            who: stack.enter_context(ProcessPoolExecutor(1, spawn, start, (work, who)))
            for who in contenders
        }
        for _ in range(1 + rounds):
            for who, pool in pools.items():
                for threads in contenders[who]:
                    times[who, threads].append(pool.submit(seconds, threads).result())
        memory = {who: pool.submit(megabytes).result() for who, pool in pools.items()}
        products = pools["rlstm"].submit(own_floor).result()

    median = {key: statistics.median(own[1:]) for key, own in times.items()}
    rows = []
    for who, counts in contenders.items():
        best = min(((who, threads) for threads in counts), key=median.get)
        span = f"{min(times[best][1:]):.3f} to {max(times[best][1:]):.3f}"
        ratio = f"{median[best] / median['rlstm', None]:.2f}"
        rows.append(
            [name, who, best[1] or "", f"{median[best]:.3f}", span, ratio, f"{memory[who]:.0f}"]
        )
    return [*rows, [name, "floor", 1, f"{products:.3f}", "", "", ""]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("works", nargs="*", help=f"of {', '.join(WORKS | SWEEP)}; or shapes")
    parser.add_argument("--shared", type=Path, default=WORKS["sick"].shared)
    parser.add_argument("--rounds", type=int, default=5)
    args, known = parser.parse_args(), WORKS | SWEEP
    names = list(SWEEP) if args.works == ["shapes"] else args.works or list(WORKS)
    if unknown := set(names) - known.keys():
        parser.error(f"there is no work {min(unknown)}")
    if "sick" in names and not (args.shared / "peers" / "sick_epoch.py").is_file():
        parser.error(f"{args.shared} has no peers/sick_epoch.py: name the folder with --shared")

    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, ", end="")
    print(f"NumPy {version('numpy')}, PyTorch {version('torch')}, {args.rounds} turns each\n")
    works = {name: replace(known[name], shared=args.shared) for name in names}
    rows = [row for name, work in works.items() for row in race(name, work, args.rounds)]
    print(table(["work", "who", "threads", "median s", "range", "over rlstm", "peak MB"], rows))


if __name__ == "__main__":
    main()
