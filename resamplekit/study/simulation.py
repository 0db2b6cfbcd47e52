"""Measuring how often intervals hold the truth."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from resamplekit.ci import Alternative, Methods, Request, default_methods, resolve
from resamplekit.engine import Task, boot, complete, make_settings
from resamplekit.errors import Note, check_count, held_warnings, warn
from resamplekit.recorder import recording
from resamplekit.schemes import Stream, as_seed
from resamplekit.statistic import Statistics, read_values
from resamplekit.study.coverage_study import CoverageStudy, make_study
from resamplekit.study.trials import ALL_METHODS, Outcome, Trials

_BOOT_OPTIONS = set(inspect.signature(boot).parameters) - {"data", "checkpoint"}
_MOST_PILOT_TRIALS = 20
_MOST_TRIALS_IN_BATCH = 32
_MOST_VALUES_IN_BATCH = 2**18  # Of data and replicates.


def coverage(
    statistic: Statistics,
    simulate: Callable[[int, np.random.Generator], Any],
    truth: Any,
    n: int | Iterable[int],
    methods: Methods = None,
    level: float = 0.95,
    R: int = 1999,
    trials: int = 1000,
    *,
    alternative: Alternative = "two-sided",
    rng: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> CoverageStudy:
    """Simulate data whose truth is known, and count how often each interval holds it.

    All methods see the same trials and the same replicates. A trial depends on the seed, its number
    and its n, and not on the methods, the other sizes or the workers. One in which the statistic or
    a method raises counts as failed. Warnings are summed up, not repeated.

    Parameters
    ----------
    statistic : callable, or dict of callables
        As in `boot`.
    simulate : callable
        ``simulate(n, rng)`` returns data, as for `boot`, drawn with the NumPy generator `rng`.
    truth : float, array_like or dict
        The true value of each output.
    n : int or list of int
        The sample sizes.
    methods, level, alternative
        As in `boot_ci`, with one level. Your own methods go in a dict.
    R, trials : int
        The replicates in each trial, and the trials at each size.
    rng, n_jobs, progress
        As in `boot`. Workers share out the trials.
    **options
        For `boot`, such as ``scheme=`` or ``paired=``, and for the methods, such as ``transform=``.
        ``by``, ``counts``, ``strata``, ``clusters``, ``sample_weight`` and ``scheme`` may be
        functions of the data.

    Returns
    -------
    CoverageStudy
        With ``trials`` and ``to_frame()``.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> simulate = lambda n, rng: rng.exponential(size=n)
    >>> study = rk.coverage(np.mean, simulate, 1, [20, 50], ["bca", "studentized"], trials=50, rng=1)
    >>> study.to_frame()["n"].tolist()
    [20, 20, 50, 50]
    """
    if not callable(simulate):
        raise TypeError(f"simulate must be a function of (n, rng); got {type(simulate).__name__}.")
    if callable(truth):
        raise TypeError("truth must be a number, or one for each output, not a function.")
    seed = as_seed(rng)
    if not isinstance(seed, int):
        raise TypeError("rng cannot be an RSeed in a coverage study. Pass an integer.")
    settings = make_settings(n_jobs, progress)
    method_options = {key: value for key, value in options.items() if key not in _BOOT_OPTIONS}
    design = Trials(
        statistic=statistic,
        simulate=simulate,
        sizes=_sizes(n),
        count=check_count(trials, "trials"),
        stream=Stream.from_seed(seed),
        R=check_count(R, "R"),
        boot_options={key: value for key, value in options.items() if key in _BOOT_OPTIONS},
        request=Request(level, alternative),
    )
    design = _after_pilot(design, methods, method_options)
    design = replace(design, names=_output_names(design.names, truth))
    true_values = read_values(truth, design.names, "truth")

    evaluated = complete(_task(design), settings)
    study = make_study(design, seed, true_values, evaluated.values, evaluated.flags)
    warn(Note(text, serious=True) for text in study.notes)
    return study


def _sizes(n: int | Iterable[int]) -> tuple[int, ...]:
    given = list(n) if isinstance(n, Iterable) else [n]
    if not given:
        raise ValueError("n must be a sample size, or a list of them; got an empty list.")
    return tuple(dict.fromkeys(check_count(size, "n", 2) for size in given))


def _after_pilot(trials: Trials, methods: Methods, options: Mapping[str, Any]) -> Trials:
    """Run trials until one works, which shows the outputs and the default methods.

    If none of the first does, the arguments must be at fault.
    """
    if methods is not None:
        trials = replace(trials, methods=resolve(methods, options))
    for method in trials.methods:
        method.check_sides(trials.request.alternative)

    done = []
    for step in range(min(_MOST_PILOT_TRIALS, trials.count)):
        with recording(), held_warnings():
            (outcome,), (run,) = trials.resample(range(step, step + 1))
            if run is not None and not trials.methods:
                defaults, _ = default_methods(run)
                trials = replace(trials, methods=resolve(defaults, options))
            trials.try_methods([outcome], [run])
        done.append(outcome)
        errors = _built_in_errors(trials, outcome)
        if not errors:
            return replace(trials, names=outcome.names, done=tuple(done))
    errors[0].add_note(f"Each of the first {len(done)} trials failed.")
    raise errors[0]


def _built_in_errors(trials: Trials, outcome: Outcome) -> list[Exception]:
    """A user's own method may fail as often as it likes: that is a finding."""
    built_in = {choice.name for choice in trials.methods if choice.method is not None}
    return [error for name, error in outcome.errors.items() if name in (ALL_METHODS, *built_in)]


def _output_names(seen: tuple[str, ...], truth: Any) -> tuple[str, ...]:
    """A labelled truth may also name groups that the pilot's sample lacked."""
    if not hasattr(truth, "keys"):  # A dict and a Series have them.
        return seen
    labels = tuple(map(str, truth.keys()))
    return labels if set(seen) <= set(labels) else seen


def _task(trials: Trials) -> Task:
    steps = len(trials.sizes) * trials.count
    width = 3 * len(trials.methods) * len(trials.names)
    values_per_trial = max(trials.sizes) + trials.R * len(trials.names)
    batch = max(1, min(_MOST_TRIALS_IN_BATCH, _MOST_VALUES_IN_BATCH // values_per_trial))
    return Task("trials", trials, steps, width, batch, False)
