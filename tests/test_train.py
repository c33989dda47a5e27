"""``rlstm train``, and the run folder that it leaves."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from rlstm import Relations, Tree
from rlstm.data import roles, sick
from rlstm.network import reference
from rlstm.training.loop import Trainer
from tests import samples
from tests.samples import python, read_json, without


def predictions(folder):
    return samples.table(Path(folder, "predictions.tsv").read_text(encoding="utf-8"))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_roles_is_the_default_and_needs_the_gate(cli):
    typed = cli("train", "--out", "typed")
    assert cli("train", "roles", "--model", "untyped", "--out", "untyped").status == 0
    assert read_json("typed/metrics.json")["test"]["accuracy"] >= 0.97
    assert read_json("untyped/metrics.json")["test"]["accuracy"] <= 0.6
    scored = {line[:34].strip(): line[34:].split() for line in typed.out.splitlines()}
    assert float(scored["the cat chases the dog"][0]) < 0.1
    assert float(scored["the cat is chased by the dog"][0]) > 0.9
    assert {row["prediction"] for row in predictions("typed")} == {"same", "different"}


def test_roles_shares_no_noun_or_verb_between_splits():
    train, dev, test = ({w for t in split.sentences for w in t.words} for split in roles.generate())
    assert train & test == train & dev == dev & test == {"the", "is", "by"}
    assert {w for tree in roles.examples().sentences for w in tree.words} <= test


def test_the_run_folder(cli, tiny_sick):
    result = cli(*tiny_sick)
    (folder,) = Path("runs").iterdir()
    files = {"config.json", "curves.png", "metrics.json", "predictions.tsv", "weights.safetensors"}
    assert set(contents(folder)) == files | {"checkpoint.safetensors"}
    assert contents(folder)["curves.png"].startswith(b"\x89PNG")
    metrics = read_json(folder / "metrics.json")
    named = [metrics[key] for key in ("task", "model", "recipe", "seed")]
    assert named == ["sick", "typed", "paper", 0]
    assert [set(e) for e in metrics["epochs"]] == [{"epoch", "loss", "train_seconds", "dev"}] * 3
    rows = predictions(folder)
    expected = list(samples.pairs("test"))
    assert [(r["sentence_a"], r["sentence_b"], float(r["target"])) for r in rows] == expected
    errors = [float(row["prediction"]) - float(row["target"]) for row in rows]
    assert metrics["test"]["mse"] == pytest.approx(np.mean(np.square(errors)), rel=1e-5)
    assert f"{metrics['test']['pearson']:.4f}" in result.out and "0.8731" in result.out
    assert "epoch  3/3" in result.err and "epoch  3/3" not in result.out


def test_the_saved_files_alone_give_the_predictions_by_the_papers_equations(cli, tiny_sick):
    cli(*tiny_sick, "--out", "run")
    config, saved = read_json("run/config.json"), load_file("run/weights.safetensors")
    w = {name.partition(".")[2] or name: array for name, array in saved.items()}
    assert config["format"] == 3

    def encode(text):
        tree = Tree(text.split(), samples.HEADS, samples.LABELS)
        x = w["word_vectors"][[config["words"].index(word) for word in tree.words]]
        return reference.encode(tree, x, w, Relations(config["relations"]))

    for row in predictions("run"):
        h_l, h_r = encode(row["sentence_a"]), encode(row["sentence_b"])
        h_s = reference.sigmoid(w["U"] @ (h_l * h_r) + w["V"] @ abs(h_l - h_r) + w["b_h"])
        p = np.exp(w["W"] @ h_s + w["b_p"])
        assert float(row["prediction"]) == pytest.approx(p @ [1, 2, 3, 4, 5] / p.sum(), abs=1e-5)


def test_the_best_dev_epoch_is_kept_and_tested(cli, tiny_sick):
    # With the dev scores turned upside down, more training makes them worse.
    samples.write(Path("parsed/dev/sim.txt"), [6 - y for _, _, y in samples.pairs("dev")])
    cli(*tiny_sick, "--epochs", 12, "--out", "long")
    metrics = read_json("long/metrics.json")
    best = max(metrics["epochs"], key=lambda epoch: epoch["dev"]["pearson"])
    assert (metrics["best_epoch"], metrics["dev"]) == (best["epoch"], best["dev"])
    assert best["epoch"] < 12
    cli(*tiny_sick, "--epochs", best["epoch"], "--out", "short")
    for name in "weights.safetensors", "predictions.tsv":
        assert contents("long")[name] == contents("short")[name]


@pytest.mark.parametrize("task", ["sick", "roles"])
def test_the_same_seed_gives_the_same_bits_in_another_process(task, tiny_sick):
    args = tiny_sick[1:] if task == "sick" else ["roles", "--epochs", 1]
    python("-m", "rlstm.train", *args, "--out", "a", PYTHONHASHSEED="1")
    python("-m", "rlstm", "train", *args, "--out", "b", PYTHONHASHSEED="2")
    python("-m", "rlstm.train", *args, "--out", "c", "--seed", 1)
    for name in "weights.safetensors", "predictions.tsv", "config.json":
        assert contents("a")[name] == contents("b")[name]
    assert contents("a")["weights.safetensors"] != contents("c")["weights.safetensors"]


def test_nan_stops_the_run_and_the_last_good_checkpoint_stays(cli, tiny_sick, monkeypatch):
    cli(*tiny_sick, "--epochs", 1, "--out", "good")
    train_epoch = Trainer.train_epoch

    def poisoned(trainer):
        trainer.theta.value[0] = np.nan if trainer.epochs else trainer.theta.value[0]
        return train_epoch(trainer)

    monkeypatch.setattr(Trainer, "train_epoch", poisoned)
    result = cli(*tiny_sick, "--out", "bad")
    assert result.status == 2
    assert "epoch 2" in result.err and "NaN" in result.err and "weights of epoch 1" in result.err
    assert contents("bad")["weights.safetensors"] == contents("good")["weights.safetensors"]
    assert read_json("bad/metrics.json")["test"] is None


def test_a_run_that_saved_nothing_can_be_tried_again_in_the_same_place(cli, tiny_sick):
    result = cli(*tiny_sick, "--lr", 1e300, "--out", "run")
    assert result.status == 2 and "smaller --lr" in result.err
    assert not Path("run").exists()
    assert cli(*tiny_sick, "--out", "run").status == 0


def test_an_undefined_correlation_is_null(cli, tiny_sick):
    samples.write(Path("parsed/dev/sim.txt"), [3] * samples.SIZES["dev"])
    assert cli(*tiny_sick, "--out", "run").status == 0
    assert read_json("run/metrics.json")["dev"]["pearson"] is None


def test_a_formula_stays_text(cli, tiny_sick):
    samples.replace_line(Path("parsed/test/a.toks"), 1, '=1+1 "dog sees the cat')
    cli(*tiny_sick, "--out", "run")
    assert predictions("run")[0]["sentence_a"] == "'=1+1 \"dog sees the cat"


def test_no_run_overwrites_another(cli, tiny_sick, monkeypatch):
    monkeypatch.setattr("time.strftime", lambda *args: "now")
    cli(*tiny_sick)
    before = contents("runs/sick-typed-now")
    assert cli(*tiny_sick, "--seed", 1).status == 0
    assert cli(*tiny_sick, "--seed", 2, "--out", "runs/sick-typed-now").status == 2
    assert contents("runs/sick-typed-now") == before
    assert read_json("runs/sick-typed-now-2/metrics.json")["seed"] == 1


@pytest.mark.parametrize(
    ("extra", "named"),
    [
        (["--data", "nowhere"], "nowhere"),
        (["--data", "parsed/dev"], "SICK_train.txt"),
        (["--data", ""], "--data"),
        (["--vectors", "none.txt"], "none.txt"),
        (["--out", "vectors.txt"], "--out"),
        (["--out", "vectors.txt/run"], "not a folder"),
        (["--epochs", "0"], "--epochs"),
        (["--batch-size", "-1"], "--batch-size"),
        (["--lr", "nan"], "--lr"),
        (["--dim", "99999"], "4096"),
        (["--dim", "many"], "--dim"),
        (["--seed", "-1"], "--seed"),
        (["--model", "other"], "--model"),
        (["--recipe", "other"], "--recipe"),
        (["--model", "untyped", "--g", "tanh"], "--g"),
        (["--parser", "unused"], "--parser"),
        (["--colour"], "--colour"),
    ],
)
def test_bad_usage_gets_one_message_and_leaves_nothing(extra, named, cli, tiny_sick):
    result = cli(*tiny_sick, *extra)
    assert (result.status, result.out) == (2, "")
    (message,) = result.err.splitlines()
    assert message.startswith("rlstm: error: ") and named in message
    assert not Path("runs").exists()


def test_a_missing_file_and_a_malformed_tree_end_the_process_with_2(tiny_sick):
    samples.replace_line(Path("parsed/test/b.parents"), 7, "2 1 0 5 3")
    for place in "b.toks, .parents and .rels, line 7", "a.rels":
        result = python("-m", "rlstm", *tiny_sick)
        assert result.returncode == 2
        assert place in result.stderr and len(result.stderr.splitlines()) == 1
        Path("parsed/train/a.rels").unlink(missing_ok=True)


def test_inputs_that_would_be_ignored_or_cannot_be_found_are_refused(cli):
    assert "--data is for `train sick`" in cli("train", "roles", "--data", ".").err
    assert "--parser no_such" in cli("train", "sick", "--parser", "no_such").err


def test_rlstm_data_replaces_the_download(cli, tiny_pipeline, monkeypatch):
    samples.write_semeval(Path("sets/sick"))
    monkeypatch.setenv("RLSTM_DATA", "sets")
    result = cli("train", "sick", "--parser", tiny_pipeline, "--epochs", 1, "--quiet")
    assert (result.status, result.err) == (0, "")
    shutil.rmtree("sets")
    assert "RLSTM_DATA" in cli("train", "sick").err


def test_parsed_trees_and_vectors_need_neither_spacy_nor_a_downloader(tiny_sick):
    result = without(["spacy", "requests"], *tiny_sick)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("args", [["-c", "import rlstm"], ["-m", "rlstm.train", "--help"]])
def test_importing_and_help_load_nothing_heavy(args):
    result = python("-X", "importtime", *args)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0 and "rlstm" in loaded
    assert not loaded & {"spacy", "cupy", "matplotlib", "scipy", "requests"}


def test_the_real_sick_and_again_without_spacy(cli, data, english):
    args = "train", "sick", "--data", data / "sick", "--epochs", 3
    assert cli(*args, "--out", "cold").status == 0
    assert read_json("cold/metrics.json")["dev"]["pearson"] > 0.85
    assert len(predictions("cold")) == 4927
    assert without(["spacy"], *args, "--out", "warm").returncode == 0
    assert contents("warm")["weights.safetensors"] == contents("cold")["weights.safetensors"]


def test_sick_as_the_users_own_pairs_gives_the_same_model(cli, tiny_pipeline):
    samples.write_semeval(Path("sick"))
    files = [
        part for split, name in samples.SEMEVAL.items() for part in (f"--{split}", f"sick/{name}")
    ]
    common = "--parser", tiny_pipeline, "--dim", 8, "--epochs", 3
    assert cli("train", "sick", "--data", "sick", *common, "--out", "a").status == 0
    assert cli("train", "pairs", *files, "--recipe", "paper", *common, "--out", "b").status == 0
    assert contents("a")["predictions.tsv"] == contents("b")["predictions.tsv"]
    again = samples.table(cli("predict", "b", files[-1]).out)
    assert [row["prediction"] for row in again] == [row["prediction"] for row in predictions("b")]


def test_entailment_on_the_real_sick(cli, data, english):
    args = "train", "sick", "--target", "entailment", "--epochs", 2, "--out", "run", "--data"
    assert "has no labels" in cli(*args, data / "sick-stanford").err
    assert cli(*args, data / "sick").status == 0
    assert read_json("run/metrics.json")["dev"]["accuracy"] > 0.7
    assert {row["prediction"] for row in predictions("run")} == set(sick.LABELS)
