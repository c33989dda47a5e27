import re

import pytest

from tests.samples import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
PAGES += sorted(CHECKOUT.glob("tutorials/*.md")) + sorted(CHECKOUT.glob("tutorials/*.ipynb"))


def test_the_examples_run(capsys):
    text, names = (CHECKOUT / "docs" / "network.md").read_text(encoding="utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    assert capsys.readouterr().out.startswith("wrong gradient for W\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
