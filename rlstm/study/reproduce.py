"""The papers' tables and figures, as Markdown with pictures."""

from collections.abc import Callable, Sequence

from rlstm.data.files import write_file
from rlstm.study import typed_analyses, typed_scores
from rlstm.study.bench import Bench

SECTIONS: dict[str, Callable[[Bench], str]] = {
    "table2": typed_scores.table2,
    "figure8": typed_scores.figure8,
    "table3": typed_analyses.table3,
    "table4": typed_analyses.table4,
    "table5": typed_analyses.table5,
    "table6": typed_scores.table6,
}
_KEY = (
    "Figures are the mean ± the standard deviation over seeds, which count from 0. A difference is "
    "taken seed by seed; its 95% interval follows it, and it is bold if that leaves out zero."
)
_QUICK = "**Quick mode: tiny models on a sample of the data. These figures mean nothing.**"


def title(name: str) -> str:
    return SECTIONS[name].__doc__ or name


def reproduce(bench: Bench, names: Sequence[str] = ()) -> str:
    """Those sections, or all. Each is also saved under its name, and all as ``results.md``."""
    head, sections = [_QUICK] * bench.quick + [_KEY], []
    for name in names or SECTIONS:
        sections.append(f"## {title(name)}\n\n{SECTIONS[name](bench)}")
        _save(bench, name, [*head, sections[-1]])
    if not names:
        _save(bench, "results", head + sections)
    return "\n\n".join(head + sections)


def _save(bench: Bench, name: str, parts: list[str]) -> None:
    write_file(bench.folder / f"{name}.md", ("\n\n".join(parts) + "\n").encode("utf-8"))
