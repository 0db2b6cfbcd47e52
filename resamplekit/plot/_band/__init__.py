"""Curves with confidence bands."""
