"""One table for a paper from several analyses."""
