"""Advice that fits the call: a note names only the cures that are open to it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from resamplekit.ci._method import valid_methods
from resamplekit.errors import Note
from resamplekit.result import Run

_PHRASES = {
    "bca": "BCa",
    "normal": "a normal interval",
    "percentile": "a percentile interval",
    "studentized": "a studentized interval",
    "transform": "transform=",
    "strata": "strata=",
    "plot": "rk.plot.jack_after_boot",
}


@dataclass(frozen=True)
class Doubt(Note):
    """A note that ends in `advice`, whose ``{}`` stands for those of the `cures` that are open."""

    advice: str = ""
    cures: tuple[str, ...] = ()


def open_cures(run: Run, method: str, transformable: bool) -> set[str]:
    """What the user could change to: never what is in use, nor what would be refused."""
    plan = run.plan
    cures = set(valid_methods(run)) - {method}
    possible = {
        "bca": "bca" in cures and run.jackknife is not None,
        "studentized": "studentized" in cures and plan is not None and plan.traits.fixed_size,
        "transform": transformable,
    }
    if plan is not None and plan.traits.exchangeable:
        design = plan.design
        stratified = design.strata is not None and design.strata.max() >= max(len(design.sizes), 1)
        possible |= {
            "plot": True,
            "strata": not stratified and design.clusters is None and plan.traits.fixed_size,
        }
    return {cure for cure in cures | possible.keys() if possible.get(cure, True)}


def advised(notes: Iterable[Note], cures: Collection[str]) -> list[Note]:
    return [_advised(note, cures) if isinstance(note, Doubt) else note for note in notes]


def _advised(doubt: Doubt, cures: Collection[str]) -> Note:
    named = " or ".join(_PHRASES[cure] for cure in doubt.cures if cure in cures)
    return Note(
        f"{doubt.text} {doubt.advice.format(named)}" if named else doubt.text, doubt.serious
    )
