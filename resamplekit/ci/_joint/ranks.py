"""Intervals for the outputs' ranks."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.failures import about_dropped
from resamplekit.ci._distribution import Distribution, distributions_of, ppf
from resamplekit.ci._interval import Context, Interval, Row, make_interval
from resamplekit.ci._joint.familywise import each_miss
from resamplekit.ci._method import NOT_NULL, Method, Naming, check_parameter
from resamplekit.ci._recipe import Request, warned
from resamplekit.ci._sample import fewest_units
from resamplekit.data import list_labels
from resamplekit.errors import Note
from resamplekit.result import BootResult, Reference, Run, measures, run_of

_MOST_PAIRS = 125_000  # Those of 500 outputs.
_ROUNDING = 1e-12
_UNRANKED = Note(
    "The estimate is NaN, so it has no rank, and may lie above or below any other.",
    serious=True,
    fact="The estimate is undefined, so it has no rank.",
)
_UNBOUNDED = Note(
    "The replicates are infinite or too few to give a standard error, so it could have any rank.",
    serious=True,
)
_CONSTANT = Note(
    "All replicates are equal, so the value was taken as known. If it is an estimate, such as a "
    "proportion of 0 or 1, the intervals for the ranks are too narrow.",
    serious=True,
)


def ranks(
    result: BootResult, level: float = 0.95, *, ascending: bool | str | Iterable[str] = False
) -> Interval:
    """Simultaneous intervals for the outputs' ranks, where by default 1 is the largest.

    Every difference gets an interval ``d ± c * se``, with one c at which they all hold together. Of k
    outputs, one that is surely below a and surely above b others has a rank from a + 1 to k − b.
    Tied estimates share the best of their ranks.

    Models or groups are ranked within each measure, and their contrasts are left out. The level holds
    for all measures together.

    Parameters
    ----------
    result : BootResult
        With two or more outputs, and at most 125,000 pairs of them.
    level : float
    ascending : bool, str or list of str
        Whether 1 is the smallest, as suits a loss; or the measures for which it is.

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
    request = Request(level)
    run = run_of(result)
    check_parameter(run, "An interval for a rank")
    if run.traits.target == "null":
        _RANKS.check(run)
    run, families = _families(run)
    critical = _critical(run, families, 1 - level)
    family_of = {j: family for family in families for j in family}
    is_ascending = _ascending(run, ascending)
    rows = []
    for j, dist in enumerate(distributions_of(run)):
        rank, best, worst = _rank(run, j, family_of[j], critical, is_ascending[j])
        used = int((~np.isnan(run.t[:, j])).sum())
        rows.append(Row(rank, best, worst, n_used=used, notes=_about_output(dist)))
    context = _context(run, request, is_ascending, several_measures=len(families) > 1)
    return warned(make_interval("ranks", level, run.names, run.outputs.shape, rows, context))


def _ascending(run: Run, given: bool | str | Iterable[str]) -> list[bool]:
    """For each output."""
    if isinstance(given, bool | np.bool_):
        return [bool(given)] * len(run.names)
    own = [name.measure for name in run.outputs.grouped_names or ()]
    chosen = [given] if isinstance(given, str) else list(given)
    if not any(own) or not set(chosen) <= set(own):
        known = [measure for measure in dict.fromkeys(own) if measure]
        cure = f"or some of {list_labels(known)}" if known else "as there is one measure"
        raise ValueError(f"ascending must be True or False, {cure}; got {given!r}.")
    return [measure in chosen for measure in own]


def _direction(run: Run, is_ascending: list[bool]) -> str:
    if len(set(is_ascending)) == 1:
        return "the smallest" if is_ascending[0] else "the largest"
    losses = [title for title, own in zip(run.titles, is_ascending, strict=True) if own]
    return f"the smallest for {measures(losses)}, and otherwise the largest"


def _context(
    run: Run, request: Request, is_ascending: list[bool], several_measures: bool
) -> Context:
    within = " within each measure" if several_measures else ""
    notes = [*request.notes, *run.notes, Note(f"Rank 1 is the largest{within}.")]
    if run.traits.rate not in (None, 0.5):
        text = (
            "Intervals for ranks assume that the differences are about normal, which is unlikely "
            f"with rate={run.traits.rate:g}, so the confidence level is only approximate."
        )
        notes.append(
            Note(text, serious=True, fact="The confidence level of the ranks is only approximate.")
        )
    direction = _direction(run, is_ascending)
    return replace(
        Context.of(run, _RANKS.naming),
        general=(*notes, Note(f"Rank 1 is {direction}.")),
        remarks=(*run.remarks, f"The intervals are for ranks{within}, with 1 {direction}."),
        first_ranks=tuple("smallest" if each else "largest" for each in is_ascending),
        # These two are of the values, not of their ranks.
        nulls=(),
        facts=(),
    )


def _families(run: Run) -> tuple[Run, list[list[int]]]:
    """The run without the contrasts beside its models, and the outputs that are ranked together."""
    kept = [j for j, name in enumerate(run.names) if name not in run.parents]
    if 0 < len(kept) < len(run.names):
        run = run.at(kept)
    grouped_names = run.outputs.grouped_names or ()
    several_groups = len({name.group for name in grouped_names}) > 1
    families = defaultdict(list)
    for j in range(len(run.names)):
        measure = grouped_names[j].measure if several_groups else ""
        families[measure].append(j)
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


def _rank(
    run: Run, output: int, family: list[int], critical: Array, is_ascending: bool
) -> tuple[float, float, float]:
    """The rank and its limits. A difference or an error that is NaN separates nothing."""
    own = run.t0[output]
    if math.isnan(own):
        return math.nan, math.nan, math.nan
    slack = _ROUNDING * abs(own) if math.isfinite(own) else 0
    with np.errstate(invalid="ignore"):
        gaps = run.t0[family] - own
        se = Reference.of(gaps, run.t[:, family] - run.t[:, [output]], run.traits).se
        margin = np.maximum(critical[family], critical[output]) * se + slack
    if is_ascending:
        gaps = -gaps
    above = np.sum(gaps > slack)
    surely_above = np.sum(gaps > margin)
    surely_below = np.sum(gaps < -margin)
    return float(1 + above), float(1 + surely_above), float(len(family) - surely_below)


def _critical(run: Run, families: list[list[int]], miss: float) -> Array:
    """For each output, how many standard errors its differences need. A pair takes the larger."""
    covariance = _covariance(run, families)
    pairs = _varying_pairs(covariance, families)

    def largest(draws: Array) -> Array:
        each = [(np.abs(draws[later] - draws[j]) / sd).max(axis=0) for j, later, sd in pairs]
        return np.max(each, axis=0)

    count = sum(len(later) for _, later, _ in pairs)
    tail = each_miss(covariance, largest, count, miss, sides=2) / 2
    return np.array([_widened(run, j, tail) for j in range(len(run.names))])


def _varying_pairs(covariance: Array, families: list[list[int]]) -> list[tuple[int, Array, Array]]:
    """Each output, the later ones of its family, and the standard deviations of their differences."""
    variance = covariance.diagonal()
    pairs = []
    for family in families:
        for place, j in enumerate(family):
            later = np.array(family[place + 1 :], np.intp)
            total = variance[j] + variance[later]
            of_difference = total - 2 * covariance[j, later]
            varies = of_difference > _ROUNDING * total  # Identical models add no chance of a miss.
            if varies.any():
                pairs.append((j, later[varies], np.sqrt(of_difference[varies, np.newaxis])))
    return pairs


def _covariance(run: Run, families: list[list[int]]) -> Array:
    """Each family is on a scale of its own. A replicate that is not finite adds nothing."""
    t = run.reference.t
    known = np.isfinite(t)
    t = np.where(known, t, 0)
    means = t.sum(axis=0) / known.sum(axis=0).clip(1)
    centred = np.where(known, t - means, 0)
    for family in families:
        largest = np.abs(centred[:, family]).max()
        if largest > 0:
            centred[:, family] /= largest
    return centred.T @ centred


def _widened(run: Run, output: int, tail: float) -> float:
    """Student's t allows for standard errors that come from few units, or from few replicates."""
    traits = run.traits
    df = traits.df
    factor = 1.0
    if run.plan is not None and traits.exchangeable and df == math.inf:
        units = max(fewest_units(run, output), 2)
        df = units - 1
        factor = math.sqrt(units / (units - 1))  # Resampling divides by n.
    if not traits.R:
        df = 1 / (1 / df + 1 / max(run.R - 1, 1))
    return -factor * ppf(tail, df)


def _about_output(dist: Distribution) -> tuple[Note, ...]:
    if math.isnan(dist.t0):
        return (_UNRANKED,)
    if not dist.usable or not dist.finite or math.isinf(dist.t0):
        return (_UNBOUNDED,)
    notes = about_dropped(dist, "replicates")
    if dist.constant:
        notes.append(_CONSTANT)
    return tuple(notes)


_RANKS = Method(
    "ranks",
    Naming(
        "simultaneous rank",
        "comparing all pairs at once",
        "Mogstad et al. 2024",
        conventional=False,
        simultaneous=True,
        whole=True,
    ),
    needs=(NOT_NULL,),
    prepare=_families,
    listed=False,
)
