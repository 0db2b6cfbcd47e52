"""Confidence intervals: a `BootResult` in, an `Interval` out."""

from resamplekit.ci._checks.limits import TooFew
from resamplekit.ci._choice import Choice, Methods, common_outputs, default_methods, resolve
from resamplekit.ci._display.digits import figures, in_one_column, numbers, paper_figures, places
from resamplekit.ci._display.labels import (
    abbreviation,
    facts_on,
    heading,
    label,
    methods_of,
    paper_heading,
    told_notes,
)
from resamplekit.ci._distribution import Distribution, ppf
from resamplekit.ci._interval import Context, Interval, Row, make_interval, notes_of
from resamplekit.ci._joint.band import band, curve_limits, pointwise_band
from resamplekit.ci._joint.ranks import ranks
from resamplekit.ci._method import Alternative, Naming, label_of
from resamplekit.ci._methods.percentiles.abc import abc
from resamplekit.ci._methods.percentiles.bc import bc
from resamplekit.ci._methods.percentiles.bca import bca
from resamplekit.ci._methods.percentiles.calibrated import calibrated
from resamplekit.ci._methods.percentiles.hdi import hdi
from resamplekit.ci._methods.percentiles.percentile import percentile
from resamplekit.ci._methods.pivotal.basic import basic
from resamplekit.ci._methods.pivotal.normal import normal
from resamplekit.ci._methods.pivotal.studentized import studentized
from resamplekit.ci._methods.pivotal.union import union
from resamplekit.ci._methods.recommended.auto import auto
from resamplekit.ci._methods.special.jeffreys import jeffreys
from resamplekit.ci._methods.special.order import order
from resamplekit.ci._methods.special.score import score
from resamplekit.ci._methods.special.wilson import widened_to_wilson, wilson
from resamplekit.ci._p_value import inverted, invertible, p_value
from resamplekit.ci._recipe import Request, warned
from resamplekit.ci._table import IntervalTable, boot_ci, one_interval

__all__ = [
    "abc",
    "auto",
    "band",
    "basic",
    "bc",
    "bca",
    "calibrated",
    "hdi",
    "jeffreys",
    "normal",
    "order",
    "p_value",
    "percentile",
    "ranks",
    "score",
    "studentized",
    "union",
]
