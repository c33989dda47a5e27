"""The network of ``--recipe best`` for SICK in PyTorch: the tree, then padded tables of words."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch_peer import Learner, kl

from rlstm.layers.pooling import BETA
from rlstm.training.predictor import Predictor
from rlstm.training.task import Task


class BestLearner(Learner):
    def __init__(self, model: Predictor, task: Task, device: str = "cpu") -> None:
        super().__init__(model, task, device)
        blueprint, second = model.blueprint, task.second
        self.rarity = self.T(np.array(list(map(blueprint.rarity, blueprint.words)), np.float32))
        answers = [second.answers[row.place] for row in task.splits.train.rows] if second else None
        self.second = self.T(second.target.encode(answers)) if second else None
        self.average, self.steps = [weight.detach().clone() for weight in self.w.values()], 0

    def loss(self, rows: np.ndarray, noisy: bool = True) -> Tensor:
        trees, w, recipe = [side[j] for side in self.sides for j in rows], self.w, self.recipe
        sizes = np.array([len(tree[0]) for tree in trees])
        word, head = (np.concatenate([tree[j] for tree in trees]) for j in (0, 1))
        h = self.states(trees, np.arange(len(word)), noisy * recipe.input_dropout)
        x, rarity = self.words[self.T(word)], self.rarity[self.T(word), None]
        sentence, n = self.T(np.arange(len(sizes)).repeat(sizes)), self.T(sizes)[:, None]

        def mean(v: Tensor) -> Tensor:
            return v.new_zeros(len(n), v.shape[1]).index_add(0, sentence, v) / n

        def top(v: Tensor) -> Tensor:
            return mean(torch.exp(BETA * v)).log() / BETA

        weight = 2 * torch.sigmoid(h @ w["pooling.w_h"] + x @ w["pooling.w_x"])
        roots = h.index_select(0, self.T(np.flatnonzero(head < 0)))
        vectors = torch.cat([roots, top(h), mean(weight * x)], 1)
        by_vectors = self.compare(vectors, torch.relu, noisy * recipe.dropout)

        u = F.normalize(x)
        g, match = self._attend(h, u, sizes)
        miss = torch.cat([1 - match, (match < 0.999).float()], 1)
        seen = torch.cat([h, h * g, (h - g).abs(), 2 * miss, 2 * miss * rarity], 1)
        v = torch.tanh(F.linear(seen, w["aligner.W_c"], w["aligner.b_c"]))
        left, right = torch.cat([top(v), mean(v)], 1).chunk(2)
        both = F.dropout(torch.cat([left + right, (left - right).abs()], 1), noisy * recipe.dropout)
        s = torch.relu(F.linear(both, w["aligner.W_s"], w["aligner.b_s"]))
        far, unequal = sum((mean(rarity * miss) / mean(rarity)).chunk(2)).T
        cosine = F.cosine_similarity(*mean(rarity * u).chunk(2))
        overlap = 30 * torch.stack([2 * far - 1, unequal - 1, 4 * cosine - 3.2], 1)
        aligned = F.linear(s, w["aligner.W"], w["aligner.b"]) + F.linear(overlap, w["aligner.W_m"])
        chosen = self.T(rows)
        return (self._judge(by_vectors, chosen) + 2 * self._judge(aligned, chosen)) / 3

    def _attend(self, h: Tensor, u: Tensor, sizes: np.ndarray) -> tuple[Tensor, Tensor]:
        place, b = np.arange(sizes.max()), len(sizes) // 2
        real = place < sizes[:, None]
        table = self.T((sizes.cumsum() - sizes)[:, None] + np.minimum(place, sizes[:, None] - 1))
        H, U, cells = F.embedding(table, h), F.embedding(table, u), self.T(np.flatnonzero(real))
        other, cosines = H.roll(b, 0), U @ U.roll(b, 0).mT
        scores = torch.baddbmm(5 * cosines, H, other.mT)
        G = scores.masked_fill(self.T(~real).roll(b, 0)[:, None], -torch.inf).softmax(2) @ other
        return G.flatten(0, 1).index_select(0, cells), cosines.amax(2).flatten()[cells, None]

    def _judge(self, logits: Tensor, rows: Tensor) -> Tensor:
        loss = kl(logits[:, :5], self.targets[rows])
        if self.second is None:
            return loss
        return loss + self.recipe.second_loss * F.cross_entropy(logits[:, 5:], self.second[rows])

    def step(self, rows: np.ndarray) -> Tensor:
        loss, self.steps = super().step(rows), self.steps + 1
        if self.steps % 4 == 0:
            for average, weight in zip(self.average, self.w.values(), strict=True):
                average.lerp_(weight.detach(), 0.03)
        return loss
