"""What a scheme's replicates mean."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import check_choice

Target = Literal["sampling", "posterior", "null", "corrected", "prediction"]


@dataclass(frozen=True, kw_only=True)
class Traits:
    """The facts that `Scheme.traits` states. Standard errors and valid intervals follow from them.

    Parameters
    ----------
    target : {"sampling", "posterior", "null", "corrected", "prediction"}
        What the replicates are draws of. "corrected" ones have had their bias taken off, and so do not
        centre on the estimate. A "prediction" is of a new observation, and not of a parameter.
    exchangeable : bool
        Whether a draw is a sample of as many rows, or clusters, as each stratum has, which may be
        deleted one by one and resampled again.
    fixed_size : bool
        False if the number of units drawn is left to chance. Exchangeable units may then be deleted,
        but not resampled again.
    block_length : float or None
        The length of the runs of rows that stay together.
    scale : float
        The factor that turns a replicate's deviation from the estimate into one for the full
        data, such as ``sqrt(m / n)`` for samples of m rows.
    rate : float or None
        If the draws are subsamples, the power of their share of the data that `scale` assumes.
    inflation : float
        A factor on the variance, for parts of the design that the draws cannot vary.
    variance_factor : float, sequence of float, or None
        The variance is the sum of this times each squared deviation from the `centre`. It is one
        number, or one for each replicate. None is ``1 / (R - 1)``.
    centre : {"mean", "estimate"}
    shows_bias : bool
        Whether the replicates' mean, less the estimate, estimates the bias.
    shows_shape : bool
        Whether their quantiles mean anything. Those of jackknife weights do not.
    needs_smooth : bool
        Whether the variance holds for smooth statistics only, as a jackknife's does.
    df : float
        The degrees of freedom of the variance.
    R : int or None
        The number of replicates, if the scheme fixes it.
    survey : bool
        Whether the draws are factors on a survey's design weights. A cluster's id may then repeat
        from one stratum to the next, and `boot_model` takes the fit's weights for design weights.
    factors : tuple of ndarray
        If the levels of crossed factors are drawn, and not rows or clusters: each row's code in each.
    may_be_empty : bool
        Whether a draw may hold no rows. Such a replicate is NaN, or 0 for a total, and is counted.
    negative_weights : bool
        Whether a draw may give a row a weight below 0. Statistics that cannot take one are refused.
    citation : str
        For the methods text.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> class Quarter(rk.schemes.Scheme):
    ...     def draw(self, design, stream, replicates):
    ...         return stream.integers(replicates, high=design.n, size=design.n // 4)
    ...     def traits(self, design):
    ...         return rk.schemes.Traits(scale=0.5)
    >>> round(rk.boot(np.mean, np.arange(100), rng=1, scheme=Quarter()).se)
    3
    """

    target: Target = "sampling"
    exchangeable: bool = False
    fixed_size: bool = True
    block_length: float | None = None
    scale: float = 1.0
    rate: float | None = None
    inflation: float = 1.0
    variance_factor: Any = None
    centre: Literal["mean", "estimate"] = "mean"
    shows_bias: bool = True
    shows_shape: bool = True
    needs_smooth: bool = False
    df: float = math.inf
    R: int | None = None
    survey: bool = False
    factors: tuple[Array, ...] = field(default=(), compare=False, repr=False)
    may_be_empty: bool = False
    negative_weights: bool = False
    citation: str = ""

    def __post_init__(self) -> None:
        check_choice(self.target, "target", get_args(Target))
        check_choice(self.centre, "centre", ("mean", "estimate"))
        if not (0 < self.scale < math.inf and self.df > 0):
            raise ValueError(f"scale and df must be above 0; got {self.scale!r} and {self.df!r}.")
        if not 0 < self.inflation < math.inf:
            raise ValueError(f"inflation must be above 0; got {self.inflation!r}.")
        # Plain Python values can be compared, and written to a file.
        for name, value in list(vars(self).items()):
            if isinstance(value, np.generic):
                object.__setattr__(self, name, value.item())
        object.__setattr__(self, "factors", tuple(map(np.asarray, self.factors)))
        if self.variance_factor is not None:
            object.__setattr__(self, "variance_factor", self._checked_variance_factor())

    def _checked_variance_factor(self) -> float | tuple[float, ...]:
        values = np.asarray(self.variance_factor, dtype=np.float64)
        has_its_shape = values.shape in ((), (self.R,))
        if not has_its_shape or not (np.isfinite(values) & (values >= 0)).all():
            raise ValueError(
                "variance_factor must be a number of 0 or more, or one for each of R= replicates; "
                f"got {self.variance_factor!r:.60} with R={self.R}."
            )
        return tuple(values.tolist()) if values.ndim else float(values)

    @property
    def resized(self) -> bool:
        """Whether the draws differ in size from the data. Half-samples do, at a scale of 1."""
        return self.scale != 1 or self.rate is not None

    @property
    def as_drawn(self) -> bool:
        """Whether the replicates' own moments are the bias and the standard error."""
        unscaled = not self.resized and self.inflation == 1 and self.variance_factor is None
        return unscaled and self.centre == "mean" and self.shows_bias
