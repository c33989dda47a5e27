"""The scikit-learn estimators and the spaCy component."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import rlstm
from rlstm.sklearn import TreeLSTMClassifier, TreeLSTMRegressor, TreeLSTMTransformer
from tests import samples
from tests.test_model import HAS_DOG, TEXTS, TREES

SMALL = {"vectors": "random", "dim": 8, "epochs": 10}


def test_the_classifier_in_a_grid_search_over_processes():
    classifier = TreeLSTMClassifier(**SMALL, lr=1e-6)
    assert is_classifier(classifier) and clone(classifier).get_params() == classifier.get_params()
    with pytest.raises(NotFittedError):
        classifier.predict(TREES)
    grid = {"word_lr": np.array([0, 0.2]), "dim": np.arange(8, 9)}
    search = GridSearchCV(classifier, grid, scoring="roc_auc", cv=3, n_jobs=2, error_score="raise")
    assert search.fit(TREES, HAS_DOG).best_params_["word_lr"] == 0.2
    assert list(search.classes_) == ["dog", "none"] and search.best_score_ > 0.9


def test_the_regressor_on_an_array_of_pairs_of_texts(tiny_pipeline):
    rows = np.array(list(samples.pairs("train")), object)
    regressor = TreeLSTMRegressor(parser=tiny_pipeline, dim=8, epochs=2)
    scores = cross_val_score(regressor, rows[:, :2], rows[:, 2].astype(float), cv=2)
    assert is_regressor(regressor) and np.isfinite(scores).all()
    counts = [text.count("dog") for text in TEXTS]
    assert TreeLSTMRegressor(**SMALL).fit(TREES, counts).score(TREES, counts) > 0.5


def test_the_transformer_trains_or_takes_a_saved_model():
    trained = make_pipeline(TreeLSTMTransformer(**SMALL), LogisticRegression()).fit(TREES, HAS_DOG)
    assert trained.score(TREES, HAS_DOG) == 1
    model = trained[0].model_
    model.save("model")
    for pretrained in "model", model:
        transformer = clone(TreeLSTMTransformer(pretrained))
        assert (transformer.fit_transform(TREES) == model.encode(TREES)).all()
    assert transformer.transform([TREES[:2]]).shape == (1, 2 * model.dim)


def test_the_spacy_component(tiny_pipeline):
    import spacy

    a, b, scores = zip(*samples.pairs("train"), strict=True)
    model = rlstm.fit(zip(a, b, strict=True), scores, parser=tiny_pipeline, dim=8, epochs=1)
    model.save("model")
    x, y = model.encode([a[0], b[0]])
    for nlp in spacy.load(tiny_pipeline), spacy.blank("en"):
        nlp.add_pipe("rlstm", config={"model": "model"})
        doc = nlp(a[0])
        assert_allclose(doc.vector, x, atol=1e-6)
        assert_allclose(doc[:].vector, x, atol=1e-6)
        assert_allclose(doc[:1].vector, model.encode(["The"])[0], atol=1e-6)
        cosine = x @ y / np.linalg.norm(x) / np.linalg.norm(y)
        assert doc.similarity(nlp(b[0])) == pytest.approx(cosine, abs=1e-5)
        assert doc[:].similarity(doc) == doc[1:2].similarity(doc[1]) == pytest.approx(1)
        assert doc.has_vector and not nlp(" ").has_vector and not nlp("").vector.any()

    nlp.replace_pipe("rlstm", "rlstm", config={"model": "model", "similarity": "score"})
    nlp.to_disk("whole")
    rlstm.fit(TREES, HAS_DOG, **SMALL).save("model")  # The pipeline has its own copy.
    code = f"import spacy; n = spacy.load('whole'); print(n({a[0]!r}).similarity(n({b[0]!r})))"
    result = samples.python("-c", code)  # It finds the component by its entry point.
    assert float(result.stdout) == pytest.approx(model.predict([(a[0], b[0])])[0], abs=1e-5)
