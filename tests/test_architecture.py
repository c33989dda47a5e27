"""Imports follow the table in ``docs/architecture.md``."""

import ast
import re

from tests.samples import CHECKOUT

PAGE = (CHECKOUT / "docs" / "architecture.md").read_text(encoding="utf-8")
ORDER = re.findall(r"`(\w+)(?:/|\.py)`", " ".join(re.findall(r"^\| (`.*?) \|", PAGE, re.M)))
SOURCE = CHECKOUT / "rlstm"


def part(module):
    return module.split(".")[1]


def imports():
    """Each module of rlstm with each module that it imports, at any depth."""
    for path in set(SOURCE.rglob("*.py")) - {SOURCE / "__init__.py"}:
        own = ".".join(path.relative_to(CHECKOUT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((own, name.name) for name in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module == "rlstm":
                yield from ((own, f"rlstm.{name.name}") for name in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield own, node.module


def test_the_table_names_every_part():
    parts = {path.stem for path in SOURCE.iterdir() if path.is_dir() or path.suffix == ".py"}
    assert parts - {"__init__", "__pycache__"} == set(ORDER)


def test_imports_point_downwards():
    inner = [(own, other) for own, other in imports() if other.startswith("rlstm.")]
    upwards = {pair for pair in inner if ORDER.index(part(pair[0])) > ORDER.index(part(pair[1]))}
    assert upwards == {
        ("rlstm.backend", "rlstm.gpu.backend"),
        ("rlstm.structure.graph", "rlstm.drawing.graphs"),
    }
