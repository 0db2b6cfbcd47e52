"""The functions and methods that can be traced, each with a small rule. docs/tracing.md lists them.

A rule gets what the stand-ins hold, and returns the like. Its signature has just the options that it
follows, so a call with any other is not traced. To add one, write it beside its kin.
"""

from resamplekit.tracing._vocabulary import (
    built_ins,
    containers,
    frames,
    of_pairs,
    python_words,
    reductions,
    row_wise,
    scipy_words,
    selecting,
)
from resamplekit.tracing._vocabulary.table import word_for
from resamplekit.tracing._vocabulary.tabulating import Frequencies
