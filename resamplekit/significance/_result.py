"""The result of a hypothesis test."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from resamplekit._types import Array
from resamplekit._version import __version__
from resamplekit.ci import Interval
from resamplekit.errors import Note, check_count, fact_of, warn
from resamplekit.result import Title, find, from_label, frozen, names_at, printed_names
from resamplekit.text import (
    Printable,
    Table,
    last_place,
    list_names,
    to_latex,
    to_markdown,
    to_place,
)

if TYPE_CHECKING:
    import pandas as pd

_USUAL_LEVELS = (0.01, 0.05, 0.1)


@dataclass(frozen=True)
class Account:
    """How a test was made."""

    title: str
    sentences: tuple[str, ...]  # For the methods text, with their citations.
    titles: tuple[Title, ...] = field(
        default=(), kw_only=True
    )  # Of each output, if they are known.
    general: tuple[Note, ...] = ()  # The notes on all outputs.
    by_output: tuple[tuple[Note, ...], ...] = ()  # The notes on each.
    bounds: tuple[bool, ...] = ()  # For each output, whether its p-value is only an upper bound.
    settings: str = ""  # Such as "seed 1".
    version: str = __version__
    studentized: bool = False  # Whether the statistic is a t ratio, and not in the output's units.
    inverted: Interval | None = None  # The methods text describes it after the first sentence.
    adjustment: str = ""  # The sentence that names the adjustment for multiplicity, if any.


@dataclass(frozen=True, eq=False, repr=False)
class HypothesisTest(Printable):
    """A test of each output. ``test["name"]`` is that of one.

    Attributes
    ----------
    statistic, pvalue : float or ndarray
        The observed value and its p-value, shaped like the estimate.
    adjusted : float, ndarray or None
        The p-values adjusted for multiplicity, if that was asked for.
    names : tuple of str
        One name per output, in flat order.
    null_distribution : ndarray or None
        The statistic under the null, with a first axis of draws.
    exact : bool
        Whether every arrangement was enumerated.
    mc_error : float or ndarray
        How much the p-value varies between seeds.
    method, alternative : str
    interval : Interval or None
        The values that a `resamplekit.models.wild_test` does not reject.
    notes : tuple of str

    Examples
    --------
    >>> import resamplekit as rk
    >>> gap = rk.stats.contrast(rk.stats.mean)
    >>> test = rk.permutation_test(gap, ([2, 3, 4], [1, 2, 3]), paired=False, alternative="greater")
    >>> test.pvalue, test.exact
    (0.25, True)
    """

    statistic: Any
    pvalue: Any
    adjusted: Any
    names: tuple[str, ...]
    null_distribution: Array | None
    exact: bool
    mc_error: Any
    method: str
    alternative: str
    interval: Interval | None = None
    _account: Account = field(default_factory=lambda: Account("", ()))

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(note.text for note in notes_of_test(self))

    def __getitem__(self, key: Any) -> "HypothesisTest":
        where = find(self.names, key, np.shape(self.pvalue))
        outputs = np.ravel(where)

        def pick(values: Any) -> Any:
            return None if values is None else frozen(np.ravel(values)[where], np.shape(where))

        null = self.null_distribution
        if null is not None:
            null = null.reshape(len(null), -1)[:, where]
        interval = self.interval
        if interval is not None:
            interval = interval[np.array(self.names)[where].tolist()]
        inverted = self._account.inverted
        if inverted is not None:
            inverted = inverted[list(names_at(self.names, where))]
        account = replace(
            self._account,
            inverted=inverted,
            by_output=tuple(self._account.by_output[j] for j in outputs),
            titles=tuple(titles_of_test(self)[j] for j in outputs),
            bounds=tuple(self._account.bounds[j] for j in outputs),
        )
        return replace(
            self,
            statistic=pick(self.statistic),
            pvalue=pick(self.pvalue),
            adjusted=pick(self.adjusted),
            names=names_at(self.names, where),
            null_distribution=null,
            mc_error=pick(self.mc_error),
            interval=interval,
            _account=account,
        )

    def to_frame(self) -> "pd.DataFrame":
        """One row per output: ``name, statistic, pvalue``, any ``adjusted``, and ``mc_error``.

        Examples
        --------
        >>> import resamplekit as rk
        >>> list(rk.permutation_test(rk.stats.mean, range(-2, 6), paired=True).to_frame())
        ['name', 'statistic', 'pvalue', 'mc_error']
        """
        import pandas as pd

        columns = {
            "name": self.names,
            "statistic": np.ravel(self.statistic),
            "pvalue": np.ravel(self.pvalue),
        }
        if self.adjusted is not None:
            columns["adjusted"] = np.ravel(self.adjusted)
        columns["mc_error"] = np.ravel(self.mc_error)
        return pd.DataFrame(columns)

    def to_latex(
        self, digits: int | None = None, *, caption: str | None = None, label: str | None = None
    ) -> str:
        """A LaTeX table, with the options of `resamplekit.IntervalTable.to_latex`.

        Examples
        --------
        >>> import resamplekit as rk
        >>> "toprule" in rk.permutation_test(rk.stats.mean, range(-2, 6), paired=True).to_latex()
        True
        """
        return to_latex(self._for_paper(digits, caption), label)

    def to_markdown(self, digits: int | None = None, *, caption: str | None = None) -> str:
        """The same table in GitHub's Markdown.

        Examples
        --------
        >>> import resamplekit as rk
        >>> "| mean |" in rk.permutation_test(rk.stats.mean, range(-2, 6), paired=True).to_markdown()
        True
        """
        return to_markdown(self._for_paper(digits, caption))

    def _for_paper(self, digits: int | None, caption: str | None) -> Table:
        table = self._table(digits, caption)
        labels = [title.label for title in titles_of_test(self)]
        rows = [[label, *row[1:]] for label, row in zip(labels, table.rows, strict=True)]
        outputs_of = defaultdict(list)
        for j in range(len(labels)):
            for fact in facts_of_test(self, j):
                outputs_of[fact].append((1 + j, 0))
        marks = {fact: own for fact, own in outputs_of.items() if len(own) < len(labels)}
        return replace(table, rows=rows, notes=list(outputs_of), marks=marks)

    def _table(self, digits: int | None = None, caption: str | None = None) -> Table:
        columns = {}
        if self.interval is not None:
            own = self.interval._table()
            columns["estimate"] = [row[1] for row in own.rows]
            columns[own.header[2]] = [row[2] for row in own.rows]
        heading = "t" if self._account.studentized else "statistic"
        columns[heading] = _statistic_texts(np.ravel(self.statistic).tolist(), digits)
        columns["p"] = p_texts(self, self.pvalue)
        if self.adjusted is not None:
            columns["adjusted p"] = p_texts(self, self.adjusted)
        rows = list(
            zip(printed_names(self.names, titles_of_test(self)), *columns.values(), strict=True)
        )
        return Table(caption or self._account.title, ["", *columns], rows, self.notes)


def titles_of_test(test: HypothesisTest) -> tuple[Title, ...]:
    return test._account.titles or tuple(map(from_label, test.names))


def facts_of_test(test: HypothesisTest, output: int) -> list[str]:
    """What a paper's reader is told of one p-value."""
    notes = (*test._account.general, *test._account.by_output[output])
    facts = (fact_of(note, test.names[output]) for note in notes)
    return [fact for fact in dict.fromkeys(facts) if fact]


def _statistic_texts(values: list[float], digits: int | None) -> list[str]:
    if digits is None:
        return [to_place(value, last_place(0, value) + 1) for value in values]
    place = -check_count(digits, "digits", 0)
    return [to_place(value, place) for value in values]


def p_texts(test: HypothesisTest, values: Any) -> list[str]:
    """The test's p-values, raw or adjusted, as text."""
    pairs = zip(np.ravel(values).tolist(), test._account.bounds, strict=True)
    return [p_text(p, is_bound and p < 1) for p, is_bound in pairs]


def p_text(p: float, is_bound: bool) -> str:
    """Two significant digits, or as many as keep it off a usual level. A bound is rounded up to one."""
    if not p > 0:
        return to_place(p, 0)
    if is_bound:
        place = min(last_place(p, digits=1), -1)
        rounded_up = math.ceil(p / 10.0**place - 1e-6) * 10.0**place
        return f"< {to_place(rounded_up, min(last_place(rounded_up, digits=1), -1))}"
    place = min(last_place(p), -2)
    while _rounds_to_a_usual_level(p, place):
        place -= 1
    return to_place(p, place)


def _rounds_to_a_usual_level(p: float, place: int) -> bool:
    shown = round(p, -place)
    return shown in _USUAL_LEVELS and abs(shown - p) > 1e-9


def notes_of_test(test: HypothesisTest) -> list[Note]:
    """Each note once, headed by the outputs that it concerns unless those are all."""
    concerned: dict[Note, list[str]] = {}
    for name, own in zip(test.names, test._account.by_output, strict=True):
        for note in own:
            concerned.setdefault(note, []).append(name)
    notes = list(test._account.general)
    for note, names in concerned.items():
        if len(names) == len(test.names):
            notes.append(note)
        else:
            notes.append(replace(note, text=f"{list_names(names)}: {note.text}"))
    return list(dict.fromkeys(notes))


def make_test(
    method: str,
    alternative: str,
    names: Iterable[str],
    shape: tuple[int, ...],
    account: Account,
    *,
    statistic: Array,
    pvalue: Array,
    mc_error: Array,
    adjusted: Array | None = None,
    null_distribution: Array | None = None,
    exact: bool = False,
    interval: Interval | None = None,
) -> HypothesisTest:
    """From flat arrays, after one warning of whatever threatens it."""
    names = tuple(names)
    if not account.by_output:
        account = replace(account, by_output=((),) * len(names))
    if not account.bounds:
        account = replace(account, bounds=(False,) * len(names))
    if null_distribution is not None:
        null_distribution = frozen(null_distribution, (len(null_distribution), *shape))
    test = HypothesisTest(
        statistic=frozen(statistic, shape),
        pvalue=frozen(pvalue, shape),
        adjusted=None if adjusted is None else frozen(adjusted, shape),
        names=names,
        null_distribution=null_distribution,
        exact=exact,
        mc_error=frozen(mc_error, shape),
        method=method,
        alternative=alternative,
        interval=interval,
        _account=account,
    )
    warn(notes_of_test(test))
    return test
