"""The spaCy component ``rlstm``, which gives a ``Doc`` or ``Span`` a vector and similarity."""

from functools import cached_property
from pathlib import Path
from typing import Any

from spacy.language import Language

from rlstm.backend import Array
from rlstm.data.parser import Parser
from rlstm.errors import InputError
from rlstm.model.model import Model, load
from rlstm.model.search import cosine


class Component:
    def __init__(
        self,
        nlp: Language,
        name: str,
        model: str,
        similarity: str = "cosine",
        backend: str = "numpy",
        parser: str | None = None,
        vectors: str | None = None,
    ) -> None:
        if similarity not in ("cosine", "score"):
            raise InputError(f"similarity must be 'cosine' or 'score', not {similarity!r}")
        self._nlp, self._folder, self._similarity = nlp, Path(model), similarity
        self._options: dict[str, Any] = {"backend": backend, "parser": parser, "vectors": vectors}

    @cached_property
    def model(self) -> Model:
        model = load(self._folder, **self._options)
        if self._similarity == "score" and (model.labels or model.blueprint.arity != 2):
            raise InputError("similarity='score' needs a model that scores pairs")
        return model

    @cached_property
    def _takes_parse(self) -> bool:
        """Whether a ``Doc``'s own parse serves. If not, the model parses its text again."""
        trained = self.model.blueprint.parser
        if not self._nlp.path:
            return bool(trained["kind"] == "given")
        host = Parser(str(self._nlp.path))
        host.vocab = self._nlp.vocab
        self.model.sources.offer(host)
        return bool(trained["kind"] == "given" or trained.get("sha256") == host.identity["sha256"])

    def __call__(self, doc: Any) -> Any:
        self.model  # noqa: B018 (A model that cannot be loaded fails here, not at a vector.)
        for hooks in doc.user_hooks, doc.user_span_hooks:
            hooks.update(vector=self.vector, has_vector=_has_words, similarity=self.similarity)
        return doc

    def vector(self, words: Any) -> Array:
        vectors = self.model.encode([self._sentence(words)] if _has_words(words) else [])
        return vectors.sum(axis=0)  # Whitespace alone has the zero vector.

    def similarity(self, a: Any, b: Any) -> float:
        if self._similarity == "score":
            return float(self.model.predict([(self._sentence(a), self._sentence(b))])[0])
        return float(cosine(self.vector(a), self.vector(b)))

    def _sentence(self, words: Any) -> Any:
        """A ``Token`` or ``Lexeme`` to compare with is read as a text of one word."""
        return words if self._takes_parse and hasattr(words, "sents") else words.text

    def to_disk(self, path: str | Path, exclude: Any = ()) -> None:
        self.model.save(path)

    def from_disk(self, path: str | Path, exclude: Any = ()) -> "Component":
        self._folder = Path(path).absolute()
        return self


def _has_words(words: Any) -> bool:
    return bool(words.text.strip())


make_component = Language.factory(
    "rlstm",
    default_config={"similarity": "cosine", "backend": "numpy", "parser": None, "vectors": None},
    func=Component,
)
