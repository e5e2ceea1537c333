import pytest
from markdown_it import MarkdownIt

from qera_desktop.text.markdown import as_markdown, as_portable_markdown


@pytest.mark.parametrize("escape", [as_markdown, as_portable_markdown])
@pytest.mark.parametrize(
    "text", ["a *b* [1](c) <i>d</i> `e` _f_ &amp; ~~g~~ \\", "snake_case", "# a", "> a", "- a", "---", "1. a", "2)"]
)
def test_markdown_shows_text_as_it_is(escape, text):
    opening, inline, _ = MarkdownIt().enable("strikethrough").parse(escape(text))
    assert opening.type == "paragraph_open"
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]


def test_an_answer_stays_readable_as_plain_text_and_gains_no_citation():
    assert as_markdown("$5 for R&D_2 [1]") == r"$5 for R&D_2 \[1\]"


def test_a_file_keeps_its_citations_and_gains_no_formula():
    assert as_portable_markdown("$5 or $6 [1]") == r"\$5 or \$6 [1]"
