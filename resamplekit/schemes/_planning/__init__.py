"""A design, a scheme and a seed, joined into a plan; and a plan's scheme in a file."""
