"""A change of wording shows here. To accept one, run ``python -m tests.report.test_analyses``."""

import re
from pathlib import Path

import pytest

import resamplekit as rk
from tests.report.analyses import ANALYSES

TEXTS = Path(__file__).parent / "texts"
NOT_FOR_READERS = re.compile(r"\bauto\b|output|\w_\w|\w\[|\w=|rk\.|Raise R|\bUse\b")


def written(analysis):
    table, figure = analysis()
    text = f"{table.to_markdown()}\n{rk.report.methods_text(table)}\n"
    return text.replace(rk.__version__, "VERSION"), figure


@pytest.mark.usefixtures("figures")
@pytest.mark.parametrize("analysis", ANALYSES, ids=lambda analysis: analysis.__name__)
def test_each_analysis_reads_as_it_did(analysis):
    from matplotlib.text import Text

    text, figure = written(analysis)
    assert text == (TEXTS / f"{analysis.__name__}.md").read_text("utf-8")
    figure.draw_without_rendering()
    labels = " ".join(each.get_text() for each in figure.findobj(Text))
    assert not NOT_FOR_READERS.findall(f"{text} {labels}")


if __name__ == "__main__":
    for each in ANALYSES:
        (TEXTS / f"{each.__name__}.md").write_text(written(each)[0], "utf-8")
