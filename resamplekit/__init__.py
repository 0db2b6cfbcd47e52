"""Bootstrap confidence intervals for any statistic: `boot` resamples, and `ci` makes intervals."""

from resamplekit import ci, metrics, models, plot, report, roc, schemes, statistic, stats
from resamplekit._version import __version__
from resamplekit.ci._interval import Interval
from resamplekit.ci._table import IntervalTable, boot_ci
from resamplekit.engine.boot import boot
from resamplekit.engine.extension import extend
from resamplekit.engine.influence import influence
from resamplekit.engine.jackknife import jackknife
from resamplekit.engine.loading import load
from resamplekit.engine.resamples import resamples
from resamplekit.errors import ResampleWarning
from resamplekit.report._arviz import to_arviz
from resamplekit.result.boot_result import BootResult
from resamplekit.schemes._r_stream import RSeed
from resamplekit.study.comparison import compare
from resamplekit.study.refinement import refine
from resamplekit.study.simulation import coverage

__all__ = [
    "BootResult",
    "Interval",
    "IntervalTable",
    "RSeed",
    "ResampleWarning",
    "__version__",
    "boot",
    "boot_ci",
    "ci",
    "compare",
    "coverage",
    "extend",
    "influence",
    "jackknife",
    "load",
    "metrics",
    "models",
    "plot",
    "refine",
    "report",
    "resamples",
    "roc",
    "schemes",
    "statistic",
    "stats",
    "to_arviz",
]


def __dir__() -> list[str]:
    return __all__
