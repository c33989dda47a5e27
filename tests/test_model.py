"""``rlstm.fit``, and the methods of the model that it returns."""

import logging
import pickle
import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rlstm
from rlstm import InputError, Tree
from rlstm.data.examples import Examples, Row, hold_out
from rlstm.model.model import Model
from rlstm.network import reference
from tests import samples
from tests.samples import NOUNS, VERBS, tree, tree_pairs

TEXTS = [f"The {a} {verb} the {b}" for a in NOUNS for verb in VERBS for b in NOUNS]
TREES = [tree(text) for text in TEXTS]
HAS_DOG = ["dog" if "dog" in text else "none" for text in TEXTS]


@pytest.mark.parametrize(("low", "high"), [(0, 5), (0, 1), (0, 100), (-1, 1)])
def test_scores_are_learned_and_predicted_on_the_users_scale(fit, low, high):
    pairs, scores = tree_pairs()
    usual = fit(pairs, scores).predict(pairs)
    scaled = fit(pairs, [low + (y - 1) / 4 * (high - low) for y in scores], "pairs").predict(pairs)
    assert_allclose((scaled - low) / (high - low) * 4 + 1, usual, atol=1e-3)


@pytest.mark.parametrize("names", [("no", "yes"), (0, 7), (False, True), ("NA", "007")])
def test_a_classifier_learns_and_gives_labels_back_as_they_were(fit, names):
    labels = [names[label == "dog"] for label in HAS_DOG]
    fit(TREES, np.array(labels), "classify", epochs=30).save("model")
    model = rlstm.load("model")
    assert model.labels == sorted(names) and model.evaluate(TREES, labels)["accuracy"] > 0.9
    p, predicted = model.predict_proba(TREES), model.predict(TREES).tolist()
    assert_allclose(p.sum(axis=1), 1, rtol=1e-5)
    assert predicted == [model.labels[k] for k in p.argmax(axis=1)]
    assert type(predicted[0]) is type(names[0])


def test_labelled_pairs_are_ordered(fit):
    dogs, others = ([t for t in TREES if ("dog" in t.words) == has] for has in (True, False))
    pairs = list(zip(dogs, others, strict=False))
    pairs += [pair[::-1] for pair in pairs]
    labels = ["first" if "dog" in a.words else "second" for a, _ in pairs]
    assert fit(pairs, labels, epochs=60, lr=0.2).evaluate(pairs, labels)["accuracy"] > 0.9


def test_single_sentences_can_have_scores(fit):
    scores = [text.count("dog") + 0.5 for text in TEXTS]
    assert fit(TREES, scores, epochs=30).evaluate(TREES, scores)["pearson"] > 0.8


def test_random_vectors_are_learned_and_ignore_letter_case(fit):
    model = fit(TREES, HAS_DOG, vectors="random", epochs=10)
    assert model.evaluate(TREES, HAS_DOG)["accuracy"] == 1
    assert abs(model.predictor.arrays()["word_vectors"]).max() > 0.06
    assert_allclose(*model.encode([TREES[1], tree(TEXTS[1].upper())]), atol=1e-6)


def test_encode_keeps_the_order_and_gives_unseen_words_their_pretrained_vectors(fit):
    model = fit(*tree_pairs())
    graphs = [tree("The yak sees the dog"), *TREES * 6, tree("The owl sees the YAK")]
    vectors = model.encode(iter(graphs))
    assert (vectors.shape, vectors.dtype) == ((len(graphs), 8), np.float32)
    encoder = model.predictor.encoder
    for j in 0, 7, 270, -1:
        x = samples.word_inputs([word.lower() for word in graphs[j].words], 6)
        expected = reference.encode(graphs[j], x, encoder.weights(), encoder.relations)
        assert_allclose(vectors[j], expected, atol=1e-4)
    assert model.encode([]).shape == (0, 8) and model.predict([]).shape == (0,)


def test_odd_shapes_and_an_odd_relation_encode_but_another_scheme_is_refused(fit):
    model = fit(*tree_pairs())
    star = Tree(["dog"] * 500, [0] + [1] * 499, ["root"] + ["unheard"] * 499)
    assert np.isfinite(model.encode([Tree.chain(["dog"]), star, Tree.chain(["cat"] * 2_000)])).all()
    foreign = Tree(TEXTS[0].split(), samples.HEADS, ["nk", "sb", "root", "nk", "oa"])
    with pytest.raises(InputError, match="80% of the relations are unknown"):
        model.encode([foreign] * 2)


def test_memory_grows_only_by_the_output(fit, monkeypatch):
    monkeypatch.setattr("rlstm.model.model._CHUNK", 300)
    model, peaks = fit(*tree_pairs()), []
    for n in 600, 600, 6_000:
        tracemalloc.start()
        model.encode(tree(f"The w{j} sees the cat") for j in range(n))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 3 * 6_000 * 8 * 4


def test_search_ranks_as_predict_scores_and_encodes_the_corpus_once(fit, monkeypatch):
    model, counts, encode = fit(*tree_pairs()), [], Model.encode_rows
    scores = model.predict([(TREES[5], other) for other in TREES])
    monkeypatch.setattr(Model, "encode_rows", lambda m, r: counts.append(len(r)) or encode(m, r))
    hits = model.search(TREES[5], TREES, top_k=3)
    assert [hit.row for hit in hits] == list(np.argsort(-scores)[:3])
    assert [sentence for sentence, _ in hits] == [TREES[hit.row] for hit in hits]
    assert_allclose([score for _, score in hits], np.sort(scores)[:-4:-1], rtol=1e-5)
    assert [len(found) for found in model.search(TREES[:2], list(TREES), top_k=99)] == [48, 48]
    assert counts == [1, 48, 2]
    assert model.search(TREES[5], TREES[::-1], top_k=1)[0].row == 47 - hits[0].row


def test_a_classifier_of_sentences_searches_by_cosine(fit):
    model = fit(TREES, HAS_DOG)
    (hit,) = model.search(TREES[9], TREES, top_k=1)
    assert (hit.row, hit.score) == (9, pytest.approx(1))


def test_texts_docs_spans_and_trees_are_interchangeable(english):
    import spacy

    nlp = spacy.load("en_core_web_lg")
    model = rlstm.fit(list(nlp.pipe(TEXTS)), HAS_DOG, dim=8, epochs=1)
    text = "The dog chased the cat."
    relations = [*samples.LABELS, "punct"]
    forms = [
        " The dog\tchased the\ncat. ",
        nlp(text),
        nlp("The dog  chased the cat.\n"),
        nlp.make_doc(text),
        nlp(f"It was late. {text}")[4:],
        Tree(["The", "dog", "chased", "the", "cat", "."], [*samples.HEADS, 3], relations),
    ]
    assert_allclose(model.encode(forms), model.encode([text] * len(forms)), atol=1e-6)


def test_data_frames_and_arrays(tiny_pipeline):
    frame = pd.DataFrame(samples.pairs("train"), columns=["a", "b", "y"], index=range(60, 0, -1))
    model = rlstm.fit(frame[["a", "b"]], frame["y"], parser=tiny_pipeline, dim=4, epochs=1)
    listed = model.predict(list(zip(frame.a, frame.b, strict=True)))
    assert (model.predict(frame[["a", "b"]]) == listed).all()
    assert (model.predict(np.array(frame[["a", "b"]], str)) == listed).all()
    assert (pickle.loads(pickle.dumps(model)).predict(frame[["a", "b"]]) == listed).all()
    assert model.encode(frame.a).shape == (60, 2 * 4 + 6)


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda m: m.encode("The dog"), "put it in a list"),
        (lambda m: m.encode([TREES[0], " \n"]), r"sentence 2 \(index 1\) is empty"),
        (lambda m: m.encode([None]), "sentence 1 .* is None, not a string"),
        (lambda m: m.encode(["dog " * 10_001]), "over the limit of 10,000 words"),
        (lambda m: m.encode(["\ud83d"]), "not valid Unicode"),
        (lambda m: m.encode(["The dog"]), "trained on parsed trees"),
        (lambda m: m.predict(TREES), "a pair of sentences is expected"),
        (lambda m: m.predict_proba([TREES[:2]]), "no class probabilities"),
        (lambda m: m.evaluate([TREES[:2]], [float("nan")]), "the score nan is not a number"),
        (lambda m: m.search(TREES[0], []), "the corpus is empty"),
        (lambda m: m.search(TREES[0], TREES, top_k=0), "top_k"),
    ],
)
def test_a_model_refuses_bad_input(fit, call, problem):
    with pytest.raises(InputError, match=problem):
        call(fit(*tree_pairs(), epochs=1))


@pytest.mark.parametrize(
    ("targets", "options", "problem"),
    [
        ([1, 2] * 24, {}, "task='regress' or task='classify'"),
        (HAS_DOG[1:], {}, "48 inputs and 47 targets"),
        (["a"] * 48, {}, "1 different labels"),
        (TEXTS, {}, "48 different labels"),
        ([0.5] * 48, {}, "run from 0.5 to 0.5"),
        ([None, *HAS_DOG[1:]], {}, "input 1 .* label None is missing"),
        (HAS_DOG, {"task": "pairs"}, "a pair of sentences is expected"),
        (HAS_DOG, {"task": "other"}, "task must be one of"),
        (HAS_DOG, {"epoch": 3}, "unknown option epoch"),
        (HAS_DOG, {"dim": 2.5}, "dim must be of type int"),
        (HAS_DOG, {"dev": (TREES[:1], ["cat"])}, "dev input 1 .* 'cat' is not among"),
        (HAS_DOG, {"dev": (TEXTS, HAS_DOG)}, "must hold trees too"),
    ],
)
def test_fit_refuses_bad_input(fit, targets, options, problem):
    with pytest.raises(InputError, match=problem):
        fit(TREES, targets, **options)


def test_the_held_out_part_is_seeded_keeps_twins_together_and_leaves_every_label():
    rows = [Row(str(j), (f"text {j // 2}",), "ab"[j % 8 < 2]) for j in range(400)]
    examples = Examples([*rows, Row("last", ("rare",), "c")])
    train, dev = hold_out(examples, 0, by_label=True)
    assert Counter(dev.targets) == {"a": 30, "b": 10} and len(train) == 361
    assert not {*train.a} & {*dev.a}
    assert hold_out(examples, 0, True)[1] == dev != hold_out(examples, 1, True)[1]


def test_the_library_logs_and_never_prints_and_writes_nothing_unasked(
    fit, capsys, caplog, tmp_path
):
    fit(*tree_pairs()).encode(TREES)
    assert capsys.readouterr() == ("", "") and not caplog.records
    assert {path.name for path in tmp_path.iterdir()} == {"cache", "vectors.txt"}
    caplog.set_level(logging.INFO, "rlstm")
    assert rlstm.progress.bar(total=1).disable is False
    caplog.set_level(logging.WARNING, "rlstm.bars")
    assert rlstm.progress.bar(total=1).disable is True
