"""Dependency trees and word vectors from a spaCy pipeline, which is loaded only when needed."""

import gc
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from rlstm import parallel
from rlstm.backend import Array
from rlstm.data import pipelines
from rlstm.data.cache import cached, digest, fingerprint
from rlstm.data.sentences import chunks, clean_text, doc_columns
from rlstm.errors import InputError
from rlstm.memory import without_cycles
from rlstm.progress import bar, log
from rlstm.structure.graph import Tree

type Columns = tuple[list[str], list[int], list[str]]

SCHEME = "spacy-1"
"""Names the way in which a text becomes a tree. A change to that way needs a new name."""

_UNUSED = ["attribute_ruler", "lemmatizer", "morphologizer", "ner", "senter", "tagger"]
_BATCH = 8_000  # letters


class Parser:
    """A spaCy pipeline, by name or folder.

    Attributes:
        identity: its name and version, and a fingerprint of all its files.
    """

    def __init__(self, name: str = pipelines.DEFAULT) -> None:
        self.folder = folder = pipelines.locate(name)
        try:
            meta = json.loads((folder / "meta.json").read_text(encoding="utf-8"))
            name, version = f"{meta['lang']}_{meta['name']}", meta["version"]
        except (ValueError, KeyError) as error:
            raise InputError(f"{folder / 'meta.json'} is damaged ({error!r})") from error
        files = sorted(
            (path.relative_to(folder).as_posix(), fingerprint(path))
            for path in folder.rglob("*")
            if path.is_file() and not path.name.startswith(".") and path.suffix != ".part"
        )
        self.identity = {"kind": "spacy", "name": name, "version": version, "sha256": digest(files)}

    @cached_property
    def _nlp(self) -> Any:
        return _load(self.folder, self.identity["sha256"])

    @cached_property
    def vocab(self) -> Any:
        """Whoever has this pipeline loaded already may set it, and save a second copy."""
        return self._nlp.vocab

    def unload(self) -> None:
        """Give its memory back. It is loaded again if it is needed."""
        for name in "_nlp", "vocab":
            vars(self).pop(name, None)
        _load.cache_clear()
        gc.collect()

    @property
    def relations(self) -> list[str]:
        """Those that it can give."""
        parsers = [pipe for _, pipe in self._nlp.pipeline if hasattr(pipe, "moves")]
        return [label.lower() for pipe in parsers for label in pipe.labels]

    def parse(self, texts: Sequence[str]) -> list[Tree]:
        """One tree for each text, however many sentences it holds. The trees are cached."""
        texts = [clean_text(text, f"text {number}") for number, text in enumerate(texts, 1)]
        return self._cached(texts)

    def parse_words(self, sentences: Sequence[tuple[str, ...]]) -> list[Tree]:
        """The same for sentences that are split into words already, which it keeps."""
        return self._cached(sentences)

    def _cached(self, texts: Sequence[Any]) -> list[Tree]:
        distinct = sorted(set(texts))

        def build() -> bytes:
            rows = self._columns(distinct)
            rows = bar(rows, total=len(distinct), desc="Parsing", unit=" sentences")
            return json.dumps(list(rows)).encode("utf-8")

        rows = cached("parses", (SCHEME, self.identity, distinct), build)
        with without_cycles():
            trees = {t: Tree(*row) for t, row in zip(distinct, json.loads(rows), strict=True)}
        return [trees[text] for text in texts]

    def parse_now(self, texts: Sequence[str]) -> list[Tree]:
        """The trees of texts that ``clean_text`` has passed, leaving nothing in the cache."""
        distinct = sorted(set(texts), key=len)
        trees = {t: Tree(*row) for t, row in zip(distinct, self._columns(distinct), strict=True)}
        return [trees[text] for text in texts]

    def _columns(self, texts: Iterable[Any]) -> Iterator[Columns]:
        batches = chunks(texts, lambda t: len(t if isinstance(t, str) else " ".join(t)), _BATCH)
        return chain.from_iterable(parallel.map(Parser._batch_columns, self, batches, 8))

    def _batch_columns(self, batch: list[Any]) -> list[Columns]:
        given = (text if isinstance(text, str) else self._one_sentence(text) for text in batch)
        docs = list(self._nlp.pipe(given, batch_size=len(batch)))
        if not all(doc.has_annotation("DEP") for doc in docs):
            raise InputError(f"--parser {self.identity['name']} has no dependency parser")
        return list(map(doc_columns, docs))

    def __reduce__(self) -> tuple[Any, ...]:
        return _found_again, (str(self.folder), self.identity)

    def _one_sentence(self, words: Sequence[str]) -> Any:
        from spacy.tokens import Doc

        return Doc(self._nlp.vocab, list(words), sent_starts=[j == 0 for j in range(len(words))])

    def find_vectors(self, words: Iterable[str]) -> dict[str, Array]:
        """The vectors of those words that have one."""
        vocab = self.vocab
        return {word: vocab.get_vector(word) for word in words if vocab.has_vector(word)}


def _found_again(folder: str, identity: dict[str, str]) -> Parser:
    """In another process, or on another machine, where it may have to be found by its name."""
    parser = Parser(folder if Path(folder).is_dir() else identity["name"])
    if parser.identity != identity:
        raise InputError(f"a worker has another copy of the pipeline {identity['name']}")
    return parser


@lru_cache(maxsize=1)  # Models and folds of a cross-validation share one copy.
def _load(folder: Path, sha256: str) -> Any:
    log.info("Loading %s", folder.name)
    try:
        import spacy

        return spacy.load(folder, exclude=_UNUSED)
    except (ImportError, OSError, ValueError) as error:
        raise InputError(
            f"cannot load the spaCy pipeline in {folder}: {error}. "
            "Parsed trees with a file of --vectors need no spaCy"
        ) from error
