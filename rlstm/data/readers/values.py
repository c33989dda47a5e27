"""Reads a column of scores or labels, as people and spreadsheets write them."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from rlstm.data.examples import Row, label_key
from rlstm.errors import InputError
from rlstm.progress import log

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")


def scores(rows: Sequence[Row]) -> list[float]:
    """A comma is a decimal mark, where the column shows that it cannot mark thousands."""
    marks = {
        m for row in rows for m in ".," if m in row.target and not _THOUSANDS.fullmatch(row.target)
    }
    values = []
    for place, _, text in rows:
        # "1.234" is a fraction unless the others use commas; "1,234" only if they do.
        if (found := _THOUSANDS.fullmatch(text)) and found[1] not in (marks or "."):
            raise InputError(
                f"{place}: the {found[1]!r} in the score {text!r} may mark decimals or thousands. "
                "Write scores with a decimal point, and no other mark"
            )
        try:
            values.append(float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-")))
        except ValueError:
            values.append(math.nan)
        if not math.isfinite(values[-1]):
            raise InputError(f"{place}: the score {text!r:.60} is not a number")
    return values


def labels(rows: Sequence[Row]) -> list[str]:
    """Labels with one ``label_key`` are one label, spelt as most rows spell it."""
    spelling: dict[str, str] = {}
    for label, _ in Counter(row.target for row in rows).most_common():
        if (usual := spelling.setdefault(label_key(label), label)) != label:
            log.warning("The label %r is read as %r", label, usual)
    return [spelling[label_key(row.target)] for row in rows]


def refuse_merged_rows(rows: Sequence[Row], target: str) -> None:
    """In CSV, a stray quote runs on to the next one, and makes one text of the rows between."""
    known = {row.target for row in rows}
    for place, sentences, _ in rows:
        for text in (text for text in sentences if isinstance(text, str) and "\n" in text):
            _, *cells = re.split(r"[\t,;|]", text.partition("\n")[0].rstrip())
            if len(cells) < len(sentences):
                continue
            if cells[-1] in known or (target == "score" and re.fullmatch(r"-?[\d.]+", cells[-1])):
                raise InputError(
                    f"{place}: a quote opens here and closes in a later row, so rows would merge. "
                    'A quote that is text is written "" inside a quoted cell'
                )
