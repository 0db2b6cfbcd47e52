import re

import numpy as np

import resamplekit as rk
from resamplekit.ci import normal
from resamplekit.report import table
from tests.report.results import A, B


def test_footnotes_mark_other_methods_and_serious_notes():
    flat = normal(rk.boot(np.mean, [7.0] * 8, 99, rng=1))
    other = rk.ci.percentile(B, 0.9, alternative="less")
    paper = table({"A": normal(A), "B": other, "C": flat})
    lines = paper.to_markdown().splitlines()
    assert [re.findall("<sup>(.*?)</sup>", line) for line in lines[4:7]] == [[], ["a"], ["b"]]
    assert "95% confidence" in paper.notes[0]
    assert paper.notes[1].startswith("One-sided 90% confidence interval, by the percentile")
    assert paper.notes[2].startswith("Every resample gave the same")
    assert "[b] Every resample" in repr(paper)
