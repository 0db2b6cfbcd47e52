"""A statistic in each group of rows, as ``by=`` asks."""
