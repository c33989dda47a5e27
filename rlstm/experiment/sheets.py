"""Tables of results as TSV, in which text stays text when a spreadsheet opens them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from rlstm.backend import Array
from rlstm.training.targets import Labels, Target

# A number, or signs alone such as the label "+", cannot be a formula.
_FORMULA = re.compile(r"\s*[=@]|\s*(?![-+]+$|[-+]\d*[.,]?\d+$)[-+]")


def tsv(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def predictions(
    texts: Sequence[Sequence[str]], arity: int, target: Target, p: Array, truth: Sequence[Any] = ()
) -> str:
    """Each row's sentences, its true target if known, its prediction, and any probabilities."""
    header = ["sentence"] if arity == 1 else ["sentence_a", "sentence_b"]
    columns: dict[str, Iterable[Any]] = {"target": truth} if truth else {}
    columns["prediction"] = target.decode(p)
    if isinstance(target, Labels):
        columns = {name: list(map(str, column)) for name, column in columns.items()}
        columns |= {f"p({name})": p[:, k].tolist() for k, name in enumerate(target.names)}
    rows = ([*text, *values] for text, *values in zip(texts, *columns.values(), strict=True))
    return tsv([*header, *columns], rows)


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return f"{value:.7g}" if isinstance(value, float) else str(value)
    return f"'{value}" if _FORMULA.match(value) else value  # The apostrophe marks it as text.
