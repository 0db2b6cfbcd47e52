"""The one evaluator: any statistic, on any draws, by the fastest way that gives its values."""
