from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import rlstm
from rlstm import DAG, InputError, Tree
from rlstm.network.activations import sigmoid
from rlstm.training.models import MODELS
from tests import samples
from tests.samples import tree

A, B = tree("The dog sees the cat"), tree("The fox bites the dog")


@pytest.fixture
def classifier(fit):
    def train(labels=("dog", "none"), **settings):
        sentences = [a for a, _ in samples.tree_pairs()[0]]
        targets = [labels["dog" not in sentence.words] for sentence in sentences]
        return fit(sentences, targets, "classify", **settings)

    return train


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter() if element.text]


@pytest.mark.parametrize("name", MODELS)
def test_a_contribution_is_the_effect_of_zeroing_the_word(fit, name):
    model = fit(*samples.tree_pairs(), "pairs", model=name)
    explanation, score = model.explain(A, B), model.predict([(A, B)])[0]
    assert explanation.prediction == pytest.approx(score, abs=1e-5)
    model.predictor.embedding.values[model.blueprint.words.index("bites")] = 0
    fall = score - model.predict([(A, B)])[0]
    assert fall != 0
    assert explanation.sentences[1][2].contribution == pytest.approx(fall, abs=1e-5)
    assert bool(explanation.sentences[0][0].gates) == (name in ("typed", "rlstm"))


def test_what_a_gate_lets_through(classifier):
    model = classifier(relation_spread=2.0)
    w = {name.removeprefix("encoder."): a for name, a in model.predictor.arrays().items()}
    x = w["word_vectors"][model.blueprint.words.index("the")]
    i, o, u = (w[f"W_{gate}"] @ x + w[f"b_{gate}"] for gate in "iou")
    c, r = sigmoid(i) * np.tanh(u), sigmoid(w["W_r"][:, 0] + w["b_r"])
    share = np.linalg.norm(sigmoid(o) * np.tanh(c * r)) / np.linalg.norm(sigmoid(o) * np.tanh(c))
    word = model.explain(A).sentences[0][3]
    assert (word.relations, word.gates) == (("det",), pytest.approx((share,)))


@pytest.mark.parametrize("name", ["untyped", "constituency", "bilstm"])
def test_each_phrase_has_its_own_prediction(classifier, name):
    model = classifier(model=name)
    words = model.explain(A).sentences[0]
    assert [word.phrase for word in words] == ["The", "The dog", A.text, "the", "the cat"]
    phrase = Tree(["the", "cat"], [2, 0], ["det", "root"])
    assert words[4].prediction == model.predict([phrase])[0]
    assert words[4].probability == pytest.approx(model.predict_proba([phrase]).max(), abs=1e-6)


def test_one_sentence_of_a_pair_model_and_two_of_a_classifier(fit, classifier):
    alone = fit(*samples.tree_pairs(), "pairs").explain(A)
    assert alone.prediction is None
    assert all(word.contribution > 0 for word in alone.sentences[0])
    assert classifier().explain(A, A).prediction == pytest.approx(1)


def test_text_stays_text_and_a_dag_keeps_its_arcs(classifier):
    model = classifier(labels=("$a$", "<b>"))
    graph = DAG(["$x^$", "<i>", "=1"], [(1, 2, "det"), (1, 3, "nsubj"), (2, 3, "dobj")])
    explanation = model.explain(graph)
    assert len(explanation.sentences[0][0].gates) == 2
    data, _ = explanation._repr_mimebundle_()
    assert {"$x^$", "<i>", "det, nsubj"} < set(texts(data["image/svg+xml"]))
    assert data["image/png"].startswith(b"\x89PNG")


def test_a_long_sentence_grows_down_the_page_up_to_a_limit(classifier):
    model = classifier()
    width, height = model.explain(Tree.chain(["dog"] * 40, ["det"] * 40)).picture.figure.bbox.size
    assert width < height
    with pytest.raises(InputError, match="up to 150"):
        model.explain(Tree.chain(["dog"] * 151, ["det"] * 151))


def test_the_command(cli, classifier):
    classifier().save("m")
    samples.write(Path("one.conllu"), [samples.conllu(A.text)])
    rows = samples.table(cli("explain", "m", "--file", "one.conllu", "-o", "out.svg").out)
    assert [row["word"] for row in rows] == list(A.words)
    expected = [word.contribution for word in rlstm.load("m").explain(A).sentences[0]]
    assert [float(row["contribution"]) for row in rows] == pytest.approx(expected)
    assert "sees" in texts(Path("out.svg").read_bytes())
    assert ".png or .svg" in cli("explain", "m", "a", "-o", "out.jpg").err
    assert "in quotes" in cli("explain", "m", "a", "b", "c").err
