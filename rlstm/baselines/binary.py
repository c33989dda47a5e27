"""The constituency Tree-LSTM of Tai et al. (2015): two ordered children, and two forget gates.

Only leaves read a word. A leaf, and what an edge carries, are as in the child-sum cell.
"""

import numpy as np

from rlstm.backend import Array, xp_of
from rlstm.network.activations import sigmoid, tanh
from rlstm.network.engine import Arrays, EdgeBackprop, NodeBackprop
from rlstm.network.linear import Linear, Recurrent
from rlstm.network.lstm import RelationGatedLSTM
from rlstm.network.parameters import Parameter
from rlstm.structure.schedule import Groups

_GATES = ["i", "o", "u", "f1", "f2"]


class BinaryLSTM(RelationGatedLSTM):
    def __init__(self, n: int, d: int, rng: np.random.Generator) -> None:
        self.W = Linear(n, d, rng, ["W_i", "W_o", "W_u"], ["b_i", "b_o", "b_u"])
        self.U = Recurrent(d, rng, [f"U_{gate}" for gate in _GATES], children=2)
        self.b = Parameter.uniform(rng, 2 * d, (d,), [f"b_inner_{gate}" for gate in _GATES])

    def node(self, Wx: Array, message: Arrays, parent: Groups) -> tuple[Arrays, NodeBackprop]:
        h_k, c_k = message  # The rows alternate: a left child, then its right sibling.
        xp, d = xp_of(h_k), h_k.shape[1]
        h_12, c_12 = h_k.reshape(-1, 2 * d), c_k.reshape(-1, 2, d).swapaxes(0, 1)
        a = self.U(h_12)
        a += self.b.value[:, None]
        (iu, o), back_iou = self.leaf(a[:3])
        f_12 = sigmoid(a[3:])
        kept = f_12 * c_12
        c = iu + kept[0] + kept[1]

        def backprop(dstate: Arrays) -> tuple[Arrays, Arrays]:
            dc, _ = dstate
            da = xp.stack([*back_iou(dstate), *(dc * kept * (1 - f_12))])
            self.b.grad += da.sum(axis=1)
            dh_k = self.U.backward(h_12, da).reshape(-1, d)
            return (), (dh_k, (dc * f_12).swapaxes(0, 1).reshape(-1, d))

        return (c, o), backprop

    def edge(self, state: Arrays, r: Array) -> tuple[Arrays, EdgeBackprop]:
        """h = o * tanh(c): there is no relation gate."""
        c, o = state
        squashed = tanh(c)

        def backprop(dmessage: Arrays) -> tuple[Arrays, float]:
            dh, dc = dmessage
            return (dh * o * (1 - squashed * squashed) + dc, dh * squashed), 0.0

        return (o * squashed, c), backprop
