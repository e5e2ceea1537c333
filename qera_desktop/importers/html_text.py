"""The words of a piece of HTML, line by line as a browser would set them."""

import re
from collections import Counter
from typing import TYPE_CHECKING

from qera_desktop.importers.archives.limits import DEEPEST_MARKUP, MOST_ATTRIBUTES, MOST_TAGS, PastLimit

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

_BLOCKS = "br, p, div, tr, li, h1, h2, h3, h4, h5, h6, pre, hr, table"
_BREAK, _QUOTE, _UNQUOTE = "\ufdd0", "\ufdd1", "\ufdd2"
"""Noncharacters, which no text holds."""
_PADDING = dict.fromkeys(map(ord, "\u034f\u200b\ufeff\u00ad"))
_DEEPEST_QUOTE = 10
_TAG = re.compile(r"<(/?)([A-Za-z][^\s/<>]*+)[^<>]*+")
_NEED_NO_END = frozenset(
    """area base br col embed hr img input link meta source track wbr html head body p li dd dt option tr td th tbody
    thead tfoot colgroup""".split()  # noqa: SIM905
)
_STYLES = frozenset("b big code em font i nobr s small strike strong tt u".split())  # noqa: SIM905
_QUOTED = re.compile(r"""="[^"]*+"?|='[^']*+'?""")
_TOO_SHORT_TO_HARM = 2000


def parse_html(markup: str) -> LexborHTMLParser:
    from selectolax.lexbor import LexborHTMLParser

    if len(markup) > _TOO_SHORT_TO_HARM:
        _check_tags(markup)
    return LexborHTMLParser(markup.encode(errors="replace").decode())


def html_to_text(markup: str) -> str:
    """Quoted blocks get ">" before each line, as in plain mail."""
    page = parse_html(markup)
    page.strip_tags(["script", "style", "head"])
    for node in page.css(_BLOCKS):
        node.insert_after(_BREAK)
        if node.tag != "br":
            node.insert_before(_BREAK)
    for node in page.css("td, th"):
        node.insert_after(" ")
    for node in page.css("blockquote"):
        node.insert_before(_BREAK + _QUOTE)
        node.insert_after(_BREAK + _UNQUOTE)
    lines, depth = [], 0
    for piece in (page.body.text() if page.body else "").translate(_PADDING).split(_BREAK):
        depth += piece.count(_QUOTE) - piece.count(_UNQUOTE)
        if words := re.sub(f"[{_QUOTE}{_UNQUOTE}]", "", piece).split():
            lines.append("> " * min(depth, _DEEPEST_QUOTE) + " ".join(words))
    return "\n".join(lines)


def _check_tags(markup: str) -> None:
    """A parser searches the open elements for each tag, and opens every unclosed style again in each paragraph."""
    within: list[str] = []
    open_now: Counter[str] = Counter()
    styles: dict[str, set[str]] = {name: set() for name in _STYLES}
    elements, reopened = markup.count("<"), 0
    for found in _TAG.finditer(markup):
        is_end, name = found[1], found[2].lower()
        if len(found[0]) > _TOO_SHORT_TO_HARM and len(_QUOTED.sub(" ", found[0]).split()) > MOST_ATTRIBUTES:
            raise PastLimit("It has a tag with more than {} attributes", MOST_ATTRIBUTES)
        if name in styles:
            if not is_end:
                styles[name].add(found[0])
            elif styles[name]:
                styles[name].pop()
            reopened = sum(map(len, styles.values()))
        if (elements := elements + reopened) > MOST_TAGS:
            raise PastLimit("Its HTML comes to more than {} tags", MOST_TAGS)
        if is_end:
            # An end tag also closes whatever was left open within its element.
            remaining = open_now[name] - 1
            while open_now[name] > remaining >= 0:
                open_now[within.pop()] -= 1
        elif name not in _NEED_NO_END:
            within.append(name)
            open_now[name] += 1
            if len(within) > DEEPEST_MARKUP:
                raise PastLimit("Its HTML is nested more than {} deep", DEEPEST_MARKUP)
