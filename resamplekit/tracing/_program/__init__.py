"""What a trace records, and how that runs on a batch of resamples."""
