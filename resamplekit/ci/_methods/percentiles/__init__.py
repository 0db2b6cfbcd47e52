"""Methods whose limits are quantiles of the replicates, and ABC, which approximates one."""
