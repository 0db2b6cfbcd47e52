"""Intervals that hold for several outputs at once."""
