"""A statistic of cell counts, bound anew to a table with one row for every possible cell."""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_rows
from resamplekit.engine.label_columns import Argument, label_columns
from resamplekit.engine.running.ledger import Task
from resamplekit.engine.running.runner import complete
from resamplekit.errors import held_warnings
from resamplekit.recorder import recording
from resamplekit.result import Run
from resamplekit.schemes import Design, Ordinary, Plan, Scheme, Stream
from resamplekit.statistic import Call, Evaluator, agrees

MOST_CELLS = 1024
_MOST_IN_STRATA = 16 * MOST_CELLS
_FEW_GROUPS = 8
# A plain function gets whole rows, so each count becomes many, to stand for its fraction.
_ROWS_FOR_A_COUNT = 40
_LEAST_ROWS = 2000
_MOST_PLAIN_ROWS = 2000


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

    @property
    def has_many_groups(self) -> bool:
        return _has_many_groups(self.evaluator.call)

    @property
    def repeats(self) -> int:
        """The rows that a plain function gets for a count of 1."""
        return max(_ROWS_FOR_A_COUNT, math.ceil(_LEAST_ROWS / self.counts.sum()))

    def values(self, counts: Array) -> Array:
        """The run's outputs for each row of cell counts, which need not be whole."""
        return self._evaluate(self.evaluator, self.run.t0.size, counts, self.repeats)

    def own_values(self, counts: Array) -> Array:
        """The same for the statistic's own outputs, before any was picked, mapped or contrasted."""
        own = replace(self.evaluator, steps=())
        return self._evaluate(own, own.width, counts, self.repeats)

    def estimate(self) -> Array:
        """The run's outputs for the observed counts, with no row repeated."""
        return self._evaluate(self.evaluator, self.run.t0.size, self.counts.sum(axis=0)[None], 1)[0]

    def _evaluate(self, evaluator: Evaluator, width: int, counts: Array, repeats: int) -> Array:
        scheme = _Counts(counts.astype(np.float64, copy=False), repeats)
        rows = int(self.counts.sum()) * repeats
        compiled = evaluator.compiled
        batch = evaluator.batch_size if compiled else 1 + 2**18 // rows
        compute = partial(evaluator, self.plan.perturbed(scheme, "posterior draw"))
        task = Task("posterior draws", compute, len(counts), width, batch, compiled)
        return complete(task, self.run.settings.unsaved).values


def _has_many_groups(call: Call) -> bool:
    return len(call.data.groups) > _FEW_GROUPS


def cell_table(run: Run) -> CellTable | None:
    """None unless the data are labels, and the statistic depends on just their proportions or counts."""
    if run.evaluator is None or run.data is None:
        return None
    if run.form.stype != "data" or run.form.pass_rng:
        return None
    return run.remember("cell table", lambda: _table(run, run.need_evaluator("The cells")))


class _Sample:
    """Arguments that share their rows. Its cells are all combinations of their columns' levels."""

    def __init__(self, arguments: list[Argument]) -> None:
        self.arguments = arguments
        self.columns = [column for argument in arguments for column in argument.columns]
        self.shape = [len(column.values) for column in self.columns]
        self.size = math.prod(self.shape)

    def grid(self) -> Array:
        """For each cell, the code of its level in each column."""
        return np.array(list(product(*map(range, self.shape))))

    def cell_of_row(self) -> Array:
        return np.ravel_multi_index([column.codes for column in self.columns], self.shape)

    def one_row_per_cell(self) -> list[object]:
        """Each argument, in its own container."""
        codes = iter(self.grid().T)
        return [each.holding([next(codes) for _ in each.columns]) for each in self.arguments]


def _table(run: Run, evaluator: Evaluator) -> CellTable | None:
    call, plan = evaluator.call, run.need_plan("The cells")
    if not evaluator.compiled and plan.size > _MOST_PLAIN_ROWS:
        return None
    arguments = label_columns(evaluator, MOST_CELLS)
    if arguments is None:
        return None
    independent = call.data.independent
    samples = [_Sample([each]) for each in arguments] if independent else [_Sample(arguments)]
    # Where strata are groups, each has only its own few cells.
    most = MOST_CELLS**2 if _has_many_groups(call) else _MOST_IN_STRATA
    counts = _cell_counts(samples, plan.design.strata, call.counts, most)
    if counts is None:
        return None
    sizes = tuple(sample.size for sample in samples)
    grid = samples[0].grid()
    sample_of_cell = grid[:, -1] if call.data.groups else np.repeat(np.arange(len(sizes)), sizes)
    own_columns = len(samples[0].columns) - (1 if call.data.groups else 0)
    possible = _possible(counts, sample_of_cell, grid[:, 0] if own_columns > 1 else None)
    if possible.sum() > _MOST_IN_STRATA:
        return None
    design = Design(sum(sizes), sizes=sizes if independent else ())
    plan = replace(plan, design=design, scheme=Ordinary())
    try:
        with recording(), held_warnings(), np.errstate(all="ignore"):
            members = [as_rows(each) for sample in samples for each in sample.one_row_per_cell()]
            data = replace(call.data, members=tuple(members))
            bound = evaluator.rebound(Call(data, replace(call.form, vectorized=False)), plan)
            table = CellTable(counts, possible, sample_of_cell, bound, plan, run)
            return table if _reproduces(table) else None
    except Exception:  # The statistic is more particular about its data than one of counts is.
        return None


def _cell_counts(
    samples: list[_Sample], strata: Array | None, units: Array | None, most: int
) -> Array | None:
    """A row for each stratum, with the samples' cells end to end; None if there are too many."""
    width = sum(sample.size for sample in samples)
    height = 1 if strata is None else int(strata.max()) + 1
    if width > MOST_CELLS or height * width > most:
        return None
    cells = []
    start = 0
    for sample in samples:
        cells.append(start + sample.cell_of_row())
        start += sample.size
    cell_of_row = np.concatenate(cells)
    if strata is not None:
        cell_of_row += width * strata
    return np.bincount(cell_of_row, units, height * width).reshape(height, width)


def _possible(counts: Array, sample: Array, truth: Array | None) -> Array:
    """A stratum has the cells of its samples or groups, and of its class if strata are classes."""
    members = sample[:, np.newaxis] == np.arange(sample.max() + 1)
    of_sample = (counts @ members.astype(float))[:, sample] > 0
    if truth is None or len(counts) == 1:
        return of_sample
    of_class = truth == truth[counts.argmax(axis=1), np.newaxis]
    return of_sample if counts[~of_class].any() else of_sample & of_class


def _reproduces(table: CellTable) -> bool:
    """Whether the counts give the estimate. A plain function gets more rows, so must not count them.

    Where a cell is empty it may, as a fit that stops on its way to infinity does.
    """
    estimate = table.estimate()
    other = 1 + np.arange(len(table.sample)) % 3
    of_other, of_twice = table.values(np.array([other, 2 * other], float))
    is_known = table.evaluator.compiled and table.evaluator.is_built_in
    if not is_known and not agrees(of_other, of_twice, np.array(1e-12)):
        return False
    return agrees(estimate, table.run.t0, 1e-6 * np.nan_to_num(np.abs(estimate), posinf=0) + 1e-12)
