"""What a stand-in holds: rows, summaries of rows, or groups of rows."""
