"""The relation vectors, which are the columns of W_r (section 6.2), of one model or of several."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from rlstm.backend import Array
from rlstm.drawing.charts import draw_magnitudes
from rlstm.drawing.picture import Picture
from rlstm.errors import InputError
from rlstm.model.search import cosine
from rlstm.study.statistics import plain, spread, table
from rlstm.training.models import MODELS
from rlstm.training.predictor import Predictor
from rlstm.training.targets import spearman

# The paper's analogy, in the names of UD 2, of spaCy, and of UD 1.
_VOICE = [
    ("nsubj", "obl:agent", "obj", "nsubj:pass"),
    ("nsubj", "agent", "dobj", "nsubjpass"),
    ("nsubj", "nmod", "dobj", "nsubjpass"),
]


class RelationVectors:
    """Of models that differ in their seed.

    Attributes:
        vectors: for each model, a row for each of ``names``.
        magnitudes, ranks: (models, relations). The largest has rank 1.
        counts: how often each relation occurs in the training trees, if the models record it.
    """

    def __init__(self, predictors: Sequence[Predictor]) -> None:
        first = predictors[0].blueprint
        for blueprint in (predictor.blueprint for predictor in predictors):
            if not MODELS[blueprint.recipe.model].is_gated:
                raise InputError(f"--model {blueprint.recipe.model} has no relation vectors")
            if (blueprint.task, blueprint.recipe.scheme) != (first.task, first.recipe.scheme):
                raise InputError("the models differ in their task or scheme: give one's seeds")
        # Where the seed chose the dev set, a rare relation may be missing from some.
        known = set(first.relations).intersection(*(p.blueprint.relations for p in predictors))
        if len(known) < max(2, len(first.relations) / 2):
            raise InputError("the models have too few relations in common to compare")
        self.names = [name for name in first.relations if name in known]
        self.vectors = [
            p.backend.to_host(p.arrays()["encoder.W_r"]).T[list(map(p.edges.index, self.names))]
            for p in predictors
        ]
        self.magnitudes = np.array([np.linalg.norm(own, axis=1) for own in self.vectors])
        self.ranks = (-self.magnitudes).argsort(axis=1).argsort(axis=1) + 1
        counts = dict(zip(first.relations, first.relation_counts, strict=False))
        self.counts = np.array([counts[name] for name in self.names if counts])
        self._order = np.argsort(-self.magnitudes.mean(axis=0), kind="stable")

    @property
    def ranked(self) -> list[str]:
        """By their mean magnitude, the largest first."""
        return [self.names[j] for j in self._order]

    def ranking(self) -> str:
        rows = [[place, *self.row(name)] for place, name in enumerate(self.ranked, 1)]
        return table(["", *self.header], rows)

    @property
    def header(self) -> list[str]:
        return ["relation", "magnitude", "rank in a run", "count", "rank by count"]

    def row(self, name: str) -> list[str]:
        j = self.names.index(name)
        ranks = " to ".join(map(str, sorted({self.ranks[:, j].min(), self.ranks[:, j].max()})))
        counts = self.counts
        usage = [f"{counts[j]:,}", f"{(counts > counts[j]).sum() + 1}"] if len(counts) else ["", ""]
        return [plain(name), spread(self.magnitudes[:, j], 2), ranks, *usage]

    def stability(self) -> str:
        """How far the ranking is the same for each seed, and how far it is that of frequency."""
        lines = []
        groups = {"all relations": np.arange(len(self.names))}
        if len(self.counts) and len(self.names) > 12:
            groups["the 10 most frequent"] = np.argsort(-self.counts, kind="stable")[:10]
        for label, chosen in groups.items():
            own = self.magnitudes[:, chosen]
            seeds = [spearman(a, b) for a, b in combinations(own, 2)]
            usage = [spearman(a, self.counts[chosen]) for a in own if len(self.counts)]
            lines.append([label, *(spread(s, 2) if s else "unknown" for s in (seeds, usage))])
        return table(["Spearman of the magnitudes", "between two runs", "with the count"], lines)

    @property
    def voice(self) -> Sequence[str] | None:
        """The paper's analogy, if the models know its relations."""
        return next((names for names in _VOICE if set(names) <= set(self.names)), None)

    def analogy(self, names: Sequence[str]) -> tuple[Array, Array]:
        """For a : b :: c : d, each model's cosine of a - b with c - d, and d's rank by that.

        The candidates for d are all relations but a, b and c.
        """
        if unknown := [name for name in names if name not in self.names]:
            raise InputError(f"no relation {unknown[0]!r}: there are {', '.join(self.names)}")
        if len(set(names)) < 4:
            raise InputError("an analogy needs four different relations")
        a, b, c, d = map(self.names.index, names)
        cosines = np.array([cosine(v[a] - v[b], v[c] - v) for v in self.vectors])
        rivals = np.delete(cosines, [a, b, c], axis=1)
        return cosines[:, d], 1 + (rivals > cosines[:, d, None]).sum(axis=1)

    def analogies(self, analogies: Sequence[Sequence[str]]) -> str:
        rows = []
        for names in analogies:
            cosines, ranks = self.analogy(names)
            label = "{} : {} :: {} : {}".format(*map(plain, names))
            rows.append([label, spread(cosines, 2), ", ".join(map(str, ranks))])
        rank = f"rank of the last among {len(self.names) - 3}, in each run"
        return table(["a : b :: c : d", "cosine of a - b with c - d", rank], rows)

    def picture(self) -> Picture:
        order = self._order
        counts = self.counts[order] if len(self.counts) else self.counts
        return draw_magnitudes(self.ranked, self.magnitudes[:, order], counts)
