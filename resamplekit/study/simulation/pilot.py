"""The first trials of each scenario, which check the arguments and show the outputs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from resamplekit.ci import Methods, default_methods, resolve
from resamplekit.errors import held_warnings
from resamplekit.recorder import recording
from resamplekit.result import Run
from resamplekit.study.simulation.scenarios import Scenario, labels_of
from resamplekit.study.simulation.trials import ALL_METHODS, Outcome, Trials

_MOST_TRIALS = 20


class _Pilot(NamedTuple):
    """That of one scenario."""

    outcomes: dict[int, Outcome]  # By step.
    run: Run | None  # The last that was made.
    names: tuple[str, ...]
    error: Exception | None  # Of the last trial, if none worked.


def after_pilot(
    trials: Trials, methods: Methods, options: Mapping[str, Any]
) -> tuple[Trials, list[Run]]:
    """The trials with their methods and outputs, and a run of each scenario.

    The arguments must be at fault if a scenario cannot be resampled, or if a built-in method fails in
    all of them. Any other failure is a finding.
    """
    if methods is not None:
        trials = replace(trials, methods=resolve(methods, options))
    for method in trials.methods:
        method.check_sides(trials.requests[0].alternative)

    pilots = []
    for scenario in range(len(trials.scenarios)):
        trials, pilot = _pilot(trials, scenario, options)
        pilots.append(pilot)
    pairs = list(zip(pilots, trials.scenarios, strict=True))
    runs = [_run_of(pilot, scenario) for pilot, scenario in pairs]
    if all(pilot.error is not None for pilot in pilots):
        raise _explained(*pairs[0])
    scenarios = _in_one_order([_with_names(scenario, pilot.names) for pilot, scenario in pairs])
    # Without the exceptions, which may not pickle.
    done = {
        step: replace(outcome, errors={})
        for pilot in pilots
        for step, outcome in pilot.outcomes.items()
    }
    return replace(trials, scenarios=scenarios, done=done), runs


def _pilot(trials: Trials, scenario: int, options: Mapping[str, Any]) -> tuple[Trials, _Pilot]:
    """Run trials until one works. The study's first run shows the default methods."""
    first = scenario * trials.per_scenario
    pilot = _Pilot({}, None, (), None)
    for step in range(first, first + min(_MOST_TRIALS, trials.count)):
        with recording(), held_warnings():
            (outcome,), (run,) = trials.resample([step])
            if run is not None and not trials.methods:
                defaults, _ = default_methods(run)
                trials = replace(trials, methods=resolve(defaults, options))
            trials.try_methods([outcome], [run])
        pilot.outcomes[step] = outcome
        if run is not None:
            pilot = pilot._replace(run=run, names=outcome.names)
        errors = _built_in_errors(trials, outcome)
        if not errors:
            return trials, pilot._replace(error=None)
        pilot = pilot._replace(error=errors[0])
    return trials, pilot


def _built_in_errors(trials: Trials, outcome: Outcome) -> list[Exception]:
    built_in = {choice.name for choice in trials.methods if choice.method is not None}
    return [error for name, error in outcome.errors.items() if name in (ALL_METHODS, *built_in)]


def _run_of(pilot: _Pilot, scenario: Scenario) -> Run:
    if pilot.run is None:
        raise _explained(pilot, scenario)
    return pilot.run


def _explained(pilot: _Pilot, scenario: Scenario) -> Exception:
    assert pilot.error is not None
    pilot.error.add_note(f"Each of the first {len(pilot.outcomes)} trials failed{scenario.where}.")
    return pilot.error


def _with_names(scenario: Scenario, seen: tuple[str, ...]) -> Scenario:
    """A labelled truth may also name groups that the pilot's sample lacked."""
    labels = labels_of(scenario.truth)
    return replace(scenario, names=labels if set(seen) <= set(labels) else seen)


def _in_one_order(scenarios: list[Scenario]) -> tuple[Scenario, ...]:
    """The outputs of each, in the order in which the study first meets them."""
    met = dict.fromkeys(name for scenario in scenarios for name in scenario.names)
    places = {name: j for j, name in enumerate(met)}
    return tuple(
        replace(each, names=tuple(sorted(each.names, key=places.__getitem__))) for each in scenarios
    )
