"""Metrics of predicted labels, which are functions of the confusion matrix."""
