"""The relation-gated LSTM and the Typed Dependency Tree-LSTM, by hand, on NumPy or CuPy."""

from rlstm.drawing.graphs import draw
from rlstm.errors import InputError
from rlstm.network.encoder import TreeLSTM
from rlstm.network.gradcheck import GradientError, check_backprop, check_cell, check_gradients
from rlstm.structure.graph import DAG, Tree
from rlstm.structure.relations import Relations

__version__ = "0.1.0"

__all__ = [
    "DAG",
    "GradientError",
    "InputError",
    "Relations",
    "Tree",
    "TreeLSTM",
    "check_backprop",
    "check_cell",
    "check_gradients",
    "draw",
]
