"""Internal schemes for work after the run: deletions, reweightings and inner resamples."""
