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
from rlstm.training.embedding import Lookup
from rlstm.training.headwords import Headwords
from rlstm.training.models import MODELS
from rlstm.training.predictor import Batch, Predictor
from rlstm.training.targets import Labels


class _Every:
    def __contains__(self, _: object) -> bool:
        return True


class _Sentence:
    """One graph, whose words are renamed to their numbers so that every result can be traced.

    Attributes:
        vectors: the sentence's, and then for each word the sentence's without that word's input.
        phrases: the vector of each phrase, by its (start, stop).
        gates: the share of each edge's hidden state that its relation gate lets through.
    """

    def __init__(self, predictor: Predictor, graph: DAG, lookup: Lookup) -> None:
        if len(graph.edges) > MAX_EDGES:
            raise InputError(f"explain takes up to {MAX_EDGES} words or edges a sentence")
        self._predictor, self.graph, xp = predictor, graph, predictor.backend.xp
        x = predictor.embedding.read(*predictor.embedding.find(graph.words, lookup))
        self._x = xp.concatenate([xp.zeros_like(x[:1]), x])  # Word 0 is a word left out.
        self.vectors = predictor.encode(self._batch(range(len(graph) + 1))[1])
        forest, batch = self._batch([0], _Every())
        spans = [(int(words[0]) - 1, int(words[-1])) for words in forest.phrases[0]]
        self.phrases = dict(zip(spans, predictor.encode(batch), strict=True))
        self.gates = self._gates() if MODELS[predictor.blueprint.recipe.model].is_gated else {}

    def _batch(self, left_out: Sequence[int], wanted: Any = ()) -> tuple[Forest, Batch]:
        predictor, graphs = self._predictor, [copy.copy(self.graph) for _ in left_out]
        for graph, gap in zip(graphs, left_out, strict=True):
            graph.words = tuple(str(0 if t == gap else t) for t in range(1, len(graph) + 1))
        forest = Forest(graphs, predictor.edges, True, predictor.shape, wanted)
        schedule, inputs = forest.batch(np.arange(len(graphs)), predictor.backend)
        words = np.array(forest.words, int)[inputs]
        return forest, Batch(schedule, self._x.take(predictor.backend.xp.asarray(words), 0), words)

    def _gates(self) -> dict[Edge, float]:
        """|h| with the gate, over |h| with r = 1."""
        (schedule, x, words), encoder = self._batch([0])[1], self._predictor.encoder
        backend, layout = schedule.backend, schedule.layout
        (h, state), _ = encoder.states(schedule, x)
        children = [s.take(schedule.child, axis=0) for s in state]
        (h_open, _), _ = encoder.cell.edge(children, backend.xp.ones(h.shape, h.dtype))
        passed, whole = (np.linalg.norm(backend.to_host(y), axis=1) for y in (h, h_open))
        keys = zip(words[layout.input[layout.child]], layout.relation, strict=True)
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

    def _log_p(self, *vectors: Array, classes: int) -> Array:
        logits, _ = self._predictor.head.forward(*vectors)
        return log_softmax(self._predictor.backend.to_host(logits)[:, :classes].astype(np.float64))

    def _of_the_answer(self, parts: list[_Sentence]) -> list[Array]:
        contributions = []
        for varied in parts:
            vectors = (part.vectors if part is varied else part.vectors[:1] for part in parts)
            log_p = self._log_p(*vectors, classes=self._target.answers)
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
        p = np.exp(self._log_p(h[None], classes=target.answers if is_whole else target.K))
        if isinstance(target, Labels):
            return (target.names + target.unsaid)[p.argmax()], float(p.max())
        return target.decode(p)[0], None
