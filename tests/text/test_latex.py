import re
import shutil
import subprocess

import pytest

from tests.text.tables import NAMES, table_of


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


def test_many_columns_continue_in_a_panel_below():
    latex = table_of(["mean"], level=[0.8, 0.9, 0.95]).to_latex()
    assert re.findall(r"begin\{tabular\}\{(\w+)", latex) == ["lrrrrr", "lrrr"]
