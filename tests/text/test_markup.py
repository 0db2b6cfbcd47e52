import re
import shutil
import subprocess

import numpy as np
import pytest
from markdown_it import MarkdownIt

import resamplekit as rk
from tests.helpers import lognormal

NAMES = ["50% a_b & $c$", "[x|y] <b>*z*</b>", "#1 {a}^2 ~ \\d -- `e`", "größe\nb"]


def table_of(names, **options):
    statistics = dict.fromkeys(names, np.mean) | {"min": np.min}
    return rk.boot_ci(
        rk.boot(statistics, lognormal(40) - 1, rng=1), ["percentile", "bca"], **options
    )


def test_markdown_renders_every_name_as_it_was_given():
    names = [*NAMES, "β 治疗"]
    tokens = (
        MarkdownIt()
        .enable(["table", "strikethrough"])
        .parse(table_of(names).to_markdown(caption="*a*"))
    )
    cells = [token for token in tokens if token.type == "inline"]
    texts = ["".join(child.content for child in cell.children) for cell in cells]
    assert texts[0] == "*a*"
    assert texts[5:25:4] == [name.replace("\n", " ") for name in names]
    assert {child.type for cell in cells[5:25:4] for child in cell.children} == {"text"}


def test_notes_are_footnotes_on_what_they_concern():
    markdown = table_of(["mean"]).to_markdown()
    assert "| min<sup>a" in markdown
    assert "\n<sup>a</sup> min: No replicate is below" in markdown
    assert "Monte Carlo" not in table_of([]).to_markdown(0)
    assert "Monte Carlo" in table_of(["mean"]).to_markdown(4)


def test_latex_escapes_names_and_sets_signs():
    latex = table_of(NAMES, alternative="less").to_latex(2, label="tab:a")
    assert r"50\% a\_b \& \$c\$ &" in latex
    assert r"{[}x\textbar{}y{]} \textless{}b\textgreater{}{*}z{*}" in latex
    assert re.search(r"& \$-\$0\.\d\d & \$-\$\$\\infty\$ to", latex)


@pytest.mark.skipif(
    not shutil.which("pdflatex") or not shutil.which("pdftotext"), reason="needs LaTeX"
)
def test_latex_compiles(tmp_path):
    body = table_of(NAMES).to_latex()
    (tmp_path / "t.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, check=True, capture_output=True
    )
    assert "[x|y] <b>*z*</b>" in subprocess.check_output(
        ["pdftotext", "t.pdf", "-"], cwd=tmp_path, text=True
    )


def test_every_kind_of_result_has_html(asah):
    x, name = lognormal(30), "<i>"
    roc = rk.roc.boot_roc(asah.outcome, asah.s100b, 99, pos_label="Poor")
    study = rk.coverage(np.mean, lambda n, rng: x, 1, 30, {name: "basic"}, R=9, trials=2)
    validation = rk.models.validate(np.mean, lambda m, d: {name: d.mean() - m}, x, 5)
    for named in (study, validation, rk.jackknife({name: np.mean}, x), table_of([name])):
        assert "&lt;i&gt;" in named._repr_html_()
        assert name not in named._repr_html_()
    assert all("<table>" in each._repr_html_() for each in (roc, roc.curve, roc.band()))


def test_many_columns_continue_in_a_panel_below():
    latex = table_of(["mean"], level=[0.8, 0.9, 0.95]).to_latex()
    assert re.findall(r"begin\{tabular\}\{(\w+)", latex) == ["lrrrrr", "lrrr"]
