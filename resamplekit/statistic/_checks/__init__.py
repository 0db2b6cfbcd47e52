"""The checks on a user's function: extra calls after a run, which show what it does with its data."""
