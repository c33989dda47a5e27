"""Means, spreads and intervals over seeds, and Markdown tables of them."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rlstm.backend import Array

type Sample = Sequence[float] | Array


def spread(values: Sample, digits: int = 4) -> str:
    """The mean ± the standard deviation."""
    mean = f"{np.mean(values):.{digits}f}"
    return f"{mean} ± {np.std(values, ddof=1):.{digits}f}" if len(values) > 1 else mean


def interval(differences: Sample) -> tuple[float, float]:
    """Student's 95% interval for their mean."""
    from scipy.special import stdtrit

    if (n := len(differences)) < 2:
        return -math.inf, math.inf
    mean = float(np.mean(differences))
    half = float(stdtrit(n - 1, 0.975) * np.std(differences, ddof=1) / math.sqrt(n))
    return mean - half, mean + half


def paired(a: Sample, b: Sample, digits: int = 4) -> str:
    """a - b, seed by seed, with its interval. It is bold where that leaves out zero."""
    differences = np.subtract(a, b)
    (low, high), mean = interval(differences), f"{differences.mean():+.{digits}f}"
    if len(differences) < 2:
        return mean
    mean = f"**{mean}**" if low > 0 or high < 0 else mean
    return f"{mean} [{low:+.{digits}f}, {high:+.{digits}f}]"


def table(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    """Padded, so that it reads well in a terminal too."""
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    lines = (" | ".join(map(str.ljust, row, widths)) for row in cells)
    return "\n".join(f"| {line} |" for line in lines)


def plain(text: str) -> str:
    """Users' text, which must stay text in Markdown."""
    return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", " ".join(text.split()))
