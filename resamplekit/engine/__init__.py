"""Running the statistic on resamples. Internal: the public names are at the top level."""

from resamplekit.engine.bootstrap import boot, rerun, resample
from resamplekit.engine.combining.combination import combine
from resamplekit.engine.contingency_table import MOST_CELLS, CellTable, cell_table
from resamplekit.engine.counted import MOST_EXPANDED, expanded
from resamplekit.engine.extension import extend
from resamplekit.engine.imputation.boot_imputed import boot_imputed
from resamplekit.engine.iteration import resamples
from resamplekit.engine.jackknife.deletion import jackknife_units
from resamplekit.engine.jackknife.estimates import JackknifeResult
from resamplekit.engine.jackknife.estimates import (
    jackknife as leave_one_out,  # The folder has its name.
)
from resamplekit.engine.jackknife.influence_values import (
    INFLUENCE_METHODS,
    influence,
    influence_of,
    jackknife_of,
    reweighted,
    weighted_evaluator,
)
from resamplekit.engine.jackknife.linear_part import linear_part
from resamplekit.engine.jackknife.nested import inner_ranks
from resamplekit.engine.jackknife.replicate_errors import (
    StandardErrors,
    batch_errors,
    errors_are_quick,
    from_probes,
    probed_errors,
    standard_errors,
)
from resamplekit.engine.jackknife.smoothness import looks_smooth
from resamplekit.engine.loading import load
from resamplekit.engine.reach import lopsided_values
from resamplekit.engine.running.checkpoint_file import CheckpointFile, stored_seed
from resamplekit.engine.running.ledger import Ledger, Task
from resamplekit.engine.running.runner import complete
from resamplekit.engine.setup import bind, make_call, make_form, make_settings
