"""Comparisons of models and of interval methods. Internal: the public names are at the top level."""
