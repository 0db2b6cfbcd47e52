"""Ways of resampling: pass one to ``boot(..., scheme=)``, or subclass `Scheme`."""

from resamplekit.schemes._bayesian import Bayesian
from resamplekit.schemes._binding import bind_scheme
from resamplekit.schemes._block_length import block_length
from resamplekit.schemes._blocks import CircularBlock, MovingBlock, Stationary
from resamplekit.schemes._crossed import Crossed
from resamplekit.schemes._design import Design, Units, by_appearance, make_design, units_of
from resamplekit.schemes._multinomial import LessOne, Multinomial, OfUnits
from resamplekit.schemes._nested import (
    batch_deletions,
    batch_of_row,
    inner_deletions,
    inner_resamples,
)
from resamplekit.schemes._observed import Observed
from resamplekit.schemes._ordinary import Ordinary, about_units
from resamplekit.schemes._parametric import Parametric
from resamplekit.schemes._perturbations import Chosen, Deletions, Given, Reweightings
from resamplekit.schemes._plan import Plan, Seed, as_scheme, as_seed, make_plan
from resamplekit.schemes._poisson import (
    Poisson,
    PoissonOnePass,
    cluster_ids,
    joined,
    poisson_counts,
)
from resamplekit.schemes._r_stream import RSeed
from resamplekit.schemes._released import BY_DEFAULT
from resamplekit.schemes._replicate_weights import ReplicateWeights
from resamplekit.schemes._scheme import Scheme
from resamplekit.schemes._stored import identify, restore_scheme, store_scheme
from resamplekit.schemes._stream import Stream, draw_gammas
from resamplekit.schemes._subsample import Subsample
from resamplekit.schemes._survey import Survey
from resamplekit.schemes._traits import Traits

__all__ = [
    "Bayesian",
    "CircularBlock",
    "Crossed",
    "Design",
    "MovingBlock",
    "Ordinary",
    "Parametric",
    "Poisson",
    "ReplicateWeights",
    "Scheme",
    "Stationary",
    "Stream",
    "Subsample",
    "Survey",
    "Traits",
    "block_length",
]
