"""Deletions and inner resamples: influence values, and the standard error of each replicate."""
