"""Reading labels, scores and probabilities, and matching columns to classes."""
