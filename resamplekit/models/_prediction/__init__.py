"""Predictions from a fit: of the mean response, of a new observation, or of a series' future."""
