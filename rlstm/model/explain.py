"""What each word, relation and phrase of one input did to a model's answer."""

import copy
import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from rlstm.backend import Array
from rlstm.drawing.graphs import MAX_EDGES
from rlstm.drawing.outline import Panel, Word, draw_outline
from rlstm.drawing.picture import Picture
from rlstm.errors import InputError
from rlstm.model.search import cosine
from rlstm.network.losses import log_softmax
from rlstm.structure import shapes
from rlstm.structure.forest import Forest
from rlstm.structure.graph import DAG, Edge
from rlstm.training.batches import Prepared
from rlstm.training.embedding import Lookup
from rlstm.training.headwords import Headwords
from rlstm.training.models import MODELS
from rlstm.training.predictor import Predictor
from rlstm.training.targets import Labels


class _Every:
    def __contains__(self, _: object) -> bool:
        return True


class _Numbered(str):
    """A word that knows its place in the sentence, so that a phrase can be traced."""

    place: int


_LEFT_OUT = "\0"  # before a word, it makes the vector zero


class _Sentence:
    """One graph, and what the model makes of its parts.

    Attributes:
        variants: the graph, and then for each word the graph without that word's input.
        vectors: theirs.
        phrases: the vector of each phrase, by its (start, stop).
        gates: the share of each edge's hidden state that its relation gate lets through.
    """

    def __init__(self, predictor: Predictor, graph: DAG, lookup: Lookup) -> None:
        if len(graph.edges) > MAX_EDGES:
            raise InputError(f"explain takes up to {MAX_EDGES} words or edges a sentence")
        self._predictor, self.graph, self._lookup = predictor, graph, lookup
        words = tuple(map(_Numbered, graph.words))
        self.variants = [copy.copy(graph) for _ in range(len(graph) + 1)]
        self.variants[0].words = words
        for j, word in enumerate(words):
            word.place, self.variants[j + 1].words = (
                j,
                (*words[:j], _LEFT_OUT + word, *words[j + 1 :]),
            )
        self.vectors = predictor.encode(self.prepared(self.variants).batch())
        whole = self.prepared(self.variants[:1], wanted=_Every())
        phrases: Any = whole.forest.phrases[0]
        spans = [(own[0].place, own[-1].place + 1) for own in phrases]
        self.phrases = dict(zip(spans, predictor.encode(whole.batch()), strict=True))
        self.gates = {}
        if MODELS[predictor.blueprint.recipe.model].is_gated:
            each = list(map(self._gates, predictor.members))
            self.gates = {edge: float(np.mean([own[edge] for own in each])) for edge in each[0]}

    def prepared(self, graphs: Sequence[DAG], arity: int = 1, wanted: Any = ()) -> Prepared:
        return Prepared(self._predictor, graphs, arity, self._vectors_of, wanted, self._rarity)

    def _rarity(self, word: str) -> float:
        return self._predictor.blueprint.rarity(word.removeprefix(_LEFT_OUT))

    def _vectors_of(self, words: Sequence[str]) -> Array:
        table = np.zeros((len(words), self._predictor.blueprint.vectors["width"]), np.float32)
        if real := [j for j, word in enumerate(words) if not word.startswith(_LEFT_OUT)]:
            table[real] = self._lookup([str(words[j]) for j in real])
        return table

    def _gates(self, predictor: Predictor) -> dict[Edge, float]:
        """|h| with the gate, over |h| with r = 1."""
        backend, encoder, embedding = predictor.backend, predictor.encoder, predictor.embedding
        forest = Forest([self.graph], predictor.edges, shape=predictor.shape)
        schedule, _ = forest.batch(np.arange(1), backend)
        x = embedding.read(*embedding.find(forest.words, self._lookup))
        (h, state), _ = encoder.states(schedule, x)
        children = [s.take(schedule.child, axis=0) for s in state]
        (h_open, _), _ = encoder.cell.edge(children, backend.xp.ones(h.shape, h.dtype))
        passed, whole = (np.linalg.norm(backend.to_host(y), axis=1) for y in (h, h_open))
        layout = schedule.layout
        keys = zip(1 + layout.input[layout.child], layout.relation, strict=True)
        shares = dict(zip(keys, (passed / np.maximum(whole, 1e-30)).tolist(), strict=True))
        found = {e: (e.child, encoder.relations.index(e.relation)) for e in self.graph.edges}
        return {edge: shares[key] for edge, key in found.items() if key in shares}


class Explanation:
    """It shows as a picture in a notebook, and ``save`` writes that as PNG or SVG.

    Attributes:
        prediction: the model's score, label or word. One sentence of a model of pairs has none.
        sentences: for each, a list of its words with what was measured of them.
    """

    def __init__(self, predictor: Predictor, graphs: Sequence[DAG], lookup: Lookup) -> None:
        self._predictor, self._graphs, self._target = predictor, graphs, predictor.blueprint.target
        self.prediction: Any = None
        with predictor.backend.tuned(1, predictor.width):
            parts = [_Sentence(predictor, graph, lookup) for graph in graphs]
            if len(parts) == 1 and isinstance(self._target, Headwords):
                contributions = self._of_the_word(parts[0], self._target)
            elif len(parts) == predictor.blueprint.arity:
                contributions = self._of_the_answer(parts)
            else:
                contributions = self._of_the_vectors(parts)
            self.sentences = list(map(self._words, parts, contributions))

    def __repr__(self) -> str:
        return f"<Explanation of {' / '.join(graph.text for graph in self._graphs)!r}>"

    def save(self, path: str | Path) -> None:
        self.picture.save(path)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.picture._repr_mimebundle_(**options)

    @cached_property
    def picture(self) -> Picture:
        notes = [f"contribution: {self._measure} if the word's vector is set to zero"]
        if any(word.gates for word in self.sentences[0]):
            notes.append(
                "gate: the share of the word's hidden state that its relation lets through"
            )
        if self._predictor.shape in (shapes.chain, shapes.both_chains, shapes.comb, shapes.bag):
            notes.append("This model does not follow the arcs.")
        panels = map(Panel, self._graphs, self.sentences)
        labels = self._target.names if isinstance(self._target, Labels) else ()
        return draw_outline(list(panels), self._title, notes, labels)

    def _log_p(self, logits: Array, classes: int) -> Array:
        return log_softmax(self._predictor.backend.to_host(logits)[:, :classes].astype(np.float64))

    def _of_the_answer(self, parts: list[_Sentence]) -> list[Array]:
        contributions = []
        for varied in parts:
            n = len(varied.variants)
            graphs = [g for p in parts for g in (p.variants if p is varied else [p.graph] * n)]
            logits = self._predictor.logits(varied.prepared(graphs, len(parts)).batch())
            log_p = self._log_p(logits, self._target.answers)
            answers = self._target.decode(np.exp(log_p))
            self.prediction = answers[0]
            if isinstance(self._target, Labels):
                k = log_p[0].argmax()  # Odds go on moving where a probability is stuck near 1.
                y = log_p[:, k] - np.logaddexp.reduce(np.delete(log_p, k, axis=1), axis=1)
                self._title = f"{answers[0]}, with probability {math.exp(log_p[0, k]):.2f}"
                self._measure = "how far the log-odds of this answer fall"
            else:
                y = np.array(answers)
                self._title, self._measure = f"score {answers[0]:.3g}", "how far the score falls"
            contributions.append(y[0] - y[1:])
        return contributions

    def _of_the_word(self, part: _Sentence, target: Headwords) -> list[Array]:
        h = self._predictor.backend.to_host(part.vectors)
        (self.prediction,) = target.decode(h[:1])
        y = cosine(target.encode([self.prediction]), h)
        self._title = f"{self.prediction}, with cosine {y[0]:.2f}"
        self._measure = "how far the cosine falls"
        return [y[0] - y[1:]]

    def _of_the_vectors(self, parts: list[_Sentence]) -> list[Array]:
        h = [self._predictor.backend.to_host(part.vectors) for part in parts]
        self._title, self._measure = "the sentence's vector", "the cosine distance that it moves"
        if len(h) == 2:
            self.prediction = float(cosine(h[0][0], h[1][0]))
            self._title, self._measure = f"cosine {self.prediction:.2f}", "how far the cosine falls"
        y = [cosine(other[0], own) for own, other in zip(h, h[::-1], strict=True)]
        return [own[0] - own[1:] for own in y]

    def _words(self, part: _Sentence, contributions: Array) -> list[Word]:
        graph, spans = part.graph, shapes.subtree_spans(part.graph)
        words = []
        for t, (word, contribution) in enumerate(zip(graph.words, contributions, strict=True), 1):
            edges, is_root = [e for e in graph.edges if e.child == t], t == graph.root.child
            gates = tuple(part.gates[edge] for edge in edges if edge in part.gates)
            own = (word, tuple(edge.relation for edge in edges), gates, float(contribution))
            span = (0, len(graph)) if is_root else spans[t]
            if self._predictor.blueprint.head == "single" and span and span in part.phrases:
                phrase = " ".join(graph.words[slice(*span)])
                words.append(Word(*own, phrase, *self._answer(part.phrases[span], is_root)))
            else:
                words.append(Word(*own))
        return words

    def _answer(self, h: Array, is_whole: bool) -> tuple[Any, float | None]:
        """Unlike a whole sentence, a phrase may get a class such as neutral."""
        target = self._target
        logits = self._predictor.compare(h[None])
        p = np.exp(self._log_p(logits, target.answers if is_whole else target.K))
        if isinstance(target, Labels):
            return (target.names + target.unsaid)[p.argmax()], float(p.max())
        return target.decode(p)[0], None
