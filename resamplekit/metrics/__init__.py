"""Metrics of predictions, with scikit-learn's arguments and values, and compiled fast paths."""

from resamplekit.metrics._confusion.agreement import accuracy, balanced_accuracy, mcc
from resamplekit.metrics._confusion.cells import encode
from resamplekit.metrics._confusion.kappa import cohen_kappa
from resamplekit.metrics._confusion.kernel import Confusion, Totals, divide
from resamplekit.metrics._confusion.matrix import confusion_matrix, rows_from_confusion
from resamplekit.metrics._confusion.rates import (
    f1,
    fbeta,
    npv,
    npv_ratio,
    positive_only,
    precision,
    precision_ratio,
    recall,
    recall_ratio,
    specificity,
    specificity_ratio,
)
from resamplekit.metrics._confusion.report import classification_report
from resamplekit.metrics._inputs.labels import as_binary
from resamplekit.metrics._probabilities.calibration_curve import calibration_curve
from resamplekit.metrics._probabilities.ece import ece
from resamplekit.metrics._probabilities.losses import brier, log_loss
from resamplekit.metrics._probabilities.net_benefit import net_benefit
from resamplekit.metrics._probabilities.recalibration import (
    calibration_intercept,
    calibration_slope,
)
from resamplekit.metrics._ranks.auc import Auc, roc_auc
from resamplekit.metrics._ranks.average_precision import average_precision
from resamplekit.metrics._ranks.concordance import concordance
from resamplekit.metrics._ranks.curves import CurveKernel, Curves, Reading
from resamplekit.metrics._ranks.partial_auc import partial_auc
from resamplekit.metrics._ranks.precision_at import precision_at
from resamplekit.metrics._ranks.ranking import Ranking, rank, reverse
from resamplekit.metrics._regression import mae, mse, r2, rmse
from resamplekit.metrics._sklearn.twins import OF_SKLEARN

__all__ = [
    "accuracy",
    "average_precision",
    "balanced_accuracy",
    "brier",
    "calibration_curve",
    "calibration_intercept",
    "calibration_slope",
    "classification_report",
    "cohen_kappa",
    "concordance",
    "confusion_matrix",
    "ece",
    "f1",
    "fbeta",
    "log_loss",
    "mae",
    "mcc",
    "mse",
    "net_benefit",
    "npv",
    "partial_auc",
    "precision",
    "precision_at",
    "r2",
    "recall",
    "rmse",
    "roc_auc",
    "rows_from_confusion",
    "specificity",
]
