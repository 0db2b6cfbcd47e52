"""Why refits failed, and what that does to the limits."""

from collections import Counter
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.models._refitting.solver import Solver, orthonormalizer
from resamplekit.models._spec import Columns, Spec
from resamplekit.result import BootResult

_MOST_EXAMINED = 200
_NEGLIGIBLE = 0.01  # As a share of the largest move of the linear predictor.
_CAUSES = {
    "rank": "the design loses rank, so those refits are NaN. If a rare level is absent, strata= "
    "keeps it in each resample.",
    "stalled": "the refit does not converge, and is NaN. Simplify the model, or rescale its columns.",
    "separated": "the outcome is separated, so those refits are NaN, and intervals leave them out. "
    "{} The same goes for whatever is computed from these. Use a profile-likelihood interval, or "
    "rk.boot with a penalized fit.",
}
_SIDES = {
    1: "The upper limit of {} is too low: it ran off to +infinity in {:,} of them.",
    -1: "The lower limit of {} is too high: it ran off to -infinity in {:,} of them.",
}


def failures(result: BootResult, spec: Spec, fixed: Columns | None) -> list[Note]:
    """A note for each cause among the first failed refits."""
    failed = np.flatnonzero(np.isnan(result.t).reshape(result.R, -1).all(axis=1))
    seen = failed[_MOST_EXAMINED] if len(failed) > _MOST_EXAMINED else result.R
    causes, runaways = Counter[str](), Counter[tuple[str, int]]()
    for r in failed[:_MOST_EXAMINED].tolist():
        sample = result.sample(r)
        cause, signs = _cause(spec, sample if fixed is None else {**fixed, "endog": sample})
        causes[cause] += 1
        runaways.update(pair for pair in zip(spec.names, signs, strict=False) if pair[1])
    sides = " ".join(_SIDES[sign].format(name, n) for (name, sign), n in runaways.most_common())
    return [
        Note(f"In {causes[key]:,} of the first {seen:,} resamples {text.format(sides)}", True)
        for key, text in _CAUSES.items()
        if causes[key]
    ]


def _cause(spec: Spec, columns: Any) -> tuple[str, list[int]]:
    """The cause (none, if only the user's statistic failed), and where each coefficient ran."""
    if isinstance(columns, tuple):  # A scheme of weights keeps every row.
        return "stalled", []
    problem = spec.problem(columns)
    if orthonormalizer(problem.x[problem.prior != 0]) is None:
        return "rank", []
    if not spec.batched:
        return "stalled" if spec.refit(columns) is None else "", []
    if not np.isnan((solver := Solver(problem)).params).any():
        return "", []
    signs = _runaway(solver)
    return "separated" if signs.any() else "stalled", signs.tolist()


def _runaway(solver: Solver) -> Array:
    """The signs of the last step, if it only took rows nearer to outcomes on the family's edge."""
    problem, step = solver.problem, solver.last_step
    moves = problem.x @ step * (problem.prior != 0)
    least, (low, high) = _NEGLIGIBLE * np.abs(moves).max(), problem.means
    separated = ((np.abs(moves) <= least) | (problem.y == np.where(moves > 0, high, low))).all()
    moving = np.abs(step) * np.abs(problem.x).max(axis=0) > least
    return (np.sign(step) * moving * separated).astype(int)
