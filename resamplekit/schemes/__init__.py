"""Ways of resampling: pass one to ``boot(..., scheme=)``, or subclass `Scheme`."""

from resamplekit.schemes._bayesian import Bayesian
from resamplekit.schemes._block_length import block_length
from resamplekit.schemes._blocks import CircularBlock, MovingBlock, Stationary
from resamplekit.schemes._design import Design
from resamplekit.schemes._ordinary import Ordinary
from resamplekit.schemes._parametric import Parametric
from resamplekit.schemes._scheme import Scheme
from resamplekit.schemes._stream import Stream

__all__ = [
    "Bayesian",
    "CircularBlock",
    "Design",
    "MovingBlock",
    "Ordinary",
    "Parametric",
    "Scheme",
    "Stationary",
    "Stream",
    "block_length",
]
