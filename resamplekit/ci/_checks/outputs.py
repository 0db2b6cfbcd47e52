"""The checks that every interval from the replicates gets, whatever its method and level."""

from resamplekit.ci._checks.failures import lost_tails
from resamplekit.ci._checks.influence import about_dominant_units
from resamplekit.ci._checks.replicates import about_replicates
from resamplekit.ci._distribution import distributions_of
from resamplekit.errors import Note
from resamplekit.result import Run


def about_outputs(run: Run, convention: str) -> list[list[Note]]:
    """The notes on each output. They are found once for a run."""
    return run.remember(("notes", convention), lambda: _find(run, convention))


def _find(run: Run, convention: str) -> list[list[Note]]:
    distributions = distributions_of(run, convention)
    tails = lost_tails(run, distributions)
    notes = [about_replicates(dist, tails.get(j)) for j, dist in enumerate(distributions)]
    if run.jackknife is not None and run.jackknife.quick:
        dominant = about_dominant_units(run, run.jackknife().influence())
        for j, dist in enumerate(distributions):
            if dist.varies:
                notes[j] += dominant[j]
    return notes
