"""Finding the options that gave a regression its standard errors, so that refits can repeat them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting.columns import CLUSTER, Columns, same_groups
from resamplekit.models._refitting.family import Family, Options, cov_type
from resamplekit.recorder import recording

_BY_ROW = {"groups", "time"}
_KEYWORDS = {*_BY_ROW, "maxlags", "weights_func", "use_correction", "scale", "scaling_factor"}

# Relative gaps between two sets of standard errors.
_EXACT = 1e-6
_SAME = 5e-3  # Optimizers stop short by this much.
_ROUGHLY = 0.05


def stated_options(fit: Any) -> Options:
    """The covariance's type and keywords, as far as the results record them."""
    if cov_type(fit) in ("", "NONROBUST"):
        return {}
    given = {key: value for key, value in fit.cov_kwds.items() if value is not None}
    keywords = {key: value for key, value in given.items() if key in _KEYWORDS}
    for key in keywords.keys() & _BY_ROW:
        keywords[key] = np.array(keywords[key])
        keywords["df_correction"] = given["adjust_df"]
    return {"cov_type": fit.cov_type, "cov_kwds": keywords}


def with_drawn_clusters(options: Options, columns: Columns) -> Options:
    """Cluster-robust options that state no groups take the resample's clusters."""
    if not options.get("cov_type", "").lower().startswith("cluster"):
        return options
    keywords = options.get("cov_kwds", {})
    if "groups" not in keywords:
        keywords = keywords | {"groups": columns[CLUSTER]}
    return options | {"cov_kwds": dict(keywords)}


def as_fitted(
    family: Family, fit: Any, columns: Columns, method: str, candidates: Iterable[Options]
) -> tuple[Options, tuple[str, ...]]:
    """The options that repeat the fit's own standard errors, and the attributes that none can."""
    if not hasattr(fit, "bse"):
        return {}, ()
    gap, options = _nearest(family, fit, columns, candidates)
    repeatable = gap <= _SAME
    keywords = options.get("cov_kwds", {})
    if method == "cases" and cov_type(fit).startswith("CLUSTER"):
        # Copies of a drawn cluster count as two, so refits take their groups from the draw.
        groups = keywords.pop("groups")
        repeatable = repeatable and same_groups(groups, columns[CLUSTER])
    elif method == "cases" and keywords.keys() & _BY_ROW:
        repeatable = False
    if repeatable:
        return options, ()
    if np.isclose(family.refit(columns).scale, fit.scale, rtol=_SAME, atol=0):
        return {}, ("bse", "cov_params_default")
    return {}, ("bse", "cov_params_default", "scale")


def own_groups(
    family: Family, fit: Any, columns: Columns, candidates: Iterable[Options]
) -> Array | None:
    """The groups of a fit with cluster-robust standard errors."""
    if not cov_type(fit).startswith("CLUSTER"):
        return None
    gap, _ = _nearest(family, fit, columns, candidates)
    if gap > _ROUGHLY:
        raise ValueError(
            "The fit's groups no longer give its standard errors: they or the data were changed "
            "after the fit. Fit the model again, or pass clusters=."
        )
    return np.squeeze(fit.cov_kwds["groups"])


def _nearest(
    family: Family, fit: Any, columns: Columns, candidates: Iterable[Options]
) -> tuple[float, Options]:
    """The options whose standard errors come nearest to the fit's, and the gap that is left."""
    tried = []
    for options in candidates:
        results = family.refit(columns, options=options)
        gap = np.inf if results is None else _gap(results, fit)
        tried.append((gap, options))
        if gap <= _EXACT:
            break
    return min(tried, key=lambda pair: pair[0])


def _gap(results: Any, fit: Any) -> float:
    with recording():
        ours = _errors_and_widths(results)
        own = _errors_and_widths(fit)
        gaps = np.nan_to_num(np.abs(ours / own - 1), nan=np.inf)
    equal = np.isclose(ours, own, rtol=0, atol=0, equal_nan=True)
    return float(np.where(equal, 0, gaps).max())


def _errors_and_widths(results: Any) -> Array:
    """The widths of the intervals show the degrees of freedom."""
    return np.append(results.bse, np.diff(np.asarray(results.conf_int())))
