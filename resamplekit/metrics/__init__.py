"""Classification metrics with scikit-learn's arguments and values, and compiled fast paths."""

from resamplekit.metrics._losses import brier, log_loss
from resamplekit.metrics._matrix_metrics import (
    accuracy,
    balanced_accuracy,
    cohen_kappa,
    confusion_matrix,
    mcc,
    rows_from_confusion,
)
from resamplekit.metrics._rate_metrics import f1, fbeta, npv, precision, recall, specificity
from resamplekit.metrics._report import classification_report
from resamplekit.metrics._scores import average_precision, partial_auc, roc_auc

__all__ = [
    "accuracy",
    "average_precision",
    "balanced_accuracy",
    "brier",
    "classification_report",
    "cohen_kappa",
    "confusion_matrix",
    "f1",
    "fbeta",
    "log_loss",
    "mcc",
    "npv",
    "partial_auc",
    "precision",
    "recall",
    "roc_auc",
    "rows_from_confusion",
    "specificity",
]
