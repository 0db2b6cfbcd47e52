"""The standard errors of refits: the fit's own for a statistic, and suitable ones to studentize."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from resamplekit.models._fitted_scheme import suits_fitted_errors
from resamplekit.models._labels import same_groups
from resamplekit.models._spec import Columns, Spec
from resamplekit.models._statistics import CLUSTER
from resamplekit.recorder import recording
from resamplekit.schemes import Design

_BY_ROW = {"groups", "time"}
_KEYWORDS = {*_BY_ROW, "maxlags", "weights_func", "use_correction", "scale", "scaling_factor"}
_QUANTILE = {
    "vcov": ("robust", "iid"),
    "kernel": ("epa", "biw", "cos", "gau", "par"),
    "bandwidth": ("hsheather", "bofinger", "chamberlain"),
}
_EXACT, _SAME, _ROUGHLY = 1e-6, 5e-3, 0.05  # Relative gaps; optimizers stop short by the second.


def cov_type(fit: Any) -> str:
    return str(getattr(fit, "cov_type", "")).upper()


def to_studentize(
    method: str, spec: Spec, columns: Columns, fit: Any, scheme: Any
) -> dict[str, Any] | None:
    """The options that give each refit suitable standard errors; None if statsmodels has none."""
    if scheme is not None and not suits_fitted_errors(scheme.stated):
        return None
    design = Design(len(columns["endog"]), clusters=columns.get(CLUSTER))
    kind, length = cov_type(fit), scheme and scheme.traits(design).block_length
    if not spec.batched:
        return None if CLUSTER in columns or length else {}
    if CLUSTER in columns:
        return {"cov_type": "cluster"}
    if length and kind != "HAC":
        return {"cov_type": "HAC", "cov_kwds": {"maxlags": math.ceil(length) - 1}}
    if kind == "HAC" or kind.startswith("HC"):
        return _stated(fit) | {"cov_type": kind}
    return {"cov_type": "HC1"} if method == "wild" else {}


def as_fitted(
    method: str, spec: Spec, columns: Columns, fit: Any
) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The options that repeat the fit's own standard errors, and the attributes that none can."""
    if not hasattr(fit, "bse"):
        return {}, ()
    gap, options = _nearest(spec, columns, fit)
    keywords = options.get("cov_kwds", {})
    if method == "cases" and cov_type(fit).startswith("CLUSTER"):
        # Copies of a drawn cluster count as two, so refits take their groups from the draw.
        gap = gap if same_groups(keywords.pop("groups"), columns[CLUSTER]) else np.inf
    elif method == "cases" and keywords.keys() & _BY_ROW:
        gap = np.inf
    if gap <= _SAME:
        return options, ()
    same_scale = np.isclose(spec.refit(columns).scale, fit.scale, _SAME, 0)
    return {}, ("bse", "cov_params_default", *["scale"] * (not same_scale))


def own_clusters(spec: Spec, columns: Columns, fit: Any, ways: int = 1) -> Any:
    """The groups of a fit with cluster-robust standard errors."""
    if not cov_type(fit).startswith("CLUSTER"):
        return None
    groups = np.squeeze(fit.cov_kwds["groups"])
    if groups.ndim > ways:
        raise ValueError(
            "The fit is clustered in two ways. Choose one to resample, with clusters=."
        )
    if _nearest(spec, columns, fit)[0] > _ROUGHLY:
        raise ValueError(
            "The fit's groups no longer give its standard errors: they or the data were changed "
            "after the fit. Fit the model again, or pass clusters=."
        )
    return groups


def _stated(fit: Any) -> dict[str, Any]:
    if cov_type(fit) in ("", "NONROBUST"):
        return {}
    given = {key: value for key, value in fit.cov_kwds.items() if value is not None}
    keywords = {key: value for key, value in given.items() if key in _KEYWORDS}
    if by_row := keywords.keys() & _BY_ROW:
        keywords |= {key: np.array(keywords[key]) for key in by_row}
        keywords["df_correction"] = given["adjust_df"]
    return {"cov_type": fit.cov_type, "cov_kwds": keywords}


def _candidates(spec: Spec, fit: Any) -> Iterator[dict[str, Any]]:
    """Results do not record every option, so each way is tried."""
    yield _stated(fit)
    if spec.name == "GLM" and fit.method != "IRLS":  # These use the observed information.
        yield _stated(fit) | {"method": "newton"}
    if spec.name == "QuantReg":
        yield from (dict(zip(_QUANTILE, way, strict=True)) for way in product(*_QUANTILE.values()))


def _nearest(spec: Spec, columns: Columns, fit: Any) -> tuple[float, dict[str, Any]]:
    tried = []
    for options in _candidates(spec, fit):
        results = spec.refit(columns, **options)
        tried.append((np.inf if results is None else _gap(results, fit), options))
        if tried[-1][0] <= _EXACT:
            break
    return min(tried, key=lambda pair: pair[0])


def _gap(results: Any, fit: Any) -> float:
    with recording():
        ours, own = (np.append(f.bse, np.diff(np.asarray(f.conf_int()))) for f in (results, fit))
        gaps = np.nan_to_num(np.abs(ours / own - 1), nan=np.inf)
    return float(np.where(np.isclose(ours, own, 0, 0, equal_nan=True), 0, gaps).max())
