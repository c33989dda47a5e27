import re

import pytest

from tests.samples import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
PAGES += sorted(CHECKOUT.glob("tutorials/*.md")) + sorted(CHECKOUT.glob("tutorials/*.ipynb"))


def run_examples(page):
    text, names = (CHECKOUT / "docs" / page).read_text(encoding="utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)


def test_the_examples_of_the_network(capsys):
    run_examples("network.md")
    assert capsys.readouterr().out.startswith("wrong gradient for W\n")


def test_the_examples_on_your_data(english, capsys):
    run_examples("your-data.md")
    assert capsys.readouterr().out.startswith("['good'] ['bad', 'good']")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
