"""``rlstm.load``, and the methods of a trained model."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from rlstm import parallel
from rlstm.backend import Array, backend_of, get_backend
from rlstm.data.examples import Examples, Row
from rlstm.data.sentences import chunks, examples_of, is_doc, is_sentence, rows_of, text_or_graph
from rlstm.errors import InputError
from rlstm.model import saved
from rlstm.model.explain import Explanation
from rlstm.model.search import Hit, Index
from rlstm.model.sources import Sources
from rlstm.progress import bar
from rlstm.structure.graph import DAG
from rlstm.training.batches import one_batch
from rlstm.training.headwords import Headwords
from rlstm.training.predictor import Predictor
from rlstm.training.targets import Labels

_CHUNK = 12_000  # words


def load(
    folder: str | Path,
    *,
    backend: str = "numpy",
    parser: str | Path | None = None,
    vectors: str | Path | None = None,
) -> "Model":
    """Open a run folder or a saved model.

    ``parser`` and ``vectors`` say where those of its training are now, if it cannot find them.
    """
    folder = Path(folder).expanduser()
    predictor = saved.read_model(folder, get_backend(backend))
    return Model(predictor, Sources(predictor.blueprint, parser, vectors, folder.absolute()))


class Model:
    """A trained model, from ``rlstm.fit`` or ``rlstm.load``.

    A sentence is a string, a ``Tree`` or ``DAG``, or a spaCy ``Doc`` or ``Span``. An input is a
    sentence or a pair, as in training. Inputs come in a list, array, data frame or iterator.

    Attributes:
        metrics: after ``fit``, what a run's ``metrics.json`` holds.
    """

    def __init__(self, predictor: Predictor, sources: Sources) -> None:
        self.predictor, self.sources, self.blueprint = predictor, sources, predictor.blueprint
        self.metrics: dict[str, Any] = {}
        self._index: Index | None = None

    @property
    def dim(self) -> int:
        """The width of a sentence's vector."""
        return self.predictor.width

    @property
    def labels(self) -> list[Any] | None:
        """A classifier's labels, in the order of its probabilities."""
        target = self.blueprint.target
        return list(target.names) if isinstance(target, Labels) else None

    def __repr__(self) -> str:
        return (
            f"<rlstm.Model: {self.blueprint.task}, {self.blueprint.recipe.model}, dim {self.dim}>"
        )

    def encode(self, sentences: Iterable[Any]) -> Array:
        """A float32 NumPy array with one row for each sentence, in order."""
        return self.encode_rows(rows_of(sentences, 1, "sentence"))

    def predict(self, inputs: Iterable[Any]) -> Array:
        """A NumPy array with each input's score, on the training scale, or its label or word."""
        p = self.outputs(rows_of(inputs, self.blueprint.arity))
        return np.array(self.blueprint.target.decode(p))

    def predict_proba(self, inputs: Iterable[Any]) -> Array:
        """For a classifier, each input's probabilities, with a column for each of ``labels``."""
        if self.labels is None:
            raise InputError("this model is not a classifier, and has no class probabilities")
        return self.outputs(rows_of(inputs, self.blueprint.arity))

    def evaluate(self, inputs: Iterable[Any], targets: Iterable[Any]) -> dict[str, float]:
        """``pearson``, ``spearman`` and ``mse``; or ``accuracy``; or the ranks of words."""
        return self.evaluate_examples(examples_of(inputs, targets, self.blueprint.arity))

    def search(
        self, query: Any, corpus: Iterable[Any] | None = None, top_k: int = 5, label: Any = None
    ) -> list[Hit] | list[list[Hit]]:
        """The corpus's closest sentences with their scores; for a list of queries, a list each.

        The last corpus stays encoded, so that another query costs little. Without a corpus, a
        ``dict`` model finds the words that the query describes.
        """
        queries = list(rows_of([query] if is_sentence(query) else query, 1, "query"))
        if corpus is None:
            hits = self.headword_index.search(queries, top_k, label)
        else:
            rows = list(rows_of(corpus, 1, "corpus sentence"))
            if self._index is None or not self._index.holds(rows):
                self._index = Index(self, rows)
            hits = self._index.search(queries, top_k, label)
        return hits[0] if is_sentence(query) else hits

    @cached_property
    def headword_index(self) -> Index:
        if not isinstance(target := self.blueprint.target, Headwords):
            raise InputError("search needs a corpus, unless the model is one of `train dict`")
        rows = [Row("", (name,)) for name in target.names]
        return Index(self, rows, target.vectors)

    def explain(self, sentence: Any, other: Any = None) -> Explanation:
        """What each word, relation and phrase of a sentence or a pair did to the answer."""
        sentences = (sentence,) if other is None else (sentence, other)
        return self.explain_row(Row("the sentence", sentences))

    def explain_row(self, row: Row) -> Explanation:
        return Explanation(self.predictor, self.sources.graphs([row]), self.sources.table)

    def save(self, folder: str | Path) -> None:
        """Write the model into a folder, replacing a model that ``save`` put there before."""
        folder = Path(folder).expanduser()
        if (folder / saved.CONFIG).exists():
            saved.read_config(folder / saved.CONFIG)  # It refuses another program's file.
        elif (folder / saved.WEIGHTS).exists():
            raise InputError(f"{folder} holds another program's {saved.WEIGHTS}: name a new folder")
        if (folder / "metrics.json").exists():
            raise InputError(f"{folder} holds a run, which is never overwritten: name a new folder")
        saved.write_model(folder, self.predictor)

    def __reduce__(self) -> tuple[Any, ...]:
        """For ``copy`` and for other processes, as scikit-learn needs."""
        backend = self.predictor.backend
        arrays = {
            name: backend_of(a).to_host(a) for name, a in saved.arrays_of(self.predictor).items()
        }
        parts = saved.config_of(self.blueprint), arrays, backend.name, *self.sources.given
        return _rebuilt, parts, {"metrics": self.metrics}

    def encode_rows(self, rows: Iterable[Row]) -> Array:
        return self._apply("encode", rows, self.dim)

    def outputs(self, rows: Iterable[Row]) -> Array:
        """Each row's probabilities of the classes, or a definition's vector."""
        return self._apply("outputs", rows, self.blueprint.target.answers)

    def evaluate_examples(self, examples: Examples) -> dict[str, float]:
        target = self.blueprint.target
        if isinstance(target, Headwords):
            target = target.extended(examples, self.sources.pretrained)
        examples = target.checked(examples)
        return target.measure(self.outputs(examples.rows), examples.targets)

    def _apply(self, method: str, rows: Iterable[Row], width: int) -> Array:
        """Read, parse and compute a chunk at a time, so that only the output grows."""
        rows = map(_without_docs, bar(rows, brief=True, unit=" rows", delay=1))
        results = parallel.map(partial(_compute, method), self, chunks(rows, _size, _CHUNK))
        return np.fromiter(chain.from_iterable(results), np.dtype((np.float32, (width,))))


def _compute(method: str, model: Model, chunk: list[Row]) -> Array:
    """A large chunk goes in two halves, so that a second core can take one."""
    predictor, backend, sources = model.predictor, model.predictor.backend, model.sources
    graphs, n, arity = sources.graphs(chunk), len(chunk), len(chunk[0].sentences)

    def work(start: int, stop: int) -> Callable[[], Array]:
        own = [graph for j in range(0, arity * n, n) for graph in graphs[j + start : j + stop]]
        return partial(getattr(predictor, method), one_batch(predictor, own, arity, sources.table))

    with backend.tuned(1, model.dim), np.errstate(all="ignore"):
        parts = [work(0, n)] if n < 100 else [backend.start(work(0, n // 2)), work(n // 2, n)]
        result = np.concatenate([backend.to_host(part()) for part in parts[::-1]][::-1])
    if not (finite := np.isfinite(result).all(axis=1)).all():
        place = chunk[finite.argmin()].place
        raise InputError(f"{place}: the numbers overflow; the graph has too many paths")
    return result


def _without_docs(row: Row) -> Row:
    """A spaCy ``Doc`` would take its whole vocabulary along to another process."""
    if not any(map(is_doc, row.sentences)):
        return row
    return Row(row.place, tuple(text_or_graph(s, row.place) for s in row.sentences))


def _size(row: Row) -> int:
    """About how many words it has."""
    size = 0
    for s in row.sentences:
        size += 1 + (len(s) // 6 if isinstance(s, str) else len(s) if isinstance(s, DAG) else 0)
    return size


def _rebuilt(config: Any, arrays: Any, backend: str, parser: Any, vectors: Any) -> Model:
    arrays = {name: np.array(array) for name, array in arrays.items()}
    predictor = saved.restore(config, arrays, get_backend(backend))
    return Model(predictor, Sources(predictor.blueprint, parser, vectors))
