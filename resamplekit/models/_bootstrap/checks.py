"""Which way of resampling suits which fit: the refusals, and the notes."""

from typing import Any

import numpy as np

from resamplekit.errors import Note, check_choice
from resamplekit.models._refitting.columns import CLUSTER, Columns
from resamplekit.models._refitting.family import Family, allows_for_serial_correlation, cov_type
from resamplekit.models._refitting.responses import MULTIPLIERS
from resamplekit.schemes import as_scheme

METHODS = ("cases", "residuals", "wild", "parametric")
_WITH_CLUSTERS = ("cases", "wild")
_MOST_SHRINKAGE = 0.1
_MOST_OWN_COLUMNS = 5  # With these, nine refits in ten lose rank.


class Shrinkage(Note):
    """A note that residuals are smaller than errors. Predictions allow for that."""


def check_options(method: str, weights: Any, strata: Any, scheme: Any) -> None:
    as_scheme(scheme)
    if weights is not None and method != "wild":
        raise ValueError('weights= is for method="wild". Weights of rows belong in the fit.')
    check_choice(weights, "weights", (None, *MULTIPLIERS))
    if method != "cases" and (strata is not None or scheme is not None):
        raise ValueError(f'strata= and scheme= are for method="cases", not {method!r}.')


def check_method(fit: Any, family: Family, method: str, clustered: bool) -> None:
    if family.is_series and (clustered or method == "cases"):
        raise ValueError(
            f'method="cases" and clusters= are not valid for this {type(fit.model).__name__} fit: drawing '
            "rows would break the order of the series. Leave them out, and it is rebuilt from the "
            "residuals. For blocks, give rk.boot a function that fits it, and scheme=Stationary(...)."
        )
    valid = family.methods
    subject = f"this {type(fit.model).__name__} fit"
    if clustered:
        valid = tuple(each for each in valid if each in _WITH_CLUSTERS)
        subject += " with clusters"
    if method not in valid:
        cure = f"Use {', '.join(map(repr, valid))}." if valid else "Leave out clusters=."
        raise ValueError(
            f"method={method!r} is not valid for {subject}. {cure} Residuals need a linear model and "
            "independent rows; the wild bootstrap needs least squares; simulation needs a full "
            "distribution, and no clusters beyond the model's own."
        )


def check_yields(fit: Any, family: Family, has_statistic: bool, yields: str) -> None:
    """Refuse a scheme whose draws cannot be refitted."""
    if yields != "weights":
        return
    if not family.batched:
        raise ValueError(
            f"A {type(fit.model).__name__} fit is refitted on drawn rows, so it cannot take a scheme of "
            "weights, which serves least squares and GLM fits only. Drop scheme=."
        )
    if has_statistic:
        raise ValueError(
            "A scheme of weights serves the coefficients of least squares and GLM fits only. "
            "Drop it or, instead of statistic=, use result.map."
        )


def check_cluster_effects(family: Family, columns: Columns) -> None:
    """Refuse to draw clusters if many have a column of the design to themselves."""
    clusters = columns[CLUSTER]
    owners = set()
    for regressor in columns["exog"].T:
        users = clusters[regressor != 0]
        if np.ptp(users) == 0:
            owners.add(int(users[0]))
    if len(owners) < min(_MOST_OWN_COLUMNS, max(2, clusters.max())):
        return
    cure = "Drop those terms from the model."
    if "wild" in family.methods:
        cure = 'Use method="wild", or subtract the clusters\' means from the data first.'
    raise ValueError(
        f"{len(owners)} clusters have a coefficient of their own, which is lost whenever the "
        f"cluster is not drawn, so nearly every refit would fail. {cure}"
    )


def about_method(
    fit: Any, family: Family, columns: Columns, method: str, independent_rows: bool
) -> list[Note]:
    """Where the method assumes more than the fit does, or is biased."""
    texts = []
    if independent_rows and allows_for_serial_correlation(fit):
        texts.append(
            "The fit allows for serial correlation, but this bootstrap treats rows as independent. "
            'Use method="cases" with a block scheme, or clusters=.'
        )
    if cov_type(fit).startswith("HC") and method in ("residuals", "parametric"):
        robust = " or ".join(f'"{each}"' for each in ("cases", "wild") if each in family.methods)
        texts.append(
            f"The fit has robust standard errors, but the {method} method trusts the model's "
            f"variance. Use method={robust}."
        )
    n = len(columns["endog"])
    p = len(family.names)
    notes = [Note(text, serious=True) for text in texts]
    if method in ("residuals", "wild") and p / n > _MOST_SHRINKAGE and not family.is_series:
        text = (
            f"With {p} coefficients for {n} rows, residuals understate the variance by about "
            f"{p / n:.0%}. Prefer a studentized interval, which allows for that."
        )
        notes.append(Shrinkage(text, serious=True))
    return notes + family.about_method(fit, columns, method)
