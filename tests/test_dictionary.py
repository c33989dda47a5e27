import json
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

import rlstm
from rlstm import InputError, check_backprop, check_gradients
from rlstm.backend import NUMPY
from rlstm.data import sts, wordnet
from rlstm.data.readers.inputs import Layout, read_examples
from rlstm.model.search import cosine
from rlstm.network.cosine import VECTOR_LOSSES, cosine_loss, ranking_loss
from rlstm.network.link import BackwardLink
from rlstm.structure import shapes
from rlstm.structure.forest import Forest
from rlstm.study.svm import f1_scores, train_svm
from rlstm.training.batches import Prepared
from rlstm.training.dictionary import wordnet_task
from rlstm.training.headwords import Headwords
from rlstm.training.predictor import Predictor
from rlstm.training.targets import pearson
from tests import samples
from tests.samples import RELATIONS, batches, glossary, tree

TREES, WORDS = [tree(text) for text, _ in glossary()], [word for _, word in glossary()]


def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("name", VECTOR_LOSSES)
def test_the_gradient_of_each_loss(name):
    y, targets = rng().normal(size=(2, 8, 4))
    loss = VECTOR_LOSSES[name]
    assert check_gradients(lambda: loss(y, targets)[0], {"y": y}, {"y": loss(y, targets)[1]})


def test_the_values_of_the_losses():
    y, targets = np.array([[2.0, 0], [1, 0]]), np.array([[1.0, 0], [0, 3]])
    assert cosine_loss(y, targets)[0] == pytest.approx(0.5)
    assert ranking_loss(y, targets)[0] == pytest.approx((0 + 1.1) / 2)


@settings(max_examples=8)
@given(batches)
@pytest.mark.parametrize("shape", [shapes.binary, shapes.comb])
def test_the_backward_link_reaches_every_word_and_has_its_gradient(shape, graphs):
    forest = Forest(graphs, RELATIONS, True, shape)
    schedule, inputs = forest.batch(np.arange(len(graphs)))
    link, h = BackwardLink(3, 2, rng()), rng().normal(size=(len(graphs), 2))
    words = [forest.words[j] for j in inputs[link.forward(schedule, h)[1]]]
    assert sorted(words) == sorted(word for graph in graphs for word in graph.words)
    link.down.prefixed("down.")
    assert "sides" in check_backprop(lambda h: link.forward(schedule, h)[::2], {"h": h}, link)


def test_the_backward_link_follows_each_words_path():
    schedule, _ = Forest([samples.DOGS], RELATIONS, True, shapes.binary).batch(np.arange(1))
    link, h = BackwardLink(3, 2, rng()), rng().normal(size=(1, 2))
    y, words, _ = link.forward(schedule, h)
    for word, path in enumerate([[0], [1, 0], [1, 1]]):  # (Dogs (chased cats))
        x = np.concatenate([h, link.sides.value[path]])
        alone = link.down.encode(rlstm.Tree.chain(["w"] * len(x)), x)
        assert_allclose(y[words == word], link.output.forward(alone[None])[0])


@pytest.mark.parametrize(
    "options",
    [{"backward_link": 0.3}, {"model": "treedict-seq", "loss": "ranking"}, {"model": "typed"}],
    ids=str,
)
def test_the_gradient_of_the_whole_model(fit, options):
    trained = fit(TREES, WORDS, "dict", dim=2, epochs=1, **options).predictor
    model = Predictor(trained.blueprint, trained.embedding.values.astype(float), NUMPY, rng())
    batch = Prepared(model, TREES[:5], 1, None).batch(np.arange(5))
    vectors = model.blueprint.target.encode(WORDS[:5]).astype(float)
    targets = partial(VECTOR_LOSSES[model.blueprint.recipe.loss], targets=vectors)
    model.loss(batch, targets)[1](1.0)
    for part in model.parts.values():
        assert check_gradients(
            lambda: model.loss(batch, targets)[0], part.weights(), part.gradients()
        )


@pytest.mark.parametrize("options", [{"backward_link": 0.5}, {"loss": "ranking"}], ids=str)
def test_cupy_agrees(fit, device, options):
    a, b = (fit(TREES, WORDS, "dict", backend=name, **options) for name in ("numpy", "cupy"))
    assert_allclose(a.encode(TREES), b.encode(TREES), atol=1e-3)
    b.save("m")
    assert rlstm.load("m").search(TREES[0])[0].sentence == b.search(TREES[0])[0].sentence


def test_a_reverse_dictionary(fit):
    model = fit(TREES, WORDS, "dict", dev=(TREES, WORDS), dim=30, epochs=150, lr=0.02)
    model.save("m")
    model = rlstm.load("m")
    assert model.predict(TREES).tolist() == WORDS
    assert model.evaluate(TREES, WORDS)["median_rank"] == 1
    hits = model.search(TREES[0], top_k=100)
    assert sorted(hit.sentence for hit in hits) == sorted(set(WORDS))
    assert hits[0].sentence == model.explain(TREES[0]).prediction == WORDS[0]
    assert model.evaluate(TREES[:1], ["yak"])["median_rank"] > 1  # a word that it has not seen
    with pytest.raises(InputError, match="needs a corpus"):
        fit(*samples.tree_pairs(), "pairs").search(TREES[0])


def test_ranks_are_counted_from_one_and_ties_count_against():
    words = Headwords(("a", "b", "c"), np.eye(3, dtype=np.float32))
    metrics = words.metrics([[3, 2, 1], [3, 2, 1], [0, 0, 0]], ["a", "b", "a"])
    assert metrics["median_rank"] == 2
    assert metrics["mrr"] == pytest.approx((1 + 1 / 2 + 1 / 3) / 3)


def test_wordnet_as_it_is_written(tmp_path):
    folder = samples.write_wordnet(tmp_path / "wordnet")
    many = " ".join(f"w{j} 0" for j in range(16))
    lines = ['00000001 00 s 03 galore(ip) 0 hot_dog 1 Paris 0 001 & 1 a 0000 | a; b: "c"; "d"  ']
    samples.write(folder / "data.adj", [*lines, f"00000002 00 a 10 {many} 000 | many"])
    rows = [(*row.sentences, row.target) for row in wordnet.read(folder).rows]
    assert rows[:-18] == glossary()
    assert rows[-18:-15] == [("a; b", "galore"), ("a; b", "Paris"), ("many", "w0")]
    with zipfile.ZipFile("wordnet.zip", "w") as archive:
        for path in folder.iterdir():
            archive.write(path, f"wordnet/{path.name}")
    assert wordnet.read(Path("wordnet.zip")) == wordnet.read(folder)
    samples.replace_line(folder / "data.noun", 3, "dog: an animal")
    with pytest.raises(InputError, match=r"data\.noun, line 3 is not"):
        wordnet.read(folder)


def test_no_held_out_word_or_definition_is_trained_on(tmp_path, tiny_pipeline):
    folder = samples.write_wordnet(tmp_path / "wordnet")
    twins = " ".join(f"{word} 0" for word in sorted(set(WORDS)))
    samples.write(folder / "data.verb", [f"00000001 00 v 07 {twins} 000 | the the"])
    train, dev, test = wordnet_task(folder, str(tiny_pipeline)).splits
    for a, b in (train, dev), (train, test), (dev, test):
        assert not set(a.targets) & set(b.targets)
        assert not set(a.texts) & set(b.texts)


CLEAN = [("a pet that barks, and bites", "dog"), ("a bird: it hunts at night", "barn owl")]


@pytest.mark.parametrize(
    ("name", "form", "head"),
    [
        ("g.tsv", "{w}\t{d}", ""),
        ("g.tsv", "{d}\t{w}", ""),
        ("g.csv", '{w},"{d}"', "Term,Definition\n"),
        ("g.csv", "7;{d};{w};noun", "My terms\n\nid;Meaning;WORD;part\n"),
        ("g.jsonl", '{{"word": "{w}", "gloss": "{d}"}}', ""),
        ("g.txt", "{w}: {d}\n", ""),
        ("g.txt", "{w} - {d}", "Glossary\n\n"),
        ("g.txt", "{w} \N{EM DASH} {d}", "Term - Definition\n"),
    ],
)
def test_a_glossary_as_people_keep_one(name, form, head):
    text = head + "".join(form.format(d=d, w=w) + "\n" for d, w in CLEAN)
    Path(name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    examples = read_examples(Path(name), 1, "word", Layout())
    assert list(zip(examples.a, examples.targets, strict=True)) == CLEAN


def test_a_typed_glossary_loses_no_line():
    samples.write(Path("g.txt"), ["dog: a pet", "that barks", "owl: a bird", "cat: a pet"])
    with pytest.raises(InputError, match="line 2 is not like the others"):
        read_examples(Path("g.txt"), 1, "word", Layout())


@pytest.mark.parametrize("vectors", [[], ["--vectors", "random"]], ids=str)
def test_a_glossary_with_odd_headwords(cli, tiny_pipeline, vectors):
    odd = [("the cat bites", "Dog"), ("the fox sees", "fox owl"), ("a", "zzz"), ("b", "dog qqq")]
    samples.write(Path("g.tsv"), ["word\tdefinition", *(f"{w}\t{d}" for d, w in glossary() + odd)])
    args = ["--train", "g.tsv", "--parser", tiny_pipeline, "--dim", 4, "--out", "m", "--quiet"]
    result = cli("train", "dict", *args, *vectors)
    assert f"2 of {len(WORDS) + 4} entries have a headword with no vector" in result.err
    assert "'zzz' (g.tsv, line" in result.err
    assert len(samples.read_json("m/metrics.json")["epochs"]) == 50  # as it is so small
    found = samples.table(cli("search", "m", "-k", 20, "the dog sees").out)
    assert {row["word"] for row in found} == {*WORDS, "fox owl"}
    assert "median rank" in cli("evaluate", "m", "g.tsv").out
    samples.write(Path("corpus.txt"), ["the cat bites", "the dog sees"])
    best = samples.table(cli("search", "m", "corpus.txt", "-k", 1, "the dog sees").out)
    assert best[0]["line"] == "2"
    assert "needs a QUERY" in cli("search", "m", "corpus.txt").err


@pytest.mark.parametrize("balanced", [False, True])
def test_the_svm_and_f1_are_those_of_scikit_learn(balanced):
    x = np.c_[rng().normal(size=(300, 5)), np.ones(300)]
    y = (x[:, :3] + np.random.default_rng(1).normal(size=(300, 3)) + [1, 0, 0]).argmax(axis=1)
    W, weights = (
        train_svm(x, y, 0.5, balanced),
        compute_sample_weight("balanced" if balanced else None, y),
    )
    theirs = LinearSVC(C=0.5, fit_intercept=False, tol=1e-8).fit(x, y, weights)
    assert_allclose(W.T, theirs.coef_, atol=1e-4)
    predicted = (x @ W).argmax(axis=1)
    expected = {f"{k}_f1": f1_score(y, predicted, average=k) for k in ("macro", "weighted")}
    assert f1_scores(predicted, y) == pytest.approx(expected)


def test_the_real_sts_files(data):
    sets = sts.read(data / "sts2014")
    assert [len(pairs) for pairs in sets.values()] == [300, 450, 750, 750, 750]
    assert "OnWN" not in sets


@pytest.mark.parametrize("task", ["dict", "pairs"])
def test_the_benchmarks(cli, tiny_pipeline, tmp_path, monkeypatch, task):
    rows = list(samples.pairs("test"))
    pairs, scores = [row[:2] for row in rows], [row[2] for row in rows]
    examples = (pairs, scores) if task == "pairs" else zip(*glossary(), strict=True)
    model = rlstm.fit(*examples, task, parser=tiny_pipeline, dim=6, epochs=2)
    model.save("m")
    samples.write_semeval(tmp_path / "sick")
    samples.write_sst(tmp_path / "sst")
    result = cli("evaluate", "m", "sts14", "--json", "--data", samples.write_sts(tmp_path / "s"))
    assert list(json.loads(result.out)) == list(sts.SETS)
    assert ("own score" if task == "pairs" else "cosine") in result.err

    monkeypatch.setenv("RLSTM_DATA", str(tmp_path))
    found = json.loads(cli("evaluate", "m", "sick", "--json").out)
    a, b = (model.encode(side) for side in zip(*pairs, strict=True))
    expected = pearson(model.predict(pairs) if task == "pairs" else cosine(a, b), np.array(scores))
    assert found["all"]["pearson"] == found["neutral"]["pearson"] == pytest.approx(expected, 1e-4)
    assert found["entailment"] == {"pearson": None, "spearman": None}
    found = json.loads(cli("evaluate", "m", "polarity", "--json").out)
    assert found["3-label"]["weighted_f1"] > 0.5


def test_settings_of_a_dictionary_are_refused_elsewhere(cli):
    assert "has no use in roles" in cli("train", "roles", "--loss", "ranking").err
    assert "--model mean" in cli("train", "dict", "--model", "mean", "--backward-link", 0.5).err
    assert "is for a glossary" in cli("train", "dict", "--dev", "g.tsv").err
