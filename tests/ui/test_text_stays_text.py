import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextDocument
from PySide6.QtWidgets import QLabel, QWidget
from ui.answers import plain, quote
from ui.driving import plain_text, shown, text_of

from qera_desktop.pipeline.results import Removal, Repair, Requirement
from qera_desktop.ui.widgets.markdown import to_html
from qera_desktop.ui.widgets.rich_text import RichText

MARKUP = "<h1>big</h1><img src=x>"
PIECES = [
    "<img src=x>",
    "<",
    ">",
    "![a](b)",
    "[1]",
    "[a](citation:1)",
    "<http://a.b>",
    "`",
    "```\n",
    "*",
    "\n",
    "|",
    "&lt;",
    '"',
    "x",
]


def test_markup_in_imported_and_model_text_is_shown_as_written(user, pipeline):
    user.drop(plain_text(f"13/02/2025, 10:00 - <b>Ana</b>: {MARKUP}\n13/02/2025, 10:01 - Ben: hi\n"))
    user.settle()
    library = user.assistant.library
    library.rename(1, MARKUP)
    user.window.sources.refresh()
    pipeline.feed(
        plain(
            MARKUP,
            f"See {MARKUP} [1]",
            model=MARKUP,
            notices=(MARKUP,),
            evidence=(quote(library, MARKUP),),
            requirements=(Requirement(id=1, words=MARKUP, kind="lookup"),),
            removed=(Removal(MARKUP, MARKUP),),
            repairs=(Repair(before=MARKUP, after=f"{MARKUP}!", accepted=True, reason=MARKUP),),
        )
    )
    user.ask(MARKUP)
    user.keys("Ctrl+1")
    user.keys("Del")
    assert MARKUP in text_of(user.dialog())
    assert all(MARKUP in each.toPlainText() for each in shown(user.window, RichText))
    labels = [each for each in shown(user.window, QLabel) if "<" in each.text()]
    assert {each.textFormat() for each in labels} == {Qt.TextFormat.PlainText}
    tips = [each.toolTip() for each in shown(user.window, QWidget)] + [user.window.sources.list.item(0).toolTip()]
    assert any("&lt;img" in tip for tip in tips)
    assert not any("<img" in tip for tip in tips)


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_no_answer_yields_a_tag_that_loads_anything_or_a_link_that_poses_as_a_citation(text):
    class Tags(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert re.fullmatch(
                r"p|br|hr|a|em|strong|code|pre|span|[uo]l|li|blockquote|h\d|t(able|head|body|r|h|d)", tag
            )
            if tag == "a":
                assert re.fullmatch(r"link:[0-9a-f]*", dict(attributes)["href"])

    Tags().feed(to_html(text, unsupported=("x", "<")))


def test_rich_text_never_reads_an_image_from_disk(qtbot, tmp_path):
    QImage(4, 4, QImage.Format.Format_RGB32).save(str(path := tmp_path / "dot.png"))
    qtbot.addWidget(text := RichText("Answer"))
    loaded = text.document().resource(QTextDocument.ResourceType.ImageResource, QUrl.fromLocalFile(str(path)))
    assert loaded == " "


def test_only_known_citations_are_linked_and_no_line_vanishes():
    html = to_html("[1]: 9038\n\nSee [1, 2] and [7].", citations=frozenset({1, 2}))
    assert re.findall(r'href="citation:(\d)"', html) == ["1", "1", "2"]
    assert ": 9038" in html
    assert "[7]" in html


def test_an_unsupported_number_is_marked_only_where_it_stands_whole():
    html = to_html("3 of 3000, or 1.3 and 3.5 [3]", citations=frozenset({3}), unsupported=("3",))
    assert html.count('class="unsupported"') == 1
    assert html.startswith('<p><span class="unsupported">3</span> of')


@pytest.mark.parametrize(
    ("address", "opens"), [("https://example.org/?code=9038", True), ("ssh://example.org/", False)]
)
def test_a_link_shows_its_address_and_needs_a_confirming_click(user, pipeline, cabin_chat, monkeypatch, address, opens):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    user.add(cabin_chat)
    pipeline.feed(plain("Where?", f"[the booking page]({address})"))
    user.ask("Where?")
    user.click(user.turn.text.viewport(), QPoint(20, 10))
    assert address in text_of(user.dialog())
    assert opened == []
    user.press("Open link" if opens else "Close", user.dialog())
    assert opened == ([address] if opens else [])
