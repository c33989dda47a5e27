"""How long a saved model takes to encode, beside spaCy's parse alone.

    python benchmarks/inference.py MODEL FILE

MODEL was trained on text. FILE has one sentence a line; all are used, so give it some 100,000.
"""

import statistics
import sys
import time
from collections import deque
from collections.abc import Callable
from itertools import accumulate, cycle, takewhile
from pathlib import Path

import spacy

import rlstm
from rlstm.data.examples import Row


def seconds(work: Callable[..., object], *args: object) -> float:
    start = time.perf_counter()
    work(*args)
    return time.perf_counter() - start


def main(folder: str, file: str) -> None:
    model, texts = rlstm.load(folder), Path(file).read_text(encoding="utf-8").splitlines()
    nlp = spacy.load(model.blueprint.parser["name"], enable=["tok2vec", "parser"])
    model.encode(texts[:1])

    # In turns, so that a slow minute of the machine hits both.
    parse = encode = 0.0
    for part in (texts[start : start + 1_000] for start in range(0, len(texts), 1_000)):
        parse += seconds(deque, nlp.pipe(part), 0)
        encode += seconds(model.encode, part)
    print(f"{len(texts):,} sentences: parse {parse:.1f} s, encode {encode:.1f} s", end="")
    print(f", {encode / parse:.2f}x")

    times = [(seconds(nlp, text), seconds(model.encode, [text])) for text in texts[:1_000]]
    parse, encode = (1e3 * statistics.median(column) for column in zip(*times, strict=True))
    print(f"one sentence: parse {parse:.2f} ms, encode {encode:.2f} ms, {encode / parse:.2f}x")

    rows = [Row("", (text,)) for text in texts[:20_000]]
    trees = model.sources.graphs(rows)
    for words in 1_000, 10_000, 100_000, 1_000_000:
        count = sum(1 for _ in takewhile(words.__ge__, accumulate(map(len, cycle(trees)))))
        some = (trees * (count // len(trees) + 1))[:count]
        fastest = min(seconds(model.encode, some) for _ in range(3))
        print(f"{words:>9,} words in trees: {1e6 * fastest / words:.1f} microseconds a word")


if __name__ == "__main__":
    main(*sys.argv[1:])
