"""Trials of several corpora as one weighted sample, and what can be estimated from it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from paraph.decision.calibration import DEVIATES
from paraph.evaluation.kinds import Kind
from paraph.evaluation.trials import Trials
from paraph.signature import Floats

type Rows = NDArray[np.bool_]

FOLDS = 4
SEEN_ENOUGH = 5
"""A tail is read from the data as far as this many signatures lie beyond, and from a normal curve after that."""


@dataclass(frozen=True)
class Pool:
    """One row for each comparison. No two corpora share a `writer` or a `sample`."""

    measures: Floats
    kind: NDArray[np.str_]
    corpus: NDArray[np.int64]
    writer: np.ndarray
    sample: NDArray[np.int64]

    @classmethod
    def of(cls, trials: Sequence[Trials]) -> Self:
        measures, kind = np.concatenate([t.measures for t in trials]), np.concatenate([t.kind for t in trials])
        corpus = np.concatenate([np.full(len(t.kind), number) for number, t in enumerate(trials)])
        writer = np.concatenate([np.char.add(t.writer, f"/{number}") for number, t in enumerate(trials)])
        return cls(measures, kind, corpus, writer, np.concatenate([t.sample for t in trials]) * len(trials) + corpus)

    def only(self, rows: Rows) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @cached_property
    def weight(self) -> Floats:
        """No large corpus drowns the others, and no single writer of a small one sets a threshold."""
        cells = np.char.add(self.kind, self.corpus.astype(str))
        _, cell, sizes = np.unique(cells, return_inverse=True, return_counts=True)
        return (np.sqrt([len(set(self.writer[cell == each])) for each in range(len(sizes))]) / sizes)[cell]

    def writers(self, kind: Kind) -> int:
        return len(np.unique(self.writer[self.kind == kind]))

    def distinct(self, kind: Kind) -> int:
        return len(np.unique(self.sample[self.kind == kind]))

    def folds(self) -> Iterator[Rows]:
        """The rows to hold out in turn: a corpus, or with fewer than three corpora a quarter of the writers."""
        forged = self.kind == Kind.SKILLED
        fold = self.corpus
        if len(np.unique(fold[forged])) < 3:
            spread = np.unique(self.writer[forged] if forged.any() else self.writer)
            fold = np.searchsorted(spread, self.writer) % FOLDS
        return (fold == each for each in np.unique(fold))

    def held_out_scores(self, weights_of: Callable[[Rows], Floats]) -> Floats:
        """Each row's score by weights that were fitted on the other folds."""
        scores = np.empty(len(self.kind))
        for held in self.folds():
            weights = weights_of(~held)
            scores[held] = self.measures[held] @ weights[:-1] + weights[-1]
        return scores

    def regression(
        self, against: Kind, penalty: float, rows: Rows | bool = True, prior: Sequence[float] | None = None
    ) -> Floats:
        """Logistic regression at even odds, whose output is then a likelihood ratio (Brümmer and du Preez 2006).

        The `penalty` is on the weights' distance from `prior`, or else from 0.
        """
        rows = rows & np.isin(self.kind, [Kind.GENUINE, against])
        measures, genuine, weight = self.measures[rows], self.kind[rows] == Kind.GENUINE, self.weight[rows]
        weight = weight / np.where(genuine, weight[genuine].sum(), weight[~genuine].sum())
        centre, spread = measures.mean(axis=0), measures.std(axis=0)
        spread[spread <= 1e-9 * np.abs(centre)] = np.inf  # a constant measure says nothing
        standard = (measures - centre) / spread
        if prior is None:
            model = LogisticRegression(alpha=penalty, max_iter=500).fit(standard, genuine, weight)
            slopes, constant = model.coef_[0], model.intercept_[0]
        else:
            log_odds = (measures @ prior[:-1] + prior[-1]) * np.log(10)
            *slopes, constant = _correction(standard, log_odds, genuine, weight, penalty)
        slopes = slopes / spread
        fitted = np.append(slopes, constant - slopes @ centre) / np.log(10)
        return fitted if prior is None else fitted + prior

    def quantiles(self, scores: Floats, kind: Kind) -> list[float]:
        """Of the scores of one kind, at `DEVIATES`."""
        normal, rows = NormalDist(), self.kind == kind
        reach = max(1.0, -normal.inv_cdf(min(0.5, SEEN_ENOUGH / self.distinct(kind))))
        seen = np.clip(DEVIATES, -reach, reach)
        shares = [normal.cdf(z) for z in seen]
        values = np.quantile(scores[rows], shares, weights=self.weight[rows], method="inverted_cdf")
        median = values[len(values) // 2]
        slope = np.where(DEVIATES < 0, median - values[0], values[-1] - median) / reach
        return np.round(values + (DEVIATES - seen) * slope, 3).tolist()


def _correction(measures: Floats, log_odds: Floats, genuine: Rows, weight: Floats, penalty: float) -> Floats:
    """Slopes and a constant to add to `log_odds`. Scikit-learn's regression cannot start from given odds."""
    terms, weight = np.column_stack([measures, np.ones(len(measures))]), weight / weight.sum()

    def loss(change: Floats) -> tuple[float, Floats]:
        odds = log_odds + terms @ change
        cost = weight @ (np.logaddexp(0, odds) - genuine * odds) + penalty * change @ change / 2
        return float(cost), (weight * (expit(odds) - genuine)) @ terms + penalty * change

    return minimize(loss, np.zeros(terms.shape[1]), jac=True).x
