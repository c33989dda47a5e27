"""A model's parser and full table of vectors: found when needed, and refused if they differ."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rlstm.backend import Array
from rlstm.data import pipelines, roles
from rlstm.data.cache import fingerprint, last_place, note_place
from rlstm.data.examples import Row
from rlstm.data.parser import SCHEME, Parser
from rlstm.data.sentences import text_or_graph
from rlstm.data.vector_store import NotStored, VectorStore
from rlstm.data.vectors import WordVectors, load_vectors, spellings
from rlstm.errors import InputError
from rlstm.structure.graph import DAG
from rlstm.structure.relations import Relations
from rlstm.structure.universal import to_universal
from rlstm.training.blueprint import Blueprint


class Sources:
    """``parser`` and ``vectors`` say where they are now. ``folder`` is the model's."""

    _converted = False  # whether the graphs that it is given are in the model's scheme already

    def __init__(
        self,
        blueprint: Blueprint,
        parser: str | Path | None = None,
        vectors: str | Path | None = None,
        folder: Path | None = None,
    ) -> None:
        self._blueprint, self._folder = blueprint, folder
        self.given = parser, vectors
        self._relations = Relations(blueprint.relations)
        self._pipelines: dict[str, Parser] = {}
        self._named = Parser(str(parser)) if parser else None
        if self._named:
            self.offer(self._named)
            if blueprint.parser["kind"] != "given":
                _same("parser", blueprint.parser, self._named.identity)
        self._store = None
        if vectors and vectors != "random":
            self._store = VectorStore.of_file(Path(vectors).expanduser())
            _same("vectors", blueprint.vectors, self._store.identity)
        elif vectors:
            _same("vectors", blueprint.vectors, {"name": "random"})

    @classmethod
    def of_task(cls, blueprint: Blueprint, vectors: WordVectors) -> "Sources":
        """For the splits of the task that trained the model, which come with all that they need."""
        sources = cls(blueprint)
        sources._converted, sources.find_vectors = True, lambda words: vectors.known
        return sources

    def offer(self, parser: Parser) -> None:
        """Use this pipeline wherever the model needs one with its fingerprint."""
        self._pipelines[parser.identity["sha256"]] = parser

    def graphs(self, rows: Sequence[Row]) -> list[DAG]:
        """The rows' first sentences, then any second ones."""
        places = [row.place for row in rows] * len(rows[0].sentences)
        given = [s for column in zip(*(row.sentences for row in rows), strict=True) for s in column]
        universal = self._blueprint.recipe.scheme == "universal"
        sentences = list(map(text_or_graph, given, places))
        if universal and not self._converted:
            sentences = [s if isinstance(s, str) else to_universal(s) for s in sentences]
        self._relations.check([s for s in sentences if isinstance(s, DAG)], places[0])
        texts = {s: place for s, place in zip(sentences, places, strict=True) if isinstance(s, str)}
        if self._blueprint.parser["kind"] == "built-in":
            trees = [roles.parse(text, place) for text, place in texts.items()]
        else:
            trees = self.parser.parse_now(list(texts)) if texts else []
        tree_of = dict(zip(texts, map(to_universal, trees) if universal else trees, strict=True))
        return [tree_of[s] if isinstance(s, str) else s for s in sentences]

    def table(self, words: Sequence[str]) -> Array:
        """The vectors of words that training did not see."""
        folded = self._blueprint.recipe.case == "folded"
        return replace(self._part(words), folded=folded).table(words)

    def pretrained(self, words: Sequence[str]) -> WordVectors:
        """For a dictionary's headwords, whose vectors are never random."""
        if words and self._blueprint.vectors["kind"] == "random":
            return load_vectors(self.parser, [], words)
        return self._part(words) if words else WordVectors({}, 0, {})

    def _part(self, words: Sequence[str]) -> WordVectors:
        identity = self._blueprint.vectors
        try:
            return WordVectors(self.find_vectors(spellings(words)), identity["width"], identity)
        except NotStored as error:
            raise InputError(
                f"the model needs its vectors for words that training did not see, such as "
                f"{words[0]!r}. Name the file {identity['name']} with --vectors"
            ) from error

    @cached_property
    def find_vectors(self) -> Callable[[Collection[str]], Mapping[str, Array]]:
        identity = self._blueprint.vectors
        if identity["kind"] == "spacy":
            return self._pipeline(identity).find_vectors
        if identity["kind"] == "file":
            return (self._store or VectorStore(identity, self._vectors_file())).find_vectors
        known = roles.vectors().known if identity["kind"] == "built-in" else {}
        return lambda words: known

    def _vectors_file(self) -> Path | None:
        """Where it last was, or under its name in or beside the model's folder, or here."""
        name, sha256 = Path(self._blueprint.vectors["name"]).name, self._blueprint.vectors["sha256"]
        folders = [self._folder, self._folder.absolute().parent] if self._folder else []
        places = [last_place(sha256), *(folder / name for folder in [*folders, Path()])]
        return next((p for p in places if p and p.is_file() and fingerprint(p) == sha256), None)

    @cached_property
    def parser(self) -> Parser:
        identity = self._blueprint.parser
        if identity["kind"] == "spacy":
            if identity.get("scheme") != SCHEME:
                raise InputError(f"unknown scheme of trees {identity.get('scheme')}: upgrade rlstm")
            return self._pipeline(identity)
        if not self._named:
            raise InputError(
                "the model was trained on parsed trees, and cannot read plain text. Give it trees "
                "of the same kind (CoNLL-U), or name a --parser that makes such trees"
            )
        kinds = {name.partition(":")[0] for name in self._relations.names}
        lacking = kinds - {name.partition(":")[0] for name in self._named.relations}
        if self._blueprint.recipe.scheme == "universal":
            lacking -= {"cop", "iobj", "discourse"}  # The conversion makes these.
        if len(lacking) > 0.1 * len(kinds):
            raise InputError(
                f"--parser {self._named.identity['name']} follows another scheme than the model's "
                f"training trees did: it has no {', '.join(sorted(lacking)[:5])}"
            )
        return self._named

    def _pipeline(self, identity: Mapping[str, Any]) -> Parser:
        """The spaCy pipeline with that fingerprint: where it last was, or by its name."""
        sha256, found = identity["sha256"], None
        for name in filter(None, [last_place(sha256), identity["name"]]):
            if sha256 in self._pipelines:
                break
            if name == pipelines.DEFAULT or pipelines.is_installed(str(name)):
                self.offer(found := Parser(str(name)))
        if sha256 in self._pipelines:
            if self._pipelines[sha256] is self._named:
                note_place(sha256, self._named.folder)
            return self._pipelines[sha256]
        here = f", not the {_named(found.identity)} that is here" if found else ""
        raise InputError(
            f"the model needs the spaCy pipeline {_named(identity)}{here}. "
            "Install it, or name its folder with --parser"
        )


def _same(option: str, trained: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    if trained.get("sha256") != given.get("sha256"):
        raise InputError(
            f"--{option} is {_named(given)}, but the model was trained with {_named(trained)}. "
            "Its results would be wrong"
        )


def _named(identity: Mapping[str, Any]) -> str:
    name = " ".join(identity[key] for key in ("name", "version") if key in identity)
    return f"{name} (fingerprint {identity['sha256'][:8]})" if "sha256" in identity else name
