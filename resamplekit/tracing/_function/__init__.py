"""The copy of a function that gets the stand-ins, and what it may reach."""
