"""Users' data as rows, numbers and labels. Internal."""
