"""What an interval method says of itself, and which methods suit a run."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._lineage import from_sources
from resamplekit.result import Run
from resamplekit.schemes import Traits

Alternative = Literal["two-sided", "less", "greater"]
Convention = Literal["standard", "r", "scipy"]


class Need(NamedTuple):
    """A fact about the replicates that a method relies on, and what to say without it."""

    holds: Callable[[Traits], bool]
    otherwise: str


SAMPLING = Need(lambda t: t.target == "sampling", "are not draws of a sampling distribution")
NOT_NULL = Need(lambda t: t.target != "null", "are draws under a null hypothesis")
SHAPE = Need(lambda t: t.shows_shape, "give a variance, but not a distribution")
FULL_SIZE = Need(lambda t: not t.resized, "come from samples of another size")
FIXED_SIZE = Need(lambda t: t.fixed_size, "vary in size, so they cannot be resampled again")
EXCHANGEABLE = Need(lambda t: t.exchangeable, "have no units to delete or to resample again")

_NOT_SAMPLING = {
    "corrected": (
        "its replicates are corrected for bias already, and do not centre on the estimate. Plain ones "
        "come from bias_correction=False"
    ),
    "prediction": (
        'it is for a parameter, and these are predictions of new observations. kind="mean" gives a '
        "parameter"
    ),
}


class Serves(NamedTuple):
    """Which outputs a method for some statistics serves, and what those are. Rows must be plain."""

    outputs: Callable[[Run], Array]
    what: str


@dataclass(frozen=True)
class Naming:
    """How a kind of interval is written about."""

    label: str  # In tables.
    phrase: str  # In the methods text, before the citation.
    citation: str = ""
    kind: str = ""  # In a sentence, if not "CI" or "CrI".
    resampled: bool = True  # Whether its limits come from the replicates.
    seeded: bool = False  # Whether they depend on the seed all the same.
    conventional: bool = True  # Whether it depends on convention=.
    simultaneous: bool = False
    whole: bool = False  # Whether its values are whole numbers, as ranks are.


@dataclass(frozen=True, eq=False)
class Method:
    """Making one lists it. ``prepare(run, **options)`` does its costly work, and gives a `Recipe`."""

    name: str
    naming: Naming
    needs: tuple[Need, ...]
    prepare: Callable[..., Any]
    two_sided: bool = False  # Whether that is the only kind it has.
    # The outputs that get an interval, if the options set some aside.
    narrow: Callable[[Run, Mapping[str, Any]], Run] = lambda run, options: run
    serves: Serves | None = None  # Unless it serves any statistic.
    unit_by_unit: bool = False  # Whether it needs counted rows repeated.
    listed: bool = True  # Whether it can be asked for by name.

    def __post_init__(self) -> None:
        if self.listed:
            METHODS[self.name] = self

    @cached_property
    def options(self) -> set[str]:
        """The keywords of `prepare`."""
        _run, *keywords = inspect.signature(self.prepare).parameters
        return set(keywords)

    def obstacle(self, run: Run) -> str | None:
        """Why the run's scheme rules it out, if it does."""
        plan = run.plan
        if run.imputations is not None and (EXCHANGEABLE in self.needs or self.unit_by_unit):
            return "each resample was imputed at random, which would swamp the effect of deleting a row"
        if plan is not None and plan.listed is not None and not run.predicts:
            if self.name == "auto" or self.name in plan.listed:
                return None
            return "the scheme does not list it"
        if plan is not None and plan.one_pass and EXCHANGEABLE in self.needs:
            return "it needs the rows again, and a result from a Dask frame does not keep them"
        for need in self.needs:
            if need.holds(run.traits):
                continue
            if need is SAMPLING and run.traits.target in _NOT_SAMPLING:
                return _NOT_SAMPLING[run.traits.target]
            return f"its replicates {need.otherwise}"
        return None

    def served(self, run: Run) -> Array:
        """For each output, whether the method is for such a statistic."""
        if self.serves is None:
            return np.ones(len(run.names), bool)
        of_sources = from_sources(run, self.served)
        if of_sources is not None:
            return np.array(of_sources)
        plan = run.plan
        if plan is None or plan.design.clusters is not None or run.sample_weight is not None:
            return np.zeros(len(run.names), bool)
        return self.serves.outputs(run)

    def check(self, run: Run) -> None:
        """Raise unless the method is valid for every output."""
        if run.traits.target == "null":
            raise ValueError(
                f"The {self.name} interval is not valid here: the replicates are draws under a null "
                "hypothesis. For a p-value, use rk.boot_test(result, alternative=...)."
            )
        obstacle = self.obstacle(run)
        if run.plan is not None and obstacle is not None:
            scheme = run.plan.scheme.describe()
            message = f"The {self.name} interval is not valid for the {scheme}: {obstacle}."
            others = valid_methods(run)
            if others:
                message += f" Use one of: {', '.join(others)}."
            raise ValueError(message)
        if self.serves is not None and not self.served(run).all():
            run.need_evaluator(f"The {self.name} interval")
            raise ValueError(
                f"The {self.name} interval needs each output to be {self.serves.what}, with no clusters "
                "or weights. Use rk.ci.auto, which picks a method for each output."
            )


METHODS: dict[str, Method] = {}


def valid_methods(run: Run, special: bool = False) -> list[str]:
    """Those that the scheme allows, plainest first; with `special`, also those for some statistics."""
    valid = []
    for method in METHODS.values():
        if method.name == "auto" or method.obstacle(run) is not None:
            continue
        if special or method.serves is None:
            valid.append(method)
    valid.sort(key=lambda method: (len(method.needs), method.two_sided))
    return [method.name for method in valid]


def check_parameter(run: Run, purpose: str) -> None:
    if run.predicts:
        raise ValueError(
            f"{purpose} concerns a parameter, but this result holds predictions of new observations. "
            'Use kind="mean" or, for the chance of passing a value, np.mean(result.t > value, axis=0).'
        )


def label_of(name: str) -> str:
    return METHODS[name].naming.label if name in METHODS else name
