"""Simulation studies of interval methods, after Morris, White and Crowther (2019)."""
