"""Dependency trees and word vectors from a spaCy pipeline, which is loaded only on a cache miss."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from rlstm.backend import Array
from rlstm.data import pipelines
from rlstm.data.cache import cached, digest, fingerprint
from rlstm.errors import InputError
from rlstm.progress import bar, log
from rlstm.structure.graph import MAX_WORDS, ROOT, Tree

SCHEME = "spacy-1"
"""Names the way in which a text becomes a tree. A change to that way needs a new name."""

MAX_LETTERS = 200_000

_UNUSED = ["attribute_ruler", "lemmatizer", "morphologizer", "ner", "senter", "tagger"]


class Parser:
    """A spaCy pipeline, by name or folder.

    Attributes:
        identity: its name and version, and a fingerprint of all its files.
    """

    def __init__(self, name: str = pipelines.DEFAULT) -> None:
        self._folder = folder = pipelines.locate(name)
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
        log.info("Loading %s", self.identity["name"])
        try:
            import spacy

            return spacy.load(self._folder, exclude=_UNUSED)
        except (ImportError, OSError, ValueError) as error:
            raise InputError(
                f"cannot load the spaCy pipeline in {self._folder}: {error}. "
                "Parsed trees (--data) with a file of vectors (--vectors) need no spaCy"
            ) from error

    def parse(self, texts: Sequence[str]) -> list[Tree]:
        """One tree for each text, however many sentences it holds."""
        texts = [" ".join(text.split()) for text in texts]  # spaCy makes words of other whitespace
        for number, text in enumerate(texts, 1):
            if not text:
                raise InputError(f"text {number} is empty")
            if text.count(" ") >= MAX_WORDS or len(text) > MAX_LETTERS:
                raise InputError(
                    f"the text {text[:60]!r}... is over the limit of {MAX_WORDS:,} words or "
                    f"{MAX_LETTERS:,} letters"
                )
        distinct = sorted(set(texts))
        entry = cached("parses", (SCHEME, self.identity, distinct), lambda: self._parse(distinct))
        trees = {text: Tree(*row) for text, row in zip(distinct, json.loads(entry), strict=True)}
        return [trees[text] for text in texts]

    def _parse(self, texts: list[str]) -> bytes:
        rows = []
        docs = self._nlp.pipe(texts, batch_size=256)
        for doc in bar(docs, total=len(texts), desc="Parsing", unit=" sentences"):
            if not doc.has_annotation("DEP"):
                raise InputError(f"--parser {self.identity['name']} has no dependency parser")
            heads = [ROOT if word.head.i == word.i else word.head.i + 1 for word in doc]
            rows.append(([word.text for word in doc], heads, [word.dep_ for word in doc]))
        return json.dumps(rows).encode("utf-8")

    def find_vectors(self, words: Iterable[str]) -> dict[str, Array]:
        """The vectors of those words that have one."""
        vocab = self._nlp.vocab
        return {word: vocab.get_vector(word) for word in words if vocab.has_vector(word)}
