"""Test scores of the typed and untyped models over seeds, as ``rlstm train`` gives them.

python benchmarks/accuracy.py [ARGUMENTS OF rlstm train]    (default: sick)
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SEEDS = range(5)


def test_scores(model: str, seed: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "rlstm.train", *(sys.argv[1:] or ["sick"]), "--quiet"]
        command += ["--model", model, "--seed", str(seed), "--out", out]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads(Path(out, "metrics.json").read_text(encoding="utf-8"))["test"]


def summary(runs: list[dict[str, float]]) -> str:
    columns = {name: [run[name] for run in runs] for name in runs[0]}
    return "   ".join(
        f"{name} {statistics.mean(values):.4f} ± {statistics.stdev(values):.4f}"
        for name, values in columns.items()
    )


if __name__ == "__main__":
    typed, untyped = ([test_scores(m, seed) for seed in SEEDS] for m in ("typed", "untyped"))
    gains = [{name: a[name] - b[name] for name in a} for a, b in zip(typed, untyped, strict=True)]
    print(f"mean ± standard deviation over seeds {SEEDS[0]} to {SEEDS[-1]}")
    for label, runs in ("typed", typed), ("untyped", untyped), ("difference", gains):
        print(f"{label:12}{summary(runs)}")
