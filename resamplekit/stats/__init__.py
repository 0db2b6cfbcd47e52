"""Everyday statistics with compiled fast paths. Each also works alone."""

from resamplekit.stats._additive import AdditiveCall, as_additive
from resamplekit.stats._contrast import contrast
from resamplekit.stats._effect_sizes import cliffs_delta, hedges_g
from resamplekit.stats._means import Mean, Total, mean, ratio, total
from resamplekit.stats._moments import (
    CANCELLED,
    Correlation,
    MomentKernel,
    Variance,
    correlation,
    std,
    var,
)
from resamplekit.stats._quantiles import Quantiles, Window, median, quantile, trimmed_mean
from resamplekit.stats._ranks import spearman
from resamplekit.stats._survival.follow_up import FollowUp
from resamplekit.stats._survival.incidence import cumulative_incidence
from resamplekit.stats._survival.kaplan_meier import median_survival, rmst, survival
from resamplekit.stats._twins import add_twins, find_twin, twin_of, with_twins
from resamplekit.stats._weighted import (
    NONNEGATIVE,
    POSITIVE_SCALE,
    PROPORTION,
    SHARE,
    SIGNED_SHARE,
    SMOOTH,
    WeightedKernel,
    as_pair,
    typical,
)

__all__ = [
    "cliffs_delta",
    "contrast",
    "correlation",
    "cumulative_incidence",
    "hedges_g",
    "mean",
    "median",
    "median_survival",
    "quantile",
    "ratio",
    "rmst",
    "spearman",
    "std",
    "survival",
    "total",
    "trimmed_mean",
    "var",
]
