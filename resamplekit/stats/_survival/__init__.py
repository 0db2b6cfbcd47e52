"""Statistics of censored times."""
