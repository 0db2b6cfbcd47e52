"""The cumulative incidence of one cause, when other causes compete with it."""

from numbers import Real
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_vector, list_labels
from resamplekit.errors import Note, warn
from resamplekit.statistic import Kernel, from_kernel
from resamplekit.stats._survival.follow_up import FollowUp
from resamplekit.stats._survival.kaplan_meier import Heights

_NONE_CENSORED = Note(
    "No status is 0, so no row was taken as censored. If 1 means censored, as it often does in R, pass "
    "status - 1."
)


@from_kernel
def cumulative_incidence(
    time: Any,
    status: Any,
    entry: Any = None,
    *,
    cause: int,
    at: Any,
    extend: bool = False,
    sample_weight: Any = None,
) -> Kernel:
    """The Aalen–Johansen estimate of the chance of failing from one cause by a time.

    It sums, over the times up to and including `at`, the chance of being free of every event just
    before, times the share of those at risk who fail from `cause`.

    Parameters
    ----------
    time, entry, at, extend, sample_weight
        As in `survival`.
    status : array_like
        0 if censored, and otherwise the cause of the event, as a whole number from 1.
    cause : int
        The status whose incidence is wanted.

    Returns
    -------
    float or ndarray

    References
    ----------
    Aalen and Johansen (1978). An empirical transition matrix for non-homogeneous Markov chains based
    on censored observations. Scand. J. Statist. 5.

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.cumulative_incidence([1, 2, 3, 4], [2, 0, 1, 0], cause=1, at=[2, 3])
    array([0.   , 0.375])
    """
    codes = _as_status(status)
    if not isinstance(cause, Real) or cause < 1 or cause % 1:
        raise ValueError(
            f"cause must be one status, a whole number from 1; got {cause!r:.60}. A status of 0 is "
            "censoring. For several causes, pass boot a dict with a functools.partial for each."
        )
    rows = FollowUp.of(time, codes != 0, entry)
    kernel = Incidences(rows, np.flatnonzero(codes == cause), sample_weight, at, extend)
    if not len(kernel.of_cause):  # A group may lack a cause, so this is no error.
        text = (
            f"No row has the status cause={cause:g}, so its incidence is 0. The statuses are "
            f"{list_labels(np.unique(codes).tolist())}. Check cause=."
        )
        warn([Note(text, serious=True, fact="No event had this cause.")])
    if set(np.unique(codes).tolist()) == {1, 2}:
        kernel.notes = (*kernel.notes, _NONE_CENSORED)
    return kernel


class Incidences(Heights):
    curve = "incidence"

    def __init__(
        self, rows: FollowUp, of_cause: Array, sample_weight: Any, points: Any, extend: bool
    ) -> None:
        self.of_cause = of_cause
        super().__init__(rows, sample_weight, points, extend)

    @property
    def closed_form(self) -> bool:
        return False

    def tally(self, weights: Array) -> Array:
        from resamplekit.stats._survival import kernels

        out = np.empty((len(weights), len(self.points) + 1))
        kernels.read_incidences(*self.curves(weights), self.of_cause, self.points, out)
        return out


def _as_status(values: Any) -> Array:
    status = as_vector(values, "status")
    is_numbers = status.dtype.kind in "biuf" and np.isfinite(status).all()
    if is_numbers and ((status >= 0) & (status % 1 == 0)).all():
        return status.astype(np.int64)
    found = sorted(set(status.tolist()), key=str)
    raise ValueError(
        "status must be 0 if censored, and a whole number from 1 for each cause; it holds "
        f'{list_labels(found)}. Recode it, as in status.map({{"alive": 0, "relapse": 1, "death": 2}}). '
        "The order of the arguments is time, status, entry."
    )
