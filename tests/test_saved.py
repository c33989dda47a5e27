"""Saved models: old formats, other machines, mismatches, damage, and going on after a stop."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import rlstm
from rlstm import InputError
from rlstm.model import saved
from tests import samples
from tests.samples import CHECKOUT, read_json, tree, tree_pairs

SAVED = CHECKOUT / "tests" / "saved"
UNSEEN = [tree("The yak sees the dog")]


@pytest.mark.parametrize("name", sorted(path.parent.name for path in SAVED.glob("*/config.json")))
def test_models_saved_by_every_release_open_and_predict_as_they_did(name):
    rows = samples.table((SAVED / name / "predictions.tsv").read_text(encoding="utf-8"))
    read = str if "roles" in name else tree
    inputs = [[read(row[key]) for key in row if key.startswith("sentence")] for row in rows]
    rlstm.load(SAVED / name).save("again")
    for model in rlstm.load(SAVED / name), rlstm.load("again"):
        kind = float if model.blueprint.target.kind == "scores" else str
        expected = [kind(row["prediction"]) for row in rows]
        assert model.predict(inputs).tolist() == pytest.approx(expected, abs=1e-5)
        if model.labels and f"p({model.labels[0]})" in rows[0]:
            p = [[float(row[f"p({label})"]) for label in model.labels] for row in rows]
            assert_allclose(model.predict_proba(inputs), p, atol=1e-5)


def test_there_is_a_saved_model_of_every_format():
    found = {read_json(path)["format"] for path in SAVED.glob("*/config.json")}
    assert found == set(range(1, saved.FORMAT + 1))


def test_a_model_works_on_the_other_backend(fit, device):
    pairs, scores = tree_pairs()
    for trained, used in ("numpy", "cupy"), ("cupy", "numpy"):
        model = fit(pairs, scores, backend=trained, word_lr=0.1)
        model.save(trained)
        moved = rlstm.load(trained, backend=used)
        assert_allclose(moved.predict(pairs), model.predict(pairs), atol=1e-4)
        assert_allclose(moved.encode(UNSEEN), model.encode(UNSEEN), atol=1e-5)
        assert moved.search(UNSEEN[0], pairs[0])[0].row == model.search(UNSEEN[0], pairs[0])[0].row


def test_the_vectors_are_found_again_or_asked_for_and_never_made_up(fit, monkeypatch):
    model = fit(*tree_pairs())
    model.save("far/model")
    expected = model.encode(UNSEEN)
    Path("vectors.txt").rename("renamed.txt")
    assert (rlstm.load("far/model").encode(UNSEEN) == expected).all()  # from the cache

    shutil.rmtree("cache")
    assert rlstm.load("far/model").predict(tree_pairs()[0]).shape == (60,)
    samples.write_vectors(Path("vectors.txt"))  # The name is right, but not the contents.
    with pytest.raises(InputError, match=r"such as 'yak'.*vectors\.txt with --vectors"):
        rlstm.load("far/model").encode(UNSEEN)
    for other in "vectors.txt", "random":
        with pytest.raises(InputError, match=r"but the model was trained with vectors\.txt"):
            rlstm.load("far/model", vectors=other)
    assert (rlstm.load("far/model", vectors="renamed.txt").encode(UNSEEN) == expected).all()

    shutil.rmtree("cache")
    Path("renamed.txt").rename("far/vectors.txt")
    assert (rlstm.load("far/model").encode(UNSEEN) == expected).all()


def test_the_parser_is_found_again_and_another_is_refused(tiny_pipeline):
    shutil.copytree(tiny_pipeline, "mine")
    a, b, scores = zip(*samples.pairs("train"), strict=True)
    rlstm.fit(zip(a, b, strict=True), scores, parser="mine", dim=4, epochs=1).save("model")
    assert str(Path.cwd()) not in Path("model/config.json").read_text(encoding="utf-8")
    expected = rlstm.load("model").encode(a)
    with Path("mine/config.cfg").open("a", encoding="utf-8") as config:
        config.write("\n")
    with pytest.raises(InputError, match=r"needs the spaCy pipeline en_pipeline .*--parser"):
        rlstm.load("model").encode(a)
    with pytest.raises(InputError, match=r"--parser is en_pipeline .* but the model was trained"):
        rlstm.load("model", parser="mine")
    assert (rlstm.load("model", parser=tiny_pipeline).encode(a) == expected).all()


def test_a_model_of_given_trees_reads_text_only_through_a_parser_of_their_scheme(
    fit, tiny_pipeline
):
    pairs, scores = tree_pairs()
    fit(pairs, scores).save("alike")
    parsed = rlstm.load("alike", parser=tiny_pipeline).encode(["The dog sees the cat"])
    assert (parsed == rlstm.load("alike").encode([tree("The dog sees the cat")])).all()
    other = rlstm.Tree(pairs[0][0].words, samples.HEADS, ["det", "nsubj", "root", "det", "obj"])
    fit([(a, other) for a, _ in pairs], scores).save("unlike")
    with pytest.raises(InputError, match=r"another scheme .* has no obj"):
        rlstm.load("unlike", parser=tiny_pipeline).encode(["The dog sees the cat"])


def edit(**changes):
    config = read_json("model/config.json") | changes
    Path("model/config.json").write_text(json.dumps(config), encoding="utf-8")


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (lambda: edit(format=99), "format 99.*upgrade rlstm"),
        (lambda: edit(words=["one"]), "damaged: word_vectors"),
        (lambda: edit(relations=["one"]), "damaged: encoder.W_r"),
        (lambda: edit(recipe={"dim": "x"}), "damaged"),
        (lambda: edit(target=None), "damaged"),
        (lambda: Path("model/config.json").write_bytes(b"{"), "damaged"),
        (lambda: Path("model/weights.safetensors").write_bytes(b"half"), "damaged"),
        (lambda: Path("model/weights.safetensors").unlink(), "has no weights"),
        (lambda: shutil.copy(SAVED / "1-sick/weights.safetensors", "model"), "different models"),
        (lambda: shutil.rmtree("model"), "no such folder"),
    ],
)
def test_a_damaged_model_is_refused(fit, damage, problem):
    fit(*tree_pairs(), epochs=1).save("model")
    damage()
    with pytest.raises(InputError, match=problem):
        rlstm.load("model")


def stop_at_replacement(monkeypatch, n, error):
    """Raise the error just before the nth file is put in its place, outside the cache."""
    replace, left = Path.replace, [n]

    def counted(path, target):
        left[0] -= "cache" not in path.parts
        if left[0] < 0:
            raise error
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", counted)


@pytest.mark.parametrize("n", range(3))
def test_a_save_that_is_cut_short_leaves_the_old_model_or_the_new(fit, n, monkeypatch):
    old, new = fit(*tree_pairs()), fit(*tree_pairs("dev"), dim=5)
    old.save("model")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="full"):
        stop_at_replacement(patch, n, OSError("the disk is full"))
        new.save("model")
    assert (rlstm.load("model").encode(UNSEEN) == (old, old, new)[n].encode(UNSEEN)).all()


def test_save_overwrites_neither_a_run_nor_another_programs_files(fit):
    model = fit(*tree_pairs(), out="run")
    samples.write(Path("theirs/config.json"), ["{}"])
    for folder in "run", "theirs":
        with pytest.raises(InputError, match=folder):
            model.save(folder)
    assert read_json("theirs/config.json") == {}


def results(folder):
    metrics = read_json(f"{folder}/metrics.json")
    epochs = [{**epoch, "train_seconds": 0} for epoch in metrics.pop("epochs")]
    files = "weights.safetensors", "predictions.tsv", "config.json"
    names = sorted(path.name for path in Path(folder).iterdir())
    return metrics, epochs, names, [Path(folder, name).read_bytes() for name in files]


def test_a_run_stopped_at_any_write_resumes_to_the_same_bits(fit, monkeypatch):
    monkeypatch.setattr("rlstm.experiment.run.draw_curves", lambda *args: None)
    settings = {"optimiser": "adam", "dropout": 0.2, "word_lr": 0.1, "word_optimiser": "adagrad"}
    dev, scores = tree_pairs("dev")  # Upside down, these make an early epoch the best.
    job = dict(
        dev=(dev, [6 - y for y in scores]), test=tree_pairs("test"), epochs=4, lr=0.2, **settings
    )
    fit(*tree_pairs(), **job, out="whole")
    assert read_json("whole/metrics.json")["best_epoch"] < 4
    for n in range(99):
        try:
            with monkeypatch.context() as patch:
                stop_at_replacement(patch, n, KeyboardInterrupt)
                fit(*tree_pairs(), **job, out=f"cut{n}")
            break
        except KeyboardInterrupt:
            fit(*tree_pairs(), **job, out=f"cut{n}", resume=True)
        assert results(f"cut{n}") == results("whole")
    assert n > 12


def test_a_killed_process_resumes_and_a_finished_run_can_be_lengthened(cli, tiny_sick):
    cli(*tiny_sick, "--seed", 3, "--epochs", 5, "--out", "whole")
    kill = (
        "import os; from rlstm.commands.main import main; from rlstm.training.loop import Trainer\n"
        "step = Trainer.step\n"
        "Trainer.step = lambda t, rows: os._exit(9) if len(t.epochs) == 2 else step(t, rows)\n"
        "main()"
    )
    assert samples.python("-c", kill, *tiny_sick, "--seed", 3, "--out", "run").returncode == 9
    assert "--resume" in cli(*tiny_sick, "--out", "run").err
    resumed = cli(*tiny_sick, "--out", "run", "--resume")  # The run knows its seed.
    assert "epoch  3/3" in resumed.err and "epoch  2/3" not in resumed.err
    assert cli(*tiny_sick, "--epochs", 5, "--out", "run", "--resume").status == 0
    assert results("run") == results("whole")


def test_resume_refuses_other_settings_or_data_and_loses_nothing(cli, tiny_sick):
    cli(*tiny_sick, "--out", "run")
    before, again = results("run"), [*tiny_sick, "--out", "run", "--resume"]
    assert "needs --out" in cli(*tiny_sick, "--resume").err
    assert "this run has --lr 0.05" in cli(*again, "--lr", 0.1).err
    assert "3 --epochs already" in cli(*again, "--epochs", 2).err
    assert "a run of sick" in cli("train", "roles", "--out", "run", "--resume").err
    samples.replace_line(Path("parsed/train/sim.txt"), 9, "4.9")
    assert "not those of this run" in cli(*again).err
    assert results("run") == before
    Path("run/checkpoint.safetensors").unlink()
    assert "no checkpoint" in cli(*again).err
    assert np.isfinite(rlstm.load("run").encode(UNSEEN)).all()
