"""Which outputs form a curve, and how its kind is drawn."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import Interval
from resamplekit.data import as_vector
from resamplekit.statistic import contrast_of


@dataclass(frozen=True)
class Frame:
    """What the curves of one panel share."""

    x: str
    y: str = "Estimate"
    steps: bool = False
    shares: bool = False  # Whether y runs from 0 to 1.
    square: bool = False  # Whether x does.
    diagonal: bool = False
    null: float | None = None


@dataclass(frozen=True, eq=False)
class Curve:
    label: str
    outputs: Array  # In the order of x.
    x: Array
    frame: Frame

    @classmethod
    def of(cls, label: str, outputs: Any, x: Any, frame: Frame) -> "Curve":
        order = np.argsort(x, kind="stable")
        return cls(label, np.asarray(outputs, np.intp)[order], np.asarray(x)[order], frame)


ROC = Frame("False positive rate", "True positive rate")
UNPLACED = Frame("Output")
_FRAMES = {
    "calibration": Frame(
        "Predicted probability", "Observed proportion", shares=True, square=True, diagonal=True
    ),
    "precision": Frame("Recall", "Precision", shares=True, square=True),
    "survival": Frame("Time", "Survival probability", steps=True, shares=True),
}


def curves_of(interval: Interval, x: Any) -> list[Curve]:
    """At the places that the statistic states, or at `x`, for each curve or for all the outputs."""
    stated, count = _stated(interval), len(interval.names)
    if x is None:
        return [_defined(curve, interval) for curve in stated] or [
            Curve.of("", range(count), range(count), UNPLACED)
        ]
    places, name = as_vector(x, "x"), getattr(x, "name", None)
    plain = Frame(str(name or "x"))
    whole = Curve.of("", range(count), range(count), plain)
    for split in (stated, _groups(interval, plain), [whole]):
        if split and all(len(curve.outputs) == len(places) for curve in split):
            return [
                Curve.of(c.label, np.sort(c.outputs), places, _moved(c, places, name))
                for c in split
            ]
    raise ValueError(f"x has {len(places)} values, but there are {count} outputs.")


def _moved(curve: Curve, places: Array, name: Any) -> Frame:
    """The user's places may be on another scale than the stated ones."""
    frame = replace(curve.frame, x=str(name or curve.frame.x))
    inside = places.dtype.kind in "iuf" and ((places >= 0) & (places <= 1)).all()
    return frame if inside else replace(frame, square=False, diagonal=False)


def _stated(interval: Interval) -> list[Curve]:
    context, found = interval._context, dict[tuple[str, Frame], list[tuple[int, float]]]()
    for j, facts in enumerate(context.facts):
        if (point := facts._point) is None:
            return []
        group, own = context.grouped_names[j] if context.grouped_names else ("", interval.names[j])
        statistic = own.removesuffix(f"[{point.name}]") if own != point.name else ""
        label = ", ".join(filter(None, (group, statistic)))
        found.setdefault((label, _frame(point.curve, point.contrast)), []).append((j, point.x))
    return [
        Curve.of(label, [j for j, _ in points], [x for _, x in points], frame)
        for (label, frame), points in found.items()
    ]


def _frame(curve: str, contrast: str) -> Frame:
    frame = _FRAMES[curve]
    if not contrast:
        return frame
    y = f"{contrast.capitalize()} {'of' if 'ratio' in contrast else 'in'} {frame.y.lower()}"
    return replace(frame, y=y, shares=False, diagonal=False, null=contrast_of(contrast).null)


def _groups(interval: Interval, frame: Frame) -> list[Curve]:
    found: dict[str, list[int]] = {}
    for j, (group, _) in enumerate(interval._context.grouped_names):
        found.setdefault(group, []).append(j)
    return [Curve.of(group, each, each, frame) for group, each in found.items() if len(found) > 1]


def _defined(curve: Curve, interval: Interval) -> Curve:
    """Without its empty bins, which would break the line."""
    kept = ~np.isnan(np.ravel(interval.estimate)[curve.outputs])
    return replace(curve, outputs=curve.outputs[kept], x=curve.x[kept])
