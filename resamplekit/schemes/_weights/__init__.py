"""The built-in schemes that draw a weight for each row."""
