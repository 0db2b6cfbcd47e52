"""The result of resampling."""

import os
import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import check_memory
from resamplekit.result import redraw
from resamplekit.result.contrasts import contrasted
from resamplekit.result.deletions import Jackknife, PendingJackknife
from resamplekit.result.files import saving
from resamplekit.result.mapping import mapped
from resamplekit.result.naming import named
from resamplekit.result.run import Run, Saved
from resamplekit.result.summaries import frozen
from resamplekit.result.wording.title import Title
from resamplekit.schemes import Seed
from resamplekit.statistic import UNKNOWN, Outputs, read_output
from resamplekit.text import Printable, Table, last_place, to_place

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class BootResult(Printable):
    """An estimate and its bootstrap replicates. `boot` makes one; `ci` turns it into intervals.

    ``result["name"]`` is the result for one output. A list of names, a slice, or the stem of a group such as
    ``"f1"`` for ``f1[a]`` and ``f1[b]``, picks several. A group of ``by=`` is picked by its name or by
    its value, such as a date. A tuple that is no name selects by axis, as in ``result[:, 2, 0]``.

    Attributes
    ----------
    t0 : float or ndarray
        The statistic of the full data.
    t : ndarray
        The replicates, of shape ``(R, *t0.shape)``.
    names : tuple of str
        One name per output, in flat order.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot({"mean": np.mean, "sd": np.std}, [1, 2, 3, 4, 10], R=999, rng=1)
    >>> result.names, result.t.shape, result["mean"].t0
    (('mean', 'sd'), (999, 2), 4.0)
    """

    t0: Any
    t: Array
    names: tuple[str, ...]
    _run: Run

    @classmethod
    def from_replicates(cls, t0: Any, t: Any, influence: Any = None) -> "BootResult":
        """Wrap replicates that were made elsewhere.

        Parameters
        ----------
        t0 : float, array_like, dict or Series
            The estimate. Labels become the names of the outputs.
        t : array_like
            The replicates, of shape ``(R, *t0.shape)``. A frame is matched to labels by name.
        influence : array_like, optional
            Influence values, a row per unit, which BCa needs. With strata of unequal size,
            first divide each value by the size of its stratum.

        Returns
        -------
        BootResult

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> result = rk.BootResult.from_replicates(500, np.arange(1, 1000))
        >>> tuple(rk.ci.percentile(result))
        (25.0, 975.0)
        """
        estimate, layout = read_output(t0)
        if layout.labels is not None and (hasattr(t, "columns") or isinstance(t, dict)):
            t = layout.align(t, lead=1)[0]
        values = as_columns(t, layout.shape, "t")
        jackknife = None
        if influence is not None:
            given = as_columns(influence, layout.shape, "influence")
            jackknife = PendingJackknife(Jackknife.from_influence(given))
        facts = (UNKNOWN,) * estimate.size
        outputs = Outputs(estimate, layout.shape, layout.names("statistic"), facts)
        return result_of(Run(outputs, values, jackknife=jackknife, saved=Saved(has_facts=False)))

    @property
    def R(self) -> int:
        """The number of replicates."""
        return len(self.t)

    @property
    def seed(self) -> Seed | None:
        """Give this to ``rng=`` to repeat the run."""
        return self._run.plan.seed if self._run.plan else None

    @property
    def bias(self) -> Any:
        """The mean of the replicates that are not NaN, less the estimate."""
        return frozen(self._run.reference.bias, np.shape(self.t0))

    @property
    def se(self) -> Any:
        """The standard deviation of the replicates that are not NaN, on the scheme's scale."""
        return frozen(self._run.reference.se, np.shape(self.t0))

    @property
    def cov(self) -> Array:
        """The k×k covariance of the outputs, each pair over the replicates that have both."""
        k = len(self.names)
        cure = "Pick some outputs first, as in result[names].cov, or use .se."
        check_memory(32 * k**2, f"The covariance of {k:,} outputs", cure)
        return self._run.reference.cov()

    @property
    def n_failed(self) -> int:
        """The number of replicates with a NaN in any output. `to_frame` counts each output."""
        return int(np.isnan(self._run.t).any(axis=1).sum())

    @property
    def data(self) -> Any:
        """A copy of the data, with all their columns: a tuple if they came as one, and arrays for lists.

        It is None if the result has no data, as when it was loaded without them.
        """
        dataset = self._run.given or self._run.data
        return None if dataset is None else dataset.pack(dataset.whole())

    def sample(self, r: int) -> Any:
        """What the statistic got in replicate `r`, counted from 0.

        That is the resampled data; ``(data, x)`` for R's forms; and ``(*data, weights)`` under a
        scheme that draws weights. Sampling weights are ``sample_weight[result.indices(r)]``.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> result = rk.boot(np.max, [1, 2, 3, 4, 10], rng=1)
        >>> bool(result.sample(7).max() == result.t[7])
        True
        """
        call = self._run.need_call("sample()")
        return call.sample(self._run.need_plan("sample()"), redraw.position(r, self.R))

    def indices(self, r: int | None = None) -> Any:
        """The rows drawn in replicate `r`, or an R×n array of those in all replicates.

        Independent samples give a tuple of such arrays. Where resamples differ in length, as with
        unequal clusters, all replicates come as a list.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> rk.boot(np.mean, [1, 2, 3, 4, 10], R=99, rng=1).indices().shape
        (99, 5)
        """
        return redraw.indices(self._run.need_plan("indices()"), self.R, r)

    def frequencies(self, r: int | None = None) -> Any:
        """How often each row was drawn in replicate `r`, or an R×n array for all replicates.

        Independent samples give a tuple of such arrays.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> int(rk.boot(np.mean, [1, 2, 3, 4, 10], R=99, rng=1).frequencies(0).sum())
        5
        """
        return redraw.frequencies(self._run.need_plan("frequencies()"), self.R, r)

    def __getitem__(self, key: Any) -> "BootResult":
        return result_of(self._run.pick(key))

    def map(self, f: Callable[[Any], Any]) -> "BootResult":
        """The result for a function of the outputs, on the same resamples. BCa still works.

        Parameters
        ----------
        f : callable
            Takes one replicate: a float, or an array that can also be indexed by name. Returns
            anything that a statistic may.

        Returns
        -------
        BootResult

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> result = rk.boot({"low": np.min, "high": np.max}, [1, 2, 3, 4, 10], R=99, rng=1)
        >>> result.map(lambda t: t["high"] - t["low"]).t0
        9.0
        """
        return result_of(mapped(self._run, f))

    def contrasts(
        self,
        kind: Literal["difference", "ratio", "lift", "odds ratio"] = "difference",
        reference: Any = None,
    ) -> "BootResult":
        """The groups against each other, for each output, on the same resamples.

        Without groups, the models of `resamplekit.compare` are set against each other, or else the
        outputs. Each contrast knows its null value, range and natural scale.

        Parameters
        ----------
        kind : {"difference", "ratio", "lift", "odds ratio"}
            The outputs are named ``a - b``, ``a / b``, ``a / b - 1`` or ``odds(a) / odds(b)``.
        reference : optional
            The group that each other one is set against, by its name or its value. By default all
            pairs, earlier against later.
            With ``by=[subgroup, arm]``, an arm alone gives the contrasts within each subgroup.

        Returns
        -------
        BootResult
            A vector, even if there is one contrast.

        Examples
        --------
        >>> import resamplekit as rk
        >>> data = {"days": [4, 6, 5, 9, 11, 10], "arm": ["drug"] * 3 + ["placebo"] * 3}
        >>> arms = rk.boot(rk.stats.mean, data, columns="days", by="arm", strata="arm", rng=1)
        >>> effect = arms.contrasts("ratio", reference="placebo")
        >>> effect.names, effect.t0.tolist()
        (('drug / placebo',), [0.5])
        """
        return result_of(contrasted(self._run, kind, reference))

    def named(
        self,
        names: str | Mapping[Any, str] | None = None,
        *,
        unit: str | None = None,
        clusters: str | None = None,
    ) -> "BootResult":
        """The result with the names that tables, figures and the methods text show.

        They follow it through `map`, `contrasts` and files. Its own ``names``, by which outputs are
        picked, stay as they are.

        Parameters
        ----------
        names : str or dict, optional
            What is estimated. A dict's keys are outputs, groups, or the measures that groups share.
        unit, clusters : str, optional
            What the rows and the clusters are, in the plural: "patients", "hospitals".

        Returns
        -------
        BootResult

        Examples
        --------
        >>> import resamplekit as rk
        >>> result = rk.boot(lambda x: x.mean(), [1, 2, 3, 4, 10], rng=1)
        >>> interval = rk.ci.percentile(result.named("Mean stay", unit="patients"))
        >>> print(rk.report.methods_text(interval))
        We estimated the mean stay. We drew 9,999 bootstrap resamples of the 5 patients. ...
        """
        return result_of(named(self._run, names, unit, clusters))

    def to_frame(self) -> "pd.DataFrame":
        """One row per output: ``name, estimate, bias, se, n_failed``. The replicates are `t`.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1).to_frame().columns.tolist()
        ['name', 'estimate', 'bias', 'se', 'n_failed']
        """
        import pandas as pd

        run = self._run
        reference = self._run.reference
        columns = {"estimate": run.t0, "bias": reference.bias, "se": reference.se}
        return pd.DataFrame(
            {"name": self.names, **columns, "n_failed": np.isnan(run.t).sum(axis=0)}
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the result to a file that `resamplekit.load` opens. It holds no pickle.

        The jackknife runs first, if it has not yet, so that BCa works on the loaded result. The
        write is atomic. An existing file is replaced only if it is a saved result.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> import os, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1).save(f"{folder}/mean.npz")
        ...     os.listdir(folder)
        ['mean.npz']
        """
        saving.save(path, self._run)

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle  # Plain pickle refuses lambdas and closures.

        return _unpickle, (cloudpickle.dumps(self._run),)

    def _table(self) -> Table:
        run = self._run
        header = ["", "estimate", "bias", "std. error"]
        rows = summary_rows(
            printed_names(self.names, run.titles), run.t0, run.reference.bias, run.reference.se
        )
        failed = np.isnan(run.t).sum(axis=0)
        if failed.any():
            header.append("NaN replicates")
            rows = [[*row, f"{count:,}"] for row, count in zip(rows, failed, strict=True)]
        if not run.traits.shows_bias:
            column = header.index("bias")
            for row in (header, *rows):
                del row[column]
        title = run.describe()
        return Table(title[0].upper() + title[1:], header, rows, [note.text for note in run.notes])


def printed_names(names: Sequence[str], titles: Sequence[Title]) -> list[str]:
    """The analyst sees the names that pick the outputs, unless those were replaced or are no longer true."""
    pairs = zip(names, titles, strict=True)
    return [
        title.label if title.is_named or (title.contrast and title.function) else name
        for name, title in pairs
    ]


def summary_rows(names: Sequence[str], t0: Array, bias: Array, se: Array) -> list[list[str]]:
    rows = []
    for name, estimate, own_bias, own_se in zip(names, t0, bias, se, strict=True):
        place = last_place(own_se, estimate, digits=3)
        rows.append([name, *(to_place(value, place) for value in (estimate, own_bias, own_se))])
    return rows


def run_of(result: BootResult) -> Run:
    """The way in, for public functions."""
    if not isinstance(result, BootResult):
        raise TypeError(
            f"Expected the result of rk.boot, but got {type(result).__name__}. Replicates made "
            "elsewhere go through rk.BootResult.from_replicates(t0, t)."
        )
    return result._run


def result_of(run: Run) -> BootResult:
    """The way out."""
    shape = run.outputs.shape
    return BootResult(frozen(run.t0, shape), frozen(run.t, (run.R, *shape)), run.names, run)


def _unpickle(contents: bytes) -> BootResult:
    return result_of(pickle.loads(contents))


def as_columns(values: Any, shape: tuple[int, ...], name: str) -> Array:
    """A user's array with one entry of this shape per row, as a new flat matrix."""
    array = np.array(values, dtype=np.float64)
    row_shapes = [shape] if shape else [(), (1,)]
    if array.ndim == 0 or len(array) < 2 or array.shape[1:] not in row_shapes:
        raise ValueError(
            f"{name} must have two or more rows, each of the estimate's shape {shape}; "
            f"got shape {array.shape}."
        )
    return array.reshape(len(array), -1)
