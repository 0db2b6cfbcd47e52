"""Intervals laid out as sentences and tables."""
