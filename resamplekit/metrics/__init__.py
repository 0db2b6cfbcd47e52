"""Classification metrics with scikit-learn's arguments and values, and compiled fast paths."""

from resamplekit.metrics._scores import roc_auc

__all__ = ["roc_auc"]
