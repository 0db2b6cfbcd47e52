"""Metrics of predicted probabilities: losses and calibration."""
