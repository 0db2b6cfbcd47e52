"""Runs on rows that stand for many units: setting one up, and turning it back into units."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import Groups, as_counts, collapse, is_name, row_ranks, with_groups
from resamplekit.engine.jackknife.deletion import pending_jackknife
from resamplekit.errors import Note, TooLargeError, check_choice
from resamplekit.recorder import recording
from resamplekit.result import Run
from resamplekit.schemes import Design, Multinomial, OfUnits, Ordinary, Scheme
from resamplekit.statistic import Call, Step, read_output

MOST_EXPANDED = 10**7
_TWICE = Note(
    "The statistic reads the counts, but counts= has already repeated the rows, so they count twice. "
    "Write it for one row a unit; from value_counts(), pass the index as the data.",
    serious=True,
    fact="The counts entered the estimate twice.",
)


def counted(
    call: Call, design: Design, scheme: Scheme, counts: Any, collapsing: bool, whole: Any
) -> tuple[Call, Design, Scheme]:
    """`whole` is the data with all their columns, one of which `counts` may name."""
    check_choice(collapsing, "collapse", (True, False))
    if counts is None and not collapsing:
        return call, design, scheme
    if design.clusters is not None or design.sizes or scheme != Ordinary() or call.form.vectorized:
        raise ValueError(
            "counts= and collapse= resample single units of one data set, so they take no clusters, "
            "other scheme, paired=False or vectorized=True. Stack samples, and pass by= and strata=."
        )
    if counts is not None:
        counts = as_counts(whole, counts)
        call = _without_empty_groups(call, counts)
    if collapsing:
        return _collapsed(call, design, counts)
    order = np.argsort(row_ranks(call.data, design.strata, call.sample_weight), kind="stable")
    multinomial = Multinomial.of(counts, order, design.strata)
    return replace(call, counted=multinomial), design, multinomial


def _collapsed(call: Call, design: Design, counts: Array | None) -> tuple[Call, Design, Scheme]:
    data, counts, rows = collapse(call.data, design.strata, call.sample_weight, counts)
    strata = None if design.strata is None else design.strata[rows]
    weights = None if call.sample_weight is None else call.sample_weight[rows]
    multinomial = Multinomial.of(counts, np.arange(data.n), strata, collapsed=True, origins=rows)
    return Call(data, call.form, weights, multinomial), Design(data.n, strata), multinomial


def _without_empty_groups(call: Call, counts: Array) -> Call:
    """A group of no units does not occur. Its rows, which are never drawn, join another."""
    data = call.data
    if not data.groups:
        return call
    codes = data.originals()[-1]
    occurs = np.bincount(codes, counts) > 0
    if occurs.all():
        return call
    new_codes = np.maximum(np.cumsum(occurs) - 1, 0)
    groups = Groups(new_codes[codes], tuple(compress(data.groups, occurs)))
    return replace(call, data=with_groups(replace(data, members=data.members[:-1]), groups))


def about_counting_twice(functions: list[Statistic], call: Call, counts: Any) -> list[Note]:
    """Whether the statistic reads the counts too, though its rows are already repeated."""
    if len(call.own_data) > 1 or call.form.stype != "data":
        return []
    rows = call.data.members[0]
    if is_name(counts) and counts in rows.column_names():
        reads_counts = _reads_column(functions, call, counts)
    else:
        reads_counts = call.data.is_vector and np.array_equal(rows.data, counts)
    return [_TWICE] if reads_counts else []


def _reads_column(functions: list[Statistic], call: Call, column: Any) -> bool:
    """Whether any value changes when that column is shifted by a row."""

    def values(sample: Any) -> Array:
        return np.concatenate([read_output(f(sample, **call.form.kwargs))[0] for f in functions])

    rows = call.data.members[0]
    shifted = rows.with_column(rows.whole(), column, np.roll(np.arange(rows.n), 1))
    try:
        with recording():
            before, after = values(rows.whole()), values(shifted)
    except Exception:  # The run itself reports that.
        return False
    return not np.allclose(before, after, equal_nan=True)


def expanded(run: Run, purpose: str) -> Run:
    """The same run with a row for each unit, for work that needs them one by one."""
    if run.plan is None or run.plan.counted is None:
        return run
    plan, scheme = run.plan, run.plan.counted
    if plan.size > MOST_EXPANDED:
        raise TooLargeError(
            f"{purpose} needs the {plan.size:,} units one by one, and the limit for that is "
            f"{MOST_EXPANDED:,}. With so many, BCa or ci.auto serves as well."
        )
    evaluator = run.need_evaluator(purpose)

    def expand() -> Run:
        rows = scheme.repeated(scheme.counts)
        of_units = replace(
            plan, design=scheme.of_units(plan.design), scheme=OfUnits(scheme, plan.design)
        )
        bound = evaluator.on_rows(rows, of_units)
        return replace(
            run,
            plan=of_units,
            evaluator=bound,
            jackknife=pending_jackknife(bound, of_units, run.settings.unsaved),
            data=None if run.data is None else bound.call.data,
            sample_weight=bound.call.sample_weight,
            whole=None if run.whole is None else expanded(run.whole, purpose),
            mapped_from=_expanded_source(run, purpose),
            combined_from=tuple(expanded(source, purpose) for source in run.combined_from),
        )

    return run.remember("expanded", expand)


def _expanded_source(run: Run, purpose: str) -> tuple[Run, Step] | None:
    if run.mapped_from is None:
        return None
    before, step = run.mapped_from
    return expanded(before, purpose), step
