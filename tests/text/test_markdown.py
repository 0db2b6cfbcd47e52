from markdown_it import MarkdownIt

from tests.text.tables import NAMES, table_of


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
    assert "\n<sup>a</sup> No resample gave a value below" in markdown
    assert "Monte Carlo" not in table_of([]).to_markdown(0)
    assert "Monte Carlo" in table_of(["mean"]).to_markdown(4)
