"""scikit-learn estimators. X holds sentences or pairs, in any form that ``rlstm.fit`` takes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from rlstm.backend import Array
from rlstm.data.sentences import rows_of
from rlstm.errors import InputError
from rlstm.experiment.fit import fit
from rlstm.model.model import Model, load


@dataclass(eq=False, repr=False, kw_only=True)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    """The options of ``rlstm.fit``. None leaves a setting to the recipe."""

    recipe: str | None = None
    model: str | None = None
    seed: int | None = None
    epochs: int | None = None
    batch_size: int | None = None
    lr: float | None = None
    dim: int | None = None
    word_lr: float | None = None
    parser: str | Path | None = None
    vectors: str | Path | None = None
    backend: str = "numpy"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        return tags

    @property
    def _fitted(self) -> Model:
        check_is_fitted(self)
        return vars(self)["model_"]


class TreeLSTMRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Scores pairs or single sentences. ``model_`` is the fitted ``rlstm.Model``."""

    def fit(self, X: Any, y: Any) -> Self:
        inputs = [row.sentences for row in rows_of(X, None)]
        task = "regress" if inputs and len(inputs[0]) == 1 else "pairs"
        self.model_ = fit(inputs, y, task, **self.get_params())
        return self

    def predict(self, X: Any) -> Array:
        return self._fitted.predict(X)


class TreeLSTMClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Labels single sentences or ordered pairs. ``model_`` is the fitted ``rlstm.Model``."""

    def fit(self, X: Any, y: Any) -> Self:
        self.model_ = fit(X, y, "classify", **self.get_params())
        self.classes_ = np.array(self.model_.labels)
        return self

    def predict(self, X: Any) -> Array:
        return self._fitted.predict(X)

    def predict_proba(self, X: Any) -> Array:
        return self._fitted.predict_proba(X)


@dataclass(eq=False, repr=False)
class TreeLSTMTransformer(TransformerMixin, _Estimator):  # type: ignore[misc]
    """Turns sentences into vectors, and pairs into two vectors side by side.

    ``pretrained`` is a model or its folder, which stays as it is. Without it, ``fit`` trains one.
    """

    pretrained: Model | str | Path | None = None
    task: str | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        options = self.get_params(deep=False)
        if isinstance(pretrained := options.pop("pretrained"), Model):
            self.model_ = pretrained
        elif pretrained:
            places = {name: options[name] for name in ("backend", "parser", "vectors")}
            self.model_ = load(pretrained, **places)
        elif y is None:
            raise InputError("the transformer needs a pretrained model, or targets y to train one")
        else:
            self.model_ = fit(X, y, **options)
        return self

    def transform(self, X: Any) -> Array:
        model = self._fitted
        columns = zip(*(row.sentences for row in rows_of(X, None)), strict=True)
        return np.hstack([model.encode(column) for column in columns] or [model.encode([])])
