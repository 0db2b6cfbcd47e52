"""Tests from a bootstrap result."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import Alternative, Request, inverted, invertible, methods_of
from resamplekit.data import list_labels
from resamplekit.errors import Note, check_choice
from resamplekit.result import BootResult, Run, describe, run_of
from resamplekit.significance import _joint
from resamplekit.significance._counting import count_tails
from resamplekit.significance._multiplicity import ADJUSTMENTS, adjustment_text, by_rank
from resamplekit.significance._result import Account, HypothesisTest, make_test
from resamplekit.statistic import read_values

_SIDES = {"two-sided": "two-sided", "less": "lower-tailed", "greater": "upper-tailed"}
_POSTERIOR = Note(
    "The replicates are draws from a posterior, so p is a posterior tail probability."
)
_UNDEFINED = Note(
    "There is no p-value: the estimate, or every replicate, is NaN.",
    serious=True,
    fact="The p-value is undefined.",
)
_MOST_DROPPED = 0.01


def boot_test(
    result: BootResult,
    null: Any = None,
    *,
    method: str = "auto",
    alternative: Alternative | None = None,
    adjust: Literal["holm", "fdr", "max-t"] | None = None,
    **options: Any,
) -> HypothesisTest:
    """Test each output by inverting its interval: p is below 0.05 when the 95% one excludes the null.

    Where R is too small to tell, p is an upper bound, and is printed with "<". Under
    ``Parametric(simulate, null=True)`` it counts instead the b replicates that are as extreme as the
    estimate: a tail is (b + 1) / (R + 1), and two sides double the smaller one.

    Parameters
    ----------
    result : BootResult
    null : float, array_like or dict, optional
        One value for all outputs, or one each. Contrasts and effect sizes know their
        own. Without it, only the contrasts in a result of `compare` are tested.
    method : str
        Any interval in `resamplekit.ci` but ``hdi`` and ``band``.
    alternative : {"two-sided", "less", "greater"}, optional
        "greater" tests whether the truth is above the null. By default two-sided, but replicates
        that were drawn under the null need it stated.
    adjust : {"holm", "fdr", "max-t"}, optional
        "max-t" steps down through the joint ranks of the replicates. It is never above "holm", and
        gains where outputs are correlated.
    **options
        For the interval.

    Returns
    -------
    HypothesisTest

    References
    ----------
    Hall (1992). The Bootstrap and Edgeworth Expansion.

    Westfall and Young (1993). Resampling-Based Multiple Testing.

    Examples
    --------
    >>> import resamplekit as rk
    >>> gap = rk.stats.contrast(rk.stats.mean)
    >>> result = rk.boot(gap, (range(10, 40), range(30)), paired=False, rng=1)
    >>> rk.boot_test(result).pvalue < 0.05, 0 in rk.ci.auto(result)
    (True, False)
    """
    run = run_of(result)
    check_choice(adjust, "adjust", (None, *ADJUSTMENTS))
    check_choice(alternative, "alternative", (None, *_SIDES))
    if run.traits.target != "null":
        return _by_inverting(run, null, method, alternative or "two-sided", adjust, options)
    if null is not None or method != "auto" or options:
        raise ValueError(
            "These replicates were drawn under the null, so they are counted, and no interval is "
            "inverted. Pass only alternative= and adjust=."
        )
    if alternative is None:
        raise ValueError(
            'Say which values are evidence against the null: alternative="greater", as for a likelihood '
            'ratio or a distance, "less" or "two-sided".'
        )
    return _by_counting(run, alternative, adjust)


def _by_inverting(
    run: Run, null: Any, method: str, alternative: str, adjust: str | None, options: dict[str, Any]
) -> HypothesisTest:
    run, prepare = invertible(run, method, alternative, **options)
    nulls = _nulls(run, null)
    outputs = list(nulls)
    names = [run.names[j] for j in outputs]
    prepared = prepare()
    found = [inverted(prepared, j, value, alternative) for j, value in nulls.items()]
    p = np.array([own.pvalue for own in found])

    interval = prepared.interval(Request(0.95, alternative))
    shape = run.outputs.shape
    if len(outputs) < len(run.names):
        interval = interval[names]
        shape = (len(outputs),)
    general = prepared.notes
    if run.traits.target == "posterior":
        general += (_POSTERIOR,)
    against = _against(list(nulls.values()))
    account = Account(
        title=(
            f"Bootstrap test of {against}, {_SIDES[alternative]}, inverting the "
            f"{methods_of(interval)} interval{'s' if len(p) > 1 else ''}"
        ),
        sentences=(_inversion(len(p), against, alternative), *_adjustment(p, adjust)),
        titles=interval._context.titles,
        general=general,
        by_output=tuple(own.notes for own in found),
        bounds=tuple(own.is_bound for own in found),
        version=run.saved.version,
        adjustment=adjustment_text(p, adjust),
        inverted=interval,
    )
    return make_test(
        method,
        alternative,
        names,
        shape,
        account,
        statistic=run.t0[outputs],
        pvalue=p,
        mc_error=np.array([own.mc_error for own in found]),
        adjusted=_adjusted(
            p, adjust, lambda: _joint.around_estimate(p, run.t[:, outputs], alternative)
        ),
    )


def _adjusted(pvalues: Array, adjust: str | None, max_t: Callable[[], Array]) -> Array | None:
    if adjust is None:
        return None
    if adjust == "max-t":
        return max_t()
    return by_rank(pvalues, adjust)


def _nulls(run: Run, null: Any) -> dict[int, float]:
    """By the places of the outputs to test: the contrasts, if there are any and no null is given."""
    if null is not None:
        return dict(enumerate(read_values(null, run.names, "null").tolist()))
    outputs = [j for j, name in enumerate(run.names) if name in run.parents]
    if not outputs:
        outputs = list(range(len(run.names)))
    nulls = {}
    unknown = []
    for j in outputs:
        stated = run.outputs.facts[j].null
        if stated is None:
            unknown.append(run.names[j])
        else:
            nulls[j] = float(stated)
    if unknown:
        raise ValueError(
            f"The value that means no effect is not known for {list_labels(unknown)}. Pass null=, "
            "or to compare groups, test result.contrasts()."
        )
    return nulls


def _against(nulls: list[float]) -> str:
    if len(set(nulls)) == 1:
        return f"the null value {nulls[0]:.10g}"
    if len(nulls) > 6:
        return "each estimate's null value"
    return "the null values " + ", ".join(f"{value:.10g}" for value in nulls)


def _subject(count: int, alternative: str) -> str:
    sides = _SIDES[alternative]
    return f"The {sides} p-value" if count == 1 else f"Each {sides} p-value"


def _inversion(count: int, against: str, alternative: str) -> str:
    sides = _SIDES[alternative]
    if count == 1:
        return (
            f"The {sides} p-value for {against} was found by inverting that interval (Hall 1992)."
        )
    return f"{sides.capitalize()} p-values for {against} were found by inverting those intervals (Hall 1992)."


def _adjustment(pvalues: Array, adjust: str | None) -> list[str]:
    """Its sentences for the methods text."""
    text = adjustment_text(pvalues, adjust)
    if not text:
        return []
    if adjust == "max-t":
        return [
            text,
            "For that, the estimates were put on a common scale by the ranks of their replicates.",
        ]
    return [text]


def _by_counting(run: Run, alternative: str, adjust: str | None) -> HypothesisTest:
    plan = run.need_plan("A test")
    counted = count_tails(run.t0, run.t, alternative, exact=False)
    dropped = np.isnan(run.t).sum(axis=0)
    p = np.where(dropped < run.R, counted.pvalue, np.nan)

    doubled = ", in the smaller tail, doubled" if alternative == "two-sided" else ""
    design = plan.describe(run.wording.unit or "observations", run.wording.clusters)
    sentences = [
        f"{_subject(len(p), alternative)} for {describe(run.titles)} came from R = {run.R:,} "
        f"replicates of the {design}, "
        f"as (b + 1) / (R + 1) for the b that were at least as extreme as the estimate{doubled}.",
        *dict.fromkeys(run.remarks),
    ]
    if dropped.any():
        sentences.append(f"Undefined replicates, at most {dropped.max():,}, were dropped.")
    sentences += _adjustment(p, adjust)
    by_output = [_about_count(p[j], counted.least[j], dropped[j], run.R) for j in range(len(p))]
    account = Account(
        title=f"Bootstrap test, {_SIDES[alternative]}: {run.describe()}",
        sentences=tuple(sentences),
        titles=run.titles,
        general=run.notes,
        by_output=tuple(by_output),
        settings=f"seed {plan.seed}",
        version=run.saved.version,
        adjustment=adjustment_text(p, adjust),
    )
    return make_test(
        "simulation",
        alternative,
        run.names,
        run.outputs.shape,
        account,
        statistic=run.t0,
        pvalue=p,
        mc_error=np.where(np.isnan(p), np.nan, counted.mc_error),
        adjusted=_adjusted(p, adjust, lambda: _joint.under_null(p, run.t0, run.t, alternative)),
        null_distribution=run.t,
    )


def _about_count(p: float, least: bool, dropped: int, R: int) -> tuple[Note, ...]:
    if np.isnan(p):
        return (_UNDEFINED,)
    notes = []
    if least:
        text = (
            f"None of the {R:,} replicates was as extreme as the estimate, so p is the least that R "
            "allows. Raise R to resolve it."
        )
        notes.append(Note(text))
    if dropped:
        text = f"{dropped:,} of {R:,} replicates were NaN, and were dropped."
        notes.append(Note(text, serious=bool(dropped > _MOST_DROPPED * R), fact=""))
    return tuple(notes)
