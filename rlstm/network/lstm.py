"""The relation-gated child-sum LSTM cell (eq. 3 and 6), forward and backward.

A node's state is (c, o). The hidden state belongs to an edge, so a node with two parents has
two (figure 6). On a chain this is the R-LSTM of eq. 3. With r = 1 it is the Dependency
Tree-LSTM of eq. 2, and on a chain the LSTM of eq. 1.

``a`` is a gate's weighted sum, before its activation. ``dv`` is the loss's gradient at ``v``.
"""

import numpy as np

from rlstm.backend import Array, xp_of
from rlstm.network.activations import sigmoid, tanh
from rlstm.network.engine import Arrays, Cell, EdgeBackprop, LeafBackprop, NodeBackprop
from rlstm.network.fusion import fused
from rlstm.network.linear import Linear, Recurrent
from rlstm.structure.schedule import Groups


class RelationGatedLSTM(Cell):
    replayable = True

    def __init__(self, n: int, d: int, rng: np.random.Generator) -> None:
        self.W = Linear(n, d, rng, ["W_i", "W_o", "W_u", "W_f"], ["b_i", "b_o", "b_u", "b_f"])
        self.U = Recurrent(d, rng, ["U_i", "U_o", "U_u"])
        self.U_f = Recurrent(d, rng, "U_f")

    @fused
    def leaf(self, Wx: Array) -> tuple[Arrays, LeafBackprop]:
        """Eq. 6 without its sums over children. ``node`` adds those."""
        i = sigmoid(Wx[0])
        o = sigmoid(Wx[1])
        u = tanh(Wx[2])
        c = i * u

        def backprop(dstate: Arrays) -> Arrays:
            dc, do = dstate
            da_i = dc * u * i * (1 - i)
            da_o = do * o * (1 - o)
            da_u = dc * i * (1 - u * u)
            return da_i, da_o, da_u

        return (c, o), backprop

    def node(self, Wx: Array, message: Arrays, parent: Groups) -> tuple[Arrays, NodeBackprop]:
        """Eq. 6, up to c_t. An array named ``_k`` has a row for each child, not each node."""
        h_k, c_k = message
        h_C = parent.sum(h_k)
        (iu, o), back_iou = self.leaf(Wx[:3] + self.U(h_C))
        f_k = sigmoid(parent.spread(Wx[3]) + self.U_f(h_k))
        c = iu + parent.sum(f_k * c_k)

        def backprop(dstate: Arrays) -> tuple[Arrays, Arrays]:
            dc, _ = dstate
            da_iou = xp_of(dc).stack(back_iou(dstate))
            dc_k = parent.spread(dc) * f_k
            da_f = dc_k * c_k * (1 - f_k)
            dh_C = self.U.backward(h_C, da_iou)
            dh_k = parent.spread(dh_C) + self.U_f.backward(h_k, da_f)
            return (*da_iou, parent.sum(da_f)), (dh_k, dc_k)

        return (c, o), backprop

    @fused
    def edge(self, state: Arrays, r: Array) -> tuple[Arrays, EdgeBackprop]:
        """Eq. 3: h = o * tanh(c * r). The cell state passes to the parent unchanged."""
        c, o = state
        squashed = tanh(c * r)
        h = o * squashed

        def backprop(dmessage: Arrays) -> tuple[Arrays, Array]:
            dh, dc_from_parent = dmessage
            do = dh * squashed
            dcr = dh * o * (1 - squashed * squashed)
            dc = dcr * r + dc_from_parent
            dr = dcr * c
            return (dc, do), dr

        return (h, c), backprop
