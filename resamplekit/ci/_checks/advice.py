"""Advice that fits the call: a note names only the cures that are open to it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from resamplekit.ci._method import valid_methods
from resamplekit.errors import Note
from resamplekit.result import Run
from resamplekit.schemes import Plan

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
class NoteWithCures(Note):
    """A note that ends in `advice`, whose ``{}`` stands for those of the `cures` that are open."""

    advice: str = ""
    cures: tuple[str, ...] = ()


def open_cures(run: Run, method: str, transformable: bool) -> set[str]:
    """What the user could change to: never what is in use, nor what would be refused."""
    plan = run.plan
    cures = set(valid_methods(run)) - {method}
    if run.jackknife is None:
        cures.discard("bca")
    if plan is None or not plan.traits.fixed_size:
        cures.discard("studentized")
    if transformable:
        cures.add("transform")
    if plan is not None and plan.traits.exchangeable:
        cures.add("plot")
        if _could_stratify(plan):
            cures.add("strata")
    return cures


def _could_stratify(plan: Plan) -> bool:
    design = plan.design
    if design.clusters is not None or not plan.traits.fixed_size:
        return False
    # Independent samples are strata already, but the user did not ask for those.
    samples = max(len(design.sizes), 1)
    return design.strata is None or design.strata.max() < samples


def with_advice(notes: Iterable[Note], cures: Collection[str]) -> list[Note]:
    """Plain notes, each ending in those of its cures that are among `cures`."""
    return [_with_advice(note, cures) for note in notes]


def _with_advice(note: Note, cures: Collection[str]) -> Note:
    if not isinstance(note, NoteWithCures):
        return note
    phrases = [_PHRASES[cure] for cure in note.cures if cure in cures]
    if not phrases:
        return Note(note.text, note.serious, fact=note.fact, _excluded=note._excluded)
    advice = note.advice.format(" or ".join(phrases))
    return Note(f"{note.text} {advice}", note.serious, fact=note.fact, _excluded=note._excluded)
