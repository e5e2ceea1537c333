import json
import stat
from base64 import b64encode
from datetime import datetime
from hashlib import sha256

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser as Page
from ui.answers import QUESTION, distances, door_code, in_doubt, plain

from qera_desktop import export
from qera_desktop.errors import QeraError, Stopped
from qera_desktop.export.safe_markdown import quoted, rewritten, words
from qera_desktop.library.tallies.query import Group, Tally
from qera_desktop.pipeline.results import Coverage, Evidence, Need, Removal, Repair, Requirement
from qera_desktop.records import Scope

PIECES = ["<img src=x>", "<script>", "![a](b)", "[a](b)", "[1]", "(b)", ": b", "<http://a.b>", "&lt;", "&#10;", "&#32;"]
PIECES += ["`", "```", "~~~", "*", "**", "_", "\n", "\n\n", "    ", "|", "\n|-|\n", "# ", "- ", "1. ", "> ", "\\", "="]
PIECES += ['"', "!", "[", "]", "x", "\r"]
markup = st.lists(st.sampled_from(PIECES) | st.text(st.characters(min_codepoint=32, codec="utf-8"), max_size=2))
markup = markup.map("".join)
READER = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])


@pytest.fixture
def conversation(assistant, keep, cabin_chat, workouts):
    assistant.import_paths([cabin_chat, workouts])
    first = replace(door_code(assistant.library), model="tiny", notices=("The list may be incomplete.",))
    return keep(replace(first, coverage=Coverage(31, 147, "gathered")), distances(assistant.library))


def shown(text, format):
    return " ".join(Page(READER.render(text) if format == "md" else text).body.text().split())


def filled_with(text):
    """A document with the text wherever an import, the user or the model has a say."""
    quote = Evidence(
        number=1, need=1, record_id=1, source_id=1, source=text, sender=text, time=None, quote=text, start=0, end=1
    )
    removed, groups = (Removal(text, text),), (Group(text, 1, text, 1),) * 2
    tally = Tally(
        description=text, value=1, exact=1, figure=text, rows=1, groups=groups, subtotals=groups, notes=(text,)
    )
    answer = plain(
        text,
        text,
        model=text,
        notices=(text,),
        unsupported=(text,),
        doubtful=(text,),
        worked_out=(text,),
        requirements=(Requirement(id=1, words=text, kind="lookup", scope=text, note=text),),
        needs=(Need(id=1, kind="lookup", question=text, serves=(1,)),),
        evidence=(quote,),
        tallies=(tally,),
        repairs=(Repair(before=text, after=text[1:], accepted=True, reason=text),),
        removed=removed,
        rejected_findings=removed,
        dropped_tallies=removed,
    )
    return export.Document(1, text, datetime(2026, 3, 1), (answer,) * 3, (Scope((1,), threads=(text,)),) * 3, {1: text})


@pytest.mark.parametrize("format", ["md", "html"])
def test_an_export_holds_all_that_is_needed_to_check_the_answers(assistant, conversation, format):
    document = export.read_document(assistant.library, conversation)
    text, tally = shown(export.render(document, format), format), document.answers[1].tallies[0]
    for expected in (
        QUESTION,
        "Asked about Cabin weekend and workouts",
        "The door code is 9038",
        "Read 31 of 147 records",
        "Try-out model: weak answers",
        "The list may be incomplete.",
        "do not rely on it: “Mr Halloran”",
        "Partly met · Rule",
        "You did not ask for a table.",
        "it's 9038 now",
        "May have changed: see quote 2",
        "These words are not in that message.",
        "Accepted",
        "Rejected: the draft was kept",
        "It adds a year outside the material.",
        tally.description,
        tally.groups[-1].figure,
        "No column records the weather.",
    ):
        assert expected in text


def test_json_holds_the_answer_objects_with_figures_as_numbers(assistant, conversation):
    written = json.loads(export.render(export.read_document(assistant.library, conversation, 2), "json"))
    (answer,) = written["answers"]
    assert written["title"] == answer["question"] == "How far did I go in each activity?"
    assert answer["tallies"][0]["exact"] == answer["tallies"][0]["value"]
    assert list(written["sources"]) == [str(id) for id in written["scopes"][0]["sources"]]


def test_an_answer_that_is_not_there_is_refused(assistant, conversation):
    with pytest.raises(QeraError, match="has 2 answers"):
        export.read_document(assistant.library, conversation, 3)


def test_each_citation_leads_to_its_own_answers_quote(assistant, keep, conversation):
    first = door_code(assistant.library)
    second = replace(first, evidence=tuple(replace(each, quote=f"Again {each.number}") for each in first.evidence))
    page = Page(export.render(export.read_document(assistant.library, keep(first, second)), "html"))
    quotes = [page.css_first(f"{link.attributes['href']} blockquote").text() for link in page.css(".answer a")]
    assert quotes == ["“it's 9038 now”", "“The door code is 4471”", "“Again 2”", "“Again 1”"]


def test_the_page_allows_itself_its_own_style_and_nothing_else():
    page = Page(export.render(filled_with("x"), "html"))
    digest = b64encode(sha256(page.css_first("style").text().encode()).digest()).decode()
    policy = page.css_first('head meta[http-equiv="Content-Security-Policy"]').attributes["content"]
    assert policy == f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"


@settings(max_examples=30)
@given(markup)
def test_no_text_gives_the_page_anything_to_load_run_or_follow(text):
    page = Page(export.render(filled_with(text), "html"))
    assert page.css("script, img, link, iframe, body style, [src], [style]") == []
    assert all(link.attributes["href"].startswith("#qu") for link in page.css("a"))
    assert page.css_first("figure blockquote").text().split() == f"“{text}”".split()


@given(markup)
@example("x\n&#32;=")
@example("[1][(b)](c)")
@example("[1]`: <b`")
def test_no_text_gives_the_markdown_html_a_link_an_image_or_a_section(text):
    def parsed(text):
        env = {}
        tokens = READER.parse(export.render(filled_with(text), "md"), env)
        assert not env.get("references")
        return [each for token in tokens for each in (token, *(token.children or ()))]

    def sections(tokens):
        return [token.tag for token in tokens if token.type == "heading_open" and token.tag < "h4"]

    assert not {token.type for token in parsed(text)} & {"html_block", "html_inline", "image", "link_open"}
    assert sections(parsed(text)) == sections(parsed("x"))


@given(markup)
def test_imported_text_reads_the_same_from_markdown(text):
    assert shown(words(text), "md") == shown(quoted(text), "md") == " ".join(text.split())


def test_an_answer_keeps_its_own_formatting_and_shows_its_links():
    answer = "**Two** things [1][2]:\n\n1. *one* `code`\n   - inner\n2. two\n\n| a | b |\n| --- | --: |\n| c\\|d | -4 |"
    assert READER.render(rewritten(answer)) == READER.render(answer)
    assert rewritten("See [the page](https://example.org/a) [1]") == "See the page (https://example.org/a) [1]"


def test_a_saved_file_is_private_and_replaces_the_old_one_only_when_whole(tmp_path):
    def stopping():
        yield "half"
        raise Stopped

    (path := tmp_path / "answer.md").write_text("old")
    with pytest.raises(Stopped):
        export.save(path, stopping())
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
    export.save(path, "né\r\n")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == ("né\r\n".encode(), 0o600)


@pytest.mark.parametrize(("name", "cause"), [("missing/answer.md", "No such file"), (".", "is not a file")])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name, cause):
    with pytest.raises(QeraError, match=cause):
        export.save(tmp_path / name, "text")


def test_a_doubtful_claim_is_underlined_or_else_named_and_a_worked_out_date_is_shown(assistant, keep, cabin_chat):
    assistant.import_paths([cabin_chat])
    document = export.read_document(assistant.library, keep(in_doubt()))
    page, text = export.render(document, "html"), export.render(document, "md")

    assert " ".join(each.text().strip() for each in Page(page).css(".doubtful")) == "It is at the Crown again."
    assert "Could not be verified: “It is at the" in shown(text, "md")
    assert all(in_doubt().worked_out[0] in each for each in (shown(page, "html"), shown(text, "md")))
