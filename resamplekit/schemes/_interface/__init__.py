"""What every scheme is, is shown and states: `Scheme`, `Design`, `Observed` and `Traits`."""
