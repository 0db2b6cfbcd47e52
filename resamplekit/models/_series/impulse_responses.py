"""Telling that a user's statistic of a series is its impulse responses, so that a plot can say so."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.models._refitting.fit_rows import FitRows
from resamplekit.models._series.checks import WILD
from resamplekit.models._series.family import Series
from resamplekit.recorder import recording
from resamplekit.result import BootResult, result_of, run_of
from resamplekit.statistic import Outputs, Point

_FEWEST_HORIZONS = 3
_MOST_HORIZONS = 1000


class _Response(NamedTuple):
    label: str
    values: Array
    is_orthogonalized: bool


def with_impulse_responses(
    result: BootResult, rows: FitRows, method: str
) -> tuple[BootResult, list[Note]]:
    """Outputs that the model fixes, as it does a response on impact, are marked as constant too."""
    if not isinstance(rows.family, Series):
        return result, []
    run = run_of(result)
    outputs = run.outputs.with_constants(run.t)
    found = _matches(outputs, rows.family, rows.fit)
    if found:
        horizons = range(outputs.shape[0])
        points = (
            Point("impulse", str(h), h, y_label=each.label) for h in horizons for each in found
        )
        outputs = _named(outputs.with_points(points), found)
    is_too_narrow = any(each.is_orthogonalized for each in found)
    notes = [replace(WILD, serious=is_too_narrow)] if method == "wild" else []
    return result_of(replace(run, outputs=outputs)), notes


def _named(outputs: Outputs, found: list[_Response]) -> Outputs:
    """An array's outputs are named by their places alone. A user's own labels stay."""
    labels = [each.label for each in found]
    places = ", ".join("0" for _ in outputs.shape)
    if len(set(labels)) < len(labels) or not outputs.names[0].endswith(f"[{places}]"):
        return outputs
    horizons = range(outputs.shape[0])
    return replace(outputs, names=tuple(f"{label}[{h}]" for h in horizons for label in labels))


def _matches(outputs: Outputs, family: Series, fit: Any) -> list[_Response]:
    """The response that each curve along the first axis is; none unless every curve is one."""
    if not outputs.shape or not _FEWEST_HORIZONS <= outputs.shape[0] <= _MOST_HORIZONS:
        return []
    known = list(_responses(family, fit, outputs.shape[0]))
    found = []
    for curve in outputs.estimate.reshape(outputs.shape[0], -1).T:
        alike = [each for each in known if _agree(curve, each.values)]
        alike += [each for each in known if _agree(curve, 100 * each.values)]  # In percent.
        if not alike:
            return []
        found.append(alike[0])
    return found


def _responses(family: Series, fit: Any, count: int) -> Iterator[_Response]:
    try:
        with recording():
            kinds = family.impulse_responses(fit, count)
    except (np.linalg.LinAlgError, ValueError):  # The shocks' covariance is singular.
        return
    for responses, is_orthogonalized in zip(kinds, (False, True), strict=True):
        for i, j in np.ndindex(responses.shape[1:]):
            subject = family.variables[i]
            if len(family.variables) > 1:
                subject += f" to {family.variables[j]}"
            values = responses[:, i, j]
            yield _Response(f"Response of {subject}", values, is_orthogonalized)
            yield _Response(f"Cumulative response of {subject}", values.cumsum(), is_orthogonalized)


def _agree(first: Array, second: Array) -> bool:
    return np.allclose(first, second, rtol=1e-6, atol=1e-9 * np.abs(second).max())
