"""A user's function, evaluated by a trace of it. To all else it is still a function that is called."""

import copy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import is_pandas
from resamplekit.errors import held_warnings
from resamplekit.recorder import recording
from resamplekit.schemes import Deletions, Plan, counts_of
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._evaluation.batch import Batch
from resamplekit.statistic._evaluation.parts import PlainPart
from resamplekit.statistic._groups.per_group import PerGroup
from resamplekit.statistic._kernel import Kernel, cast_weights
from resamplekit.statistic._protocol import Wrapper, protocol_attribute, unwrap
from resamplekit.statistic._spot_check import agrees
from resamplekit.statistic._traced import Shortcut, Traced

# With fewer calls, an attempt that fails would be a tenth of the time.
_FEWEST_SLOW_CALLS = 50
_FEWEST_QUICK_CALLS = 400
_MANY_ROWS = 20_000  # With so many, even NumPy's calls are slow.
_TRIAL_DRAWS = 24
_TRIAL_ROWS = 2**17  # At once.
_COMPARED = 2
_MOST_DOUBTFUL = 0.4


@dataclass(frozen=True, eq=False)
class TracedPart(PlainPart):
    """Plain calls redo the replicates on which the kernel has any caution."""

    kernel: Kernel
    counts_draws: bool  # Whether to count the drawn rows here, which needs nothing compiled.
    own_estimate: Array | float = np.nan  # The kernel's, whose last digits may differ.

    def evaluate(self, batch: Batch) -> Array:
        if batch.plan.scheme.yields != "rows" or not batch.plan.has_weights:
            return super().evaluate(batch)
        try:
            values, is_doubtful = self.by_trace(batch)
        except Exception:  # Only a twin's own library raises, and a plain call reports that.
            return super().evaluate(batch)
        if is_doubtful.any():
            self.redo(batch, values, np.flatnonzero(is_doubtful))
        return values

    def by_trace(self, batch: Batch) -> tuple[Array, Array]:
        """The outputs, and for each replicate whether a plain call might give others."""
        if self.counts_draws and not isinstance(batch.plan.scheme, Deletions):
            return self.of_counts(counts_of(batch.draws(), self.kernel.n))
        return self.of_counts(batch.weights())

    def of_counts(self, counts: Array) -> tuple[Array, Array]:
        if counts.dtype.kind == "f":
            raise TypeError("A scheme that draws rows gave weights that are not counts.")
        with np.errstate(all="ignore"):
            tally = self.kernel.tally(cast_weights(self.kernel, counts))
            values = np.array(self.kernel.evaluate(tally), np.float64).reshape(len(counts), -1)
        is_doubtful = np.zeros(len(counts), bool)
        for concerned in self.kernel.cautions(tally).values():
            is_doubtful |= concerned
        # A row that the function ignores must change nothing, to the last digit.
        return np.where(values == self.own_estimate, self.estimate, values), is_doubtful

    def anchored(self, counts: Array) -> "TracedPart":
        """`counts` are those of the estimate. An error means that the kernel does not give it."""
        values, is_doubtful = self.of_counts(counts[np.newaxis])
        if is_doubtful[0]:
            return self
        if not _agree(values[0], self.estimate):
            raise ValueError("The trace does not give the estimate.")
        return replace(self, own_estimate=values[0])

    def passes(self, trial: Batch) -> bool:
        """Whether few of these draws are doubtful, and plain calls agree on some of the others."""
        try:
            with recording(), held_warnings(), np.errstate(all="ignore"):
                step = max(1, _TRIAL_ROWS // self.kernel.n)
                each = [
                    self.by_trace(trial.part(at, at + step)) for at in range(0, len(trial), step)
                ]
                values, is_doubtful = map(np.concatenate, zip(*each, strict=True))
                if is_doubtful.mean() > _MOST_DOUBTFUL:
                    return False
                compared = np.flatnonzero(~is_doubtful)[:_COMPARED]
                expected = values.copy()
                self.redo(trial, expected, compared)
        except Exception:
            return False
        return _agree(values, expected)


def _agree(values: Array, expected: Array) -> bool:
    return agrees(values, expected, 1e-7 * np.abs(np.nan_to_num(expected)))


def try_tracing(plain: PlainPart, plan: Plan, R: int) -> PlainPart:
    """The traced part, if the function can be traced, that saves time, and a trial agrees."""
    call = plain.invoke.call
    if plan.scheme.yields != "rows" or not plan.has_weights:
        return plain
    trial = Batch(plan, range(min(R, _TRIAL_DRAWS)))
    return traced_on(plain, call.data.originals(), R, trial, counts_draws=call.counted is None)


def traced_on(
    plain: PlainPart, data: tuple[object, ...], R: int, trial: Batch, counts_draws: bool
) -> PlainPart:
    """`data` are the arguments of which every draw is a reweighting."""
    call = plain.invoke.call
    if not _may_trace(call, R):
        return plain
    groups = max(1, len(call.data.groups))
    shortcut = _shortcut(plain.invoke.function, R, groups)
    bind = protocol_attribute(shortcut, "bind_samples" if call.data.independent else "bind_kernel")
    kernel = None if bind is None else bind(*data, **unwrap(shortcut)[1] | plain.invoke.kwargs)
    if kernel is None or reads_drawn_ids(kernel, call) or not _is_laid_out_alike(kernel, plain):
        return plain
    counts_draws = counts_draws and not kernel._is_compiled
    part = TracedPart(
        plain.estimate, plain.layout, plain.description, plain.invoke, kernel, counts_draws
    )
    try:
        part = part.anchored(np.ones(kernel.n, np.int64) if call.counts is None else call.counts)
    except ValueError:
        return plain
    return part if part.passes(trial) else plain


def reads_drawn_ids(kernel: Kernel, call: Call) -> bool:
    """Each copy of a cluster gets an id of its own, which counts cannot show."""
    return call.form.cluster_column is not None and call.form.cluster_column in kernel._columns_read


def _may_trace(call: Call, R: int) -> bool:
    form = call.form
    if form.vectorized is not None or form.stype != "data" or form.pass_rng:
        return False
    if call.sample_weight is not None:
        return False
    is_slow = any(is_pandas(data, "Series", "DataFrame") for data in call.own_data)
    is_slow = is_slow or call.data.n >= _MANY_ROWS
    return (_FEWEST_SLOW_CALLS if is_slow else _FEWEST_QUICK_CALLS) <= R


def _shortcut(function: Statistic, R: int, groups: int) -> Statistic:
    """Our wrappers, for groups, contrasts and models, build their kernels from the inner function's."""
    inner, keywords = unwrap(function)
    if inner is not function:
        return partial(_shortcut(inner, R, groups), **keywords)
    if not isinstance(function, Wrapper) or isinstance(function, Traced):
        return Shortcut(function, R, groups)
    wrapper = copy.copy(function)
    vars(wrapper)["statistic"] = _shortcut(function.statistic, R, groups)  # It may be frozen.
    return wrapper


def _is_laid_out_alike(kernel: Kernel, plain: PlainPart) -> bool:
    """Groups are laid out by the estimate, so only a lone kernel can differ."""
    return isinstance(plain.invoke.function, PerGroup) or kernel.labels == plain.layout.labels
