"""Ways of resampling: pass one to ``boot(..., scheme=)``, or subclass `Scheme`."""

from resamplekit.schemes._derived.departures import (
    CONCENTRATIONS,
    ChosenUnits,
    ExtraCopies,
    lopsided_units,
)
from resamplekit.schemes._derived.inner import (
    batch_deletions,
    batch_of_row,
    drawn_units,
    group_deletions,
    groups_of_slots,
    inner_deletions,
    inner_resamples,
)
from resamplekit.schemes._derived.perturbations import Chosen, Deletions, Given, Reweightings
from resamplekit.schemes._interface.design import (
    Design,
    Units,
    by_appearance,
    make_design,
    units_of,
)
from resamplekit.schemes._interface.observed import Observed
from resamplekit.schemes._interface.older_attributes import BY_DEFAULT
from resamplekit.schemes._interface.scheme import Scheme, counts_of
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._parametric import Parametric
from resamplekit.schemes._planning.binding import bind_scheme
from resamplekit.schemes._planning.plan import Plan, as_scheme, make_plan
from resamplekit.schemes._planning.seeds import Seed, as_seed
from resamplekit.schemes._planning.stored import identify, restore_scheme, store_scheme
from resamplekit.schemes._random.stream import Stream, draw_gammas
from resamplekit.schemes._rows.block_length import block_length
from resamplekit.schemes._rows.blocks import CircularBlock, MovingBlock, Stationary
from resamplekit.schemes._rows.crossed import Crossed
from resamplekit.schemes._rows.multinomial import LessOne, Multinomial, OfUnits
from resamplekit.schemes._rows.ordinary import Ordinary, about_units
from resamplekit.schemes._rows.poisson import (
    Poisson,
    PoissonOnePass,
    cluster_ids,
    joined,
    poisson_counts,
)
from resamplekit.schemes._rows.r_stream import RSeed
from resamplekit.schemes._rows.subsample import Subsample
from resamplekit.schemes._weights.bayesian import Bayesian
from resamplekit.schemes._weights.replicate_weights import ReplicateWeights
from resamplekit.schemes._weights.survey import Survey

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
