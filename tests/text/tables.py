"""Tables with awkward names, for the tests of each format."""

import numpy as np

import resamplekit as rk
from tests.helpers import lognormal

NAMES = ["50% a_b & $c$", "[x|y] <b>*z*</b>", "#1 {a}^2 ~ \\d -- `e`", "größe\nb"]


def table_of(names, **options):
    statistics = dict.fromkeys(names, np.mean) | {"min": np.min}
    return rk.boot_ci(
        rk.boot(statistics, lognormal(40) - 1, rng=1), ["percentile", "bca"], **options
    )
