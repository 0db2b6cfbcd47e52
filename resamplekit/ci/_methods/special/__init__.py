"""Methods for particular statistics, which work from the data and not from the replicates."""
