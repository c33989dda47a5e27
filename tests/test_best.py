"""The recipe ``best``: its layers, its training, and using its models."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rlstm
from rlstm import Tree, check_backprop, check_gradients
from rlstm.backend import NUMPY
from rlstm.data.voices import voice_pairs
from rlstm.layers.alignment import Aligner
from rlstm.layers.average import MovingAverage
from rlstm.layers.pooling import Pooling, smooth_maximum
from rlstm.network.losses import nll_loss
from rlstm.network.parameters import Parameter, pack
from rlstm.structure.flat import flat_layout
from rlstm.structure.forest import Forest
from rlstm.structure.schedule import Schedule
from rlstm.structure.words import WordForest
from rlstm.training.batches import Prepared
from rlstm.training.loop import Trainer
from rlstm.training.predictor import Predictor
from rlstm.training.recipes import BEST
from rlstm.training.tasks import sst_task
from tests import samples
from tests.samples import DOGS, RELATIONS, read_json, tree, tree_pairs, word_inputs

LONG = Tree.chain(list("abc") * 25)
pairs_of_graphs = st.lists(st.tuples(*[samples.STRUCTURES["dag"]] * 2), min_size=1, max_size=3)


@pytest.fixture
def best(fit):
    return partial(fit, recipe="best")


def words_of(graphs, wanted=(), backend=NUMPY):
    """The batch's words, a state for each, and x."""
    forest, all_of_them = WordForest(graphs, RELATIONS, wanted, len), np.arange(len(graphs))
    schedule, inputs = forest.batch(all_of_them, backend)
    h = np.random.default_rng(0).uniform(-1, 1, (sum(map(len, graphs)), 2))
    arrays = map(backend.xp.asarray, (h, word_inputs(forest.words)[inputs]))
    return forest.words_of(all_of_them, schedule, inputs), *arrays


def check_layers(graphs, ordered, backend):
    rng = np.random.default_rng(1)
    pooling, aligner = Pooling(2, 3), Aligner(2, 3, 2, rng, 0.0, ordered)
    for layer in pooling, aligner:
        theta = pack(layer, backend, float)
        theta.value[...] = backend.xp.asarray(rng.normal(0, 0.5, len(theta.value)))
    words, h, x = words_of(graphs, {("a",), ("a", "b")}, backend)
    assert check_backprop(partial(pooling.forward, words), {"h": h, "x": x}, pooling)
    words, h, x = words_of(graphs, (), backend)
    assert check_backprop(lambda h: aligner.forward(words, h, x), {"h": h}, aligner, atol=1e-7)


@settings(max_examples=8)
@given(pairs_of_graphs, st.booleans())
def test_the_gradients_of_the_layers(pairs, ordered):
    check_layers([graph for side in zip(*pairs, strict=True) for graph in side], ordered, NUMPY)


def test_the_gradients_of_the_layers_on_cupy(device):
    check_layers([DOGS, Tree.chain(list("ab")), Tree.chain(list("ba")), DOGS], False, device)


@pytest.mark.parametrize("options", [{}, {"pool": "off"}, {"align": 0}], ids=str)
def test_the_gradient_of_the_whole_model(best, options):
    pairs, scores = tree_pairs()
    trained = best(pairs, scores, dim=2, hidden=2, epochs=1, **{"align": 2} | options).predictor
    rng = np.random.default_rng
    model = Predictor(trained.blueprint, trained.embedding.values.astype(float), NUMPY, rng(0))
    graphs = [a for a, _ in pairs[:3]] + [DOGS, LONG, DOGS]
    batch = Prepared(model, graphs, 2, partial(word_inputs, width=6)).batch()

    def loss():
        return model.loss(batch, partial(nll_loss, labels=np.arange(3)), rng(1))

    loss()[1](1.0)
    for part in model.parts.values():
        assert check_gradients(lambda: loss()[0], part.weights(), part.gradients(), atol=1e-8)


def test_the_smooth_maximum_lies_just_under_the_maximum():
    words, h, _ = words_of([DOGS, LONG])
    gap = np.array([h[:3].max(axis=0), h[3:].max(axis=0)]) - smooth_maximum(h, words)[0]
    assert (gap > 0).all() and (gap < np.log([[3], [75]]) / 20 + 1e-9).all()


def test_a_pair_scores_the_same_alone_among_long_ones_and_turned_round(best):
    model = best(*tree_pairs())
    pairs = [*tree_pairs("dev")[0][:4], (Tree.chain(["dog", "cat"] * 100, ["det"] * 200), DOGS)]
    alone = [model.predict([pair])[0] for pair in pairs]
    assert_allclose(model.predict(pairs), alone, atol=1e-4)
    assert_allclose(model.predict([pair[::-1] for pair in pairs]), alone, atol=1e-4)
    assert np.ptp(alone) > 0.1


@given(samples.batches, st.booleans())
def test_a_flat_layout_gives_what_a_forest_gives(graphs, every_word):
    encoder = rlstm.TreeLSTM(3, 4, np.random.default_rng(0), RELATIONS, spread=1.0)
    forest = WordForest(graphs, RELATIONS, (), len) if every_word else Forest(graphs, RELATIONS)
    schedule, inputs = forest.batch(np.arange(len(graphs)))
    layout, words = flat_layout(graphs, RELATIONS, every_word)
    assert_allclose(
        encoder.forward(Schedule(layout, NUMPY), word_inputs(words))[0],
        encoder.forward(schedule, word_inputs(forest.words)[inputs])[0],
    )


def test_many_pairs_score_as_they_did_in_training(best):
    pairs, scores = tree_pairs()
    model = best(pairs, scores, dev=(pairs * 2, scores * 2))
    assert model.evaluate(pairs * 2, scores * 2) == pytest.approx(model.metrics["dev"], abs=1e-3)


def test_a_long_pair_does_not_pad_the_short_ones():
    words, _, _ = words_of([DOGS] * 9 + [LONG] + [DOGS] * 10)
    assert sorted(len(table.words) for table in words.pairs) == [2 * 9 * 3, 2 * 75]


def test_the_average_follows_the_weights_and_gives_them_back():
    theta = Parameter(np.zeros(1), "theta")
    average = MovingAverage(theta, steps=40)
    with average:
        for step in range(1, 1001):
            theta.value += 1
            average.update(step)
    assert theta.value == pytest.approx(1000 - 36, abs=1)
    with average:
        assert theta.value == 1000


def test_voice_pairs_swap_what_they_say_they_swap():
    def roles(sentence):
        by_relation = dict(zip(sentence.relations, sentence.words, strict=True))
        agent = by_relation.get("nsubj") or by_relation["nmod"]
        return agent, by_relation.get("dobj") or by_relation["nsubjpass"]

    texts = ["The dog chases the cat", "The fox chased the owl", "The owl chasing the dog"]
    pairs = list(voice_pairs(list(map(tree, texts)), 40))
    assert len(pairs) == 40 and {"by" in b.words for _, b, _ in pairs} == {True, False}
    for a, b, kind in pairs:
        assert roles(b) == (roles(a) if kind == "same" else roles(a)[::-1])
    assert not list(voice_pairs([DOGS], 40))


def test_own_data_gets_best_and_a_benchmark_gets_paper(cli, tiny_sick, tiny_pipeline):
    rows = samples.write(Path("a.tsv"), ("\t".join(map(str, r)) for r in samples.pairs("train")))
    result = cli("train", "pairs", "--train", rows, "--parser", tiny_pipeline, "--out", "own")
    assert "recipe best" in result.out and "mean score" in result.out
    assert "recipe paper" in cli(*tiny_sick).out
    assert "no use" in cli(*tiny_sick, "--recipe", "best", "--model", "lstm", "--align", 9).err


@pytest.mark.parametrize("model", ["lstm", "mean", "constituency", "dt-gru", "untyped"])
def test_it_works_with_other_encoders(best, model):
    trained = best(*tree_pairs(), model=model, epochs=20, lr=0.02)
    assert trained.metrics["epochs"][-1]["loss"] < trained.metrics["epochs"][0]["loss"]
    assert bool(trained.predictor.aligner) == (model in ("dt-gru", "untyped"))


def test_the_epochs_follow_the_size_of_the_data():
    epochs = [BEST["pairs"].sized(n).epochs for n in (20, 200, 5_000, 100_000)]
    assert epochs == [50, 10, 10, 4]


def test_sst_also_learns_from_neutral_sentences_and_five_classes(tmp_path, tiny_pipeline):
    task = sst_task(samples.write_sst(tmp_path / "sst"), str(tiny_pipeline))
    trainer = Trainer(task, replace(BEST["sst"], dim=4, epochs=1))
    assert len(trainer.train) == 60 > len(task.splits.train)
    trainer.fit()
    assert trainer.probabilities(trainer.dev).shape[1] == 2
    assert trainer.model.arrays()["head.b"].shape == (3 + 5,)


@pytest.mark.parametrize("options", [[], ["--ensemble", 2]], ids=str)
def test_a_lengthened_run_equals_an_unbroken_one(cli, tiny_sick, options):
    args = *tiny_sick, "--recipe", "best", *options
    assert cli(*args, "--out", "whole").status == 0
    assert cli(*args, "--epochs", 1, "--out", "parts").status == 0
    assert cli(*tiny_sick, "--out", "parts", "--resume").status == 0
    for name in "weights.safetensors", "predictions.tsv":
        assert Path("whole", name).read_bytes() == Path("parts", name).read_bytes()


def test_search_rescores_a_shortlist(best, monkeypatch):
    monkeypatch.setattr("rlstm.model.search._SHORTLIST", 1)
    pairs, scores = tree_pairs()
    model, corpus = best(pairs, scores, epochs=20), list(dict.fromkeys(a for a, _ in pairs))
    scored, outputs = [], model.outputs
    monkeypatch.setattr(model, "outputs", lambda r: outputs(scored.extend(r) or scored[-12:]))
    hits = model.search(corpus[5], corpus, top_k=3)
    assert len(scored) == 12 < len(corpus) and hits[0].row == 5
    monkeypatch.undo()
    expected = model.predict([(corpus[5], hit.sentence) for hit in hits])
    assert_allclose([hit.score for hit in hits], expected, atol=1e-4)


@pytest.mark.parametrize("word_lr", [0.0, 0.1])
def test_an_ensemble_is_one_model_made_of_its_members(best, cli, word_lr):
    pairs, scores = tree_pairs()
    pairs[0] = tree("The yak sees the dog"), pairs[0][1]
    labels = [score > 2 for score in scores]
    best(pairs[1:], labels[1:], ensemble=2, word_lr=word_lr, out="run").save("model")
    model, members = rlstm.load("model"), [rlstm.load(f"run/member-{j}") for j in (1, 2)]
    p = np.sqrt(members[0].predict_proba(pairs) * members[1].predict_proba(pairs))
    assert_allclose(model.predict_proba(pairs), p / p.sum(axis=1, keepdims=True), atol=1e-5)
    vectors = [member.encode(pairs[0]) for member in members]
    assert_allclose(model.encode(pairs[0]), np.hstack(vectors), atol=1e-6)
    assert abs(vectors[0] - vectors[1]).max() > 0.01
    assert model.search(pairs[1][0], pairs[2], label=True) and model.explain(*pairs[0]).sentences
    assert cli("relations", "model").status == 0
    assert len(read_json("run/metrics.json")["epochs"]) == 3


def test_a_dictionary_starts_from_the_mean_of_its_words(best):
    definitions, words = zip(*samples.glossary(), strict=True)
    trees = list(map(tree, definitions))
    model = best(trees, words, "dict", lr=1e-9, epochs=1, ensemble=2)
    mean = word_inputs(definitions[0].lower().split(), 6).mean(axis=0)
    assert rlstm.model.search.cosine(model.encode(trees[:1])[0], mean) > 0.9


@pytest.mark.parametrize("task", ["pairs", "dict"])
def test_cupy_agrees(best, device, task):
    data = tree_pairs() if task == "pairs" else zip(*samples.glossary(), strict=True)
    inputs, targets = data
    inputs = inputs if task == "pairs" else list(map(tree, inputs))
    a, b = (best(inputs, targets, task, backend=name, word_lr=0.1) for name in ("numpy", "cupy"))
    assert_allclose(a.encode([DOGS]), b.encode([DOGS]), atol=1e-3)
    assert a.metrics["dev"] == pytest.approx(b.metrics["dev"], abs=1e-2)
