import re
import shlex
from pathlib import Path

import pytest

from tests import samples
from tests.samples import CHECKOUT

MANUAL = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
PAGES = MANUAL + sorted([*CHECKOUT.glob("tutorials/*.md"), *CHECKOUT.glob("tutorials/*.ipynb")])
PRINTED = {
    "README.md": r"\['good'\]",
    "python.md": r"\['good'\] \['bad', 'good'\].*\nwrong gradient for W\n",
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = re.split(r"\n| && ", "".join(blocks(page, "sh")))
    lines = [line.replace("python -m rlstm.", "rlstm ").split(" > ")[0] for line in lines]
    own = [shlex.split(line)[1:] for line in lines if line.startswith("rlstm ")]
    return [args for args in own if not {"reproduce", "--scheduler"} & set(args)]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@each([page for page in MANUAL if blocks(page, "python")])
def test_the_python_examples(page, english, capsys):
    names = {}
    for example in blocks(page, "python"):
        exec(example, names)
    assert re.match(PRINTED.get(page.name, ""), capsys.readouterr().out, re.DOTALL)


@each([page for page in MANUAL if commands(page)])
def test_the_commands(page, small_data, cli):
    texts = [a for a, _, _ in samples.pairs("train")]
    for name in "reviews.csv", "held-back.csv":
        samples.write(Path(name), ["text,label", *(f"{t},{'dog' in t}" for t in texts)])
    samples.write(Path("new.txt"), texts)
    samples.write(Path("glossary.txt"), [f"{word}: {text}" for text, word in samples.glossary()])
    earlier = commands(CHECKOUT / "docs" / "your-data.md")[:1] * (page.name == "analysis.md")
    for args in earlier + commands(page):
        result = cli(*args, *{"train": ["--epochs", 1], "sweep": ["--seeds", 2]}.get(args[0], []))
        assert result.status == 0, (args, result.err)


def test_each_equation_has_the_function_and_the_tests_that_its_row_names():
    text = (CHECKOUT / "docs" / "mathematics.md").read_text(encoding="utf-8")
    named = re.findall(r"`([\w/]+\.py)::(\w+)`", text)
    assert len(named) > 50
    for file, name in named:
        path = CHECKOUT / ("tests" if file.startswith("test_") else "rlstm") / file
        assert re.search(rf"(def|class) {name}\b", path.read_text(encoding="utf-8")), name


@each(PAGES)
def test_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
