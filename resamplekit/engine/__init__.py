"""Running the statistic on resamples. Internal: the public names are at the top level."""
