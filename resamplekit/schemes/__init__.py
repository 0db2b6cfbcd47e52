"""Ways of resampling: pass one to ``boot(..., scheme=)``, or subclass `Scheme`."""

from resamplekit.schemes._design import Design
from resamplekit.schemes._ordinary import Ordinary
from resamplekit.schemes._scheme import Scheme
from resamplekit.schemes._stream import Stream

__all__ = ["Design", "Ordinary", "Scheme", "Stream"]
