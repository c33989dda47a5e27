"""The encoders behind ``--model``: each is a shape for the sentence, and a layer to run over it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlstm.baselines.binary import BinaryLSTM
from rlstm.baselines.departures import CellReadout, WithoutOutputGate
from rlstm.baselines.gru import GRU
from rlstm.baselines.mean import Mean
from rlstm.baselines.rnn import RecursiveNet
from rlstm.baselines.stacked import Stacked
from rlstm.network.encoder import TreeLSTM
from rlstm.structure import shapes
from rlstm.structure.relations import Relations


class Parts(NamedTuple):
    """What an encoder is built from."""

    n: int
    d: int
    rng: np.random.Generator
    relations: Relations
    recipe: Any


def _lstm(parts: Parts) -> TreeLSTM:
    n, d, rng, relations, recipe = parts
    cell = WithoutOutputGate(n, d, rng) if recipe.output_gate == "off" else None
    encoder = CellReadout if recipe.readout == "cell" else TreeLSTM
    return encoder(n, d, rng, relations, recipe.g, recipe.relation_spread, cell)


def _with_cell(cell: Callable[..., Any]) -> Callable[[Parts], TreeLSTM]:
    return lambda p: TreeLSTM(p.n, p.d, p.rng, cell=cell(p.n, p.d, p.rng))


def _recursive(p: Parts) -> TreeLSTM:
    return TreeLSTM(p.n, p.d, p.rng, cell=RecursiveNet(p.n, p.d, p.rng, len(p.relations)))


def _stacked(p: Parts) -> Stacked:
    return Stacked(p.n, p.d, p.rng)


class Encoder(NamedTuple):
    shape: shapes.Shape
    build: Callable[[Parts], Any]
    edges: str | None = None
    """What the kinds of edge are: ``relations``, ``positions``, or all alike."""
    states: int = 1
    """How many states of width d make up a sentence's vector; 0 for a word vector's width."""

    @property
    def is_lstm(self) -> bool:
        """Whether it is eq. 6, with or without the gate."""
        return self.build is _lstm

    @property
    def is_binary(self) -> bool:
        return self.shape in (shapes.binary, shapes.comb)

    @property
    def gives_words(self) -> bool:
        """Whether each word has a state of its own, to pool or align."""
        return self.shape is shapes.dependency

    @property
    def learns_from_phrases(self) -> bool:
        """A bag cannot tell a sentence from a word, and would call every sentence neutral."""
        return self.shape is not shapes.bag

    @property
    def is_gated(self) -> bool:
        return self.is_lstm and self.edges == "relations"


MODELS = {
    "typed": Encoder(shapes.dependency, _lstm, "relations"),
    "untyped": Encoder(shapes.dependency, _lstm),
    "constituency": Encoder(shapes.binary, _with_cell(BinaryLSTM)),
    "treedict": Encoder(shapes.binary, _with_cell(BinaryLSTM)),  # the same, as its paper calls it
    "treedict-seq": Encoder(shapes.comb, _with_cell(BinaryLSTM)),
    "rlstm": Encoder(shapes.chain, _lstm, "relations"),
    "lstm": Encoder(shapes.chain, _lstm),
    "bilstm": Encoder(shapes.both_chains, _lstm, states=2),
    "lstm2": Encoder(shapes.chain, _stacked, states=2),
    "bilstm2": Encoder(shapes.both_chains, _stacked, states=4),
    "gru": Encoder(shapes.chain, _with_cell(GRU)),
    "dt-gru": Encoder(shapes.dependency, _with_cell(GRU)),
    "dt-rnn": Encoder(shapes.positional, _recursive, "positions"),
    "sdt-rnn": Encoder(shapes.dependency, _recursive, "relations"),
    "mean": Encoder(shapes.bag, lambda parts: Mean(), states=0),
}
