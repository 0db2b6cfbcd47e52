"""The wild bootstrap-t test of a least-squares fit, with the null imposed."""

from typing import Any, Literal, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import Alternative, Context, Naming, Request, Row, make_interval
from resamplekit.errors import Note, TooLargeError, check_choice, check_count, check_memory
from resamplekit.models._families.least_squares import LeastSquares
from resamplekit.models._refitting.columns import prior_weights
from resamplekit.models._refitting.family import family_of, read_fit
from resamplekit.models._refitting.fit_rows import FitRows
from resamplekit.models._refitting.responses import MULTIPLIERS
from resamplekit.models._refitting.terms import term_text
from resamplekit.models._wild_test import account
from resamplekit.models._wild_test.algebra import Curves, Draws, Projection, curves_of
from resamplekit.models._wild_test.clusters import Clustering, read_clusters
from resamplekit.models._wild_test.hypothesis import Restriction, read_restrictions
from resamplekit.models._wild_test.inversion import Tail, Tally
from resamplekit.result import Title
from resamplekit.schemes import RSeed, as_seed
from resamplekit.significance import Account, HypothesisTest, make_test

_MOST_WORK = 2 * 10**10
_NAMING = Naming(
    "wild", "inverting the wild bootstrap-t test", "Roodman et al. 2019", resampled=False
)


class _Outcome(NamedTuple):
    t: float
    tail: Tail
    error: float
    null: Array
    row: Row
    summed: bool  # Whether the two-way variance is a sum, with nothing subtracted.


def wild_test(
    fit: Any,
    hypothesis: str | list[str],
    R: int = 9999,
    *,
    clusters: Any = None,
    weights: Literal["rademacher", "webb"] | None = None,
    level: float = 0.95,
    alternative: Alternative = "two-sided",
    rng: Any = None,
) -> HypothesisTest:
    """The wild (cluster) bootstrap-t test with the null imposed, and the interval that inverts it.

    The residuals of the model under the null are multiplied by a weight for each cluster, and the
    robust t statistic is compared with those of the draws: in absolute value, if two-sided.

    Parameters
    ----------
    fit : statsmodels results
        Of OLS or WLS.
    hypothesis : str or list of str
        As in statsmodels' ``t_test``: ``"x = 0"``, ``"x - 2 * z = 1"``. Several, as in
        ``"x = 0, z = 1"``, are tested one by one, and named ``"x"`` and ``"z = 1"``.
    R : int
        The number of draws. If the weights have at most R patterns, each is used once.
    clusters : array_like or str, or two of them, optional
        As in `boot_model`. Two, as a list or a table, give two-way standard errors, and the one
        with fewer clusters gets the weights. The default is the fit's own, or else none.
    weights : {"rademacher", "webb"}, optional
        The default is Rademacher's two values; Webb's six suit very few clusters.
    level : float
        Of the interval.
    alternative : {"two-sided", "less", "greater"}
        How the left side of the hypothesis stands to the right, if it is false.
    rng : int, Generator or SeedSequence, optional
        A seed gives the weights that it gives `boot_model`.

    Returns
    -------
    HypothesisTest
        Of the t statistics. Its ``interval`` spans the nulls with p above ``1 - level``.

    References
    ----------
    Cameron, Gelbach and Miller (2008). Bootstrap-based improvements for inference with clustered
    errors. Review of Economics and Statistics 90.
    MacKinnon and Webb (2018). The wild bootstrap for few (treated) clusters. Econometrics J. 21.
    Roodman et al. (2019). Fast and wild: bootstrap inference in Stata using boottest. Stata Journal.

    Examples
    --------
    >>> import resamplekit as rk
    >>> import statsmodels.api as sm
    >>> firms = sm.datasets.grunfeld.load_pandas().data
    >>> fit = sm.OLS.from_formula("invest ~ value + capital", firms).fit()
    >>> test = rk.models.wild_test(fit, "capital = 0", clusters="firm")
    >>> test.exact, len(test.null_distribution)
    (True, 2048)
    """
    request = Request(level, alternative)
    R = check_count(R, "R")
    _check_options(fit, weights, rng)
    family, columns = read_fit(fit)
    restrictions = read_restrictions(hypothesis, family.names)
    prior = prior_weights(columns)
    kept = prior > 0
    clustering, notes = read_clusters(FitRows(fit, family), columns, clusters, kept)
    draws = _draws(clustering, weights or "rademacher", R, as_seed(rng), len(restrictions))
    x = columns["exog"][kept]
    root = np.sqrt(prior[kept])
    model = Projection.of(x * root[:, None], columns["endog"][kept] * root)
    outcomes = []
    for restriction in restrictions:
        curves = curves_of(model, restriction, clustering, draws)
        outcomes.append(_test_one(curves, restriction, x, clustering, draws, request))
    if clustering.two_way:
        notes.append(Note(account.two_ways(clustering)))
    if len(restrictions) > 1:
        notes.append(Note("Each restriction is tested alone, with no adjustment for multiplicity."))
    names = tuple(each.name for each in restrictions)
    return _assemble(names, outcomes, clustering, draws, request, (*request.notes, *notes))


def _check_options(fit: Any, weights: Any, rng: Any) -> None:
    check_choice(weights, "weights", (None, *MULTIPLIERS))
    if family_of(fit) is not LeastSquares:
        raise TypeError(
            "wild_test takes what .fit() returns for statsmodels' OLS or WLS. For other models, "
            "use rk.models.boot_model and rk.boot_test."
        )
    if isinstance(rng, RSeed):
        raise ValueError(
            "R's boot has no wild test whose draws RSeed could repeat. Pass an integer."
        )


def _draws(clustering: Clustering, weights: str, R: int, seed: Any, outputs: int) -> Draws:
    units = clustering.counts[0]
    blocks = len(clustering.ways[0])
    patterns = len(MULTIPLIERS[weights]) ** min(units, 64)
    count = min(patterns, R)
    if count * blocks > _MOST_WORK:
        raise TooLargeError(
            f"{count:,} draws times {blocks:,} clusters or rows is above the limit of "
            f"{_MOST_WORK:,}. Lower R."
        )
    check_memory(8 * count * (100 + 3 * outputs), "The draws' statistics", "Lower R.")
    return Draws(weights, units, count, None if patterns <= R else seed)


def _test_one(
    curves: Curves,
    restriction: Restriction,
    x: Array,
    clustering: Clustering,
    draws: Draws,
    request: Request,
) -> _Outcome:
    tally = Tally(curves, request.alternative, draws.exact)
    alpha = 1 - request.level
    t = (curves.estimate - restriction.null) / curves.se
    tail = tally.tail(t)
    limits = tally.invert(alpha, t)
    notes = (
        *account.about_treatment(x, restriction.row, clustering),
        *account.about_variance(curves, clustering, tail),
        *account.about_limits(limits, tail, draws, alpha),
    )
    row = Row(
        curves.estimate,
        limits.low,
        limits.high,
        limits.low_error,
        limits.high_error,
        n_used=tail.used,
        notes=tuple(dict.fromkeys(notes)),
    )
    summed = clustering.two_way and not curves.subtracts
    return _Outcome(t, tail, tally.error(tail.pvalue, tail.used), curves.at(t), row, summed)


def _assemble(
    names: tuple[str, ...],
    outcomes: list[_Outcome],
    clustering: Clustering,
    draws: Draws,
    request: Request,
    notes: tuple[Note, ...],
) -> HypothesisTest:
    level = request.level
    alternative = request.alternative
    shape = (len(names),) if len(names) > 1 else ()
    rows = [each.row for each in outcomes]
    summed = [name for name, each in zip(names, outcomes, strict=True) if each.summed]
    titles = tuple(Title("coefficient", "coefficient", False, term_text(name)) for name in names)
    report = Account(
        account.title(clustering, draws, alternative),
        tuple(account.sentences(clustering, draws, alternative, level, summed)),
        titles=titles,
        general=notes,
        by_output=tuple(row.notes for row in rows),
        bounds=tuple(not each.tail.reached for each in outcomes),
        settings="" if draws.exact else f"seed {draws.seed}",
        studentized=True,
    )
    context = Context(
        _NAMING, alternative, remarks=report.sentences[:-1], general=notes, titles=titles
    )
    return make_test(
        "wild",
        alternative,
        names,
        shape,
        report,
        statistic=np.array([each.t for each in outcomes]),
        pvalue=np.array([each.tail.pvalue for each in outcomes]),
        mc_error=np.array([each.error for each in outcomes]),
        null_distribution=np.column_stack([each.null for each in outcomes]),
        exact=draws.exact,
        interval=make_interval("wild", level, names, shape, rows, context),
    )
