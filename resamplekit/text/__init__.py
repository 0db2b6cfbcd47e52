"""Numbers and tables as text. Internal."""
