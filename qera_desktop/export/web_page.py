"""A document as one HTML file, which has no script and loads nothing."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from html import escape
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from qera_desktop import labels
from qera_desktop.export.document import Document
from qera_desktop.library.tallies.describe import describe_time
from qera_desktop.library.tallies.query import Group
from qera_desktop.markup import answer_html, difference
from qera_desktop.pipeline.results import Answer

_HERE = Path(__file__).parent


def web_page(document: Document) -> str:
    style = (_HERE / "page.css").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return (
        environment.from_string((_HERE / "page.html").read_text(encoding="utf-8")).render(
            document=document,
            style=style,
            style_hash=b64encode(sha256(style.encode()).digest()).decode(),
            wording=labels,
            when=describe_time,
            difference=difference,
            answer_html=_answer,
            draft_html=lambda answer: answer_html(answer.draft, {}, (), _link),
            bars=_bars,
        )
        + "\n"
    )


def _answer(answer: Answer, turn: int) -> str:
    citations = {
        each.number: f'<a class="number" href="#quote-{turn}-{each.number}" title="{escape(each.quote)}">'
        f"{each.number}</a>"
        for each in answer.evidence
    }
    return answer_html(answer.answer, citations, answer.unsupported, _link, answer.doubtful)


def _link(address: str) -> tuple[str, str]:
    """A model wrote the address, and a browser would follow it without asking."""
    return "", f' <span class="address">({escape(address)})</span>'


def _bars(groups: Sequence[Group]) -> list[tuple[float, float]]:
    """Where each group's bar begins and how long it is, in percent. A bar below zero runs to the left."""
    values = [float(group.value or 0) for group in groups]
    low = min(0, *values)
    scale = 100 / (max(0, *values) - low or 1)
    return [(round((min(0, value) - low) * scale, 1), round(abs(value) * scale, 1)) for value in values]
