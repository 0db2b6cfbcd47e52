"""The extension point that gives a statistic a fast path."""

from resamplekit.errors import Note
from resamplekit.statistic._additive import Additive, AdditiveKernel, Summands, additive
from resamplekit.statistic._arguments.call import Call, Form
from resamplekit.statistic._arguments.signature import (
    free_axis,
    parameters_of,
    positional_count,
    weight_keyword,
)
from resamplekit.statistic._arguments.stack import Stack
from resamplekit.statistic._checks.after_run import about_estimates, about_fixed, about_run
from resamplekit.statistic._checks.totals import VARYING_TOTAL
from resamplekit.statistic._data_summary import (
    DataSummary,
    Levels,
    OrderStatistics,
    Placements,
    Spread,
)
from resamplekit.statistic._evaluation.batch import Batch
from resamplekit.statistic._evaluation.combined import CombinedEvaluator
from resamplekit.statistic._evaluation.compiled import with_arrays
from resamplekit.statistic._evaluation.deferring import DEGENERATE, DOUBTFUL, ONE_AT_A_TIME
from resamplekit.statistic._evaluation.empty import EMPTY
from resamplekit.statistic._evaluation.evaluator import (
    Evaluated,
    Evaluator,
    Statistics,
    make_evaluator,
)
from resamplekit.statistic._evaluation.rearranged import RearrangedCall
from resamplekit.statistic._facts import UNKNOWN, Facts, Point, for_each
from resamplekit.statistic._feature_sums import FeatureSums
from resamplekit.statistic._kernel import (
    Kernel,
    cast_weights,
    estimate_of,
    facts_of,
    from_kernel,
)
from resamplekit.statistic._means import add_sums, from_means
from resamplekit.statistic._outputs.contrasts import (
    NEGATIVE_REFERENCE,
    SIGN_CHANGE,
    Contrast,
    contrast_of,
)
from resamplekit.statistic._outputs.layout import Layout, check_unique, read_output, read_values
from resamplekit.statistic._outputs.step import GroupedName, Outputs, Step
from resamplekit.statistic._pinning import Pinned
from resamplekit.statistic._protocol import (
    Wrapper,
    name_of,
    protocol_attribute,
    stated_facts,
    unwrap,
)
from resamplekit.statistic._scales import NATURAL_SCALES
from resamplekit.statistic._spot_check import SpotCheck, agrees, reproduces, spread_around
from resamplekit.statistic._traced import Arguments, Traced, Tracer, traced

__all__ = ["Facts", "Kernel", "Note", "from_kernel", "from_means", "traced"]
