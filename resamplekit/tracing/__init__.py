"""Running a user's NumPy or pandas function on the kernels. Internal.

The function is called once, on stand-ins. `_function` makes the copy that gets them, `_vocabulary` has
a rule for each thing that it may do, `_values` holds what the rules work on, and `_program` is the
record, which then runs on batches of resamples.
"""

from resamplekit.tracing._trace import StandInTracer
