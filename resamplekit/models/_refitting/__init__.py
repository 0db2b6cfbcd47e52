"""What model families are built from: reading a fit, solving it again, and labelling the refit."""
