"""The papers' tables and figures, as Markdown with pictures."""

from collections.abc import Callable, Sequence

from rlstm.data.files import write_file
from rlstm.study import treedict, typed_analyses, typed_scores
from rlstm.study.bench import Bench

# Each with the benchmarks that it reads.
SECTIONS: dict[str, tuple[Callable[[Bench], str], str]] = {
    "table2": (typed_scores.table2, "sick"),
    "figure8": (typed_scores.figure8, "sick"),
    "table3": (typed_analyses.table3, "sick"),
    "table4": (typed_analyses.table4, "sick"),
    "table5": (typed_analyses.table5, "sick"),
    "table6": (typed_scores.table6, "sst"),
    "treedict1": (treedict.table1, "wordnet sts2014 sick"),
    "treedict2": (treedict.table2, "wordnet sick"),
    "treedict3": (treedict.table3, "wordnet sst"),
    "reverse": (treedict.reverse, "wordnet"),
}
_KEY = (
    "Figures are the mean ± the standard deviation over seeds, which count from 0. A difference is "
    "taken seed by seed; its 95% interval follows it, and it is bold if that leaves out zero."
)
_QUICK = "**Quick mode: tiny models on a sample of the data. These figures mean nothing.**"


def title(name: str) -> str:
    return SECTIONS[name][0].__doc__ or name


def reproduce(bench: Bench, names: Sequence[str] = ()) -> str:
    """Those sections, or all. Each is also saved under its name, and all as ``results.md``."""
    for folder in " ".join(SECTIONS[name][1] for name in names or SECTIONS).split():
        bench.data_of(folder)  # A missing one is refused now, not after hours.
    head, sections = [_QUICK] * bench.quick + [_KEY], []
    for name in names or SECTIONS:
        sections.append(f"## {title(name)}\n\n{SECTIONS[name][0](bench)}")
        _save(bench, name, [*head, sections[-1]])
    if not names:
        _save(bench, "results", head + sections)
    return "\n\n".join(head + sections)


def _save(bench: Bench, name: str, parts: list[str]) -> None:
    write_file(bench.folder / f"{name}.md", ("\n\n".join(parts) + "\n").encode("utf-8"))
