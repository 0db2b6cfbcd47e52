import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

import resamplekit as rk
from resamplekit.ci import normal
from resamplekit.report import table
from tests.report.results import A, B, by, fixed, signs

ODD = "%_&$#<>|~^\\"


@pytest.mark.parametrize(
    ("rows", "options", "error", "message"),
    [
        ({}, {}, ValueError, "empty"),
        ({"a": A}, {}, TypeError, "rk.ci.auto"),
        (rk.boot_ci(A), {}, ValueError, "an entry shows one"),
        ([normal(A), normal(B)], {}, ValueError, "its own label"),
        (normal(A), {"percent": "x"}, KeyError, "columns are"),
        (normal(A), {"digits": -1}, ValueError, "digits"),
        (normal(A), {"tests": {"x": 0.1}}, KeyError, "rows are"),
        (normal(A), {"tests": {"mean": 5}}, ValueError, "from 0 to 1"),
        (normal(by("arm")), {"tests": signs(20)}, ValueError, "not in the table"),
        ({"a": normal(A), "b": normal(B)}, {"tests": signs(20)}, ValueError, "Say which"),
    ],
)
def test_refusals(rows, options, error, message):
    with pytest.raises(error, match=message):
        table(rows, **options)


def test_names_stay_text_in_html():
    name = "<b>inf</b>" + ODD
    root = ElementTree.fromstring(table({name: {name: normal(A)}}, caption=name).to_html())
    found = root.find(".//caption"), root.findall(".//th")[1], root.find(".//td")
    assert [each.text for each in found] == [name] * 3


def test_wide_latex_keeps_every_column_with_its_p_value():
    keys = [f"k{j}" for j in range(9)]
    tests = {"r": dict.fromkeys(keys, 0.5)}
    latex = table({"r": dict.fromkeys(keys, normal(A))}, tests=tests).to_latex()
    assert latex.count("toprule") > 1
    assert all(latex.count(f"{key} & p ({key})") == 1 for key in keys)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    validation = rk.models.validate(np.mean, lambda m, x: {ODD: m}, np.arange(9.0), 20, rng=1)
    paper = table({ODD: {ODD: fixed(1.0, -0.5, np.inf)}, "[x]": normal(B)}, caption=ODD)
    body = "".join(each.to_latex() for each in (paper, table(normal(A)), normal(A), validation))
    assert body.count("toprule") == 4
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text(start + body + r"\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "t.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
