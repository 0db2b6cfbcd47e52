"""The permutation test."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_dataset, is_name
from resamplekit.engine import Task, bind, complete, make_call, make_form, make_settings
from resamplekit.errors import Note, TooLargeError, check_choice, check_count, one_warning
from resamplekit.schemes import Design, RSeed, as_seed, make_plan
from resamplekit.significance._counting import count_tails
from resamplekit.significance._multiplicity import ADJUSTMENTS, adjustment_text, by_rank, step_down
from resamplekit.significance._permutation import notes, scores
from resamplekit.significance._permutation.arrangements import arrange
from resamplekit.significance._permutation.kinds import Kind, Reassigned, Shuffled, Swapped
from resamplekit.significance._permutation.values import ByKernel, Permuted, routes_of
from resamplekit.significance._result import Account, HypothesisTest, make_test
from resamplekit.statistic import (
    Call,
    Evaluated,
    Facts,
    Statistics,
    protocol_attribute,
    read_values,
)

_MOST_CALLS, _MOST_ROWS_READ = 2 * 10**7, 10**12  # For a jackknife that has no closed form.


def permutation_test(
    statistic: Statistics,
    data: Any,
    R: int = 9999,
    *,
    paired: bool | None = None,
    shuffle: Any = None,
    strata: Any = None,
    clusters: Any = None,
    alternative: Literal["two-sided", "less", "greater"] = "two-sided",
    two_sided: Literal["doubled", "absolute"] = "doubled",
    studentize: bool = False,
    null: Any = None,
    adjust: Literal["holm", "fdr", "max-t"] | None = None,
    rng: Any = None,
    columns: Any = None,
    kwargs: Mapping[str, Any] | None = None,
    on_error: Literal["raise", "nan"] = "raise",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> HypothesisTest:
    """Test for no effect, by rearranging the data in ways that would then be equally likely.

    Parameters
    ----------
    statistic, data
        As in `boot`.
    R : int
        The number of random arrangements. If there are at most R in all, each is used once.
    paired : bool, optional
        False deals the rows of a tuple's samples afresh among them. True swaps their values within
        each row, or flips the signs of a lone sample of differences.
    shuffle : str or int, optional
        A column's name, or a position in the tuple. That column moves against the rest.
    strata, clusters : array_like or str, optional
        As in `boot`. Nothing leaves its stratum, and clusters move whole.
    alternative : {"two-sided", "less", "greater"}
    two_sided : {"doubled", "absolute"}
        Twice the smaller tail, or the tail of distances from the null distribution's mean.
    studentize : bool
        Use ``(T - null) / SE`` on the statistic's natural scale, with each arrangement's jackknife
        SE. The result's `statistic` is then that ratio. Quantiles are refused.
    null : float, array_like or dict, optional
        With `studentize`, the statistic's value under no effect. By default its own, or else the
        mean of its permuted values.
    adjust : {"holm", "fdr", "max-t"}, optional
        Adjust for the number of outputs.
    rng, columns, kwargs, on_error, n_jobs, progress
        As in `boot`.

    Returns
    -------
    HypothesisTest

    References
    ----------
    Chung, E. and Romano, J. P. (2013). Exact and asymptotically robust permutation tests.

    Phipson, B. and Smyth, G. K. (2010). Permutation p-values should never be zero.

    Examples
    --------
    >>> import resamplekit as rk
    >>> gap = rk.stats.contrast(rk.stats.mean)
    >>> test = rk.permutation_test(gap, ([7, 9, 8, 6], [1, 3, 2, 5]), paired=False)
    >>> test.statistic, round(test.pvalue, 4), test.exact
    (4.75, 0.0286, True)
    """
    R, seed, settings = check_count(R, "R"), as_seed(rng), make_settings(n_jobs, progress)
    if isinstance(seed, RSeed):
        raise ValueError("RSeed repeats R's bootstrap only. Pass an integer as rng.")
    _check_kind(paired, shuffle)
    _check_options(alternative, two_sided, studentize, null, adjust)
    form = make_form(kwargs, None, columns, on_error=on_error, vectorized=False)
    with one_warning():
        call, design, _, doubts = make_call(
            statistic,
            data,
            form,
            paired=True if paired is None else paired,
            sample_weight=None,
            strata=strata,
            clusters=clusters,
        )
        kind = _kind_of(call, design, data, shuffle, strata, clusters)
        evaluator = bind(statistic, call, plan := make_plan(design, None, seed, R), R)
        outputs, arrangements = evaluator.outputs, arrange(kind.labels, kind.blocks, R, plan.stream)
        permuted = Permuted(kind, routes_of(evaluator, kind), arrangements, bool(studentize))
        centre = _stated_nulls(null, outputs.names, permuted.facts) if studentize else None
        if studentize:
            _check_studentizable(permuted)
        first = permuted.evaluate(kind.labels[np.newaxis].astype(arrangements.line.dtype)).values
        count, exact = arrangements.count, arrangements.exact
        task = Task("permutations", permuted, count, first.size, permuted.batch, permuted.compiled)
        done = complete(task, settings)
        values, own = _tested_values(np.vstack([first, done.values]), centre, permuted)
        observed, drawn = values[0], values[1:]
        counted = count_tails(observed, drawn, alternative, exact, two_sided)
        more = notes.about_counts(observed, drawn, counted, alternative, exact, two_sided)
        if not studentize:
            doubts += notes.about_spreads(kind, _named_columns(call, strata, clusters))
        tail = two_sided if alternative == "two-sided" else alternative
        doubts += notes.about_the_null(kind, drawn, tail, studentize)
        sentences = notes.sentences(kind, outputs.names, arrangements, tail, studentize)
        adjustment = adjustment_text(counted.pvalue, adjust)
        sentences += (adjustment,) * bool(adjustment)
        settings_text = f"all {count:,} arrangements" if exact else f"R = {count:,}, seed {seed}"
        account = Account(
            f"{kind.title}, {'studentized, ' * studentize}{alternative} ({settings_text})",
            sentences,
            (*doubts, *_general_notes(statistic, permuted, done)),
            tuple((*a, *b) for a, b in zip(own, more, strict=True)),
            tuple(counted.least.tolist()),
            "" if exact else f"seed {seed}",
            studentized=bool(studentize),
            adjustment=adjustment,
        )
        return make_test(
            "studentized permutation" if studentize else "permutation",
            alternative,
            outputs.names,
            outputs.shape,
            account,
            statistic=observed,
            pvalue=counted.pvalue,
            mc_error=counted.mc_error,
            adjusted=_adjusted(counted.pvalue, values, adjust, alternative, permuted),
            null_distribution=drawn,
            exact=exact,
        )


def _check_kind(paired: Any, shuffle: Any) -> None:
    if paired is None and shuffle is None:
        raise ValueError(
            "Say what is permuted: paired=False deals rows among a tuple of independent samples, "
            "paired=True swaps values within rows (or flips the signs of differences), and "
            "shuffle= moves one column against the rest."
        )
    if shuffle is not None and paired is not None and not paired:
        raise ValueError("shuffle= needs columns that share their rows. Drop paired=False.")


def _check_options(
    alternative: str, two_sided: str, studentize: Any, null: Any, adjust: Any
) -> None:
    check_choice(alternative, "alternative", ("two-sided", "less", "greater"))
    check_choice(two_sided, "two_sided", ("doubled", "absolute"))
    check_choice(studentize, "studentize", (True, False))
    check_choice(adjust, "adjust", (None, *ADJUSTMENTS))
    if null is not None and not studentize:
        raise ValueError(
            "null= centres a studentized statistic, so it needs studentize=True. To test a shift, "
            "subtract it from the data."
        )


def _kind_of(
    call: Call, design: Design, data: Any, shuffle: Any, strata: Any, clusters: Any
) -> Kind:
    if shuffle is not None:
        return Shuffled(call.data, design.strata, design.clusters, shuffle, call.form.columns)
    if call.data.independent:  # The design's strata are crossed with the samples; these are not.
        codes = None if strata is None else as_dataset(data, False).codes(strata, "strata")
        return Reassigned(call.data, codes, design.clusters)
    return Swapped(call.data, design.clusters, _named_columns(call, strata, clusters))


def _named_columns(call: Call, *given: Any) -> list[Any]:
    """The columns that hold the design, and so are no outcomes."""
    several = [name for each in given if call.data.names_columns(each) for name in each]
    return [each for each in given if is_name(each)] + several


def _stated_nulls(null: Any, names: tuple[str, ...], facts: tuple[Facts, ...]) -> Array:
    """On the natural scale; NaN where none is known."""
    if null is None:
        return scores.on_scale(np.array([f.null for f in facts], float), facts)
    centre = scores.on_scale(read_values(null, names, "null"), facts)
    if not np.isfinite(centre).all():
        raise ValueError(f"null must lie inside the statistic's range; got {null!r}.")
    return centre


def _check_studentizable(permuted: Permuted) -> None:
    kind, count = permuted.kind, permuted.arrangements.count
    if any(facts.smooth is False for facts in permuted.facts):
        raise ValueError(
            "studentize=True uses the jackknife, which misjudges the variance of a quantile or "
            "other statistic that is not smooth. Use a trimmed mean, or drop studentize."
        )
    if (np.bincount(kind.labels).min() if isinstance(kind, Reassigned) else kind.units) < 2:
        raise ValueError(f"studentize=True needs at least two {kind.unit_name} in each sample.")
    calls, routes = count * kind.units, permuted.routes
    open_form = any(not (isinstance(r, ByKernel) and r.closed_form) for r in routes)
    if (calls > _MOST_CALLS and not permuted.compiled) or (
        open_form and calls * kind.data.n > _MOST_ROWS_READ
    ):
        raise TooLargeError(
            f"studentize=True would compute the statistic {calls:,} times. Use a smaller R, a "
            "built-in statistic, or one that divides by its own standard error."
        )


def _tested_values(
    values: Array, centre: Array | None, permuted: Permuted
) -> tuple[Array, list[list[Note]]]:
    """The observed row and then the permuted ones, studentized if asked, with each output's notes."""
    if centre is None:
        return values, [[] for _ in permuted.facts]
    raw, errors = np.hsplit(values, 2)
    scaled = scores.on_scale(raw, permuted.facts)
    reference = _each_once(scaled, permuted)
    centre = np.where(np.isnan(centre), scores.finite_mean(reference), centre)
    far = np.abs(scores.standardized(centre[np.newaxis], reference)[0]) > 1
    own = [
        [notes.OFF_CENTRE] * bool(far[j])
        + [notes.NO_SPREAD] * bool(errors[0, j] == 0)
        + [notes.UNKNOWN_SMOOTHNESS] * (facts.smooth is None)
        for j, facts in enumerate(permuted.facts)
    ]
    return scores.studentized(scaled, errors, centre), own


def _each_once(values: Array, permuted: Permuted) -> Array:
    """With the observed row counted once. A test stays exact if it treats that like the others."""
    return values[1:] if permuted.arrangements.exact else values


def _general_notes(statistic: Statistics, permuted: Permuted, done: Evaluated) -> list[Note]:
    kind, events = permuted.kind, done.events()
    found = [replace(n, text=n.text.format(count=f"{count:,}")) for n, count in events.items()]
    each = statistic.values() if isinstance(statistic, Mapping) else [statistic]
    swaps = isinstance(kind, Swapped) and len(kind.data.members) > 1
    if swaps and any(protocol_attribute(function, "paired") for function in each):
        found.append(notes.ROW_BY_ROW)
    return found


def _adjusted(
    pvalues: Array, values: Array, adjust: str | None, alternative: str, permuted: Permuted
) -> Array | None:
    if adjust != "max-t":
        return None if adjust is None else by_rank(pvalues, adjust)
    if not permuted.studentize:
        scaled = scores.on_scale(values, permuted.facts)
        # The natural scale evens out a ratio's two tails, but only where it holds every value.
        scaled = np.where((np.isfinite(scaled) == np.isfinite(values)).all(axis=0), scaled, values)
        values = scores.standardized(scaled, _each_once(scaled, permuted))
    extreme = {"greater": values, "less": -values, "two-sided": np.abs(values)}[alternative]
    return step_down(pvalues, extreme[0], extreme[1:], permuted.arrangements.exact)
