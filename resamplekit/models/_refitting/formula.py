"""A fit's formula: sending it to workers, and evaluating it again."""

import io
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from resamplekit._types import Array

_DESIGNS = ("design_info", "model_spec")  # The name differs between engines and versions.


class Formula:
    """What `predict` needs to take a frame.

    statsmodels would rebuild it in a worker, without the user's functions and from a frame that may
    have changed since the fit. So the design itself travels.
    """

    def __init__(self, data: Any) -> None:
        self.parts = {key: v for key, v in vars(data).items() if key in ("formula", *_DESIGNS)}

    def attach(self, model: Any) -> None:
        vars(model.data).update(self.parts)
        model.formula = self.parts["formula"]

    @contextmanager
    def engine(self) -> Iterator[None]:
        """`predict` uses a global engine, and a worker's is the default, not the design's."""
        import statsmodels.formula

        options: Any = getattr(statsmodels.formula, "options", None)
        own = type(self.parts.get("model_spec")).__module__.partition(".")[0]
        if options is None or (before := options.formula_engine) == own:
            yield
            return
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

        Pickler(file := io.BytesIO()).dump(self.parts)
        return file.getvalue()

    def __setstate__(self, state: bytes) -> None:
        self.parts = pickle.loads(state)


def then_and_now(data: Any, frame: Any, rows: Array) -> tuple[Array, Array]:
    """The fit's response and design, and what these rows of the frame give today."""
    then, now = [np.empty((len(rows), 0))], [np.empty((len(rows), 0))]
    for holder, original in ((data.orig_endog, data.orig_endog), (data, data.orig_exog)):
        for design in [getattr(holder, key) for key in _DESIGNS if hasattr(holder, key)][:1]:
            with suppress(Exception):  # A variable or function has gone: nothing to compare.
                old = np.asarray(original, np.float64).reshape(len(rows), -1)
                new = _evaluate(design, frame.reset_index(drop=True)).reindex(rows)
                now.append(np.asarray(new, np.float64).reshape(old.shape))
                then.append(old)
    return np.hstack(then), np.hstack(now)


def _evaluate(design: Any, frame: Any) -> Any:
    if hasattr(design, "get_model_matrix"):
        return design.get_model_matrix(frame, context={"np": np})
    import patsy

    return patsy.build_design_matrices([design], frame, return_type="dataframe")[0]
