"""What Python callers give as a sentence, a pair or a list of them, checked and made uniform."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from itertools import islice
from typing import Any

from rlstm.data.examples import Examples, Row
from rlstm.errors import InputError
from rlstm.structure.graph import DAG, MAX_WORDS, ROOT, Tree

MAX_LETTERS = 200_000


def clean_text(text: str, place: str) -> str:
    """The text with single spaces, since spaCy makes words of other whitespace."""
    if len(text) > MAX_LETTERS or len(words := text.split()) > MAX_WORDS:
        raise InputError(
            f"{place}: the text {text[:60]!r}... is over the limit of {MAX_WORDS:,} words or "
            f"{MAX_LETTERS:,} letters"
        )
    if not words:
        raise InputError(f"{place} is empty")
    try:
        text.encode("utf-8")
    except UnicodeEncodeError as error:
        raise InputError(f"{place}: the text is not valid Unicode ({error.reason})") from error
    return " ".join(words)


def is_doc(sentence: Any) -> bool:
    """Whether it is a spaCy ``Doc`` or ``Span``, which only a caller with spaCy can have."""
    tokens = sys.modules.get("spacy.tokens")
    return tokens is not None and isinstance(sentence, tokens.Doc | tokens.Span)


def is_sentence(thing: Any) -> bool:
    return isinstance(thing, str | DAG) or is_doc(thing)


def doc_columns(doc: Any) -> tuple[list[str], list[int], list[str]]:
    """The words, heads and relations of a ``Doc`` or ``Span``, without its whitespace tokens.

    A word whose head lies outside a span is a root of it.
    """
    tokens = [(token, text) for token in doc if not (text := token.text).isspace()]
    numbers = {token.i: t for t, (token, _) in enumerate(tokens, 1)}
    heads, relations = [], []
    for t, (token, _) in enumerate(tokens, 1):
        if (head := numbers.get(token.head.i)) is None:
            above = next((word for word in token.ancestors if not word.is_space), token)
            head = numbers.get(above.i, t)
        heads.append(ROOT if head == t else head)
        relations.append("root" if head == t else token.dep_)
    return [text for _, text in tokens], heads, relations


def text_or_graph(sentence: Any, place: str) -> str | DAG:
    """A clean text, which is yet to be parsed, or a graph."""
    if isinstance(sentence, DAG):
        return sentence
    if isinstance(sentence, str):
        return clean_text(sentence, place)
    if not is_doc(sentence):
        raise InputError(
            f"{place} is {sentence!r:.60}, not a string, a Tree or DAG, or a spaCy Doc or Span"
        )
    text = clean_text(sentence.text, place)
    return Tree(*doc_columns(sentence)) if all(token.dep for token in sentence) else text


def rows_of(inputs: Any, arity: int | None, noun: str = "input") -> Iterator[Row]:
    """The rows of a list, array or data frame of sentences or pairs.

    Each has ``arity`` sentences or, without it, as many as the first.
    """
    if is_sentence(inputs) or isinstance(inputs, Mapping | Set) or not isinstance(inputs, Iterable):
        wanted = {1: "sentences", 2: "pairs of sentences", None: "sentences or pairs"}[arity]
        raise InputError(f"expected a list of {wanted}, not {inputs!r:.60}: put it in a list")
    frame: Any = inputs
    for j, item in enumerate(frame.to_numpy() if hasattr(frame, "to_numpy") else frame):
        place = f"{noun} {j + 1} (index {j})"
        alone = is_sentence(item) or not isinstance(item, Iterable) or isinstance(item, Mapping)
        sentences = (item,) if alone else tuple(islice(item, 3))
        if len(sentences) not in ((arity,) if arity else (1, 2)):
            wanted = {1: "one sentence", 2: "a pair of sentences", None: "a sentence or a pair"}[
                arity
            ]
            raise InputError(f"{place} is {item!r:.60}, but {wanted} is expected")
        arity = len(sentences)
        yield Row(place, sentences)


def examples_of(inputs: Any, targets: Any, arity: int | None, noun: str = "input") -> Examples:
    """Inputs as ``rows_of`` takes them, with a list, array or series of their targets."""
    rows = list(rows_of(inputs, arity, noun))
    if isinstance(targets, str | Mapping | Set) or not isinstance(targets, Iterable):
        raise InputError(f"expected a list of targets, not {targets!r:.60}")
    column: Any = targets
    values = column.to_numpy() if hasattr(column, "to_numpy") else column
    values = [y.item() if getattr(y, "size", 0) == 1 else y for y in values]  # NumPy's to Python's
    if not rows or len(rows) != len(values):
        raise InputError(f"there are {len(rows)} {noun}s and {len(values)} targets")
    return Examples(rows).with_targets(values)


def chunks[Item](
    items: Iterable[Item], size: Callable[[Item], int], most: int
) -> Iterator[list[Item]]:
    """Consecutive items whose sizes add up to about ``most``."""
    chunk: list[Item] = []
    total = 0
    for item in items:
        chunk.append(item)
        total += size(item)
        if total >= most:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk
