"""Resampling incomplete rows, and imputing each resample."""
