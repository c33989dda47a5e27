"""The relation-gated LSTM and the Typed Dependency Tree-LSTM, by hand, on NumPy or CuPy."""

from rlstm.drawing.graphs import draw
from rlstm.errors import InputError
from rlstm.experiment.fit import fit
from rlstm.model.model import Model, load
from rlstm.network.encoder import TreeLSTM
from rlstm.network.gradcheck import GradientError, check_backprop, check_cell, check_gradients
from rlstm.parallel import workers
from rlstm.structure.graph import DAG, Tree
from rlstm.structure.relations import Relations
from rlstm.version import __version__

__all__ = [
    "DAG",
    "GradientError",
    "InputError",
    "Model",
    "Relations",
    "Tree",
    "TreeLSTM",
    "__version__",
    "check_backprop",
    "check_cell",
    "check_gradients",
    "draw",
    "fit",
    "load",
    "workers",
]
