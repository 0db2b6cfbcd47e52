"""A series' next values: their dates, their mean, and simulated futures (Pascual, Romo and Ruiz 2004)."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import group_names, is_pandas
from resamplekit.errors import Note, check_count
from resamplekit.models._bootstrap.coefficients import Estimand
from resamplekit.models._prediction.new_rows import as_matrix
from resamplekit.models._prediction.target import Target
from resamplekit.models._refitting.columns import Columns
from resamplekit.models._refitting.observations import NewObservations
from resamplekit.models._series.family import Forecaster, Series
from resamplekit.models._series.shocks import Shocks
from resamplekit.schemes import Stream
from resamplekit.statistic import GroupedName, Point

_MOST_STEPS = 10_000


@dataclass(frozen=True, eq=False)
class MeanForecast(Estimand):
    forecaster: Forecaster
    size: tuple[int, int]  # Steps × variables.
    labels: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.labels

    @property
    def has_errors(self) -> bool:
        return False

    def of(self, estimates: Array) -> Array:
        no_shocks = np.zeros((len(estimates), *self.size))
        return self.forecaster(estimates, no_shocks).reshape(len(estimates), -1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Futures(NewObservations):
    forecaster: Forecaster
    shocks: Shocks
    steps: int

    def __call__(self, estimates: Array, stream: Stream, replicates: range) -> Array:
        shocks = self.shocks.draw(stream, replicates, self.steps)
        with np.errstate(all="ignore"):
            return self.forecaster(estimates, shocks).reshape(len(estimates), -1)


def ahead(family: Series, fit: Any, columns: Columns, new: Any, steps: int | None) -> Target:
    """`new` holds the future of the fit's exogenous columns."""
    regressors, steps = _future_regressors(family, new, steps)
    forecaster = family.forecaster(fit, columns, steps, regressors)
    times = _future_times(family.observed, steps)
    size = (steps, len(family.variables))
    if len(family.variables) == 1:
        grouped_names = None
        names = tuple(point.name for point in times)
    else:
        grouped_names = tuple(
            GroupedName(each, time.name) for time in times for each in family.variables
        )
        names = tuple(each.name for each in grouped_names)
    return Target(
        mean=MeanForecast(family, forecaster, size, names),
        observations=partial(_futures, family, forecaster, steps),
        shape=size if grouped_names else (steps,),
        points=tuple(time._replace(y_label=each) for time in times for each in family.variables),
        grouped_names=grouped_names,
        notes=_about_dates(family.observed, new, steps),
    )


def _futures(family: Series, forecaster: Forecaster, steps: int, method: str) -> Futures:
    source = "a normal distribution" if method == "parametric" else "the residuals"
    return Futures(
        forecaster=forecaster,
        shocks=family.unbiased_shocks(method),
        steps=steps,
        remark=(
            "Each future path went on from the observed series, with a refit's coefficients and new "
            f"shocks drawn from {source} (Pascual, Romo and Ruiz 2004)."
        ),
    )


def _future_regressors(family: Series, new: Any, steps: int | None) -> tuple[Array | None, int]:
    if family.regressors is None and new is not None:
        raise ValueError(
            "The fit has no exogenous columns, so it takes no new=. Pass steps=, by name."
        )
    if family.regressors is not None and new is None:
        raise ValueError(
            "The fit has exogenous columns. Pass their future values as new=, a row a step."
        )
    regressors = None if new is None else as_matrix(new, family.regressors)
    if steps is None and regressors is None:
        raise ValueError("Say how far to forecast, as in steps=12.")
    if steps is None:
        assert regressors is not None
        steps = len(regressors)
    steps = check_count(steps, "steps")
    if regressors is not None and len(regressors) != steps:
        raise ValueError(
            f"new has {len(regressors):,} rows, but steps is {steps:,}. Give each step a row."
        )
    if steps > _MOST_STEPS:
        raise ValueError(f"steps is {steps:,}, and the limit is {_MOST_STEPS:,}.")
    return regressors, steps


def _about_dates(observed: Any, new: Any, steps: int) -> tuple[Note, ...]:
    if not all(is_pandas(each, "Series", "DataFrame") for each in (observed, new)):
        return ()
    if not is_pandas(new.index, "DatetimeIndex", "PeriodIndex"):
        return ()
    expected = _continued(observed.index, steps)
    if type(expected) is not type(new.index):
        return ()
    differing = [h for h in range(steps) if expected[h] != new.index[h]]
    if not differing:
        return ()
    step = differing[0]
    text = (
        f"The rows of new are taken in order, so its row for {new.index[step]} stands for "
        f"{expected[step]}. If that is meant, pass new.reset_index(drop=True)."
    )
    return (Note(text, serious=True, fact=""),)


def _future_times(observed: Any, steps: int) -> list[Point]:
    """The dates or numbers that continue the series' index, if it is regular; otherwise the steps."""
    index = (
        _continued(observed.index, steps) if is_pandas(observed, "Series", "DataFrame") else None
    )
    if index is None:
        return [
            Point("forecast", f"step {h}", h, x_label="Steps ahead") for h in range(1, steps + 1)
        ]
    x_label = "" if index.name is None else str(index.name)
    if index.dtype.kind in "iu":
        return [Point("forecast", str(each), each, x_label=x_label) for each in index.tolist()]
    if is_pandas(index, "PeriodIndex"):
        names = list(map(str, index))
        moments = index.to_timestamp().to_numpy()
    else:
        moments = index.tz_localize(None).to_numpy()
        names = group_names(moments) if index.tz is None else list(map(str, index))
    days = (moments - np.datetime64(0, "D")) / np.timedelta64(1, "D")
    places = zip(names, days.tolist(), strict=True)
    return [Point("dated forecast", name, day, x_label=x_label) for name, day in places]


def _continued(index: Any, steps: int) -> Any:
    import pandas as pd

    if is_pandas(index, "PeriodIndex"):
        return pd.period_range(index[-1] + 1, periods=steps, name=index.name)
    if is_pandas(index, "DatetimeIndex"):
        frequency = index.freq or index.inferred_freq
        if frequency is None:
            return None
        return pd.date_range(index[-1], periods=steps + 1, freq=frequency, name=index.name)[1:]
    if index.dtype.kind not in "iu":
        return None
    gaps = np.unique(np.diff(index))
    if len(gaps) != 1 or gaps[0] <= 0 or index[0] == 0:
        return None
    return pd.Index(index[-1] + gaps[0] * np.arange(1, steps + 1), name=index.name)
