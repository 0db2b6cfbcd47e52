"""Each draw's t statistic as a function of the null, without a refit.

Let the estimate be a'y, with residuals e. Imposing a null that lies t standard errors below it
gives the residuals e + t se a / a'a. All that follows is linear in those, so a draw's statistic is
(n0 + n1 t) / sqrt(v0 + v1 t + v2 t^2): five numbers serve every null (Roodman et al. 2019).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting.responses import MULTIPLIERS
from resamplekit.models._wild_test.clusters import Clustering
from resamplekit.models._wild_test.hypothesis import Restriction
from resamplekit.schemes import Stream

_BATCH = 2**18  # Elements in a batch of draws.
_MOST_FOR_FORMS = 2**23  # Units times blocks, for which quadratic forms are held in memory.
_ROUNDING = 1e-14


@dataclass(frozen=True)
class Draws:
    """`count` patterns of weights for `units` clusters: all that there are if `seed` is None."""

    weights: str
    units: int
    count: int
    seed: int | None

    @property
    def exact(self) -> bool:
        return self.seed is None

    def batches(self, size: int) -> Iterator[Array]:
        """Each has a column for each draw."""
        values = MULTIPLIERS[self.weights]
        for start in range(0, self.count, size):
            span = range(start, min(start + size, self.count))
            if self.seed is None:
                picks = np.array(np.unravel_index(np.array(span), (len(values),) * self.units))
            else:
                picks = Stream.from_seed(self.seed).integers(span, len(values), self.units).T
            yield values[picks]


class Projection(NamedTuple):
    """Least squares on rows that were multiplied by the roots of their weights."""

    basis: Array
    triangle: Array
    effects: Array
    residuals: Array

    @classmethod
    def of(cls, x: Array, y: Array) -> "Projection":
        basis, triangle = np.linalg.qr(x)
        effects = basis.T @ y
        residuals = y - basis @ effects
        residuals -= basis @ (basis.T @ residuals)  # Twice, or a large mean of y would break ties.
        if np.linalg.norm(residuals) <= _ROUNDING * np.linalg.norm(y):
            raise ValueError("The model fits exactly, so there are no residuals to resample.")
        return cls(basis, triangle, effects, residuals)


class Curves(NamedTuple):
    """`numbers` has the rows n0, n1, v0, v1 and v2, and a column for each draw."""

    estimate: float
    se: float
    numbers: Array
    subtracts: bool  # Whether the variance is a difference, and so may be negative.

    def at(self, t: float | Array) -> Array:
        """The draws' statistics under the null whose observed one is t; NaN if there is none."""
        n0, n1, v0, v1, v2 = self.numbers
        variance = v0 + t * (v1 + t * v2)
        with np.errstate(all="ignore"):
            if self.subtracts:
                return (n0 + t * n1) / np.sqrt(np.where(variance > 0, variance, np.nan))
            return (n0 + t * n1) / np.sqrt(np.maximum(variance, 0))


class _Term(NamedTuple):
    """A part of the variance: `factor` times the sum of the squared scores of some clusters."""

    factor: float
    adder: Any = None  # A sparse matrix from blocks to clusters, or None if they are the same.

    def totals(self, scores: Array) -> Array:
        return scores if self.adder is None else self.adder @ scores


class _Response(NamedTuple):
    """How one vector of residuals, times the weights, moves the estimate and the blocks' scores."""

    unit: Array  # Of each block.
    own: Array  # Each block's score before the refit.
    shift: Array  # Of the estimate, by each unit.
    pull: Array  # On the coefficients, by each unit.
    lever: Array  # Of the coefficients, on each block's score.

    def scores(self, v: Array) -> Array:
        return self.own[:, None] * v[self.unit] - self.lever @ (self.pull.T @ v)


def curves_of(
    model: Projection, restriction: Restriction, clustering: Clustering, draws: Draws
) -> Curves:
    direction = np.linalg.solve(model.triangle.T, restriction.row)
    a = model.basis @ direction
    terms, se = _variance(model, a, clustering, restriction.name)
    unit = clustering.ways[0]
    to_block = _adder(clustering.block)
    to_unit = _adder(unit[clustering.block])
    lever = to_block @ (model.basis * a[:, None])

    def response(residuals: Array) -> _Response:
        scores = a * residuals
        pull = to_unit @ (model.basis * residuals[:, None])
        return _Response(unit, to_block @ scores, to_unit @ scores, pull, lever)

    # The fit's own residuals, and what each standard error of distance to the null adds to them.
    responses = [response(model.residuals / se), response(a / (a @ a))]
    numbers = np.hstack(list(_numbers(responses, terms, draws)))
    # Weights that are equal wherever a is not 0 tie with the data at any null, however far.
    numbers[3:, np.abs(numbers[4]) < _ROUNDING] = 0
    return Curves(float(direction @ model.effects), se, numbers, subtracts=len(terms) == 3)


def _adder(codes: Array) -> Any:
    """The sparse matrix that sums rows by their codes."""
    from scipy.sparse import csc_matrix

    return csc_matrix((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))


def _variance(
    model: Projection, a: Array, clustering: Clustering, name: str
) -> tuple[list[_Term], float]:
    """The terms of the variance, and the data's standard error."""
    n, k = model.basis.shape
    scores = np.bincount(clustering.block, a * model.residuals)
    factors = [g / (g - 1) * (n - 1) / (n - k) for g in (*clustering.counts, len(scores))]
    terms = [_Term(factors[0])]
    if clustering.two_way:
        terms = [_Term(f, _adder(way)) for f, way in zip(factors, clustering.ways, strict=False)]
        terms.append(_Term(-factors[2]))
    parts = [term.factor * float(np.sum(term.totals(scores) ** 2)) for term in terms]
    if clustering.two_way and sum(parts) <= 1e-10 * max(parts):
        del terms[2], parts[2]  # The difference is not positive, so nothing is subtracted.
    if sum(parts) <= 1e-20 * (a @ a) * np.mean(model.residuals**2):
        raise ValueError(
            f"The robust variance of {name} is zero: the model fits the clusters or rows that "
            "determine it exactly. It cannot be tested without more of them."
        )
    return terms, sum(parts) ** 0.5


def _numbers(responses: list[_Response], terms: list[_Term], draws: Draws) -> Iterator[Array]:
    units = draws.units
    blocks = len(responses[0].own)
    shifts = np.array([each.shift for each in responses])
    if 2 * units < min(blocks, draws.count) and units * blocks <= _MOST_FOR_FORMS:
        # With many blocks to a unit, quadratic forms in the weights are cheaper than the scores.
        forms = _products(responses, terms, np.eye(units), "hi,hj->ij")
        for v in draws.batches(max(_BATCH // units, 1)):
            yield np.vstack([shifts @ v, (forms @ v * v).sum(axis=1)])
        return
    for v in draws.batches(max(_BATCH // blocks, 1)):
        yield np.vstack([shifts @ v, _products(responses, terms, v, "hr,hr->r")])


def _products(responses: list[_Response], terms: list[_Term], v: Array, rule: str) -> Array:
    """v0, v1 and v2, with products of scores taken by `rule`."""
    scores = [each.scores(v) for each in responses]
    parts = []
    for term in terms:
        s0, s1 = map(term.totals, scores)
        products = [np.einsum(rule, *pair) for pair in ((s0, s0), (s0, s1), (s1, s1))]
        parts.append(term.factor * np.array([products[0], 2 * products[1], products[2]]))
    return np.sum(parts, axis=0)
