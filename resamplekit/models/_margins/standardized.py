"""The standardized means of one resample, or of a batch, as statistics for `boot`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.models._refitting.columns import (
    Columns,
    prior_weights,
    total_offset,
    with_response,
)
from resamplekit.models._refitting.family import Family
from resamplekit.models._refitting.solver import Solver
from resamplekit.statistic import Facts, Kernel

_ONCE = np.ones((1, 1))  # The counts of rows that each count once.
_AT_LIMIT = Note(
    "In {count} resamples a level was absent or the outcome was separated in part, so some coefficients "
    "had no estimate. The means that still had one, at the limit of the likelihood, were kept."
)


def design_key(name: str) -> str:
    """That of the column which holds the design matrix at this value, and travels with the rows."""
    return f"exog at {name}"


@dataclass(frozen=True, eq=False)
class Margins:
    family: Family
    names: tuple[str, ...]  # Of the values.
    fixed: Columns | None
    _is_refit = True

    @property
    def facts(self) -> Facts:
        return self.family.mean_facts

    def __call__(self, data: Any) -> dict[str, Any]:
        columns = with_response(self.fixed, data)
        estimates = self.family.estimates(columns)
        if estimates is not None:
            means = self.means(columns, estimates[np.newaxis], _ONCE)[0]
        elif self.family.batched:
            means = self.means_at_limit(columns, np.ones(len(columns["endog"])))
        else:
            means = np.full(len(self.names), np.nan)
        return dict(zip(self.names, means, strict=True))

    def bind_kernel(self, columns: Columns, sample_weight: Any = None) -> Kernel | None:
        """A survey's `sample_weight` is the fit's own, and so among the columns already."""
        return _Reweighted(self, columns) if self.family.batched else None

    def means(self, columns: Columns, estimates: Array, counts: Array) -> Array:
        """For each row of estimates and of counts, the mean prediction at each value."""
        weights = counts * prior_weights(columns)
        offset = total_offset(columns)
        coefficients = estimates[:, : columns["exog"].shape[1]]
        means = np.empty((len(estimates), len(self.names)))
        for j, name in enumerate(self.names):
            # Not a matrix product, whose rounding would depend on the size of the batch.
            predictor = np.einsum("rp,np->rn", coefficients, columns[design_key(name)]) + offset
            predictions = np.where(weights != 0, self.family.inverse_link(predictor), 0)
            means[:, j] = (weights * predictions).sum(axis=1) / weights.sum(axis=1)
        return means

    def means_at_limit(self, columns: Columns, counts: Array) -> Array:
        """For a resample whose refit failed. A mean that its rows do not determine is NaN."""
        drawn = np.flatnonzero(counts)
        own = {key: values[drawn] for key, values in columns.items()}
        own["weights"] = own.get("weights", 1) * counts[drawn].astype(np.float64)
        with np.errstate(all="ignore"):
            estimates = self.family.solver(own).limit() if len(drawn) else None
        if estimates is None:
            return np.full(len(self.names), np.nan)
        weighted = prior_weights(own) != 0
        designs = [own[design_key(name)][weighted] for name in self.names]
        is_determined = _lie_in_span(designs, own["exog"][weighted])
        return np.where(is_determined, self.means(own, estimates[np.newaxis], _ONCE)[0], np.nan)


@dataclass(frozen=True, eq=False)
class BatchedMargins:
    """Of a matrix with a new response in each row."""

    margins: Margins
    solver: Solver

    @property
    def facts(self) -> Facts:
        return self.margins.facts

    def __call__(self, responses: Array, axis: int) -> dict[str, Any]:
        assert self.margins.fixed is not None
        means = self.margins.means(self.margins.fixed, self.solver.refit(responses, _ONCE), _ONCE)
        return dict(zip(self.margins.names, means.T, strict=True))


class _Reweighted(Kernel):
    """Its tally is the means, and whether each replicate's are those of a limit."""

    compact = True

    def __init__(self, margins: Margins, columns: Columns) -> None:
        self.margins = margins
        self.columns = columns
        self.solver = margins.family.solver(columns)
        self.labels = margins.names
        self.facts = margins.facts
        self.n = len(columns["endog"])
        self.effort = (
            16 + len(margins.family.names) ** 2 // 8
        )  # Its arrays should stay in the cache.

    def tally(self, weights: Array) -> tuple[Array, Array]:
        estimates = self.solver.refit(self.solver.problem.y[np.newaxis], weights)
        means = self.margins.means(self.columns, estimates, weights)
        failed = np.isnan(estimates[:, 0])
        for r in np.flatnonzero(failed):
            means[r] = self.margins.means_at_limit(self.columns, weights[r])
        return means, failed & ~np.isnan(means).all(axis=1)

    def evaluate(self, tally: tuple[Array, Array]) -> Array:
        return tally[0]

    def cautions(self, tally: tuple[Array, Array]) -> dict[Note, Array]:
        return {_AT_LIMIT: tally[1]}


def _lie_in_span(designs: list[Array], x: Array) -> list[bool]:
    """For each design, whether its rows are combinations of those of `x`."""
    scales = np.abs(x).max(axis=0)
    scales[scales == 0] = 1
    _, singular, directions = np.linalg.svd(x / scales, full_matrices=False)
    basis = directions[singular > 1e-10 * singular[0]]
    scaled = (design / scales for design in designs)
    return [np.allclose(each @ basis.T @ basis, each, rtol=0, atol=1e-7) for each in scaled]
