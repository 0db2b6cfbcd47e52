"""The interval methods, one to a file, by family."""
