"""What a paper calls a result's outputs and rows. Programs go by `names`, which this never changes."""
