"""Standardized means: a model's mean prediction with one variable set to each of some values."""
