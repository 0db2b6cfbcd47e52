"""Resampling fitted models: their coefficients, and their predictive performance."""

from resamplekit.models._boot_model import boot_model
from resamplekit.models._validate import validate

__all__ = ["boot_model", "validate"]
