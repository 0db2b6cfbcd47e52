"""The reference distribution of one output, sorted, and its quantiles."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, check_choice
from resamplekit.result import Reference, Run, precision
from resamplekit.schemes import Traits

CONVENTIONS = ("standard", "r", "scipy")
EPS = float(np.finfo(float).eps)
_normal_quantile = NormalDist().inv_cdf


def ppf(p: float, df: float = math.inf) -> float:
    """The quantile of Student's t, which by default is the normal."""
    if df == math.inf:
        return _normal_quantile(p)
    from scipy.special import stdtrit

    return float(stdtrit(df, p))


def cdf(z: float) -> float:
    return 0.5 * math.erfc(-z / math.sqrt(2))


def pdf(z: float) -> float:
    return math.exp(-z * z / 2) / math.sqrt(2 * math.pi)


# For the Monte Carlo error of a quantile.
_OUTERMOST_RANK = 2.5  # Nearer an end than this, the error comes from a fitted tail.
_TAIL_SIZE = 4  # The replicates to which that tail is fitted.
_NODES = np.array([ppf((j + 0.5) / 40) for j in range(40)])
_NODES /= _NODES.std()


class End(Enum):
    """Why a limit lies at the end of its range."""

    OF_DATA = auto()  # The data set no bound.
    OF_TRANSFORM = auto()  # It left the range of the user's transform.
    OF_SCALE = auto()  # It is infinite on the working scale, though it may map back to a number.


class Limit(NamedTuple):
    """A confidence limit, its Monte Carlo error, and the quantile, if any, that it was read from."""

    value: float
    error: float = 0.0
    quantile: float | None = None
    note: Note | None = None
    end: End | None = None
    detail: str = ""  # For the methods text, if something was done to it.


UNDEFINED = Limit(math.nan, math.nan)


class Moments(NamedTuple):
    bias: float
    se: float
    skewness: float
    kurtosis: float


@dataclass(frozen=True, eq=False)
class Distribution:
    """An estimate, and its replicates in ascending order, without those that were dropped."""

    t0: float
    values: Array
    dropped: int
    convention: str
    eps: float = EPS  # Of the coarsest float type behind the values.
    reference: Reference | None = None  # Unless the scheme takes the replicates as they are drawn.
    censored: bool = False  # Whether an infinite value means "beyond follow-up".
    undecided: int = 0  # Replicates that could lie anywhere. Each stands at both ends of `values`.

    @classmethod
    def of(
        cls, t0: float, t: Array, convention: str, eps: float = EPS, traits: Traits | None = None
    ) -> "Distribution":
        reference = None
        if traits is not None and not traits.as_drawn:
            reference = Reference.of(np.array([t0]), t[:, np.newaxis], traits)
            t = reference.t[:, 0]
        values = np.sort(t)
        if not (math.isfinite(values[0]) and math.isfinite(values[-1])):
            kept = np.isfinite(values) if convention == "r" else ~np.isnan(values)
            values = values[kept]
        return cls(float(t0), values, len(t) - len(values), convention, eps, reference)

    def with_censoring(self, bounds: tuple[float, float]) -> "Distribution":
        """Nothing is dropped: a contrast of two unreached values counts against both limits."""
        if self.convention == "r" or not self.size:
            return self
        low, high = (np.full(self.dropped, end) for end in bounds)
        values = np.concatenate([low, self.values, high])
        return replace(self, values=values, dropped=0, censored=True, undecided=self.dropped)

    @property
    def unreached(self) -> bool:
        """Whether the estimate lies beyond follow-up, as a median survival can."""
        return self.censored and math.isinf(self.t0)

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def usable(self) -> bool:
        return self.size > 1 and not math.isnan(self.t0)

    @property
    def varies(self) -> bool:
        return self.usable and not self.constant

    @property
    def finite(self) -> bool:
        """Whether every replicate is."""
        return all(map(math.isfinite, self.range))

    @property
    def one_sided(self) -> bool:
        """Whether no replicate is below the estimate, or none is above it."""
        below, tied = self.below_and_tied
        return below == 0 or below + tied == self.size

    @cached_property
    def range(self) -> tuple[float, float]:
        return float(self.values[0]), float(self.values[-1])

    @cached_property
    def tolerance(self) -> float:
        """Differences up to this are rounding error. It is relative, so scale does not matter."""
        quarter = self.size // 4
        spread = float(self.values[-1 - quarter]) - float(self.values[quarter])
        parts = (4 * EPS * abs(self.t0), 1e-10 * spread)
        fine = sum(part for part in parts if math.isfinite(part))
        # A few steps of a coarse type may be real spread, so they count only beside a wide range.
        low, high = self.range
        coarse = min(self.eps * (4 * abs(self.t0) + 64 * spread), 1e-3 * (high - low))
        if self.eps > EPS and fine < coarse < math.inf:
            return coarse
        return fine

    @cached_property
    def constant(self) -> bool:
        """Whether all replicates are equal, up to rounding."""
        low, high = self.range
        if low == high:
            return True
        rounding = max(64 * EPS, 4 * self.eps) * min(abs(low), abs(high))
        return math.isfinite(rounding) and high - low <= rounding

    @cached_property
    def below_and_tied(self) -> tuple[int, int]:
        """How many replicates are below the estimate, and how many equal it."""
        below = int(self.values.searchsorted(self.t0 - self.tolerance))
        at_most = int(self.values.searchsorted(self.t0 + self.tolerance, "right"))
        return below, at_most - below

    @cached_property
    def atoms(self) -> float:
        """The effective number of values: one over the chance that two replicates are equal."""
        with np.errstate(invalid="ignore"):
            breaks = np.flatnonzero(self.values[1:] > self.values[:-1] + self.tolerance)
        runs = np.diff(np.concatenate([[-1], breaks, [self.size - 1]]))
        ties = int(runs @ runs) - self.size
        return self.size * (self.size - 1) / ties if ties else math.inf

    @cached_property
    def moments(self) -> Moments:
        own = self._own_moments()
        if self.reference is None:
            return own
        return own._replace(bias=float(self.reference.bias[0]), se=float(self.reference.se[0]))

    def _own_moments(self) -> Moments:
        low, high = self.range
        scale = max(abs(low - self.t0), abs(high - self.t0))  # So that no power overflows.
        if not math.isfinite(scale):
            return Moments(bias=math.nan, se=math.inf, skewness=math.nan, kurtosis=math.nan)
        if low == high:
            return Moments(bias=low - self.t0, se=0.0, skewness=0.0, kurtosis=1.0)
        x = (self.values - self.t0) / scale
        mean = float(x.sum()) / self.size
        x -= mean
        squares = x * x
        m2 = float(x @ x) / self.size
        m3 = float(squares @ x) / self.size
        m4 = float(squares @ squares) / self.size
        se = scale * math.sqrt(m2 * self.size / (self.size - 1))
        return Moments(bias=mean * scale, se=se, skewness=m3 / m2**1.5, kurtosis=m4 / m2**2)

    def limit(self, p: float, extra_variance: float = 0.0) -> Limit:
        """The quantile at p, which may itself be uncertain by `extra_variance`."""
        rank_from_end = max(1, min(p, 1 - p) * (self.size + 1))
        if rank_from_end < _OUTERMOST_RANK and self.size > 4 * _TAIL_SIZE:
            error = self._error_of_extreme(rank_from_end, upper=p > 0.5)
        else:
            level_variance = p * (1 - p) / self.size + extra_variance
            error = self._error_of_quantile(p, math.sqrt(max(0.0, level_variance)))
        return Limit(self.quantile(p), error, p)

    def quantile(self, p: float) -> float:
        """At rank (m + 1)p, interpolated on the normal scale; or by SciPy's linear rule."""
        m = self.size
        if self.undecided:  # A limit keeps its rank from its own end.
            shrink = 1 - self.undecided / (m + 1)
            p = p * shrink if p <= 0.5 else 1 - (1 - p) * shrink
        rank = 1 + (m - 1) * p if self.convention == "scipy" else (m + 1) * p
        if abs(rank - round(rank)) < 1e-9 or not 1 < rank < m:
            nearest = min(max(round(rank), 1), m)
            return float(self.values[nearest - 1])
        k = int(rank)
        low = float(self.values[k - 1])
        high = float(self.values[k])
        if math.isinf(low):
            return low
        if math.isinf(high):
            return high
        if self.convention == "scipy":
            return low + (rank - k) * (high - low)
        z_low = ppf(k / (m + 1))
        z_high = ppf((k + 1) / (m + 1))
        return low + (ppf(p) - z_low) / (z_high - z_low) * (high - low)

    def _error_of_extreme(self, rank: float, upper: bool) -> float:
        """Another run may reach further than this one did, so a normal tail is fitted to it."""
        outermost_first = self.values[::-1] if upper else self.values
        *tail, threshold = outermost_first[: _TAIL_SIZE + 1].tolist()
        if math.isinf(threshold):
            return 0.0
        if math.isinf(tail[0]):
            return math.inf
        mean_excess = abs(sum(value - threshold for value in tail)) / _TAIL_SIZE
        beyond = (_TAIL_SIZE + 0.5) / (self.size + 1)
        sigma = mean_excess / (pdf(ppf(beyond)) / beyond + ppf(beyond))
        level = (rank - 0.4) / (self.size + 1)
        return sigma * level / pdf(ppf(level)) / math.sqrt(rank - 0.4)

    def _error_of_quantile(self, p: float, spread: float) -> float:
        """The standard deviation of the quantile at a level that is normal around p."""
        places = (_NODES * (spread * self.size) + p * self.size).astype(np.intp)
        values = self.values.take(places, mode="clip").tolist()
        if values[0] == values[-1]:
            return 0.0
        if math.isinf(values[-1] - values[0]):
            return math.inf
        mean = math.fsum(values) / len(values)
        return math.dist(values, [mean] * len(values)) / math.sqrt(len(values))


def distributions_of(run: Run, convention: str = "standard") -> list[Distribution]:
    """One for each output. They are sorted once for a run."""
    check_choice(convention, "convention", CONVENTIONS)
    return run.remember(("distributions", convention), lambda: _sorted(run, convention))


def _sorted(run: Run, convention: str) -> list[Distribution]:
    distributions = []
    for t0, t, facts in zip(run.t0, run.t.T, run.outputs.facts, strict=True):
        dist = Distribution.of(t0, t, convention, precision(t0, t), run.traits)
        if facts.censored:
            dist = dist.with_censoring(facts.range)
        distributions.append(dist)
    return distributions
