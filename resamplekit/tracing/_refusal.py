"""The one way in which tracing gives up."""


class UntraceableError(TypeError):
    """Its text names the step, and reads on from "cannot be traced:"."""
