"""``train`` on the user's files, then ``predict``, ``evaluate``, ``encode`` and ``search``."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import rlstm
from rlstm.experiment.sheets import tsv
from tests import samples
from tests.samples import python, read_json, table, write

PAIRS = list(samples.pairs("train"))


@pytest.fixture
def train(cli, tiny_pipeline):
    def run(task, rows, *options):
        with Path("train.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        common = "--parser", tiny_pipeline, "--dim", 8, "--epochs", 2, "--out", "model"
        result = cli("train", task, "--train", "train.csv", *common, *options)
        assert result.status == 0, result.err
        return result

    return run


def test_from_a_spreadsheet_of_pairs_to_every_command(train, cli):
    summary = train(
        "pairs",
        [("Wert", "links", "rechts"), *((y, a, b) for a, b, y in PAIRS)],
        "--columns",
        2,
        3,
        1,
    )
    assert "6 dev pairs" in summary.out and "mean score" in summary.out
    assert read_json("model/metrics.json")["test"] is None
    assert len(table(Path("model/dev-predictions.tsv").read_text(encoding="utf-8"))) == 6
    model, pairs = rlstm.load("model"), [row[:2] for row in PAIRS]

    rows = table(cli("predict", "model", "train.csv").out)  # The model knows the columns' names.
    assert [(row["sentence_a"], row["sentence_b"]) for row in rows] == pairs
    assert [float(row["prediction"]) for row in rows] == pytest.approx(model.predict(pairs))
    (one,) = table(cli("predict", "model", "--text", *pairs[4]).out)
    assert float(one["prediction"]) == pytest.approx(float(rows[4]["prediction"]), abs=1e-5)

    metrics = model.evaluate(pairs, [y for _, _, y in PAIRS])
    assert json.loads(cli("evaluate", "model", "train.csv", "--json").out) == metrics
    assert f"{metrics['spearman']:.4f}" in cli("evaluate", "model", "train.csv").out

    assert "--columns" in cli("encode", "model", "train.csv", "-o", "x.npy").err
    assert not list(Path().glob("x.npy*"))
    cli("encode", "model", "train.csv", "-o", "x.npy", "--columns", "rechts")
    assert (np.load("x.npy") == model.encode([b for _, b in pairs])).all()

    corpus = ["", *dict.fromkeys(b for _, b in pairs)]
    found = table(cli("search", "model", write(Path("c.txt"), corpus), *pairs[0], "-k", 2).out)
    hits = [hit for query in pairs[0] for hit in model.search(query, corpus[1:], 2)]
    assert [row["sentence"] for row in found] == [hit.sentence for hit in hits]
    assert all(corpus[int(row["line"]) - 1] == row["sentence"] for row in found)
    assert [row["query"] for row in found[::2]] == list(pairs[0])


def test_standard_input_and_output_are_utf8(train):
    train("classify", [(a, "ü" if "dog" in a else "நாய்") for a, _, _ in PAIRS])
    result = python(
        *("-m", "rlstm", "predict", "model", "-"),
        stdin="\ufeffThe café sees\r\nThe dog\r\n",
        PYTHONIOENCODING="ascii",
    )
    rows = table(result.stdout)
    assert [row["sentence"] for row in rows] == ["The café sees", "The dog"]
    assert list(rows[0]) == ["sentence", "prediction", "p(ü)", "p(நாய்)"]


def test_odd_sentences_and_labels_stay_text(train, cli):
    labels = ["=1+1", "a\tb", "$x$ <b>", "-1"]
    rows = [(f"=cmd the\tdog <sees> $ {a}", labels[j % 4]) for j, (a, _, _) in enumerate(PAIRS)]
    train("classify", [("text", "label"), *rows], "--test", "train.csv")
    written = table(Path("model/predictions.tsv").read_text(encoding="utf-8"))
    assert [row["target"] for row in written[:4]] == ["'=1+1", *labels[1:]]
    outputs = [
        table(cli(*c).out)
        for c in (["predict", "model", "train.csv"], ["search", "model", "train.csv", "=x"])
    ]
    for output in written, *outputs:
        assert output[0]["sentence"].startswith("'=cmd the dog <sees> $ The")
        assert not any(c.startswith("=") for row in output for c in [*row, *row.values()])


def test_only_what_could_be_a_formula_is_marked():
    plain, risky = (
        ["-1", "+1", "-0.5", "+", "--", "a=b"],
        ["=1", "@a", "-1+1", "+cmd", " =1", "- a"],
    )
    assert tsv(plain, [risky]).splitlines() == ["\t".join(plain), "\t".join(f"'{c}" for c in risky)]


def test_a_roles_model_reads_its_own_forms_and_otherwise_lists_its_words(cli):
    cli("train", "roles", "--epochs", 3, "--out", "roles")
    active, passive = "The wolf chases the Fox.", "the fox is chased by the wolf"
    corpus = write(Path("corpus.txt"), ["the wolf is chased by the fox", passive])
    assert table(cli("predict", "roles", "--text", active, passive).out)[0]["prediction"] == "same"
    same, other = table(cli("search", "roles", corpus, active).out)
    assert same["sentence"] == passive and float(same["p(same)"]) > 0.9 > float(other["p(same)"])
    assert (
        table(cli("search", "roles", corpus, active, "--label", "different").out)[0]["line"] == "1"
    )
    for odd in "the wolf eats the fox", "the wolf chased", "the wolf is chases the fox":
        refused = cli("predict", "roles", "--text", active, odd)
        assert refused.status == 2 and odd in refused.err and "zebra" in refused.err


@pytest.mark.parametrize(
    ("args", "named"),
    [
        (["predict", "model"], "FILE or --text"),
        (["predict", "model", "--text", "one"], "takes a pair"),
        (["predict", "model", "--text", "one", " "], "--text is empty"),
        (["predict", "model", "none.tsv"], "none.tsv"),
        (["predict", "model", "book.xlsx"], "CSV"),
        (["predict", "model", "empty.txt"], "holds no sentences"),
        (["predict", "model", "foreign.conllu"], "relations are unknown"),
        (["predict", "model", "foreign.conllu", "--columns", "1", "2"], "--columns is for tables"),
        (["predict", "none", "empty.txt"], "not a saved model"),
        (["encode", "model", "foreign.conllu", "-o", "foreign.conllu"], ".npy"),
        (["evaluate", "model", "foreign.conllu"], "# score ="),
        (["train", "pairs"], "--train FILE"),
        (["train", "pairs", "--train", "x", "--data", "."], "--data is for"),
        (["train", "sick", "--train", "x"], "--train is for"),
    ],
)
def test_bad_input_gets_one_message(args, named, cli, fit):
    fit(*samples.tree_pairs(), epochs=1).save("model")
    write(Path("empty.txt"), [])
    foreign = ["nk", "sb", "root", "nk", "oa"]
    write(Path("foreign.conllu"), [samples.conllu(PAIRS[0][0], relations=foreign)] * 2)
    result = cli(*args)
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith("rlstm: error: ") and named in result.err


def test_conllu_and_a_file_of_vectors_need_no_spacy():
    pairs = [f"{samples.conllu(a, f'score = {y}')}\n{samples.conllu(b)}" for a, b, y in PAIRS]
    file, vectors = write(Path("pairs.conllu"), pairs), samples.write_vectors(Path("v.txt"))
    for args in (
        ["train", "pairs", "--train", file, "--vectors", vectors, "--dim", 4, "--out", "model"],
        ["predict", "model", file],
    ):
        result = samples.without(["spacy", "requests", "sklearn"], *args)
        assert result.returncode == 0, result.stderr
    assert len(table(result.stdout)) == len(PAIRS)
