"""Tick labels with thousands separators. It needs Matplotlib, so it is imported late."""

from matplotlib.ticker import ScalarFormatter

from resamplekit.text import with_separators

_LEAST_SEPARATED = 10_000  # Below it, an axis may show years.


class Separated(ScalarFormatter):
    def __init__(self) -> None:
        super().__init__()
        self.set_powerlimits((-5, 10))

    def __call__(self, x: float, pos: int | None = None) -> str:
        text = super().__call__(x, pos)
        is_large = (
            self.axis is not None
            and max(map(abs, self.axis.get_view_interval())) >= _LEAST_SEPARATED
        )
        return with_separators(text) if is_large else text
