"""The frozen result and its file. Internal: the public names are at the top level."""
