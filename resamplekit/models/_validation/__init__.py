"""Estimating how a prediction model will perform on new data."""
