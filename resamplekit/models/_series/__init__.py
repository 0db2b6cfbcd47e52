"""What the models of time series share: new shocks, rebuilding a series from them, and checks."""
