"""Where the mean over imputed resamples is a poor estimate."""

import numpy as np

from resamplekit.errors import Note
from resamplekit.result import Run
from resamplekit.statistic import NATURAL_SCALES

# A mean is noted if it lies this far from the one on the natural scale, by both measures.
_IN_STANDARD_ERRORS = 0.2
_AS_A_SHARE = 0.1


def about_pooled_estimate(run: Run, output: int) -> list[Note]:
    if run.imputations is None:
        return []
    values = run.imputations[~np.isnan(run.t[:, output]), :, output]
    infinite = np.count_nonzero(np.isinf(values))
    if infinite:
        text = (
            f"In {infinite:,} of {values.size:,} completed data sets the value is infinite, as for a "
            "ratio to no events, so they cannot be pooled. The estimate is their median."
        )
        return [
            Note(
                text,
                serious=True,
                fact=(
                    f"In {infinite:,} completed data sets the value was infinite, so the estimate is "
                    "their median."
                ),
            )
        ]
    name = run.outputs.facts[output].transform
    if name is None or not values.size:
        return []
    scale = NATURAL_SCALES[name]
    with np.errstate(all="ignore"):
        scaled = scale.forward(values)
        natural = float(scale.inverse(scaled.mean()))
        gap = abs(scale.forward(run.t0[output]) - scaled.mean()) / scaled.std()
    if not (
        gap > _IN_STANDARD_ERRORS and abs(run.t0[output] - natural) > _AS_A_SHARE * abs(natural)
    ):
        return []
    text = (
        f"The estimate is a mean of skewed values, which pull it their way. Pooled on the {name} scale "
        f"it is {natural:.3g}; report that one."
    )
    return [
        Note(
            text,
            serious=True,
            fact=(
                f"The estimate is a mean of skewed values; pooled on the {name} scale it is "
                f"{natural:.3g}."
            ),
        )
    ]
