"""Turning a draw into the arguments of a call."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, repeat
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import Dataset, some_rows
from resamplekit.errors import check_choice
from resamplekit.schemes import Deletions, Multinomial, Plan, units_of
from resamplekit.statistic._arguments.stack import Ragged, Stack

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
                "With by=, the statistic gets one group's rows. Drop stype= and vectorized=; a "
                "function with an axis parameter is called on whole batches by default."
            )

    @property
    def counts(self) -> Array | None:
        """How often each row counts in the estimate, unless that is once."""
        return self.counted.counts if self.counted else None

    @property
    def takes_counts(self) -> bool:
        """Whether the statistic gets counted rows as they are, and not repeated."""
        return self.counted is not None and self.form.stype in ("f", "w")

    @property
    def own_data(self) -> tuple[Any, ...]:
        """The statistic's own arguments, which the codes of any groups follow."""
        data = self.data.originals()
        return data[:-1] if self.data.groups else data

    @property
    def is_plain(self) -> bool:
        """Whether the statistic gets the drawn rows, and nothing else that differs between draws."""
        return self.form.stype == "data" and not self.form.pass_rng and self.counted is None

    def on_rows(self, rows: Array) -> "Call":
        """For data that consist of these rows, each of which counts once."""
        return Call(some_rows(self.data, rows), self.form, self.weights_of(rows))

    def draws(self, plan: Plan, replicates: range) -> Any:
        return plan.weights(replicates) if self.takes_counts else plan.draw(replicates)

    def original(self, plan: Plan) -> tuple[Arguments, Any]:
        """The arguments and the weights for the estimate."""
        if self.counted and self.takes_counts:
            return self.one(plan, self.counted.counts, "weights")
        if self.counted:
            return self.one(plan, self.counted.repeated(self.counted.counts), "rows")
        if self.form.stype == "data":
            return self.data.whole(), self.all_weights()
        return self.one(plan, np.arange(self.data.n), "rows")

    def each(self, plan: Plan, draws: Any) -> Iterable[tuple[Arguments, Any]]:
        """The arguments and the weights (or None) for each draw."""
        if self.takes_counts:
            return (self.one(plan, counts, "weights") for counts in draws)
        only_rows = self.form.stype == "data" and self.form.cluster_column is None
        if only_rows and plan.scheme.yields == "rows" and self.sample_weight is None:
            return zip(self.data.take_each(draws), repeat(None))
        return (self.one(plan, draw, plan.scheme.yields) for draw in draws)

    def one(self, plan: Plan, draw: Any, kind: str) -> tuple[Arguments, Any]:
        """The arguments and the weights for one draw of rows, weights or data."""
        if kind == "data":
            return self._simulated(plan, draw), self.all_weights()
        if self.form.stype != "data":
            return (*self.data.whole(), self._r_form(plan, draw, kind)), self.all_weights()
        if kind == "weights":
            weights = draw * (1.0 if self.sample_weight is None else self.sample_weight)
            return self.data.whole(), self.per_sample(weights, np.arange(self.data.n))
        return self._relabelled(plan, draw), self.weights_of(draw)

    def stack(self, draws: Any) -> Stack:
        """The drawn rows as arrays: the statistic's own, each sample's weights, and the groups."""
        sources = list(self.data.originals())
        rows = self._rows_of_members(draws)
        if self.sample_weight is not None:
            own = len(self.own_data)
            sources[own:own] = np.split(self.sample_weight, np.cumsum(self.data.sizes)[:-1])
            rows[own:own] = rows[: len(self.data.sizes)]
        return Stack.of_rows(sources, rows)

    def stacked(self, plan: Plan, draws: Any, kind: str) -> tuple[Arguments, Any]:
        """The arguments, replicates first, where a draw is not a choice of the statistic's rows."""
        if self.form.stype != "data":
            matrix = np.array([self._r_form(plan, draw, kind) for draw in draws])
            return (*self.data.whole(), matrix), self.all_weights()
        arguments, weights = zip(*(self.one(plan, draw, kind) for draw in draws), strict=True)
        stacked = tuple(np.stack(samples) for samples in zip(*arguments, strict=True))
        return stacked, None if weights[0] is None else np.stack(weights)

    def sample(self, plan: Plan, r: int) -> Any:
        """What the statistic got in replicate r."""
        kind = "weights" if self.takes_counts else plan.scheme.yields
        draw = self.draws(plan, range(r, r + 1))[0]
        arguments, weights = self.one(plan, draw, kind)
        if self.form.stype != "data":
            return arguments
        if kind == "weights":
            return (*arguments[: len(self.own_data)], weights)
        return self.data.pack(arguments)

    def all_weights(self) -> Any:
        return None if self.sample_weight is None else self.weights_of(np.arange(self.data.n))

    def weights_of(self, index: Array) -> Any:
        return None if self.sample_weight is None else self.per_sample(self.sample_weight, index)

    def per_sample(self, weights: Array, index: Array) -> Any:
        """The weights of these rows. Independent samples get a tuple, with those of each."""
        if not self.data.independent:
            return weights[index]
        parts = np.split(weights, np.cumsum(self.data.sizes)[:-1])
        return tuple(part[i] for part, i in zip(parts, self.data.split(index), strict=True))

    def _rows_of_members(self, draws: Any) -> list[Any]:
        """For each argument, its own row numbers in each draw."""
        if not self.data.independent:
            return [draws] * len(self.data.members)
        if isinstance(draws, np.ndarray) and _sizes_are_fixed(draws, self.data.sizes):
            return list(self.data.split(draws))
        return _ragged_members(draws, self.data.sizes)

    def _r_form(self, plan: Plan, draw: Array, kind: str) -> Array:
        """The second argument of R's forms: indices, frequencies, or weights."""
        if self.form.stype == "i":
            return np.array(draw)
        counts = np.bincount(draw, minlength=self.data.n) if kind == "rows" else np.array(draw)
        if self.form.stype == "f":
            return counts
        strata = plan.design.strata
        if strata is None:
            return counts / counts.sum()
        return counts / np.bincount(strata, counts)[strata]

    def _simulated(self, plan: Plan, draw: Any) -> Arguments:
        simulated = plan.scheme.realize(self.data.pack(self.data.whole()), draw)
        if simulated is None or isinstance(simulated, tuple) != self.data.is_tuple:
            wanted = "a tuple, as the data are" if self.data.is_tuple else "one data set"
            raise TypeError(f"simulate must return {wanted}; got {type(simulated).__name__}.")
        arguments = simulated if self.data.is_tuple else (simulated,)
        if self.data.groups:
            return (*arguments, self.data.originals()[-1])
        return tuple(arguments)

    def _relabelled(self, plan: Plan, index: Array) -> Arguments:
        """The drawn rows, with an id of its own for each copy of a cluster."""
        samples = self.data.take(index)
        column = self.form.cluster_column
        if column is None or isinstance(plan.scheme, Deletions):  # Deleting makes no copies.
            return samples
        units = units_of(plan.design)
        if not plan.traits.fixed_size:  # There may be more copies than ids, so they are numbered.
            return self.data.with_labels(samples, index, column, units.copies(index))
        id_rows = self.data.split(units.copy_rows(index))
        return tuple(
            member.with_column(sample, column, rows) if column in member.column_names() else sample
            for member, sample, rows in zip(self.data.members, samples, id_rows, strict=True)
        )


def _ragged_members(draws: Any, sizes: tuple[int, ...]) -> list[Ragged]:
    """Each independent sample's own row numbers, where draws differ in how many they take."""
    rows, edges = Ragged.of(draws)
    members = []
    for start, stop in pairwise(accumulate(sizes, initial=0)):
        places = np.flatnonzero((rows >= start) & (rows < stop))
        members.append(Ragged(rows[places] - start, places.searchsorted(edges)))
    return members


def _sizes_are_fixed(draws: Array, sizes: tuple[int, ...]) -> bool:
    """Whether every draw takes as many rows from each independent sample as the first does."""
    counts = [np.count_nonzero(draws < stop, axis=1) for stop in np.cumsum(sizes)[:-1]]
    return all((count == count[0]).all() for count in counts)
