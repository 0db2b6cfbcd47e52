"""Measuring how often intervals hold the truth."""

import inspect
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import Alternative, Methods, Request
from resamplekit.engine import Task, boot, complete, make_settings, stored_seed
from resamplekit.errors import Note, check_count, warn
from resamplekit.result import Run, from_label
from resamplekit.schemes import as_seed
from resamplekit.statistic import Statistics, read_values
from resamplekit.study.simulation.account import Account
from resamplekit.study.simulation.checkpoint import KIND, StudyCheckpoint
from resamplekit.study.simulation.coverage_study import CoverageStudy, Findings
from resamplekit.study.simulation.performance import Intervals
from resamplekit.study.simulation.pilot import after_pilot
from resamplekit.study.simulation.scenarios import Scenario, Simulate, read_scenarios
from resamplekit.study.simulation.trial_notes import about_nothing_found, about_trials, cautioned
from resamplekit.study.simulation.trials import FIELDS, Trials

_BOOT_OPTIONS = set(inspect.signature(boot).parameters) - {"data", "checkpoint"}
_MOST_TRIALS_IN_BATCH = 32
_MOST_VALUES_IN_BATCH = 2**18  # Of data and replicates.


def coverage(
    statistic: Statistics,
    simulate: Simulate | Mapping[Any, Simulate],
    truth: Any,
    n: int | Iterable[int],
    methods: Methods = None,
    level: float | Iterable[float] = 0.95,
    R: int = 1999,
    trials: int = 1000,
    *,
    alternative: Alternative = "two-sided",
    null: Any = None,
    rng: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    **options: Any,
) -> CoverageStudy:
    """Simulate data whose truth is known, and count how often each interval holds it.

    All methods see the same trials and the same replicates. A trial depends on the seed, its number,
    its n and its scenario's name, and not on the rest of the study or the workers. One in which the
    statistic or a method raises counts as failed. Warnings are summed up, not repeated.

    Parameters
    ----------
    statistic : callable, or dict of callables
        As in `boot`.
    simulate : callable, or dict of callables
        ``simulate(n, rng)`` returns data, as for `boot`, drawn with the NumPy generator `rng`. A
        dict names several scenarios.
    truth : float, array_like or dict
        The true value of each output. With scenarios, a dict of those by scenario, or one number.
    n : int or list of int
        The sample sizes.
    methods, level, alternative
        As in `boot_ci`, with one level or a list. Your own methods go in a dict: ``f(result, level)``
        returns ``(low, high)``, each shaped like the estimate, and finds the trial's data in ``result.data``.
    R, trials : int
        The replicates in each trial, and the trials for each scenario and size.
    null : float, array_like or dict, optional
        A value to test, by output or by scenario. The share of intervals that exclude it is the
        test's size where it is true, and its power elsewhere.
    rng, n_jobs, progress
        As in `boot`. Workers share out the trials.
    checkpoint : path, optional
        A file for finished trials. The same call resumes from it, and so does one with more trials,
        sizes or scenarios. Another study is refused.
    **options
        For `boot`, such as ``scheme=`` or ``paired=``, and for the methods, such as ``transform=``.
        ``by``, ``counts``, ``strata``, ``clusters``, ``sample_weight`` and ``scheme`` may be
        functions of the data.

    Returns
    -------
    CoverageStudy
        With ``trials``, ``to_frame()`` and ``versus(method)``.

    References
    ----------
    Morris, White and Crowther (2019). Using simulation studies to evaluate statistical methods.
    Stat. Med. 38.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> simulate = lambda n, rng: rng.exponential(size=n)
    >>> study = rk.coverage(np.mean, simulate, 1, [20, 50], ["bca", "studentized"], trials=50, rng=1)
    >>> study.to_frame()["n"].tolist()
    [20, 20, 50, 50]
    """
    if "seed" in options:
        raise TypeError("Pass the seed as rng=.")
    seed = _seed(rng, checkpoint)
    settings = make_settings(n_jobs, progress)
    design = Trials(
        statistic=statistic,
        scenarios=read_scenarios(simulate, truth, null, seed),
        sizes=tuple(check_count(size, "n", 2) for size in _one_or_more(n, "n")),
        count=check_count(trials, "trials"),
        R=check_count(R, "R"),
        boot_options={key: value for key, value in options.items() if key in _BOOT_OPTIONS},
        requests=tuple(Request(each, alternative) for each in _one_or_more(level, "level")),
    )
    method_options = {key: value for key, value in options.items() if key not in _BOOT_OPTIONS}
    design, pilots = after_pilot(design, methods, method_options)
    targets = [_truth_and_null(scenario) for scenario in design.scenarios]
    if checkpoint is not None:
        settings = replace(settings, checkpoint=StudyCheckpoint.of(checkpoint, design, seed))

    evaluated = complete(_task(design), settings)
    findings = []
    notes = []
    values = np.split(evaluated.values, len(targets))
    for j, scenario in enumerate(design.scenarios):
        findings.append(_findings(design, scenario, pilots[j], values[j], *targets[j]))
        notes += about_nothing_found(design, scenario, findings[-1].intervals)
    notes += about_trials(design, evaluated.flags)
    warn(Note(text, serious=True) for text in notes)
    account = Account.of(design, pilots, cautioned(design, evaluated.flags))
    levels = account.levels if isinstance(level, Iterable) else account.levels[0]
    return CoverageStudy(
        levels, alternative, design.R, seed, tuple(notes), account, tuple(findings)
    )


def _seed(rng: Any, checkpoint: Any) -> int:
    if rng is None and checkpoint is not None:
        rng = stored_seed(checkpoint, KIND)
    seed = as_seed(rng)
    if not isinstance(seed, int):
        raise TypeError("rng cannot be an RSeed in a coverage study. Pass an integer.")
    return seed


def _one_or_more(given: Any, argument: str) -> Sequence[Any]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    values = list(dict.fromkeys(given)) if is_list else [given]
    if not values:
        raise ValueError(f"{argument} must be a number, or a list of them; got an empty list.")
    return values


def _truth_and_null(scenario: Scenario) -> tuple[Array, Array | None]:
    """Each as a column, with a row for each output."""
    try:
        truth = read_values(scenario.truth, scenario.names, "truth")[:, np.newaxis]
        if scenario.null is None:
            return truth, None
        return truth, read_values(scenario.null, scenario.names, "null")[:, np.newaxis]
    except ValueError as error:
        if scenario.label:
            error.add_note(f"That is in the scenario {scenario.label!r}.")
        raise


def _task(trials: Trials) -> Task:
    steps = len(trials.scenarios) * trials.per_scenario
    outputs = max(len(scenario.names) for scenario in trials.scenarios)
    values_per_trial = max(trials.sizes) + trials.R * outputs
    batch = max(1, min(_MOST_TRIALS_IN_BATCH, _MOST_VALUES_IN_BATCH // values_per_trial))
    return Task("trials", trials, steps, trials.width, batch, False)


def _findings(
    trials: Trials, scenario: Scenario, pilot: Run, values: Array, truth: Array, null: Array | None
) -> Findings:
    """`values` has a row for each of the scenario's steps."""
    levels = np.array([request.level for request in trials.requests])
    by_step = (len(trials.sizes), trials.count, len(trials.methods), len(levels), -1, len(FIELDS))
    own = values[:, : trials.width_of(scenario)].reshape(by_step)
    intervals = Intervals(
        **dict(zip(FIELDS, own.transpose(5, 0, 2, 3, 4, 1), strict=True)),
        level=levels[:, np.newaxis, np.newaxis],
        truth=truth,
        null=null,
        alternative=trials.requests[0].alternative,
    )
    seeds = [[scenario.seed(n, trial) for trial in range(trials.count)] for n in trials.sizes]
    seen = dict(zip(pilot.names, pilot.titles, strict=True))
    titles = tuple(seen.get(name) or from_label(name) for name in scenario.names)
    return Findings(scenario.key, scenario.names, titles, intervals, np.array(seeds))
