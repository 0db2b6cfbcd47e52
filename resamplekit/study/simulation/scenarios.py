"""The populations of a study, and what is true in each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit.data import list_labels
from resamplekit.schemes import Stream
from resamplekit.text import label_text

Simulate = Callable[[int, np.random.Generator], Any]


@dataclass(frozen=True, eq=False)
class Scenario:
    key: Any  # As frames show it; "" if the study has one population, without a name.
    simulate: Simulate
    truth: Any  # As the user gave it, and likewise the null.
    null: Any
    stream: Stream
    names: tuple[str, ...] = ()  # Of the outputs, once a trial has shown them.

    @property
    def label(self) -> str:
        return str(self.key)

    def seed(self, n: int, trial: int) -> int:
        """That of a trial's resamples."""
        return self.stream.child(f"resamples/{n}/{trial}").key >> 11

    def sample(self, n: int, trial: int) -> Any:
        try:
            return self.simulate(n, self.stream.child(f"data/{n}").generator(trial))
        except Exception as error:
            error.add_note(f"simulate(n, rng) raised this in trial {trial}, at n={n}{self.where}.")
            raise

    @property
    def where(self) -> str:
        """To end a message."""
        return f", in the scenario {self.label!r}" if self.label else ""


def read_scenarios(simulate: Any, truth: Any, null: Any, seed: int) -> tuple[Scenario, ...]:
    """A named scenario has a stream of its own, so the others cannot change its trials."""
    stream = Stream.from_seed(seed)
    if not isinstance(simulate, Mapping):
        return (_checked(Scenario("", simulate, truth, null, stream)),)
    functions = _by_label(simulate)
    if not functions or "" in functions or len(functions) < len(simulate):
        raise ValueError("simulate must hold one or more scenarios, each with a name of its own.")
    truths = _for_each(truth, functions, "truth")
    nulls = _for_each(null, functions, "null")
    scenarios = []
    for key, label in zip(simulate, functions, strict=True):
        shown = key if isinstance(key, int | float) else label
        own_stream = stream.child(f"scenario/{label}")
        scenarios.append(Scenario(shown, functions[label], truths[label], nulls[label], own_stream))
    return tuple(map(_checked, scenarios))


def labels_of(values: Any) -> tuple[str, ...]:
    """The keys of a dict or a Series, and none of anything else."""
    return tuple(map(label_text, values.keys())) if hasattr(values, "keys") else ()


def _by_label(values: Any) -> dict[str, Any]:
    return {label_text(key): value for key, value in values.items()}


def _for_each(given: Any, scenarios: Mapping[str, Any], argument: str) -> dict[str, Any]:
    """One number serves all the scenarios. So does a null by output, if no key names a scenario."""
    labels = labels_of(given)
    is_by_output = argument == "null" and scenarios.keys().isdisjoint(labels)
    if given is None or np.isscalar(given) or is_by_output:
        return dict.fromkeys(scenarios, given)
    lacking = [label for label in scenarios if label not in labels]
    if lacking:
        raise ValueError(
            f"With scenarios, {argument} is one number, or a dict by scenario. It lacks "
            f"{list_labels(lacking)}. For several outputs, write {{scenario: {{output: value}}}}."
        )
    return _by_label(given)


def _checked(scenario: Scenario) -> Scenario:
    if not callable(scenario.simulate):
        raise TypeError(
            "simulate must be a function of (n, rng), or a dict of them; got "
            f"{type(scenario.simulate).__name__}{scenario.where}."
        )
    if callable(scenario.truth):
        raise TypeError("truth must be a number, or one for each output, not a function.")
    return scenario
