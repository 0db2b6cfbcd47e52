"""Intervals for the outputs' ranks."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks import replicates as _diagnostics
from resamplekit.ci._checks.hard_cases import fewest_units
from resamplekit.ci._distribution import Distribution, distributions_of, ppf
from resamplekit.ci._interval import Context, Interval, Row, make_interval
from resamplekit.ci._joint.familywise import each_miss
from resamplekit.ci._method import NOT_NULL, Method, Naming
from resamplekit.ci._recipe import Request, warned
from resamplekit.data import list_labels
from resamplekit.errors import Note
from resamplekit.result import BootResult, Reference, Run, run_of

_MOST_PAIRS = 125_000  # Those of 500 outputs.
_ROUNDING = 1e-12
_UNRANKED = Note(
    "The estimate is NaN, so it has no rank, and may lie above or below any other.", True
)
_UNBOUNDED = Note(
    "The replicates are infinite or too few to give a standard error, so it could have any rank.",
    serious=True,
)
_CONSTANT = Note(
    "All replicates are equal, so the value was taken as known. If it is an estimate, such as a "
    "share of 0 or 1, the ranks are too sure.",
    serious=True,
)
_NOT_NORMAL = Note(
    "Ranks take the differences to be about normal, which a rate other than 0.5 denies, so the "
    "level is only rough.",
    serious=True,
)


def ranks(result: BootResult, level: float = 0.95) -> Interval:
    """Simultaneous intervals for the outputs' ranks, where 1 is the largest.

    Every difference gets an interval ``d ± c * se``, with one c at which they all hold together. Of k
    outputs, one that is surely below a and surely above b others has a rank from a + 1 to k − b.
    Tied estimates share the best of their ranks. For a loss, 1 is the worst.

    Models or groups are ranked within each measure, and their contrasts are left out. The level holds
    for all measures together.

    Parameters
    ----------
    result : BootResult
        With two or more outputs, and at most 125,000 pairs of them.
    level : float

    Returns
    -------
    Interval

    References
    ----------
    Mogstad, Romano, Shaikh and Wilhelm (2024). Inference for ranks with applications to mobility
    across neighbourhoods and academic achievement across countries. Rev. Econ. Stud. 91.
    The allowance for few units and few replicates is our own.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> x = np.random.default_rng(1).normal([0, 0.1, 2], size=(50, 3))
    >>> found = rk.ci.ranks(rk.boot(lambda x: x.mean(axis=0), x, R=999, rng=1))
    >>> found.low.tolist(), found.high.tolist()
    ([2.0, 2.0, 1.0], [3.0, 3.0, 1.0])
    """
    request, run = Request(level), run_of(result)
    if run.traits.target == "null":
        _RANKS.check(run)
    run, families = _families(run)
    distributions = distributions_of(run)
    reach, rows = _critical(run, families, 1 - level), {}
    for family in families:
        for j in family:
            numbers = _rank(run, j, family, reach)
            used, notes = int((~np.isnan(run.t[:, j])).sum()), _doubts(distributions[j])
            rows[j] = Row(*numbers, n_used=used, notes=notes)
    within = " within each measure" * (len(families) > 1)
    general = (*request.notes, *run.notes, Note(f"Rank 1 is the largest{within}."))
    general += (_NOT_NORMAL,) * (run.traits.rate not in (None, 0.5))
    remarks = (*run.remarks, f"The intervals are for ranks{within}, with 1 the largest.")
    context = replace(Context.of(run, _RANKS.naming), general=general, remarks=remarks)
    context = replace(context, nulls=(), facts=())  # Those are of the values, not of their ranks.
    ordered = [rows[j] for j in sorted(rows)]
    return warned(make_interval("ranks", level, run.names, run.outputs.shape, ordered, context))


def _families(run: Run) -> tuple[Run, list[list[int]]]:
    """The run without the contrasts beside its models, and the outputs that are ranked together."""
    kept = [j for j, name in enumerate(run.names) if name not in run.parents]
    if 0 < len(kept) < len(run.names):
        run = run.at(kept)
    grouped_names, families = run.outputs.grouped_names or (), defaultdict(list)
    grouped = len({cell.group for cell in grouped_names}) > 1
    for j in range(len(run.names)):
        families[grouped_names[j].measure if grouped else ""].append(j)
    pairs = sum(math.comb(len(family), 2) for family in families.values())
    if not pairs:
        raise ValueError(
            f"Ranks need two groups, models or outputs of one measure, but there is just "
            f"{list_labels(run.names)}. Use rk.compare, or pass by= to boot."
        )
    if pairs > _MOST_PAIRS:
        raise ValueError(
            f"Ranks take at most {_MOST_PAIRS:,} pairs of outputs; these have {pairs:,}. Pick some."
        )
    return run, list(families.values())


def _rank(run: Run, output: int, family: list[int], reach: Array) -> tuple[float, float, float]:
    """The rank and its limits. A difference or an error that is NaN separates nothing."""
    own, others = run.t0[output], run.t0[family]
    if math.isnan(own):
        return math.nan, math.nan, math.nan
    with np.errstate(invalid="ignore"):
        gaps = others - own
        slack = _ROUNDING * abs(own) if math.isfinite(own) else 0
        se = Reference.of(gaps, run.t[:, family] - run.t[:, [output]], run.traits).se
        margin = np.maximum(reach[family], reach[output]) * se + slack
    above, surely_above, surely_below = map(np.sum, (gaps > slack, gaps > margin, gaps < -margin))
    return float(1 + above), float(1 + surely_above), float(len(family) - surely_below)


def _critical(run: Run, families: list[list[int]], miss: float) -> Array:
    """For each output, how many standard errors its differences need. A pair takes the larger."""
    covariance = _covariance(run, families)
    variance, blocks = covariance.diagonal(), []
    for family in families:
        for place, j in enumerate(family):
            later = np.array(family[place + 1 :], np.intp)
            total = variance[j] + variance[later]
            spread = total - 2 * covariance[j, later]
            if (varies := spread > _ROUNDING * total).any():  # Identical models add no chance.
                blocks.append((j, later[varies], np.sqrt(spread[varies, np.newaxis])))

    def largest(draws: Array) -> Array:
        each = [(np.abs(draws[later] - draws[j]) / sd).max(axis=0) for j, later, sd in blocks]
        return np.max(each, axis=0)

    count = sum(len(later) for _, later, _ in blocks)
    tail = each_miss(covariance, largest, count, miss, 2) / 2
    return np.array([_widened(run, j, tail) for j in range(len(run.names))])


def _covariance(run: Run, families: list[list[int]]) -> Array:
    """Each family is on a scale of its own. A replicate that is not finite adds nothing."""
    t = run.reference.t
    known = np.isfinite(t)
    t = np.where(known, t, 0)
    centred = np.where(known, t - t.sum(axis=0) / known.sum(axis=0).clip(1), 0)
    for family in families:
        centred[:, family] /= np.abs(centred[:, family]).max() or 1
    return centred.T @ centred


def _widened(run: Run, output: int, tail: float) -> float:
    """Student's t allows for standard errors that come from few units, or from few replicates."""
    traits, df, factor = run.traits, run.traits.df, 1.0
    if run.plan is not None and traits.exchangeable and df == math.inf:
        units = max(fewest_units(run, output), 2)
        df, factor = units - 1, math.sqrt(units / (units - 1))  # Resampling divides by n.
    if not traits.R:
        df = 1 / (1 / df + 1 / max(run.R - 1, 1))
    return -factor * ppf(tail, df)


def _doubts(dist: Distribution) -> tuple[Note, ...]:
    if math.isnan(dist.t0):
        return (_UNRANKED,)
    if not dist.usable or not all(map(math.isfinite, (dist.t0, *dist.range))):
        return (_UNBOUNDED,)
    return (*_diagnostics.about_dropped(dist, "replicates"), *[_CONSTANT] * dist.constant)


_RANKS = Method(
    "ranks",
    Naming(
        "simultaneous rank",
        "comparing all pairs of outputs at once",
        "Mogstad et al. 2024",
        conventional=False,
        simultaneous=True,
        whole=True,
    ),
    needs=(NOT_NULL,),
    prepare=_families,
    listed=False,
)
