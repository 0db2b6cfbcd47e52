"""ROC curves, their bootstrap analysis, and DeLong's intervals."""

from resamplekit.roc._boot_roc import boot_roc
from resamplekit.roc._curve import curve
from resamplekit.roc._delong import delong

__all__ = ["boot_roc", "curve", "delong"]
