"""The public `boot_imputed`: an ordinary run of a statistic that imputes, which is then pooled."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.data import Dataset, Groups, as_rows, is_pandas, with_groups
from resamplekit.engine import setup
from resamplekit.engine.bootstrap import boot, group_by_group, planned, resample
from resamplekit.engine.counted import counted
from resamplekit.engine.imputation import completing
from resamplekit.errors import Note, check_count, held_warnings
from resamplekit.result import BootResult, Run, Wording, result_of
from resamplekit.schemes import Design, Plan, Scheme, make_design, make_plan
from resamplekit.statistic import Call, Evaluator, Form, Statistics, agrees

_SEEDS = 2**31 - 1  # R's seeds are below this, and so are every other library's.
_UNSEEDED = Note(
    "Two calls of impute with one seed gave different values, so rng= cannot repeat this run. Take all "
    "its random draws from the seed, as by np.random.default_rng(seed) or random_state=seed.",
    serious=True,
    fact="The seed does not fix the imputations, so it will not reproduce these numbers.",
)
_NO_NOISE = Note(
    "The imputations of each resample all gave the same estimates. If impute fills in predictions, "
    "those suit a mean, but have too little spread for a variance, a quantile or a slope. If it draws "
    "at random, it must use its seed."
)


def boot_imputed(
    statistic: Statistics,
    data: Any,
    impute: Callable[[Any, int], Any],
    R: int = 999,
    *,
    m: int = 2,
    **options: Any,
) -> BootResult:
    """Resample incomplete rows, impute each resample `m` times, and pool the estimates.

    The estimate is the mean over all R × m completed data sets, so it moves a little under `extend`.
    Its variance comes from their one-way analysis of variance, and `ci.auto` gives the t interval. Unlike
    Rubin's rules, that holds if the imputation model and the analysis do not agree. `map` and
    `contrasts` apply to each completed data set, before pooling.

    Parameters
    ----------
    statistic : callable, or dict of callables
        As in `boot`. It gets completed data.
    data
        As in `boot`, with missing values.
    impute : callable
        ``impute(data, seed)`` gets a copy of a resample, with all its columns and its rows numbered
        from 0, and an integer. It fits its model to that resample, and returns the same rows with every
        gap filled in. All its random draws must come from `seed`.
    R : int
        The number of resamples.
    m : int
        The imputations of each, at least 2. More resamples gain more than more imputations.
    **options
        As in `boot`: ``rng``, ``columns``, ``by``, ``strata``, ``clusters``, ``n_jobs`` and so on. A
        scheme must draw rows, as many as the data have.

    Returns
    -------
    BootResult
        ``t`` holds each resample's mean over its imputations, ``se`` is pooled, and ``sample(r)`` is
        the incomplete resample.

    References
    ----------
    von Hippel and Bartlett (2021). Maximum likelihood multiple imputation: faster imputations and
    consistent standard errors without posterior draws. Statist. Sci. 36.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> def hot_deck(x, seed):
    ...     gaps = np.isnan(x)
    ...     x[gaps] = np.random.default_rng(seed).choice(x[~gaps], gaps.sum())
    ...     return x
    >>> x = np.where(np.arange(40) % 4, np.arange(40), np.nan)
    >>> f"{rk.ci.auto(rk.boot_imputed(np.mean, x, hot_deck, rng=1)):.0f}"
    '20 (95% CI 16 to 25)'
    """
    if not callable(impute):
        raise TypeError(f"impute must be a function of (data, seed); got {type(impute).__name__}.")
    R = check_count(R, "R", 2)
    m = check_count(m, "m", 2)
    given = _with_defaults(options)
    dataset = setup.make_dataset(statistic, data, given["paired"])
    form = setup.make_form(
        None, given["clusters"], pass_rng=True, vectorized=False, on_error=given["on_error"]
    )
    variables = ("paired", "sample_weight", "strata", "clusters", "by", "scheme")
    call, design, scheme, notes = setup.make_call(
        statistic, dataset, form, **{name: given[name] for name in variables}
    )
    _check_scheme(scheme, design)
    call = replace(call, data=_renumbered(call.data))
    call, design, scheme = counted(call, design, scheme, given["counts"], False, dataset)

    own_form = setup.make_form(
        given["kwargs"], None, given["columns"], pass_rng=given["pass_rng"], vectorized=False
    )
    imputing, of_trial = _after_trial(_Imputing(impute, m, own_form, call.data), statistic, call)
    notes += of_trial
    # The groups' codes travel as one more argument, since the imputer needs all the rows at once.
    ungrouped = replace(call, data=replace(call.data, groups=()))
    settings = setup.make_settings(given["n_jobs"], given["progress"])
    plan, R, settings = planned(
        ungrouped, design, scheme, R, given["rng"], settings, given["checkpoint"]
    )
    unpooled = resample(imputing, ungrouped, plan, R, settings, notes)
    wording = Wording.of(statistic, own_form, call.own_data)
    wording = wording.with_design(given["by"], given["strata"], given["clusters"])
    return result_of(_pooled(replace(unpooled, wording=wording), imputing, call.data, statistic))


def _with_defaults(options: Mapping[str, Any]) -> dict[str, Any]:
    arguments = inspect.signature(boot).bind(None, None, None, **options)
    arguments.apply_defaults()
    given = arguments.arguments
    if given["stype"] != "data" or given["vectorized"] or given["collapse"]:
        raise ValueError(
            "The statistic gets one completed data set at a time, so boot_imputed takes no stype=, "
            "vectorized=True or collapse=True. Drop them."
        )
    return given


def _renumbered(data: Dataset) -> Dataset:
    """Drawn rows would repeat their labels, and an imputer that assigns by label would then go astray.

    Labels that repeat already may be ids, and stay.
    """
    members = []
    for rows in data.members:
        if is_pandas(rows.data, "Series", "DataFrame") and rows.data.index.is_unique:
            rows = as_rows(rows.data.reset_index(drop=True))
        members.append(rows)
    return replace(data, members=tuple(members))


def _check_scheme(scheme: Scheme, design: Design) -> None:
    traits = scheme.traits(design)
    if scheme.yields != "rows":
        reason = f"draws {scheme.yields}, but the imputer needs drawn rows"
    elif not traits.as_drawn or traits.target != "sampling":
        reason = "rescales its replicates, which would rescale the noise of imputing too"
    else:
        return
    raise ValueError(
        f"The {scheme.describe()} {reason}. Drop scheme=; strata=, clusters= and sample_weight= serve."
    )


class _Completed(NamedTuple):
    """One imputation, and what it takes to call the statistic on it."""

    incomplete: Dataset
    filled: Dataset
    call: Call
    plan: Plan


@dataclass(frozen=True, eq=False)
class _Imputing:
    """The statistic of a resample after each of m imputations, as a matrix."""

    impute: Callable[[Any, int], Any]
    m: int
    form: Form  # The user's statistic's.
    like: Dataset  # The incomplete data, which say what the arguments are.
    analysis: Evaluator | None = None  # Bound to one imputation of those.
    _is_pooled = True

    def __call__(
        self, *arguments: Any, rng: np.random.Generator, sample_weight: Any = None
    ) -> Array:
        weights = (
            np.concatenate(sample_weight) if isinstance(sample_weight, tuple) else sample_weight
        )
        seeds = rng.integers(_SEEDS, size=self.m).tolist()
        return np.array(
            [self.estimate_on(self.completed(arguments, weights, seed)) for seed in seeds]
        )

    def estimate_on(self, completed: _Completed) -> Array:
        assert self.analysis is not None
        with held_warnings():  # A built-in has warned of the full data already.
            return self.analysis.estimate_on(completed.call, completed.plan)

    def completed(self, arguments: tuple[Any, ...], weights: Any, seed: int) -> _Completed:
        groups = self.like.groups
        own = arguments[:-1] if groups else arguments
        incomplete = Dataset(tuple(map(as_rows, own)), self.like.is_tuple, self.like.independent)
        filled = completing.imputed(self.impute, incomplete, seed)
        if groups or weights is not None:
            completing.check_order(incomplete, filled)
        data = completing.analysed(filled, self.form.columns)
        if groups:
            data = with_groups(data, Groups(arguments[-1], groups))
        plan = make_plan(make_design(data, None, None), None, seed, 1)
        return _Completed(incomplete, filled, Call(data, self.form, weights), plan)


def _after_trial(
    imputing: _Imputing, statistic: Statistics, call: Call
) -> tuple[_Imputing, list[Note]]:
    """Impute the full data, which shows the outputs, and any fault before the run starts."""
    if call.counted is not None:
        call = call.on_rows(call.counted.repeated(call.counted.counts))
    first = imputing.completed(call.data.originals(), call.sample_weight, seed=0)
    second = imputing.completed(call.data.originals(), call.sample_weight, seed=0)
    imputing = replace(imputing, analysis=setup.bind(statistic, first.call, first.plan, R=1))
    notes = completing.about_observed_values(first.incomplete, first.filled)
    if not agrees(imputing.estimate_on(second), imputing.estimate_on(first), np.zeros(1)):
        notes.append(_UNSEEDED)
    return imputing, notes


def _by_imputation(m: int, t: Array, replicates: range) -> Array:
    return t.reshape(len(replicates) * m, -1)


def _pooled(unpooled: Run, imputing: _Imputing, data: Dataset, statistic: Statistics) -> Run:
    assert imputing.analysis is not None
    outputs = imputing.analysis.outputs
    by_imputation = partial(_by_imputation, imputing.m)
    values = by_imputation(unpooled.t, range(unpooled.R))
    run = replace(
        unpooled,
        data=data,
        groups=Groups(data.originals()[-1], data.groups) if data.groups else None,
        evaluator=None,
        jackknife=None,
        imputations=values.reshape(unpooled.R, imputing.m, -1),
        derived_from=(unpooled, by_imputation),
    )
    times = "twice" if imputing.m == 2 else f"{imputing.m} times"
    remark = (
        f"Missing values were imputed {times} in each resample, and the estimates from all "
        "the completed data sets were pooled by a one-way analysis of variance (von Hippel and "
        "Bartlett 2021)."
    )
    is_noisy = (np.abs(np.diff(values.reshape(run.R, imputing.m, -1), axis=1)) > 0).any()
    notes = [] if is_noisy else [_NO_NOISE]
    run = run.with_values(values, outputs.holding_for(values)).noted(notes, remark)
    return group_by_group(run, statistic)
