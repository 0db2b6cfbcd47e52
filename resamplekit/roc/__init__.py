"""ROC curves, their bootstrap analysis, and DeLong's intervals."""

from resamplekit.roc._band import RocBand
from resamplekit.roc._boot_roc import boot_roc
from resamplekit.roc._curve import RocCurve, curve
from resamplekit.roc._delong import delong
from resamplekit.roc._result import RocResult, resampled_curves

__all__ = ["RocBand", "RocCurve", "RocResult", "boot_roc", "curve", "delong"]
