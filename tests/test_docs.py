import re
import runpy
import shutil

import pytest

from tests.helpers import ROOT

BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    p
    for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(p.read_text("utf-8"))
]


@pytest.mark.usefixtures("figures")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_code_block_runs(page, monkeypatch, tmp_path):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        lines_before = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(lines_before + block[1], page, "exec"), names)


@pytest.mark.usefixtures("figures")
@pytest.mark.parametrize("script", sorted(p.name for p in ROOT.glob("docs/examples/asah*.py")))
def test_every_example_runs(script, monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(shutil.copytree(ROOT / "docs", tmp_path / "docs"))
    runpy.run_path(f"examples/{script}", run_name="__main__")
    assert "0.73" in capsys.readouterr().out


@pytest.mark.usefixtures("figures")
@pytest.mark.parametrize("job", ["trial", "five_models", "ab_test"])
def test_each_job_goes_from_a_frame_to_a_paper_in_15_lines(job, monkeypatch, tmp_path, capsys):
    script = ROOT / f"docs/examples/{job}.py"
    assert len([line for line in script.read_text().splitlines()[1:] if line]) <= 15
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(script), run_name="__main__")
    printed = capsys.readouterr().out
    assert "| :--- |" in printed
    assert "References" in printed
    assert (tmp_path / f"{job}.pdf").stat().st_size


@pytest.mark.usefixtures("figures")
@pytest.mark.filterwarnings("ignore::resamplekit.ResampleWarning")
def test_a_simulation_study_reaches_its_paper_in_20_lines(monkeypatch, tmp_path):
    source = (ROOT / "docs/examples/simulation.py").read_text()
    assert len(source.splitlines()) <= 20
    monkeypatch.chdir(tmp_path)
    exec(source.replace("trials=500", "trials=20"), {})
    assert "Lognormal" in (tmp_path / "simulation.tex").read_text()
    assert "20 data sets" in (tmp_path / "simulation.txt").read_text()
    assert (tmp_path / "simulation.pdf").stat().st_size
