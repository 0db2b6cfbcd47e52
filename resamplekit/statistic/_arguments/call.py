"""Turning a draw into the arguments of a plain call."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import Dataset
from resamplekit.errors import check_choice
from resamplekit.schemes import Deletions, Multinomial, Plan, units_of

Arguments = tuple[Any, ...]


@dataclass(frozen=True)
class Form:
    """How the statistic wants to be called."""

    stype: str = "data"
    kwargs: dict[str, Any] = field(default_factory=dict)
    pass_rng: bool = False
    vectorized: bool | None = None
    on_error: str = "raise"
    cluster_column: Any = None
    columns: Any = None  # The name or names that were picked from the user's data.

    def __post_init__(self) -> None:
        check_choice(self.stype, "stype", ("data", "i", "f", "w"))
        check_choice(self.on_error, "on_error", ("raise", "nan"))
        check_choice(self.vectorized, "vectorized", (None, True, False))
        check_choice(self.pass_rng, "pass_rng", (True, False))
        if self.vectorized and self.pass_rng:
            raise ValueError(
                "pass_rng gives each replicate its own generator, which a batch cannot take. "
                "Drop vectorized=True."
            )


@dataclass(frozen=True, eq=False)
class Call:
    """The data, their sampling weights, and the form in which the statistic gets them."""

    data: Dataset
    form: Form
    sample_weight: Array | None = None
    counted: Multinomial | None = None  # If rows stand for several units.

    def __post_init__(self) -> None:
        if self.data.independent and self.form.stype != "data":
            raise ValueError(
                f"stype={self.form.stype!r} describes the rows of one data set. Stack the samples "
                "and pass strata=, as in R, or use stype='data' with paired=False."
            )
        if self.data.groups and (self.form.stype != "data" or self.form.vectorized):
            raise ValueError(
                "With by=, the statistic gets one group's rows. Drop stype= and vectorized=."
            )

    @property
    def counts(self) -> Array | None:
        return self.counted.counts if self.counted else None

    @property
    def takes_counts(self) -> bool:
        """Whether the statistic gets counted rows as they are, and not repeated."""
        return self.counted is not None and self.form.stype in ("f", "w")

    def draws(self, plan: Plan, replicates: range) -> Any:
        return plan.weights(replicates) if self.takes_counts else plan.draw(replicates)

    def original(self, plan: Plan) -> tuple[Arguments, Any]:
        """The arguments and the weights for the estimate."""
        if self.counted and self.takes_counts:
            return self.one(plan, self.counted.counts, "weights")
        if self.counted:
            return self.one(plan, self.counted.repeated(self.counted.counts), "rows")
        if self.form.stype == "data":
            return self.data.whole(), self.weights_of(np.arange(self.data.n))
        return self.one(plan, np.arange(self.data.n), "rows")

    def each(self, plan: Plan, draws: Any) -> Iterable[tuple[Arguments, Any]]:
        """The arguments and the weights (or None) for each draw."""
        if self.takes_counts:
            return (self.one(plan, counts, "weights") for counts in draws)
        plain = self.form.stype == "data" and self.form.cluster_column is None
        if plain and plan.scheme.yields == "rows" and self.sample_weight is None:
            return zip(self.data.take_each(draws), repeat(None))
        return (self.one(plan, draw, plan.scheme.yields) for draw in draws)

    def one(self, plan: Plan, draw: Any, kind: str) -> tuple[Arguments, Any]:
        if kind == "data":
            return self._simulated(plan, draw), self.weights_of(np.arange(self.data.n))
        if self.form.stype != "data":
            unmoved = self.weights_of(np.arange(self.data.n))
            return (*self.data.whole(), self._r_form(plan, draw, kind)), unmoved
        if kind == "weights":
            weights = draw * (1.0 if self.sample_weight is None else self.sample_weight)
            return self.data.whole(), self.per_sample(weights, np.arange(self.data.n))
        return self._relabelled(plan, draw), self.weights_of(draw)

    def stacked(self, plan: Plan, draws: Array, kind: str) -> tuple[Arguments, Any]:
        """The arguments for a whole matrix of draws, replicates first."""
        if self.form.stype != "data":
            matrix = np.array([self._r_form(plan, draw, kind) for draw in draws])
            return (*self.data.whole(), matrix), self.weights_of(np.arange(self.data.n))
        if kind == "rows":
            pairs = zip(self.data.originals(), self.data.split(draws), strict=True)
            return tuple(_gather(data, index) for data, index in pairs), self.weights_of(draws)
        calls = [self.one(plan, draw, kind) for draw in draws]
        arguments = tuple(map(np.stack, zip(*(call[0] for call in calls), strict=True)))
        return arguments, None if calls[0][1] is None else np.stack([call[1] for call in calls])

    def sample(self, plan: Plan, r: int) -> Any:
        """What the statistic got in replicate r."""
        kind = "weights" if self.takes_counts else plan.scheme.yields
        arguments, weights = self.one(plan, self.draws(plan, range(r, r + 1))[0], kind)
        if self.form.stype != "data":
            return arguments
        own = arguments[: len(arguments) - bool(self.data.groups)]
        return (*own, weights) if kind == "weights" else self.data.pack(arguments)

    def weights_of(self, index: Array) -> Any:
        return None if self.sample_weight is None else self.per_sample(self.sample_weight, index)

    def per_sample(self, weights: Array, index: Array) -> Any:
        if not self.data.independent:
            return weights[index]
        parts = np.split(weights, np.cumsum(self.data.sizes)[:-1])
        return tuple(part[i] for part, i in zip(parts, self.data.split(index), strict=True))

    def _r_form(self, plan: Plan, draw: Array, kind: str) -> Array:
        if self.form.stype == "i":
            return np.array(draw)
        counts = np.bincount(draw, minlength=self.data.n) if kind == "rows" else np.array(draw)
        if self.form.stype == "f":
            return counts
        strata = plan.design.strata
        return counts / (counts.sum() if strata is None else np.bincount(strata, counts)[strata])

    def _simulated(self, plan: Plan, draw: Any) -> Arguments:
        simulated = plan.scheme.realize(self.data.pack(self.data.whole()), draw)
        if simulated is None or isinstance(simulated, tuple) != self.data.is_tuple:
            wanted = "a tuple, as the data are" if self.data.is_tuple else "one data set"
            raise TypeError(f"simulate must return {wanted}; got {type(simulated).__name__}.")
        codes = self.data.originals()[-1:] if self.data.groups else ()
        return (*(simulated if self.data.is_tuple else (simulated,)), *codes)

    def _relabelled(self, plan: Plan, index: Array) -> Arguments:
        """The drawn rows, with an id of its own for each copy of a cluster."""
        samples, column = self.data.take(index), self.form.cluster_column
        if column is None or isinstance(plan.scheme, Deletions):  # Deleting makes no copies.
            return samples
        if not plan.traits.fixed_size:  # There may be more copies than ids, so they are numbered.
            return self.data.with_labels(
                samples, index, column, units_of(plan.design).copies(index)
            )
        lenders = self.data.split(units_of(plan.design).copy_rows(index))
        return tuple(
            rows.with_column(sample, column, lender) if column in rows.column_names() else sample
            for rows, sample, lender in zip(self.data.members, samples, lenders, strict=True)
        )


def _gather(data: Any, index: Array) -> Any:
    if isinstance(data, dict):
        return {key: _gather(column, index) for key, column in data.items()}
    return np.asanyarray(data).take(index, axis=0)
