"""Bootstrap confidence intervals for any statistic: `boot` resamples, and `ci` makes intervals."""

from resamplekit import ci, metrics, models, plot, report, roc, schemes, statistic, stats
from resamplekit._version import __version__
from resamplekit.ci import Interval, IntervalTable, boot_ci
from resamplekit.engine import (
    JackknifeResult,
    boot,
    boot_imputed,
    combine,
    extend,
    influence,
    load,
    resamples,
)
from resamplekit.engine import leave_one_out as jackknife
from resamplekit.errors import ResampleWarning
from resamplekit.report import to_arviz
from resamplekit.result import BootResult
from resamplekit.schemes import RSeed
from resamplekit.significance import HypothesisTest, boot_test, permutation_test
from resamplekit.study import CoverageStudy, compare, coverage, refine

__all__ = [
    "BootResult",
    "CoverageStudy",
    "HypothesisTest",
    "Interval",
    "IntervalTable",
    "JackknifeResult",
    "RSeed",
    "ResampleWarning",
    "__version__",
    "boot",
    "boot_ci",
    "boot_imputed",
    "boot_test",
    "ci",
    "combine",
    "compare",
    "coverage",
    "extend",
    "influence",
    "jackknife",
    "load",
    "metrics",
    "models",
    "permutation_test",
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
