"""The permutation test."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_dataset, is_name
from resamplekit.engine import Task, bind, complete, make_call, make_form, make_settings
from resamplekit.errors import Note, check_choice, check_count, one_warning
from resamplekit.schemes import Design, RSeed, as_seed, make_plan
from resamplekit.significance._counting import count_tails
from resamplekit.significance._multiplicity import ADJUSTMENTS, adjustment_text, by_rank, step_down
from resamplekit.significance._permutation import notes, scores, studentizing, wording
from resamplekit.significance._permutation.arrangements import arrange
from resamplekit.significance._permutation.kinds import Permutation, Reassigned, Shuffled, Swapped
from resamplekit.significance._permutation.rounding import data_rounding
from resamplekit.significance._permutation.values import Permuted
from resamplekit.significance._result import Account, HypothesisTest, make_test
from resamplekit.significance._ties import tie_tolerance
from resamplekit.statistic import Call, Statistics, about_fixed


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
    vectorized: bool | None = None,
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
        False reassigns the observations between a tuple's independent samples. True swaps their
        values within each row, or flips the signs of a lone sample of differences.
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
    rng, columns, kwargs, vectorized, on_error, n_jobs, progress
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
    R = check_count(R, "R")
    seed = as_seed(rng)
    if isinstance(seed, RSeed):
        raise ValueError("RSeed repeats R's bootstrap only. Pass an integer as rng.")
    settings = make_settings(n_jobs, progress)
    _check_kind(paired, shuffle)
    _check_options(alternative, two_sided, studentize, null, adjust)
    form = make_form(kwargs, None, columns, on_error=on_error, vectorized=vectorized)
    with one_warning():
        call, design, _, general = make_call(
            statistic,
            data,
            form,
            paired=True if paired is None else paired,
            sample_weight=None,
            strata=strata,
            clusters=clusters,
        )
        kind = _kind_of(call, design, data, shuffle, strata, clusters)
        plan = make_plan(design, None, seed, R)
        bound = bind(statistic, call, plan, R)
        arrangements = arrange(kind.labels, kind.blocks, R, plan.stream)
        permuted = Permuted.of(kind, bound, plan, arrangements, bool(studentize))
        centre = studentizing.prepare(permuted, null) if studentize else None

        observed = permuted.observed()
        width, threaded = observed.size, permuted.evaluator.threaded
        task = Task("permutations", permuted, arrangements.count, width, permuted.batch, threaded)
        done = complete(task, settings)

        drawn = done.values[:, : bound.width]
        rounding = data_rounding(bound, plan, observed[0, : bound.width], drawn)
        general += notes.about_run(statistic, kind, done)
        if isinstance(kind, Reassigned):
            general += about_fixed(bound, plan, drawn)
        if not studentize:
            general += notes.about_spreads(kind, _design_columns(call, strata, clusters))
        request = _Request(alternative, two_sided, adjust, centre, rounding)
        return _tested(permuted, np.vstack([observed, done.values]), request, general)


@dataclass(frozen=True, eq=False)
class _Request:
    alternative: str
    two_sided: str
    adjust: str | None
    centre: Array | None  # Of the studentized statistics.
    rounding: Array  # Of the data, for finding ties.

    @property
    def tail(self) -> str:
        return self.two_sided if self.alternative == "two-sided" else self.alternative


def _tested(
    permuted: Permuted, values: Array, request: _Request, general: list[Note]
) -> HypothesisTest:
    """`values` has the observed row, and then the permuted ones."""
    outputs = permuted.evaluator.outputs
    exact = permuted.arrangements.exact
    by_output: list[list[Note]] = [[] for _ in outputs.names]
    if request.centre is not None:
        values, by_output = studentizing.studentized(values, request.centre, permuted)
    observed, drawn = values[0], values[1:]
    count = partial(
        count_tails,
        null=drawn,
        alternative=request.alternative,
        exact=exact,
        two_sided=request.two_sided,
        rounding=request.rounding,
    )
    counted = count(observed)
    on_counts = notes.about_counts(observed, drawn, counted, count, exact)
    adjustment = adjustment_text(counted.pvalue, request.adjust)
    account = Account(
        wording.title(permuted, request.alternative),
        wording.sentences(permuted, request.tail, adjustment),
        (*general, *notes.about_the_null(permuted, drawn, request.tail)),
        tuple((*first, *second) for first, second in zip(by_output, on_counts, strict=True)),
        tuple(counted.least.tolist()),
        "" if exact else f"seed {permuted.plan.seed}",
        titles=wording.titles(permuted),
        studentized=permuted.studentize,
        adjustment=adjustment,
    )
    return make_test(
        "studentized permutation" if permuted.studentize else "permutation",
        request.alternative,
        outputs.names,
        outputs.shape,
        account,
        statistic=observed,
        pvalue=counted.pvalue,
        mc_error=counted.mc_error,
        adjusted=_adjusted(counted.pvalue, values, request, permuted),
        null_distribution=drawn,
        exact=exact,
    )


def _check_kind(paired: Any, shuffle: Any) -> None:
    if paired is None and shuffle is None:
        raise ValueError(
            "Say what is permuted: paired=False reassigns observations between independent samples, "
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
) -> Permutation:
    if shuffle is not None:
        return Shuffled(call.data, design.strata, design.clusters, shuffle, call.form.columns)
    if call.data.independent:  # The design's strata are crossed with the samples; these are not.
        codes = None if strata is None else as_dataset(data, False).codes(strata, "strata")
        return Reassigned(call.data, codes, design.clusters)
    return Swapped(call.data, design.clusters, _design_columns(call, strata, clusters))


def _design_columns(call: Call, *given: Any) -> list[Any]:
    """The columns that hold the design, and so are no outcomes."""
    several = [name for each in given if call.data.names_columns(each) for name in each]
    return [each for each in given if is_name(each)] + several


def _adjusted(pvalues: Array, values: Array, request: _Request, permuted: Permuted) -> Array | None:
    if request.adjust is None:
        return None
    if request.adjust != "max-t":
        return by_rank(pvalues, request.adjust)
    if not permuted.studentize:
        scaled = scores.on_scale(values, permuted.facts)
        # The natural scale evens out a ratio's two tails, but only where it holds every value.
        holds_all = (np.isfinite(scaled) == np.isfinite(values)).all(axis=0)
        scaled = np.where(holds_all, scaled, values)
        values = scores.standardized(scaled, permuted.each_once(scaled))
    extreme = {"greater": values, "less": -values, "two-sided": np.abs(values)}[request.alternative]
    observed, drawn = extreme[0], extreme[1:]
    with np.errstate(invalid="ignore"):
        is_tie = np.abs(drawn - observed) <= tie_tolerance(
            observed, drawn, drawn - observed, request.rounding
        )
    return step_down(
        pvalues, observed, np.where(is_tie, observed, drawn), permuted.arrangements.exact
    )
