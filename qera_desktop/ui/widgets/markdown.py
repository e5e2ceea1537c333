"""An answer's Markdown as markup for RichText."""

from functools import lru_cache

from qera_desktop.markup import answer_html
from qera_desktop.pipeline.results import Answer

CITATION = "citation:"
LINK = "link:"
"""Followed by the address in hexadecimal, so that no address can pose as a citation."""


def html_of(answer: Answer, draft: str = "") -> str:
    """Any thread may call it, so that a long answer is parsed before the window's thread wants it."""
    numbers = frozenset(each.number for each in answer.evidence)
    return to_html(draft or answer.answer or answer.draft, numbers, answer.unsupported, answer.doubtful)


@lru_cache(maxsize=16)
def to_html(
    text: str,
    citations: frozenset[int] = frozenset(),
    unsupported: tuple[str, ...] = (),
    doubtful: tuple[str, ...] = (),
) -> str:
    """Links the `citations` that the text holds, and marks each of the `unsupported` phrases and `doubtful` claims."""
    links = {each: f'&#8202;<a class="citation" href="{CITATION}{each}">&nbsp;{each}&nbsp;</a>' for each in citations}
    return answer_html(
        text, links, unsupported, lambda url: (f'<a href="{LINK}{url.encode().hex()}">', "</a>"), doubtful
    )
