"""`boot_model`: the one driver that refits a model of any family on resamples."""
