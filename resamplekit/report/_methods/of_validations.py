"""The sentences on a model's validation."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from resamplekit.models import Validation
from resamplekit.report._methods.scope import said_once
from resamplekit.report._methods.writer import Settings, Writer, seed_phrase
from resamplekit.result import describe
from resamplekit.text import percent

_CORRECTION = (
    "The apparent score was corrected for optimism, the mean of a refit's score on its resample less "
    "its score on the full data, and was blended with the out-of-bag score for the .632 estimate "
    "(Efron 1983)."
)
_PLUS = "The .632+ estimate also used the no-information score (Efron and Tibshirani 1997)."


def _sentences(
    validations: Sequence[tuple[str, Validation]], everything: Sequence[Any]
) -> list[str]:
    return said_once(
        [(label or _name(validation), _on_one(validation)) for label, validation in validations]
    )


def _on_one(validation: Validation) -> list[str]:
    sentences = [
        "We validated the model's performance.",
        f"It was refitted to {_replicates(validation)}.",
        _CORRECTION,
    ]
    if validation.point632plus is not None:
        sentences.append(_PLUS)
    interval = validation.interval
    sentences.append(
        f"The {percent(interval.level)} interval was made, by a rule of resamplekit's own, "
        f"by {interval._context.naming.phrase}."
    )
    return sentences


def _replicates(validation: Validation) -> str:
    plan = validation.interval._context.plan
    assert plan is not None  # A validation always draws its own resamples.
    return f"{validation.R:,} replicates of the {plan.describe('observations')}"


def _settings(validation: Validation) -> Settings:
    return Settings(validation.interval._context.version, seed_phrase(validation.seed))


def _analysis(validation: Validation) -> Hashable:
    return _replicates(validation), np.asarray(validation.corrected).tobytes()


def _name(validation: Validation) -> str:
    return describe(validation.interval._context.titles)


WRITER = Writer(Validation, _sentences, _settings, _analysis, _name)
