"""The child-sum GRU (DT-GRU), which on a chain is the ordinary GRU.

h_C = sum of h_k                        z = σ(W_z x + U_z h_C + b_z)
q_k = σ(W_q x + U_q h_k + b_q)          u = tanh(W_u x + U_u (sum of q_k * h_k) + b_u)
h = z * h_C + (1 - z) * u               q is the reset gate, since r is taken.
"""

import numpy as np

from rlstm.backend import Array
from rlstm.network.activations import sigmoid, tanh
from rlstm.network.engine import Arrays, Cell, EdgeBackprop, LeafBackprop, NodeBackprop
from rlstm.network.linear import Linear, Recurrent
from rlstm.structure.schedule import Groups


class GRU(Cell):
    replayable = True

    def __init__(self, n: int, d: int, rng: np.random.Generator) -> None:
        self.W = Linear(n, d, rng, ["W_z", "W_u", "W_q"], ["b_z", "b_u", "b_q"])
        self.U_z, self.U_u, self.U_q = (Recurrent(d, rng, f"U_{gate}") for gate in "zuq")

    def leaf(self, Wx: Array) -> tuple[Arrays, LeafBackprop]:
        state, back = _blend(Wx[0], Wx[1], 0.0)
        return state, lambda dstate: back(dstate)[:2]

    def node(self, Wx: Array, message: Arrays, parent: Groups) -> tuple[Arrays, NodeBackprop]:
        (h_k,) = message
        h_C = parent.sum(h_k)
        q_k = sigmoid(parent.spread(Wx[2]) + self.U_q(h_k))
        reset = parent.sum(q_k * h_k)
        state, back_blend = _blend(Wx[0] + self.U_z(h_C), Wx[1] + self.U_u(reset), h_C)

        def backprop(dstate: Arrays) -> tuple[Arrays, Arrays]:
            da_z, da_u, dh_C = back_blend(dstate)
            dreset_k = parent.spread(self.U_u.backward(reset, da_u))
            da_q = dreset_k * h_k * q_k * (1 - q_k)
            dh_k = parent.spread(dh_C + self.U_z.backward(h_C, da_z)) + dreset_k * q_k
            return (da_z, da_u, parent.sum(da_q)), (dh_k + self.U_q.backward(h_k, da_q),)

        return state, backprop

    def edge(self, state: Arrays, r: Array) -> tuple[Arrays, EdgeBackprop]:
        return state, lambda dmessage: (dmessage, 0.0)


def _blend(a_z: Array, a_u: Array, h_C: Array | float) -> tuple[Arrays, LeafBackprop]:
    z, u = sigmoid(a_z), tanh(a_u)

    def backprop(dstate: Arrays) -> Arrays:
        (dh,) = dstate
        return dh * (h_C - u) * z * (1 - z), dh * (1 - z) * (1 - u * u), dh * z

    return (z * h_C + (1 - z) * u,), backprop
