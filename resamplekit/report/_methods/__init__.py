"""The methods text. Each kind of result has a file with its `Writer`, which `paragraph` lists."""
