"""What a statistic returns: its layout, names and facts, and functions of it."""
