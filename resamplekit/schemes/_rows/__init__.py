"""The built-in schemes that draw rows."""
