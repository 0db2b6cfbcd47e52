"""What a statistic is. That does not depend on the way in which a run evaluates it."""

from dataclasses import dataclass

from resamplekit._types import Statistic
from resamplekit.statistic._data_summary import DataSummary
from resamplekit.statistic._facts import UNKNOWN, Facts, for_each
from resamplekit.statistic._kernel import Kernel, facts_of
from resamplekit.statistic._protocol import stated_facts


@dataclass(frozen=True, eq=False)
class Description:
    """The facts of each output, and any kernel that knows more of the statistic on these data."""

    facts: tuple[Facts, ...]
    kernel: Kernel | None = None

    @classmethod
    def of(cls, statistic: Statistic, kernel: Kernel | None, size: int) -> "Description":
        stated = stated_facts(statistic)
        if kernel is not None:
            return cls(facts_of(kernel, size, stated), kernel)
        return cls(for_each(UNKNOWN if stated is None else stated, size))

    def data_summary(self, output: int) -> DataSummary | None:
        return None if self.kernel is None else self.kernel._data_summary(output)
