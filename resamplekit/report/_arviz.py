"""Replicates in ArviZ's container."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, warn
from resamplekit.result import BootResult, run_of

_RESERVED = ("", ".", "..", "chain", "draw")


def to_arviz(result: BootResult) -> Any:
    """The replicates as one chain of ArviZ's ``posterior`` group, a variable per output.

    Only the replicates of ``scheme=Bayesian()`` really are a posterior. For any other, ArviZ's
    intervals are uncorrected percentile intervals. Its MCMC diagnostics say nothing here.

    Parameters
    ----------
    result : BootResult

    Returns
    -------
    arviz.InferenceData or xarray.DataTree
        The first under ArviZ 0.23, and the second under 1.x. In names, ``/`` becomes the division
        slash ``∕``, and the reserved ``chain`` and ``draw`` gain an underscore.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> rk.to_arviz(rk.boot(np.mean, [1, 2, 3, 4, 10], R=99, rng=1)).posterior["mean"].shape
    (1, 99)
    """
    run = run_of(result)
    import arviz

    t = run.reference.t
    warn(_about_non_finite(t))
    variables = _variables(result.names, t)
    # Each major version misreads the other's arguments.
    if arviz.__version__.startswith("0."):
        data = arviz.from_dict(posterior=variables)
    else:
        data = arviz.from_dict({"posterior": variables})
    data.posterior.attrs.update(
        inference_library="resamplekit",
        inference_library_version=run.saved.version,
        resampling=run.describe(),
    )
    return data


def _variables(names: tuple[str, ...], t: Array) -> dict[str, Array]:
    """Each output as one chain, under a name that ArviZ accepts."""
    variables: dict[str, Array] = {}
    for name, column in zip(names, t.T, strict=True):
        name = name.replace("/", "∕")
        while name in variables or name in _RESERVED:
            name += "_"
        variables[name] = column[np.newaxis].copy()
    return variables


def _about_non_finite(t: Array) -> list[Note]:
    count = int((~np.isfinite(t)).any(axis=1).sum())
    if not count:
        return []
    text = (
        f"{count:,} replicates have values that are not finite, so ArviZ may give NaN for those "
        "outputs. Pass skipna=True to its functions, or use rk.ci, which drops and counts them."
    )
    return [Note(text, serious=True)]
