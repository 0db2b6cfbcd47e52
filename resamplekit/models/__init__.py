"""Resampling fitted models: their coefficients, margins, predictions and performance."""

from resamplekit.models import _families
from resamplekit.models._bootstrap.boot_model import boot_model
from resamplekit.models._margins.boot_margins import boot_margins
from resamplekit.models._prediction.boot_predict import boot_predict
from resamplekit.models._validation.estimates import Validation
from resamplekit.models._validation.validate import validate
from resamplekit.models._wild_test.wild_test import wild_test

__all__ = ["Validation", "boot_margins", "boot_model", "boot_predict", "validate", "wild_test"]
