"""The checks that each output gets, whatever the level."""

from resamplekit.ci._checks.failures import about_failures, lost_tails
from resamplekit.ci._checks.gaps import about_gap
from resamplekit.ci._checks.imputations import about_pooled_estimate
from resamplekit.ci._checks.influence import about_dominant_units
from resamplekit.ci._checks.poles import POLE, has_pole
from resamplekit.ci._checks.replicates import about_boundary, about_replicates
from resamplekit.ci._distribution import distributions_of
from resamplekit.ci._lineage import denominator_of
from resamplekit.errors import Note
from resamplekit.result import Run
from resamplekit.statistic import NEGATIVE_REFERENCE, SIGN_CHANGE


def about_outputs(run: Run, convention: str) -> list[list[Note]]:
    """The notes on each output, for an interval from the replicates. They are found once for a run."""
    return run.remember(("notes", convention), lambda: _find(run, convention))


def about_statistic(run: Run, output: int) -> list[Note]:
    """Those that concern the statistic itself, and so hold for an interval of any kind."""
    notes = _about_reference(run, output)
    facts = run.outputs.facts[output]
    # The methods that need no replicates are made for the built-in statistics that they serve.
    is_built_in = facts.smooth is not None and (facts.smooth or not facts.cells)
    if is_built_in and denominator_of(run, output) is None:
        return notes
    dist = distributions_of(run)[output]
    if has_pole(run, output, dist):
        return [*notes, POLE]
    if is_built_in or not dist.varies or not run.traits.shows_shape:
        return notes
    return [*notes, *about_boundary(dist), *about_gap(run, output, dist)]


def _find(run: Run, convention: str) -> list[list[Note]]:
    distributions = distributions_of(run, convention)
    tails = lost_tails(run, distributions)
    notes = []
    for j, (dist, facts) in enumerate(zip(distributions, run.outputs.facts, strict=True)):
        own = _about_reference(run, j) + about_pooled_estimate(run, j)
        if run.predicts or (facts._is_fixed and dist.usable and dist.constant):
            own += about_failures(dist, None)  # The other checks concern a parameter that varies.
        elif has_pole(run, j, dist):  # It explains whatever else the shape shows.
            own += about_failures(dist, tails.get(j))
            is_said = facts.smooth is not None and run.events[SIGN_CHANGE] > 0
            if not is_said:
                own.append(POLE)
        else:
            own += about_replicates(run, j, dist, tails.get(j))
        notes.append(own)
    if run.jackknife is not None and run.jackknife.quick:
        dominant = about_dominant_units(run, run.jackknife().influence())
        for j, dist in enumerate(distributions):
            if dist.varies:
                notes[j] += dominant[j]
    return notes


def _about_reference(run: Run, output: int) -> list[Note]:
    reference = denominator_of(run, output, "lift")
    if reference is None or NEGATIVE_REFERENCE in run.fixed_notes:
        return []
    before, place = reference
    return [NEGATIVE_REFERENCE] if before.t0[place] < 0 else []
