"""The random stream, and the compiled loops that draw from it. docs/stream.md specifies them."""
