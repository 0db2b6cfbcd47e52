"""Runs on rows that stand for many units: setting one up, and turning it back into units."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import Groups, as_counts, collapse, is_name, row_ranks, some_rows, with_groups
from resamplekit.engine.jackknife.deletion import pending_jackknife
from resamplekit.errors import Note, TooLargeError, check_choice
from resamplekit.recorder import recording
from resamplekit.result import Run
from resamplekit.schemes import Design, Multinomial, OfUnits, Ordinary, Scheme
from resamplekit.statistic import Call, read_output

MOST_EXPANDED = 10**7
_TWICE = Note(
    "The statistic reads the counts, but counts= has already repeated the rows, so they count twice. "
    "Write it for one row a unit; from value_counts(), pass the index as the data.",
    serious=True,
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
    counts = None if counts is None else as_counts(whole, counts)
    call = call if counts is None else _without_empty_groups(call, counts)
    strata, weights = design.strata, call.sample_weight
    if not collapsing:
        order = np.argsort(row_ranks(call.data, strata, weights), kind="stable")
        return replace(call, counted=(own := Multinomial.of(counts, order, strata))), design, own
    data, counts, rows = collapse(call.data, strata, weights, counts)
    strata, weights = (None if each is None else each[rows] for each in (strata, weights))
    own = Multinomial.of(counts, np.arange(data.n), strata, collapsed=True, origins=rows)
    return Call(data, call.form, weights, own), Design(data.n, strata), own


def _without_empty_groups(call: Call, counts: Array) -> Call:
    """A group of no units does not occur. Its rows, which are never drawn, join another."""
    data = call.data
    if not data.groups or (occurs := np.bincount(data.originals()[-1], counts) > 0).all():
        return call
    codes = np.maximum(np.cumsum(occurs) - 1, 0)[data.originals()[-1]]
    groups = Groups(codes, tuple(compress(data.groups, occurs)))
    return replace(call, data=with_groups(replace(data, members=data.members[:-1]), groups))


def about_counting_twice(functions: list[Statistic], call: Call, counts: Any) -> list[Note]:
    """Whether the statistic reads the counts too, though its rows are already repeated."""
    (rows, *others), note = call.data.members[: -1 if call.data.groups else None], [_TWICE]
    if others or call.form.stype != "data":
        return []
    if not (is_name(counts) and counts in rows.column_names()):
        return note * (call.data.is_vector and np.array_equal(rows.data, counts))
    samples = rows.whole(), rows.with_column(rows.whole(), counts, np.roll(np.arange(rows.n), 1))
    try:
        with recording():
            before, after = (
                np.concatenate([read_output(f(each, **call.form.kwargs))[0] for f in functions])
                for each in samples
            )
    except Exception:  # The run itself reports that.
        return []
    return note * (not np.allclose(before, after, equal_nan=True))


def expanded(run: Run, purpose: str) -> Run:
    """The same run with a row for each unit, for work that needs them one by one."""
    if run.plan is None or (scheme := run.plan.counted) is None:
        return run
    if run.plan.size > MOST_EXPANDED:
        raise TooLargeError(
            f"{purpose} needs the units one by one, and the limit for that is {MOST_EXPANDED:,}. With "
            "so many, BCa or ci.auto serves as well."
        )
    evaluator, plan = run.need_evaluator(purpose), run.plan

    def expand() -> Run:
        rows, call = scheme.repeated(scheme.counts), evaluator.call
        units = replace(
            plan, design=scheme.of_units(plan.design), scheme=OfUnits(scheme, plan.design)
        )
        call = Call(some_rows(call.data, rows), call.form, call.weights_of(rows))
        bound = evaluator.rebound(call, units)
        jackknife = pending_jackknife(bound, units, run.settings.unsaved)
        whole = run.whole and expanded(run.whole, purpose)
        kept = {"data": call.data, "sample_weight": call.sample_weight, "whole": whole}
        return replace(run, plan=units, evaluator=bound, jackknife=jackknife, **kept)  # type: ignore[arg-type]

    return run.remember("expanded", expand)
