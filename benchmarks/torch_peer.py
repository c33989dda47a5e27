"""The models of SST and the dictionary as a careful PyTorch user writes them.

Nodes are sorted by height, so a level is one step. There is one input product for each batch, the
optimiser is fused, and word vectors get sparse gradients. Subtrees are not shared.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional as F

from rlstm.structure.brackets import brackets_of, spans
from rlstm.structure.shapes import subtree_spans
from rlstm.training.loop import Trainer

T = torch.from_numpy


class Peer:
    """It starts from the trainer's weights. A tree is arrays over its nodes, the root's head -1."""

    def __init__(self, trainer: Trainer) -> None:
        self.trainer, model = trainer, trainer.model
        self.binary, self.is_dict = not model.edges.names, trainer.task.name == "dict"
        self.w = {
            first: torch.tensor(p.value.reshape(-1, *p.value.shape[2:]) if stack else p.value)
            for part in model.parts.values()
            for p in part.parameters()
            for stack in [isinstance(p.symbols, list)]
            for first in [p.symbols[0] if stack else p.symbols]
        }
        for weight in self.w.values():
            weight.requires_grad_()
        self.words = torch.tensor(model.embedding.values, requires_grad=not self.is_dict)
        self.row = {word: j for j, word in enumerate(model.blueprint.words)}
        train = trainer.task.splits.train
        self.trees = list(map(self._arrays, train.a, train.targets))
        self.vectors = T(trainer.task.target.encode(train.targets)) if self.is_dict else None

    def _arrays(self, graph, target) -> tuple[np.ndarray, ...]:
        task, n = self.trainer.task, len(graph)
        words = [self.row[word] for word in graph.words]
        if self.binary:  # Here "kind" is the side.
            brackets = brackets_of(graph)
            head, kind, height = [-1] * (2 * n - 1), [0] * (2 * n - 1), [0] * n
            for node, (left, right) in enumerate(brackets, n):
                head[left], head[right], kind[right] = node, node, 1
                height.append(1 + max(height[left], height[right]))
            words, spanned = words + [0] * (n - 1), spans(brackets)
        else:
            head, height = [t - 1 for t in graph.heads], [0] * n
            kind = list(map(self.trainer.model.edges.index, graph.relations))
            for t in graph.order[:-1]:
                height[head[t - 1]] = max(height[head[t - 1]], height[t - 1] + 1)
            spanned = [span for _, span in sorted(subtree_spans(graph).items())]
        label = np.full(len(head), -1)
        if not self.is_dict:
            names = [task.phrases.get(span and graph.words[slice(*span)]) for span in spanned]
            names[head.index(-1)] = target
            label[[bool(name) for name in names]] = task.target.encode(list(filter(None, names)))
        return (*map(np.array, (words, head, kind, height)), label)

    def loss(self, rows: np.ndarray, dropout: float) -> torch.Tensor:
        trees, w = [self.trees[j] for j in rows], self.w
        sizes = [len(tree[0]) for tree in trees]
        word, head, kind, height, label = map(np.concatenate, zip(*trees, strict=True))
        root, head = head < 0, head + np.repeat(np.cumsum(sizes) - sizes, sizes)
        order = np.argsort(height, kind="stable")
        rank, counts = np.argsort(order), np.bincount(height)
        child, parent = rank[~root], rank[head[~root]]
        by_parent = np.lexsort((kind[~root], parent))
        child, parent, bounds = child[by_parent], parent[by_parent], np.r_[0, counts.cumsum()]
        edges = np.searchsorted(parent, bounds)
        levels = [
            (T(child[a:b]), T(parent[a:b] - first))
            for a, b, first in zip(edges[1:-1], edges[2:], bounds[1:], strict=False)
        ]
        read = order[: counts[0]] if self.binary else order
        x = F.linear(F.embedding(T(word[read]), self.words, sparse=True), w["W_i"], w["b_i"])
        H = self._binary(x, levels) if self.binary else self._typed(x, kind[order], counts, levels)
        if self.is_dict:
            y = torch.tanh(F.linear(H.index_select(0, T(rank[root])), w["W"], w["b"]))
            return 1 - F.cosine_similarity(y, self.vectors[T(rows)]).mean()
        h = F.dropout(H.index_select(0, T(rank[label >= 0])), dropout)
        logits = F.linear(h, w["W"], w["b"])
        return F.cross_entropy(logits, T(label[label >= 0]), reduction="sum") / len(rows)

    def _binary(self, x: torch.Tensor, levels: list) -> torch.Tensor:
        i, o, u = x.chunk(3, 1)
        C = torch.sigmoid(i) * torch.tanh(u)
        H, d = torch.sigmoid(o) * torch.tanh(C), C.shape[1]
        for k, _ in levels:
            a = F.linear(H.index_select(0, k).view(-1, 2 * d), self.w["U_i"], self.w["b_inner_i"])
            i, o, u, f = a.split([d, d, d, 2 * d], 1)
            left, right = (torch.sigmoid(f) * C.index_select(0, k).view(-1, 2 * d)).chunk(2, 1)
            c = torch.sigmoid(i) * torch.tanh(u) + left + right
            H, C = torch.cat([H, torch.sigmoid(o) * torch.tanh(c)]), torch.cat([C, c])
        return H

    def _typed(
        self, x: torch.Tensor, relation: np.ndarray, counts: np.ndarray, levels: list
    ) -> torch.Tensor:
        w, d = self.w, len(self.w["b_r"])
        gates = F.embedding(T(relation), torch.sigmoid(w["W_r"].T + w["b_r"]))
        H = C = torch.zeros(0, d)
        parts = zip(x.split(counts.tolist()), gates.split(counts.tolist()), strict=True)
        for (own, r), edges in zip(parts, [None, *levels], strict=True):
            (z, x_f), kept = own.split([3 * d, d], 1), 0
            if edges:
                k, p = edges
                h_k, zero = H.index_select(0, k), torch.zeros(len(own), d)
                z = z + F.linear(zero.index_add(0, p, h_k), w["U_i"])
                f = torch.sigmoid(x_f.index_select(0, p) + F.linear(h_k, w["U_f"]))
                kept = zero.index_add(0, p, f * C.index_select(0, k))
            i, o, u = z.chunk(3, 1)
            c = torch.sigmoid(i) * torch.tanh(u) + kept
            H, C = torch.cat([H, torch.sigmoid(o) * torch.tanh(c * r)]), torch.cat([C, c])
        return H


def checked_step(trainer: Trainer) -> Callable[[np.ndarray], float]:
    """A training step, after checking that the peer has rlstm's gradients on one batch."""
    peer, recipe, rows = Peer(trainer), trainer.recipe, np.arange(trainer.recipe.batch_size)
    peer.loss(rows, dropout=0).backward()
    trainer.backpropagate(rows, None)
    ours = np.concatenate([weight.grad.numpy().ravel() for weight in peer.w.values()])
    np.testing.assert_allclose(ours, trainer.theta.grad, atol=1e-4 * abs(ours).max())

    kind = torch.optim.Adam if peer.is_dict else torch.optim.Adagrad
    optimisers = [kind(peer.w.values(), recipe.lr, weight_decay=recipe.l2, fused=True)]
    optimisers += [torch.optim.SGD([peer.words], recipe.word_lr)] if recipe.word_lr else []

    def step(rows: np.ndarray) -> float:
        for optimiser in optimisers:
            optimiser.zero_grad()
        loss = peer.loss(rows, recipe.dropout)
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
        return loss.item()

    return step
