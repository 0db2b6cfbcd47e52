"""The recommended interval, which picks one of the other methods for each output."""
