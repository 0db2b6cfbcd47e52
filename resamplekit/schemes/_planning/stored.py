"""Schemes in files. Built-in values are rebuilt; of any other, only the facts are kept."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.schemes._interface.scheme import STORABLE, Scheme, is_storable
from resamplekit.schemes._planning.plan import Plan
from resamplekit.schemes._planning.remembered import Remembered
from resamplekit.schemes._rows.ordinary import Ordinary
from resamplekit.schemes._rows.r_stream import ROrdinary

# These matter only while resamples are drawn, so a file does not hold them.
_UNSAVED_TRAITS = ("survey", "factors", "may_be_empty", "negative_weights")
_ARRAY_PREFIX = "scheme."


def identify(scheme: Scheme) -> tuple[dict[str, Any], dict[str, Array]]:
    """What tells a scheme from another: its name and parameters, and those that are arrays."""
    if isinstance(scheme, ROrdinary):
        scheme = Ordinary()
    if not is_storable(scheme):
        return {"name": None, "description": scheme.describe(), "yields": scheme.yields}, {}
    parameters = {}
    arrays = {}
    for field, value in vars(scheme).items():
        if isinstance(value, np.ndarray):
            arrays[_ARRAY_PREFIX + field] = value
        else:
            parameters[field] = value
    return {"name": type(scheme).__name__, "parameters": parameters}, arrays


def store_scheme(plan: Plan) -> tuple[dict[str, Any], dict[str, Array]]:
    identity, arrays = identify(plan.scheme)
    traits = {
        name: value
        for name, value in vars(plan.traits).items()
        if name not in _UNSAVED_TRAITS and value != math.inf
    }
    return {**identity, "traits": traits, "intervals": plan.listed}, arrays


def restore_scheme(stored: Mapping[str, Any], arrays: Mapping[str, Array]) -> Scheme:
    if stored["name"] is None:
        return Remembered(stored)
    if stored["name"] not in STORABLE:
        raise ValueError(f"The file's scheme, {stored['name']}, needs a newer resamplekit.")
    fields = dict(stored["parameters"])
    for key, array in arrays.items():
        if key.startswith(_ARRAY_PREFIX):
            fields[key.removeprefix(_ARRAY_PREFIX)] = array
    return STORABLE[stored["name"]](**fields)
