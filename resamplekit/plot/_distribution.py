"""The bootstrap distribution, or that under a null hypothesis."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import one_interval, paper_heading
from resamplekit.errors import check_choice
from resamplekit.plot import _style
from resamplekit.plot._replicates import draw_distribution, draw_qq
from resamplekit.result import BootResult, Title, run_of
from resamplekit.significance import HypothesisTest, titles_of_test

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_OUTPUTS = 60


class _Content(NamedTuple):
    """What the figure shows."""

    names: tuple[str, ...]
    draws: Array  # A column for each output.
    marks: Array  # A row for each output: its estimate, and any limits.
    legend: tuple[str, str]


def distribution(
    result: BootResult | HypothesisTest,
    level: float = 0.95,
    *,
    method: str | None = None,
    kind: Literal["histogram", "density"] = "histogram",
    qq: bool | None = None,
    ax: Any = None,
    **options: Any,
) -> "Figure":
    """Each output's replicates, with the estimate and the limits, beside a normal Q-Q plot.

    For a test, or a result simulated under a null hypothesis, it draws each null distribution with the
    observed value. That has no limits, and by default no Q-Q plot.

    Parameters
    ----------
    result : BootResult or HypothesisTest
        With up to 60 outputs; ``result[["a", "b"]]`` picks some.
    level : float
    method : str, optional
        The interval. By default BCa, or percentile where the scheme has no BCa.
    kind : {"histogram", "density"}
    qq : bool, optional
        Whether to add the Q-Q plots. By default yes, unless `ax` has just one panel per output.
    ax : matplotlib.axes.Axes, or several, optional
    **options
        For the interval, as in `resamplekit.boot_ci`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> len(rk.plot.distribution(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1)).axes)
    2
    """
    check_choice(kind, "kind", ("histogram", "density"))
    if isinstance(result, BootResult | HypothesisTest) and len(result.names) > _MOST_OUTPUTS:
        raise ValueError(
            f"There are {len(result.names):,} outputs, and the limit is {_MOST_OUTPUTS}. Pick some, "
            'as in result[["a", "b"]], or use rk.plot.intervals.'
        )
    if isinstance(result, HypothesisTest) or run_of(result).traits.target == "null":
        if method is not None or options or level != 0.95:
            raise ValueError("A null distribution has no interval. Drop level, method and options.")
        return _figure(_under_null(result), kind, bool(qq), ax)
    content = _with_limits(result, method, level, options)
    if qq is None:
        qq = ax is None or np.size(ax) != len(content.names)
    return _figure(content, kind, bool(qq), ax)


def _with_limits(
    result: BootResult, method: str | None, level: float, options: dict[str, Any]
) -> _Content:
    interval = one_interval(result, method, level, **options)
    draws = run_of(result).pick(list(interval.names)).reference.t
    marks = np.column_stack([np.ravel(each) for each in (interval.estimate, *interval)])
    return _Content(
        _labels(interval._context.titles),
        draws,
        marks,
        ("estimate", f"{paper_heading(interval)} limits"),
    )


def _labels(titles: Sequence[Title]) -> tuple[str, ...]:
    return tuple(title.capitalized(title.label) for title in titles)


def _under_null(source: BootResult | HypothesisTest) -> _Content:
    names = _labels(
        run_of(source).titles if isinstance(source, BootResult) else titles_of_test(source)
    )
    if isinstance(source, BootResult):
        draws = source.t
        observed = source.t0
    elif source.null_distribution is not None:
        draws = source.null_distribution
        observed = source.statistic
        if source._account.studentized:
            names = tuple(f"t of {title.label}" for title in titles_of_test(source))
    else:
        raise ValueError(
            "This test inverts an interval, so it has no null distribution. Plot the result that "
            "it was made from."
        )
    marks = np.reshape(observed, (-1, 1))
    return _Content(names, draws.reshape(len(draws), -1), marks, ("observed", "null distribution"))


def _figure(content: _Content, kind: str, qq: bool, ax: Any) -> "Figure":
    count = len(content.names)
    per_output = 2 if qq else 1
    size = (3.6, 2.9) if count == 1 else (3.0, 2.0)
    panels = _style.panels(ax, count * per_output, size, _outputs_across(count, qq) * per_output)
    for j, name in enumerate(content.names):
        draws = content.draws[:, j]
        handles = draw_distribution(panels[j * per_output], name, draws, content.marks[j], kind)
        if qq:
            draw_qq(panels[j * per_output + 1], name, draws)
    figure = _style.figure_of(panels[0])
    if ax is None:
        _style.legend(figure, handles, content.legend, loc="outside upper center", ncols=2)
    else:
        _style.legend_above(panels[0], handles, content.legend)
    return figure


def _outputs_across(count: int, qq: bool) -> int:
    """Pairs of panels stack six deep before they spread. Single ones make a square."""
    if qq:
        return min(math.ceil(count / 6), 3)
    return min(math.ceil(math.sqrt(count)), 5)
