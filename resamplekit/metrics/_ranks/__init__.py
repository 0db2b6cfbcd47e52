"""Metrics of scores, which depend only on the order of the rows."""
