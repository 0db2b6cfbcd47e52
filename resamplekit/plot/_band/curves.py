"""Which outputs form a curve, and how its kind is drawn."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import Interval
from resamplekit.data import as_vector
from resamplekit.result import Title, preposition
from resamplekit.roc import RocBand
from resamplekit.statistic import Point, contrast_of


@dataclass(frozen=True)
class Frame:
    """What the curves of one panel share."""

    x: str  # The labels of the axes.
    y: str = "Estimate"
    steps: bool = False
    shares: bool = False  # Whether y runs from 0 to 1.
    square: bool = False  # Whether x does.
    diagonal: bool = False
    null: float | None = None  # Where to draw a level line.
    from_zero: bool = False  # Whether y is a share too, but the axis ends where the curves do.
    strategies: bool = False  # Whether to draw treating all and treating none.
    dated: bool = False  # Whether x counts days from 1970.
    ahead: bool = False  # Whether the curve goes on from an observed series.
    responses: bool = False  # Whether it is one of a grid, as impulse responses are.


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


MOST_PANELS = 64
_NUMBER = re.compile(r"\d+(\.\d+)?")
_ROC = Frame("False positive rate", "True positive rate")
UNPLACED = Frame("Output")  # For outputs that have no x, and are evenly spaced.
_FRAMES = {
    "calibration": Frame(
        "Predicted probability", "Observed proportion", shares=True, square=True, diagonal=True
    ),
    "decision": Frame("Threshold probability", "Net benefit", strategies=True),
    "dated forecast": Frame("Date", "Forecast", dated=True, ahead=True),
    "forecast": Frame("Time", "Forecast", ahead=True),
    "impulse": Frame("Horizon", null=0, responses=True),
    "incidence": Frame("Time", "Cumulative incidence", steps=True, from_zero=True),
    "margins": Frame("", "Standardized mean"),
    "precision": Frame("Recall", "Precision", shares=True, square=True),
    "regression": Frame("", "Prediction"),
    "survival": Frame("Time", "Survival probability", steps=True, shares=True),
}


def roc_curve(band: RocBand, x: Any) -> Curve:
    places = as_vector(band.fpr if x is None else x, "x")
    count = np.size(band.estimate)
    if len(places) != count:
        raise _wrong_length(places, count)
    return Curve.of("", range(count), places, _ROC)


def curves_of(interval: Interval, x: Any) -> list[Curve]:
    """At the places that the statistic states, or at `x`, for each curve or for all the outputs."""
    stated = _stated_curves(interval)
    if x is None:
        if not stated:
            found = _curves_at_numbers(interval) or _curves_along_first_axis(interval)
            return found or [_one_curve(interval, UNPLACED)]
        return [_without_empty_bins(curve, interval) for curve in stated]
    places = as_vector(x, "x")
    name = getattr(x, "name", None)  # A Series lends its name to the axis.
    plain = Frame(str(name or "x"))
    for curves in (stated, _group_curves(interval, plain), [_one_curve(interval, plain)]):
        if curves and all(len(curve.outputs) == len(places) for curve in curves):
            return [_moved(curve, places, name) for curve in curves]
    raise _wrong_length(places, len(interval.names))


def _wrong_length(places: Array, count: int) -> ValueError:
    return ValueError(f"x has {len(places)} values, but there are {count} outputs.")


def _one_curve(interval: Interval, frame: Frame) -> Curve:
    outputs = range(len(interval.names))
    return Curve.of("", outputs, outputs, frame)


def _as_curves(places_of: dict[tuple[str, Frame], dict[int, float]]) -> list[Curve]:
    """From the x of each output, by the label and the frame of its curve."""
    return [
        Curve.of(label, list(places), list(places.values()), frame)
        for (label, frame), places in places_of.items()
    ]


def _curves_at_numbers(interval: Interval) -> list[Curve]:
    """A mapped curve, such as 1 less a survival curve, keeps its places in its titles."""
    places_of: dict[tuple[str, Frame], dict[int, float]] = defaultdict(dict)
    for j, title in enumerate(interval._context.titles):
        if not title.link.startswith("at ") or not _NUMBER.fullmatch(title.place):
            return []
        x_label = title.link.removeprefix("at ").capitalize()
        y_label = title.quantity_heading
        frame = Frame(x_label, y_label, steps=title.link == "at time")
        places_of[title.row, frame][j] = float(title.place)
    return _as_curves(places_of)


def _curves_along_first_axis(interval: Interval) -> list[Curve]:
    """For an array with several axes, a panel for each place on the later ones."""
    shape = np.shape(interval.estimate)
    if len(shape) < 2 or shape[0] < 2 or math.prod(shape[1:]) > MOST_PANELS:
        return []
    first_row = interval._context.grouped_names[: math.prod(shape[1:])]
    if len({group for group, _ in first_row}) == 1:  # The first axis is that of groups.
        return []
    outputs = np.arange(math.prod(shape)).reshape(shape)
    curves = []
    for place in np.ndindex(shape[1:]):
        frame = Frame("Position", f"[:, {', '.join(map(str, place))}]", responses=True)
        curves.append(Curve.of("", outputs[:, *place], range(shape[0]), frame))
    return curves


def _group_curves(interval: Interval, frame: Frame) -> list[Curve]:
    """One for each group, if there are several."""
    outputs_of = defaultdict(list)
    for j, (group, _) in enumerate(interval._context.grouped_names):
        outputs_of[group].append(j)
    if len(outputs_of) < 2:
        return []
    titles = interval._context.titles
    return [
        Curve.of(titles[outputs[0]].row or group, outputs, outputs, frame)
        for group, outputs in outputs_of.items()
    ]


def _stated_curves(interval: Interval) -> list[Curve]:
    """Those of built-in statistics, or none unless every output lies on one."""
    places_of: dict[tuple[str, Frame], dict[int, float]] = defaultdict(dict)
    is_one_measure = len({title.measure for title in interval._context.titles}) == 1
    for j, facts in enumerate(interval._context.facts):
        point = facts._point
        if point is None:
            return []
        label = _curve_label(interval, j, point, is_one_measure)
        frame = _frame(point)
        title = interval._context.titles[j]
        if title.is_named and title.is_users and is_one_measure and not point.contrast:
            frame = replace(frame, y=title.heading)
        places_of[label, frame][j] = point.x
    return _as_curves(places_of)


def _curve_label(interval: Interval, output: int, point: Point, is_one_measure: bool) -> str:
    """The output's group and statistic, without its place on the curve."""
    if point.y_label:  # It has a panel of its own.
        return ""
    title = interval._context.titles[output]
    if title.contrast or title.is_named:
        return _label_in_words(title, is_one_measure)
    point_name = point.name
    group = ""
    measure = interval.names[output]
    if interval._context.grouped_names:
        group, measure = interval._context.grouped_names[output]
    if not measure and group == point_name:  # The groups are the places, as margins' values are.
        return ""
    statistic = "" if measure == point_name else measure.removesuffix(f"[{point_name}]")
    return ", ".join(part for part in (group, statistic) if part)


def _label_in_words(title: Title, is_one_measure: bool) -> str:
    """The measure is named only beside others."""
    group = "" if title.group and not title.place and not title.contrast else title.group
    parts = (group, " vs ".join(title.sides), "" if is_one_measure and title.row else title.heading)
    return ", ".join(part for part in parts if part)


def _frame(point: Point) -> Frame:
    frame = _FRAMES[point.curve]
    frame = replace(frame, x=point.x_label or frame.x, y=point.y_label or frame.y)
    contrast = point.contrast
    if not contrast:
        return frame
    y = f"{contrast.capitalize()} {preposition(contrast)} {frame.y.lower()}"
    null = contrast_of(contrast).null
    return Frame(frame.x, y, steps=frame.steps, square=frame.square, null=null, dated=frame.dated)


def _moved(curve: Curve, places: Array, name: Any) -> Curve:
    """At the user's places, which may be on another scale than the stated ones."""
    frame = replace(curve.frame, x=str(name or curve.frame.x), dated=False, ahead=False)
    in_unit_range = places.dtype.kind in "iuf" and ((places >= 0) & (places <= 1)).all()
    if not in_unit_range:
        frame = replace(frame, square=False, diagonal=False)
    return Curve.of(curve.label, np.sort(curve.outputs), places, frame)


def _without_empty_bins(curve: Curve, interval: Interval) -> Curve:
    """They would break the line."""
    kept = ~np.isnan(np.ravel(interval.estimate)[curve.outputs])
    return replace(curve, outputs=curve.outputs[kept], x=curve.x[kept])
