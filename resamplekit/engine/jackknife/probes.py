"""Standard errors that are measured in a few replicates, the probes, and modelled in the rest.

The probes are the first replicates. Those are a random sample, and the same for every output.
"""

from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array
from resamplekit.engine.further_calls import own_columns, values_on
from resamplekit.engine.jackknife.influence_values import jackknife_of
from resamplekit.engine.jackknife.linear_part import LinearPart, linear_part
from resamplekit.result import Run, batches, norm
from resamplekit.schemes import Plan, Units, drawn_units, group_deletions, groups_of_slots, units_of

MOST_GROUPS = 20  # The deletions in each probe.
_PROBES_PER_TERM = 8
_FEWEST_NEIGHBOURS = 10
_TAIL_LEVERAGE = 10  # Times that at the mean: a quadratic's, two standard deviations out.
_ROUNDING = 1e-14


def jackknifed_probes(run: Run, probes: int) -> Array:
    """The standard error in each probe, by a jackknife that deletes groups of units if it must.

    Grouping adds noise, but the linear part suffers nearly the same, and its true value is known.
    """
    whole = run.whole or run
    return own_columns(run, whole.remember(("probed", probes), lambda: _jackknifed(whole, probes)))


def _jackknifed(run: Run, probes: int) -> Array:
    plan = run.need_plan("probes=")
    linear = linear_part(run)
    units = units_of(plan.design)
    groups = _Groups.of(units)
    deleting = group_deletions(plan, groups.of_slot)
    values = values_on(run, ("probes", probes), "probes", deleting, probes * groups.count)
    with np.errstate(all="ignore"):
        se = groups.error(values.reshape(probes, groups.count, -1) - run.t[:probes, np.newaxis])
        if linear is None or groups.are_single:
            return se
        of_linear = groups.error(_linear_changes(plan, probes, groups, linear.slopes))
        corrected = se * (linear.se[:probes] / of_linear)
    return np.where(of_linear > 1e-8 * linear.se0, corrected, se)


def jackknifed_data(run: Run) -> Array:
    """The estimate's own standard error, from the jackknife of the data."""
    influence = jackknife_of(run.whole or run).influence()
    strata = influence.strata
    sizes = np.array([len(influence.values)]) if strata is None else np.bincount(strata)[strata]
    sizes = sizes[:, np.newaxis]
    return own_columns(run, norm(influence.values / np.sqrt(sizes * np.maximum(sizes - 1, 1))))


@dataclass(frozen=True, eq=False)
class _Groups:
    """The slots of a resample, dealt out to groups that are deleted in turn."""

    of_slot: Array  # It is -1 for a stratum's only slot, which is never deleted.
    count: int
    units: Units

    @classmethod
    def of(cls, units: Units) -> "_Groups":
        of_slot = groups_of_slots(units, MOST_GROUPS)
        return cls(of_slot, max(int(of_slot.max()) + 1, 1), units)

    @property
    def are_single(self) -> bool:
        return bool((self.of_slot >= 0).sum() == self.count)

    def error(self, changes: Array) -> Array:
        """From the changes (probes, groups, outputs) on deleting each group."""
        if not self.are_single or self.units.strata is None:
            around_mean = changes - changes.mean(axis=1, keepdims=True)
            return norm(around_mean, axis=1) * np.sqrt(1 - 1 / self.count)
        deleted = self.of_slot >= 0
        stratum = np.empty(self.count, np.intp)
        stratum[self.of_slot[deleted]] = self.units.strata[deleted]
        same = stratum == stratum[:, np.newaxis]
        sizes = same.sum(axis=1, keepdims=True)
        means = np.stack([changes[:, own].mean(axis=1) for own in same], axis=1)
        return norm((changes - means) * np.sqrt(1 - 1 / sizes), axis=1)


def _linear_changes(plan: Plan, probes: int, groups: _Groups, slopes: Array) -> Array:
    """What the same deletions do to the linear part, which is a sum of the strata's means."""
    units = groups.units
    strata = units.stratum_codes
    sizes = np.bincount(strata)[strata]
    # A mean gives its stratum's remaining slots the weight of those that are deleted.
    is_deleted = groups.of_slot == np.arange(groups.count)[:, np.newaxis]
    lost = np.array([np.bincount(strata, each)[strata] for each in is_deleted])
    reweighting = np.where(is_deleted, -1.0, lost / np.maximum(sizes - lost, 1))
    drawn = (each for span in batches(plan, probes) for each in drawn_units(plan, span))
    return np.array([reweighting @ slopes.take(each, axis=0) for each in drawn])


def modelled_errors(run: Run, probed: Array, linear: LinearPart | None) -> tuple[Array, Array]:
    """The standard errors of all replicates, and each output's relative error in either tail."""
    chances = run.need_plan("probes=").stream.child("probes").uniforms(range(1), run.R)[0]
    se = np.empty(run.t.shape)
    scatter = np.empty((len(run.names), 2))
    for j in range(len(run.names)):
        guess = None if linear is None or not linear.se0[j] else linear.se[:, j].copy()
        se[:, j], scatter[j] = _modelled(run.t[:, j], probed[:, j].copy(), guess, chances)
    se[: len(probed)] = probed
    return se, scatter * np.sqrt(_TAIL_LEVERAGE / len(probed))


def _modelled(t: Array, probed: Array, guess: Array | None, chances: Array) -> tuple[Array, Array]:
    """A regression's prediction of the log standard error, plus the residual of a similar probe.

    It comes with the standard deviation of the residuals in the lower tail, and in the upper.
    """
    scores = _normal_scores(t)
    with np.errstate(all="ignore"):
        offset = np.zeros(len(t)) if guess is None else np.log(guess)
        response = np.log(probed) - offset[: len(probed)]
    is_informative = np.isfinite(offset[: len(probed)]) & ~np.isnan(t[: len(probed)])
    fitted = np.flatnonzero(is_informative & np.isfinite(response))
    if not len(fitted):
        return np.resize(probed, len(t)), np.zeros(2)

    prediction = _predicted(scores, None if guess is None else offset, response, fitted)
    # A probe whose standard error is zero or undefined passes that on to its neighbours too.
    donors = np.flatnonzero(is_informative)
    residuals = response[donors] - prediction[donors]
    borrowed = residuals[_neighbour(scores, scores[donors], chances)]
    with np.errstate(all="ignore"):
        se = np.exp(offset + prediction + borrowed)
    by_score = fitted[np.argsort(scores[fitted], kind="stable")]
    ordered = response[by_score] - prediction[by_score]
    outer = max(_FEWEST_NEIGHBOURS, len(fitted) // 5)
    return se, np.array([ordered[:outer].std(), ordered[-outer:].std()])


def _normal_scores(t: Array) -> Array:
    """By Tukey's lambda approximation. Replicates that are tied, but for rounding, share theirs."""
    distinct, place = np.unique(t, return_inverse=True)
    with np.errstate(invalid="ignore"):
        are_tied = np.diff(distinct) < _ROUNDING * np.abs(distinct[1:])
    place = np.append(0, np.cumsum(~are_tied))[place]
    ties = np.bincount(place)
    levels = (np.cumsum(ties) - ties / 2) / len(t)
    return (4.91 * (levels**0.14 - (1 - levels) ** 0.14))[place]


def _predicted(scores: Array, offset: Array | None, response: Array, fitted: Array) -> Array:
    """By least squares on the `fitted` probes, with as many terms as they can bear."""
    scores = _within(scores, fitted)
    terms = [np.ones(len(scores)), scores]
    if offset is not None:
        terms.append(_within(offset, fitted) - offset[fitted].mean())
    terms.append(scores**2)
    design = np.column_stack(terms[: 1 + len(fitted) // _PROBES_PER_TERM])
    return design @ np.linalg.lstsq(design[fitted], response[fitted], rcond=1e-8)[0]


def _within(values: Array, fitted: Array) -> Array:
    """The model is not carried past the probes."""
    return np.clip(values, values[fitted].min(), values[fitted].max())


def _neighbour(scores: Array, of_donors: Array, chances: Array) -> Array:
    """For each replicate, one of the donors whose scores are nearest its own in rank."""
    order = np.argsort(of_donors, kind="stable")
    count = len(order)
    window = min(count, max(_FEWEST_NEIGHBOURS, count // 5))
    first = np.clip(of_donors[order].searchsorted(scores) - window // 2, 0, count - window)
    return order[first + (chances * window).astype(np.intp)]
