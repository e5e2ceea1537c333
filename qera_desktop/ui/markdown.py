"""An answer's Markdown as markup for RichText."""

from collections.abc import Collection, Sequence

from qera_desktop.markup import answer_html

CITATION = "citation:"
LINK = "link:"
"""Followed by the address in hexadecimal, so that no address can pose as a citation."""


def to_html(text: str, citations: Collection[int] = (), unsupported: Sequence[str] = ()) -> str:
    """Links the `citations` that the text holds, and marks each of the `unsupported` phrases."""
    links = {each: f'&#8202;<a class="citation" href="{CITATION}{each}">&nbsp;{each}&nbsp;</a>' for each in citations}
    return answer_html(text, links, unsupported, lambda url: (f'<a href="{LINK}{url.encode().hex()}">', "</a>"))
