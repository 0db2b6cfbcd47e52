"""Schemes in files. Built-in values are rebuilt; of any other, only the facts are kept."""

from dataclasses import asdict
from typing import Any

from resamplekit.schemes._bayesian import Bayesian
from resamplekit.schemes._blocks import CircularBlock, MovingBlock, Stationary
from resamplekit.schemes._design import Design
from resamplekit.schemes._ordinary import Ordinary
from resamplekit.schemes._r_stream import ROrdinary
from resamplekit.schemes._scheme import Scheme
from resamplekit.schemes._stream import Stream

_BUILT_IN: dict[str, Any] = {
    kind.__name__: kind for kind in (Ordinary, Bayesian, MovingBlock, CircularBlock, Stationary)
}


class Remembered(Scheme):
    """Stands in for a scheme that is code, and so cannot be saved. It cannot draw."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.description = stored["description"]
        facts = {"intervals": tuple(stored["intervals"])}
        vars(self).update(facts, yields=stored["yields"], posterior=stored["posterior"])

    def draw(self, design: Design, stream: Stream, replicates: range) -> Any:
        raise ValueError(
            f"The {self.description} is code, which a file cannot hold, so this result cannot be "
            "redrawn. Call rk.boot again with that scheme and rng=result.seed."
        )

    def describe(self) -> str:
        return self.description


def scheme_to_json(scheme: Scheme) -> dict[str, Any]:
    value: Any = Ordinary() if isinstance(scheme, ROrdinary) else scheme
    if type(value) in _BUILT_IN.values():
        return {"name": type(value).__name__, "parameters": asdict(value)}
    facts = {key: getattr(value, key) for key in ("yields", "posterior")}
    return {"name": None, "description": value.describe(), "intervals": [*value.intervals], **facts}


def scheme_from_json(stored: dict[str, Any]) -> Scheme:
    if stored["name"] is None:
        return Remembered(stored)
    if stored["name"] not in _BUILT_IN:
        raise ValueError(f"The file's scheme, {stored['name']}, needs a newer resamplekit.")
    return _BUILT_IN[stored["name"]](**stored["parameters"])
