"""The ``paper`` networks as a careful PyTorch user writes them, from the weights of one of rlstm's.

Nodes are sorted by height, so a level is one step. There is one input product for each batch, the
optimiser is fused, and word vectors get sparse gradients. Subtrees are not shared. A chain goes to
``torch.nn.LSTM`` as a packed sequence.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from rlstm.structure.brackets import brackets_of, spans
from rlstm.structure.graph import Tree
from rlstm.structure.shapes import subtree_spans
from rlstm.training.predictor import Predictor
from rlstm.training.task import Task

Arrays = tuple[np.ndarray, ...]


class Network:
    """A tree is arrays over its nodes: word, head (-1 at the root), kind of edge, and height."""

    def __init__(self, model: Predictor, device: str = "cpu") -> None:
        self.recipe, self.device = model.blueprint.recipe, device
        self.binary = self.recipe.model in ("constituency", "treedict")
        self.w = {}
        for name, part in model.parts.items():
            for p in part.parameters():
                stack = isinstance(p.symbols, list)
                value = p.value.reshape(-1, *p.value.shape[2:]) if stack else p.value
                key = f"{name}.{p.symbols[0] if stack else p.symbols}".removeprefix("encoder.")
                self.w[key] = torch.tensor(value, device=device, requires_grad=True)
        self.words = self.T(model.embedding.values).requires_grad_(self.recipe.word_lr > 0)
        self.row = {word: j for j, word in enumerate(model.blueprint.words)}
        self.kind = cache(model.edges.index)
        if self.recipe.model == "lstm":
            self._take_to_lstm(model.encoder.weights())

    def T(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    def _take_to_lstm(self, weights: dict[str, np.ndarray]) -> None:
        self.lstm = torch.nn.LSTM(self.words.shape[1], self.recipe.dim, device=self.device)
        self.lstm.bias_hh_l0.requires_grad_(False).zero_()
        self.w = {name: weight for name, weight in self.w.items() if "." in name}
        for symbol, weight in zip("WUb", self.lstm.parameters(), strict=False):
            weight.data[:] = self.T(np.concatenate([weights[f"{symbol}_{g}"] for g in "ifuo"]))
            self.w[symbol] = weight

    def arrays(self, tree: Tree) -> Arrays:
        n, words = len(tree), [self.row[word] for word in tree.words]
        if self.binary:  # Here "kind" is the side.
            head, kind, height = [-1] * (2 * n - 1), [0] * (2 * n - 1), [0] * n
            for node, (left, right) in enumerate(brackets_of(tree), n):
                head[left], head[right], kind[right] = node, node, 1
                height.append(1 + max(height[left], height[right]))
            words += [0] * (n - 1)
        else:
            head, height = [t - 1 for t in tree.heads], [0] * n
            kind = list(map(self.kind, tree.relations))
            for t in tree.order[:-1]:
                height[head[t - 1]] = max(height[head[t - 1]], height[t - 1] + 1)
        return tuple(np.array([words, head, kind, height]))

    @torch.inference_mode()
    def encode(self, trees: Sequence[Tree]) -> np.ndarray:
        chunks = (trees[start : start + 256] for start in range(0, len(trees), 256))
        return torch.cat([self.states(list(map(self.arrays, c))) for c in chunks]).cpu().numpy()

    def states(
        self, trees: Sequence[Arrays], wanted: np.ndarray | None = None, dropout: float = 0
    ) -> Tensor:
        """The hidden states of the ``wanted`` nodes, or else of the roots."""
        sizes = np.array([len(tree[0]) for tree in trees])
        word, head, kind, height = map(np.concatenate, zip(*trees, strict=True))
        if self.recipe.model == "lstm":
            return self._chains(word, sizes)
        root, head = head < 0, head + np.repeat(np.cumsum(sizes) - sizes, sizes)
        order = np.argsort(height, kind="stable")
        rank, counts = np.argsort(order), np.bincount(height)
        child, parent = rank[~root], rank[head[~root]]
        by_parent = np.lexsort((kind[~root], parent))
        child, parent, bounds = child[by_parent], parent[by_parent], np.r_[0, counts.cumsum()]
        arriving = np.diff(np.searchsorted(parent, bounds))
        edges = self.T(np.array([child, parent - np.repeat(bounds[:-1], arriving)]))
        levels = list(zip(*(row.split(arriving.tolist()) for row in edges), strict=True))
        read = order[: counts[0]] if self.binary else order
        x = F.dropout(F.embedding(self.T(word[read]), self.words, sparse=True), dropout)
        x = F.linear(x, self.w["W_i"], self.w["b_i"])
        H = self._binary(x, levels) if self.binary else self._typed(x, kind[order], counts, levels)
        return H.index_select(0, self.T(rank[root if wanted is None else wanted]))

    def _chains(self, word: np.ndarray, sizes: np.ndarray) -> Tensor:
        table = np.zeros((len(sizes), sizes.max()), np.int64)
        table[np.arange(sizes.max()) < sizes[:, None]] = word
        rows, *layout = pack_padded_sequence(self.T(table), sizes, True, enforce_sorted=False)
        return self.lstm(PackedSequence(F.embedding(rows, self.words, sparse=True), *layout))[1][0][
            0
        ]

    def _binary(self, x: Tensor, levels: list) -> Tensor:
        i, o, u = x.chunk(3, 1)
        C = torch.sigmoid(i) * torch.tanh(u)
        H, d = torch.sigmoid(o) * torch.tanh(C), C.shape[1]
        for k, _ in levels[1:]:
            a = F.linear(H.index_select(0, k).view(-1, 2 * d), self.w["U_i"], self.w["b_inner_i"])
            i, o, u, f = a.split([d, d, d, 2 * d], 1)
            left, right = (torch.sigmoid(f) * C.index_select(0, k).view(-1, 2 * d)).chunk(2, 1)
            c = torch.sigmoid(i) * torch.tanh(u) + left + right
            H, C = torch.cat([H, torch.sigmoid(o) * torch.tanh(c)]), torch.cat([C, c])
        return H

    def _typed(self, x: Tensor, relation: np.ndarray, counts: np.ndarray, levels: list) -> Tensor:
        w, d = self.w, len(self.w["b_r"])
        gates = F.embedding(self.T(relation), torch.sigmoid(w["W_r"].T + w["b_r"]))
        H = C = x.new_zeros(0, d)
        parts = zip(x.split(counts.tolist()), gates.split(counts.tolist()), levels, strict=True)
        for own, r, (k, p) in parts:
            (z, x_f), kept = own.split([3 * d, d], 1), 0
            if len(k):
                h_k, zero = H.index_select(0, k), x.new_zeros(len(own), d)
                z = z + F.linear(zero.index_add(0, p, h_k), w["U_i"])
                f = torch.sigmoid(x_f.index_select(0, p) + F.linear(h_k, w["U_f"]))
                kept = zero.index_add(0, p, f * C.index_select(0, k))
            i, o, u = z.chunk(3, 1)
            c = torch.sigmoid(i) * torch.tanh(u) + kept
            H, C = torch.cat([H, torch.sigmoid(o) * torch.tanh(c * r)]), torch.cat([C, c])
        return H


class Learner(Network):
    """The network with a task's training set, its head, its loss and its optimisers."""

    def __init__(self, model: Predictor, task: Task, device: str = "cpu") -> None:
        super().__init__(model, device)
        self.head, train, recipe = task.head, task.splits.train, self.recipe
        self.sides = [list(map(self.arrays, side)) for side in (train.a, train.b) if side]
        self.targets = self.T(task.target.encode(train.targets))
        self.labels = [self._labels(task, *row) for row in train.rows if task.phrases]
        kind = torch.optim.Adam if recipe.optimiser == "adam" else torch.optim.Adagrad
        fused = device == "cpu" or kind is torch.optim.Adam
        self.optimisers = [
            kind(self.w.values(), recipe.lr, weight_decay=recipe.l2, fused=fused or None)
        ]
        self.optimisers += [torch.optim.SGD([self.words], recipe.word_lr)] if recipe.word_lr else []

    def _labels(self, task: Task, place: str, trees: tuple[Tree], target: str) -> np.ndarray:
        """Each node's class, or -1."""
        (tree,) = trees
        if self.binary:
            spanned, root = spans(brackets_of(tree)), -1
        else:
            spanned, root = [s for _, s in sorted(subtree_spans(tree).items())], tree.root.child - 1
        names = [task.phrases.get(span and tree.words[slice(*span)]) for span in spanned]
        names[root], label = target, np.full(len(names), -1)
        label[[bool(name) for name in names]] = task.target.encode(list(filter(None, names)))
        return label

    def loss(self, rows: np.ndarray, noisy: bool = True) -> Tensor:
        trees, w = [side[j] for side in self.sides for j in rows], self.w
        if self.labels:
            label = np.concatenate([self.labels[j] for j in rows])
            h, wanted = self.states(trees, label >= 0), self.T(label[label >= 0])
        else:
            h, wanted = self.states(trees), self.targets[self.T(rows)]
        if self.head == "symmetric":
            return kl(self.compare(h, torch.sigmoid, 0), wanted)
        y = F.linear(F.dropout(h, noisy * self.recipe.dropout), w["head.W"], w["head.b"])
        if self.head == "projection":
            return 1 - F.cosine_similarity(torch.tanh(y), wanted).mean()
        return F.cross_entropy(y, wanted, reduction="sum") / len(rows)

    def compare(self, vectors: Tensor, squash: object, dropout: float) -> Tensor:
        (left, right), w = vectors.chunk(2), self.w
        a = F.linear(left * right, w["head.U"], w["head.b_h"])
        h_s = F.dropout(squash(a + F.linear((left - right).abs(), w["head.V"])), dropout)
        return F.linear(h_s, w["head.W"], w["head.b_p"])

    def step(self, rows: np.ndarray) -> Tensor:
        for optimiser in self.optimisers:
            optimiser.zero_grad()
        loss = self.loss(rows)
        loss.backward()
        for optimiser in self.optimisers:
            optimiser.step()
        return loss.detach()

    def gradient(self) -> np.ndarray:
        """In the order of rlstm's θ."""
        grads = {name: weight.grad.cpu().numpy() for name, weight in self.w.items()}
        if self.recipe.model == "lstm":
            W, U, b = (grads.pop(s).reshape(4, -1)[[0, 3, 2, 1]] for s in "WUb")
            grads = {"W": W, "b": b, "U": U} | grads
        return np.concatenate([grad.ravel() for grad in grads.values()])


def kl(logits: Tensor, p: Tensor) -> Tensor:
    return F.kl_div(logits.log_softmax(1), p, reduction="batchmean")
