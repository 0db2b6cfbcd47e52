"""Several results on the same resamples, as one."""
