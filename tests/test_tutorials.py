"""Runs the notebooks as a learner gets them, then with right answers and with wrong ones."""

import json
import re

import pytest

from tests.samples import CHECKOUT

nbformat = pytest.importorskip("nbformat")
nbclient = pytest.importorskip("nbclient")

FOLDER = CHECKOUT / "tutorials"
NOTEBOOKS = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda p: p.stem)
SOLUTIONS = dict(
    re.findall(
        r"^## (\S+).*?```python\n(.*?)```",
        (FOLDER / "solutions.md").read_text(encoding="utf-8"),
        re.DOTALL | re.MULTILINE,
    )
)
# A likely slip in each solution, which its check has to notice.
SLIPS = {
    "1.1": ("6, 6, 3", "6, 4, 3"),
    "1.2": (', "dobj": "nsubj"', ""),
    "1.3": ("W_r[:, dobj] = W_r[:, nsubj]", "W_r[:] = 0"),
    "2.1": ("20, 20", "20, -20"),
    "2.2": ("d * l + d", "d * l"),
    "2.3": ("max(", "min("),
    "3.1": ("(u - c_k)", "u"),
    "3.2": ("dh * o * r", "dh * o"),
    "3.3": ("np.add.at(dE, rows, dx)", "dE[rows] += dx"),
    "4.1": ("(j - y_hat)", "j"),
    "4.2": ("lr * np", "gradient * lr * np"),
    "4.3": ("h_l - ddifference", "h_l + ddifference"),
    "4.4": ("dU +=", "dU[:] ="),
    "5.1": ("arange(n)", "unique(parent)"),
    "5.2": ("(node[k], relation)", "node[k]"),
    "5.3": ("3 * inner_nodes + edges", "4 * inner_nodes"),
    "6.1": ("x - x.mean()", "x"),
    "6.2": ("ddof=1", ""),
    "6.3": ("np.ceil", "np.floor"),
    "7.1": (" / (1 - p[:, 2])", ""),
    "7.2": ("sorted(under)", "under"),
    "7.3": ("head > root", "head >= root"),
    "8.1": ("u * (u @ v) - v", "-v"),
    "8.2": ("V / np.linalg.norm(V, axis=1, keepdims=True)", "V"),
    "8.3": ("scores >", "scores <"),
    "9.1": ('"right"', '"left"'),
    "9.2": ("2 * dh * s", "dh * s"),
    "9.3": ("all(", "any("),
}


def outputs(cells):
    return [output for cell in cells for output in cell.get("outputs", [])]


def verdicts(cells):
    printed = "".join(output.get("text", "") for output in outputs(cells))
    return re.findall(r"^Exercise (\S+): (correct|not answered yet|not yet)", printed, re.MULTILINE)


def shown_source(cells):
    return [o.data["text/markdown"] for o in outputs(cells) if "text/markdown" in o.get("data", {})]


@NOTEBOOKS
@pytest.mark.filterwarnings("ignore:Proactor event loop")  # pyzmq's, on Windows
def test_a_notebook_runs_and_its_exercises_judge_answers(path, monkeypatch, request):
    if path.name[:2] in ("06", "07", "08"):
        request.getfixturevalue("small_data")
    monkeypatch.setenv("RLSTM_SMALL_COURSE", "1")
    committed, notebook = nbformat.read(path, 4), nbformat.read(path, 4)
    exercises = [cell for cell in committed.cells if "exercise" in cell.metadata.get("tags", [])]
    expected = []
    for cell in exercises:
        call = cell.source.splitlines()[-1]
        number = call.split('"')[1]
        right, wrong = SOLUTIONS[number], SOLUTIONS[number].replace(*SLIPS[number])
        broken = right.splitlines()[0] + "\n    return 1 / 0\n"
        for answer, verdict in (right, "correct"), (wrong, "not yet"), (broken, "not yet"):
            notebook.cells.append(nbformat.v4.new_code_cell(answer + call))
            expected.append((number, verdict))
    monkeypatch.setenv("PYTHONPATH", str(CHECKOUT))
    nbclient.execute(notebook, cwd=FOLDER, timeout=300)

    as_given, answered = notebook.cells[: len(committed.cells)], notebook.cells[-len(expected) :]
    numbers = [number for number in SOLUTIONS if int(number[0]) == int(path.name[:2])]
    assert verdicts(as_given) == [(number, "not answered yet") for number in numbers]
    assert verdicts(answered) == expected
    assert shown_source(committed.cells) == shown_source(as_given), "refresh the saved outputs"


@NOTEBOOKS
def test_a_notebook_is_saved_small_with_clean_outputs(path):
    cells = nbformat.read(path, 4).cells
    counts = [cell.execution_count for cell in cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert path.stat().st_size < 1_000_000
    assert any("image/png" in output.get("data", {}) for output in outputs(cells))
    assert not re.search(r'"output_type": "error"|"name": "stderr"', json.dumps(outputs(cells)))
