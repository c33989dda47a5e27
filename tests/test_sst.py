import numpy as np
import pytest

import rlstm
from rlstm import InputError
from rlstm.data import sst
from rlstm.training.loop import Trainer
from rlstm.training.settings import Recipe
from rlstm.training.tasks import sst_task
from tests import samples


@pytest.fixture
def folder(tmp_path):
    return samples.write_sst(tmp_path / "sst")


def test_the_real_files(data):
    parts = sst.read(data / "sst")
    assert [len(part) for part in parts] == [8544, 1101, 2210]
    assert [sum(len(s.labels) for s in part) for part in parts] == [318582, 41447, 82600]
    assert [sum(s.labels[-1] != 2 for s in part) for part in parts] == [6920, 872, 1821]
    assert "8\xa01/2" in parts[0][4341].words
    assert not {"-LRB-", "``"} & {word for s in parts[0] for word in s.words}
    for file in sst.FILES:
        assert rlstm.data.cache.fingerprint(data / "sst" / file.name) == file.sha256


def test_a_file_as_windows_saves_it(folder):
    clean = [s[1:] for s in sst.read(folder)[0]]
    text = (folder / "train.txt").read_text(encoding="utf-8")
    (folder / "train.txt").write_bytes(text.replace("\n", " \r\n\r\n").encode("utf-8-sig"))
    assert [s[1:] for s in sst.read(folder)[0]] == clean


@pytest.mark.parametrize(
    "line", ["(3 (2 a) (2 b)", "(3 (2 a) (2 b) (2 c))", "(7 (2 a) (2 b))", "(2 a) (2 b)", "a film"]
)
def test_a_broken_tree_is_named(folder, line):
    samples.replace_line(folder / "dev.txt", 3, line)
    with pytest.raises(InputError, match=r"dev\.txt, line 3 is not one binary tree"):
        sst.read(folder)


def test_phrases_come_from_the_training_file_alone(folder, tiny_pipeline):
    samples.replace_line(folder / "dev.txt", 1, "(4 (4 owl) (4 (2 the) (4 the)))")
    task = sst_task(folder, str(tiny_pipeline))
    assert task.splits.dev.a[0].words == ("owl", "the", "the")
    assert ("the", "the") not in task.phrases
    assert task.phrases["owl",] == "neutral"
    assert task.phrases["follows", "the", "cat"] == "neutral"  # from a sentence that is dropped
    assert set(task.splits.train.targets) == {"negative", "positive"}


@pytest.mark.parametrize(("model", "nodes"), [("typed", 5), ("constituency", 9), ("lstm", 9)])
def test_a_loss_at_every_labelled_node_and_sparse_updates(folder, tiny_pipeline, model, nodes):
    trainer = Trainer(sst_task(folder, str(tiny_pipeline)), Recipe(model=model, dim=4, word_lr=0.1))
    assert len(trainer.train.forest.phrases[0]) == nodes
    before = trainer.model.embedding.values.copy()
    trainer.step(np.arange(1))
    changed = (trainer.model.embedding.values != before).any(axis=1)
    words = np.array(trainer.model.blueprint.words)[changed]
    assert set(words) == set(trainer.task.splits.train.a[0].words)


def test_the_mean_learns_from_whole_sentences_alone(folder, tiny_pipeline):
    trainer = Trainer(sst_task(folder, str(tiny_pipeline)), Recipe(model="mean"))
    assert len(trainer.train.forest.vectors(np.arange(3))) == 3


@pytest.mark.parametrize(("classes", "labels"), [(2, ["positive", "negative"]), (5, ["4", "0"])])
def test_train_sst(cli, folder, tiny_pipeline, classes, labels):
    args = ["--data", folder, "--parser", tiny_pipeline, "--classes", classes, "--lr", 0.3]
    result = cli("train", "sst", *args, "--dim", 8, "--model", "constituency", "--out", "m")
    assert "published" in result.out
    assert samples.read_json("m/metrics.json")["test"] == {"accuracy": 1.0}
    model, texts = rlstm.load("m"), ["The dog sees the cat", "The dog bites the cat"]
    assert model.predict(texts).tolist() == labels
    assert model.predict_proba(texts).shape == (2, classes)
    assert model.predict_proba(texts).sum(axis=1) == pytest.approx(1)
