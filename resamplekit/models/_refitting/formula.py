"""A fit's formula: sending it to workers, and evaluating it again."""

import copy
import io
import pickle
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.recorder import recording

_DESIGNS = ("design_info", "model_spec")  # The name differs between engines and versions.


class Formula:
    """What `predict` needs to take a frame.

    statsmodels would rebuild it in a worker, without the user's functions and from a frame that may
    have changed since the fit. So the design itself travels.
    """

    def __init__(self, data: Any) -> None:
        self.parts = {key: v for key, v in vars(data).items() if key in ("formula", *_DESIGNS)}

    def attach(self, model: Any) -> None:
        for key, value in self.parts.items():
            setattr(model.data, key, value)
        model.formula = self.parts["formula"]

    @contextmanager
    def engine(self) -> Iterator[None]:
        """`predict` uses a global engine, and a worker's is the default, not the design's."""
        import statsmodels.formula

        options: Any = getattr(statsmodels.formula, "options", None)
        own = type(self.parts.get("model_spec")).__module__.partition(".")[0]
        if options is None or options.formula_engine == own:
            yield
            return
        before = options.formula_engine
        options.formula_engine = own
        try:
            yield
        finally:
            options.formula_engine = before

    def __getstate__(self) -> bytes:
        import cloudpickle

        class Pickler(cloudpickle.Pickler):
            def reducer_override(self, value: Any) -> Any:
                # patsy refuses only because it promises no format across versions.
                if type(value).__module__.startswith("patsy.") and hasattr(value, "__dict__"):
                    return object.__new__, (type(value),), vars(value)
                return super().reducer_override(value)

        file = io.BytesIO()
        Pickler(file).dump(self.parts)
        return file.getvalue()

    def __setstate__(self, state: bytes) -> None:
        self.parts = pickle.loads(state)


def named_in(formula: str, names: Iterable[Any]) -> list[Any]:
    """Those of the names that stand in a formula, or in one side of it, as words of their own."""
    found = [name for name in names if str(name) in formula]
    return [name for name in found if re.search(rf"(?<!\w){re.escape(str(name))}(?!\w)", formula)]


def then_and_now(data: Any, frame: Any, rows: Array) -> tuple[Array, Array]:
    """The fit's response and design, and what these rows of the frame give today."""
    then = [np.empty((len(rows), 0))]
    now = [np.empty((len(rows), 0))]
    for holder, original in ((data.orig_endog, data.orig_endog), (data, data.orig_exog)):
        designs = [getattr(holder, key) for key in _DESIGNS if hasattr(holder, key)]
        if not designs:
            continue
        # If a variable or a function has gone, there is nothing to compare.
        with recording(), suppress(Exception):
            old = np.asarray(original, np.float64).reshape(len(rows), -1)
            new = _evaluate(designs[0], frame.reset_index(drop=True)).reindex(rows)
            now.append(np.asarray(new, np.float64).reshape(old.shape))
            then.append(old)
    return np.hstack(then), np.hstack(now)


def design_matrix(data: Any, frame: Any) -> Array:
    """What the fit's formula makes of a pandas frame. A row that it drops, for a missing value, is NaN."""
    (design, *_) = (getattr(data, key) for key in _DESIGNS if key in vars(data))
    with recording():
        matrix = _evaluate(design, frame.reset_index(drop=True))
    return np.asarray(matrix.reindex(range(len(frame))), np.float64)


def copy_of_fit(fit: Any) -> Any:
    """A deep copy. It shares the formula's design, which statsmodels would evaluate afresh."""
    data = fit.model.data
    twin = object.__new__(type(data))
    memo = {id(data): twin}
    for key, value in vars(data).items():
        if key in ("formula", *_DESIGNS):
            memo[id(value)] = value
    for key, value in vars(data).items():
        vars(twin)[key] = copy.deepcopy(value, memo)
    return copy.deepcopy(fit, memo)


def _evaluate(design: Any, frame: Any) -> Any:
    if hasattr(design, "get_model_matrix"):
        return design.get_model_matrix(frame, context={"np": np})
    import patsy

    return patsy.build_design_matrices([design], frame, return_type="dataframe")[0]
