"""A statistic of cell counts, bound anew to a table with one row for every possible cell."""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from resamplekit._types import Array
from resamplekit.data import Dataset, as_rows, as_vector, factorize, sort_labels
from resamplekit.engine.running.ledger import Task
from resamplekit.engine.running.runner import complete
from resamplekit.errors import held_warnings
from resamplekit.recorder import recording
from resamplekit.result import Run
from resamplekit.schemes import Design, Ordinary, Plan, Scheme, Stream
from resamplekit.statistic import Call, Evaluator, Levels, agrees

MOST_CELLS = 1024
_ROWS_FOR_A_COUNT, _LEAST_ROWS, _MOST_PLAIN_ROWS = 40, 2000, 2000


@dataclass(frozen=True, eq=False)
class _Counts(Scheme):
    """Draw j is row j of a matrix of cell counts. A plain function gets the cells' rows repeated."""

    counts: Array
    repeats: int

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        return self.counts[replicates.start : replicates.stop]

    def draw(self, design: Design, stream: Stream, replicates: range) -> list[Array]:
        ends = np.rint(self.weights(design, stream, replicates).cumsum(axis=1) * self.repeats)
        return [np.repeat(np.arange(design.n), row) for row in np.diff(ends, prepend=0).astype(int)]


@dataclass(frozen=True, eq=False)
class CellTable:
    """`counts` and `possible` have a row for each stratum and a column for each cell."""

    counts: Array
    possible: Array
    sample: Array  # Or the group, of each cell.
    evaluator: Evaluator
    plan: Plan
    run: Run

    def values(self, counts: Array) -> Array:
        """The run's outputs for each row of cell counts, which need not be whole."""
        n = int(self.counts.sum())
        scheme = _Counts(counts, max(_ROWS_FOR_A_COUNT, -(-_LEAST_ROWS // n)))
        compiled, width = self.evaluator.compiled, self.run.t0.size
        batch = self.evaluator.batch_size if compiled else 1 + 2**18 // (n * scheme.repeats)
        compute = partial(self.evaluator, self.plan.perturbed(scheme, "posterior draw"))
        task = Task("posterior draws", compute, len(counts), width, batch, compiled)
        return complete(task, self.run.settings.unsaved).values


def cell_table(run: Run) -> CellTable | None:
    """None unless the data are labels, and the statistic depends on just their shares or counts."""
    if run.evaluator is None or run.form.stype != "data" or run.form.pass_rng:
        return None
    return run.remember("cell table", lambda: _table(run, run.need_evaluator("The cells")))


def _table(run: Run, evaluator: Evaluator) -> CellTable | None:
    call, plan = evaluator.call, run.need_plan("The cells")
    if not evaluator.compiled and plan.size > _MOST_PLAIN_ROWS:
        return None
    if (levels := _levels(evaluator)) is None:
        return None
    samples = [[each] for each in levels] if call.data.independent else [levels]
    shapes = [[len(each.values) for each in sample] for sample in samples]
    if sum(sizes := [math.prod(shape) for shape in shapes]) > MOST_CELLS:
        return None
    grids = [np.array(list(product(*map(range, shape)))) for shape in shapes]
    starts = np.cumsum(sizes) - sizes
    cell = np.concatenate(
        [
            start + np.ravel_multi_index([each.codes for each in sample], shape)
            for start, sample, shape in zip(starts, samples, shapes, strict=True)
        ]
    )
    strata, count = plan.design.strata, sum(sizes)
    if strata is not None:
        cell, count = cell + count * strata, count * (strata.max() + 1)
    if count > 16 * MOST_CELLS:
        return None
    counts = np.bincount(cell, call.counts, count).reshape(-1, sum(sizes))
    sample = grids[0][:, -1] if call.data.groups else np.repeat(np.arange(len(sizes)), sizes)
    columns = [column for grid in grids for column in grid.T]
    members = tuple(as_rows(each.values).take(c) for each, c in zip(levels, columns, strict=True))
    data = replace(call.data, members=tuple(map(as_rows, members)))
    design = Design(len(sample), sizes=tuple(sizes) if data.independent else ())
    possible = _possible(
        counts, sample, grids[0][:, 0] if len(samples[0]) > 1 + bool(data.groups) else None
    )
    plan = replace(plan, design=design, scheme=Ordinary())
    try:
        with recording(), held_warnings(), np.errstate(all="ignore"):
            bound = evaluator.rebound(Call(data, replace(call.form, vectorized=False)), plan)
            table = CellTable(counts, possible, sample, bound, plan, run)
            return table if _reproduces(table) else None
    except Exception:  # The statistic is more particular about its data than one of counts is.
        return None


def _levels(evaluator: Evaluator) -> list[Levels] | None:
    """Labels that any of the arguments has are possible in all; zeros alone imply ones."""
    if len(evaluator.kernels) == len(evaluator.parts) == 1 and (
        own := evaluator.kernels[0]._levels()
    ):
        return own
    data: Dataset = evaluator.call.data
    count = len(data.members) - bool(data.groups)
    try:
        coded = [factorize(as_vector(each, "data"), "data") for each in data.originals()[:count]]
        values = sort_labels({label for _, labels in coded for label in labels}, "data")
    except (TypeError, ValueError):
        return None
    if binary := set(values) <= {0, 1}:
        values = [0, 1]
    if (
        not binary
        and not evaluator.compiled
        and (len(values) > 2 or not isinstance(values[0], str))
    ):
        return None
    if not 2 <= len(values) <= MOST_CELLS:
        return None
    groups = [Levels(np.arange(len(data.groups)), data.originals()[-1])] if data.groups else []
    return [
        Levels(rows.holding(values), np.array([values.index(label) for label in labels])[codes])
        for rows, (codes, labels) in zip(data.members, coded, strict=False)
    ] + groups


def _possible(counts: Array, sample: Array, truth: Array | None) -> Array:
    """A stratum has the cells of its samples or groups, and of its class if strata are classes."""
    of_sample = (counts @ (sample[:, np.newaxis] == sample)) > 0
    if truth is None or len(counts) == 1:
        return of_sample
    of_class = truth == truth[counts.argmax(axis=1), np.newaxis]
    return of_sample if counts[~of_class].any() else of_sample & of_class


def _reproduces(table: CellTable) -> bool:
    """Whether the counts give the estimate and, as a plain function gets more rows, only shares matter."""
    observed, other = table.counts.sum(axis=0), 1 + np.arange(len(table.sample)) % 3
    own, few, many = table.values(np.array([observed, other, 2 * other], float))
    scale_free = table.evaluator.compiled or agrees(few, many, np.array(1e-12))
    return scale_free and agrees(
        own, table.run.t0, 1e-6 * np.nan_to_num(np.abs(own), posinf=0) + 1e-12
    )
