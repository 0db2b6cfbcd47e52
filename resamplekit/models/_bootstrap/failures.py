"""Refits that failed or lie on a boundary, and what that does to the limits."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.models._bootstrap.resampling import Resampling
from resamplekit.models._refitting.columns import with_response
from resamplekit.models._refitting.family import Failure, must_exist
from resamplekit.result import BootResult

_MOST_EXAMINED = 200
_CAUSES = {
    "rank": "the design loses rank, so those refits are NaN. If a rare level is absent, strata= "
    "keeps it in each resample.",
    "stalled": "the refit does not converge, and is NaN. Simplify the model, or rescale its columns.",
    "separated": "the outcome is separated, so those refits are NaN, and intervals leave them out. "
    "{sides} The same goes for whatever is computed from these. Use a profile-likelihood interval, or "
    "rk.boot with a penalized fit.",
    "negative": "some weights are negative and the weighted fit has no maximum, so those refits are "
    "NaN. Merge rare levels, or simplify the model.",
    "unknown": "the refit is NaN. The usual causes are a lost level, which strata= prevents, and a "
    "coefficient that runs off to infinity, as when a level has no events. Those all lie in one tail, "
    "so that limit falls short.",
}
_FACTS = {
    "rank": "a coefficient could not be identified",
    "stalled": "the model did not converge",
    "separated": "the model was separated",
    "unknown": "the model could not be fitted",
}
_SIDES = {
    1: "The upper limit of {name} is too low: it ran off to +infinity in {count:,} of them.",
    -1: "The lower limit of {name} is too high: it ran off to -infinity in {count:,} of them.",
}


def about_failures(result: BootResult, resampling: Resampling, of_estimates: bool) -> list[Note]:
    """A note for each cause among the first failed refits.

    `of_estimates` says that the replicates are the refits' estimates, and not a user's statistic.
    """
    failed = np.flatnonzero(np.isnan(result.t).reshape(result.R, -1).all(axis=1))
    seen = failed[_MOST_EXAMINED] if len(failed) > _MOST_EXAMINED else result.R
    causes: Counter[str] = Counter()
    runaways: Counter[tuple[str, int]] = Counter()
    for r in failed[:_MOST_EXAMINED].tolist():
        failure = _failure(result, r, resampling, of_estimates)
        if failure is None:
            continue
        causes[failure.cause] += 1
        for name, sign in zip(resampling.family.names, failure.signs, strict=False):
            if sign:
                runaways[name, sign] += 1
    sides = " ".join(
        _SIDES[sign].format(name=name, count=count)
        for (name, sign), count in runaways.most_common()
    )
    # A coefficient that stayed finite only lost those resamples, which its interval reports.
    separated = {name for name, _ in runaways}
    spared = (
        [name for name in result.names if name not in separated]
        if of_estimates and separated
        else []
    )
    notes = []
    for cause, text in _CAUSES.items():
        if not causes[cause]:
            continue
        share = f"In {causes[cause]:,} of the first {seen:,} resamples"
        counted = f"In {causes[cause]:,} resamples" if seen == result.R else share
        note = Note(
            f"{share} {text.format(sides=sides)}",
            serious=True,
            fact=f"{counted} {_FACTS.get(cause, _FACTS['unknown'])}; they were excluded.",
            _excluded=causes[cause],
            _spares=spared if cause == "separated" else (),
        )
        notes.append(note)
    return notes


def _failure(
    result: BootResult, r: int, resampling: Resampling, of_estimates: bool
) -> Failure | None:
    """None if the refit worked, and only the user's statistic failed."""
    if resampling.yields == "weights":
        _, weights = result.sample(r)
        return Failure("negative" if (weights < 0).any() else "stalled")
    columns = with_response(resampling.fixed, result.sample(r))
    if not of_estimates and resampling.family.estimates(columns) is not None:
        return None
    return resampling.family.failure(columns)


def about_boundary(result: BootResult, resampling: Resampling, of_estimates: bool) -> list[Note]:
    family = resampling.family
    if not family.boundary:
        return []
    estimates: Iterable[Array | None]
    if of_estimates:
        seen = result.R
        estimates = np.reshape(result.t, (seen, -1))
    else:
        seen = min(result.R, _MOST_EXAMINED)
        samples = (with_response(resampling.fixed, result.sample(r)) for r in range(seen))
        estimates = map(family.estimates, samples)
    found = [each for each in estimates if each is not None and not np.isnan(each).any()]
    count = sum(map(family.on_boundary, found))
    notes = []
    if count:
        text = (
            f"{count:,} of the first {seen:,} refits are on the boundary, with {family.boundary}."
        )
        notes.append(Note(f"{text} They are kept."))
    if family.on_boundary(must_exist(family.estimates(resampling.columns))):
        text = (
            f"The fit itself is on the boundary, with {family.boundary}. Bootstrap intervals for "
            "that parameter need not cover; test it by simulating under the null."
        )
        notes.append(
            Note(
                text,
                serious=True,
                fact=(
                    f"The model has {family.boundary}, so the interval for that parameter may not "
                    "keep its level."
                ),
            )
        )
    return notes
