"""What a statistic is given: the arguments for each draw, and whether it can take them."""
