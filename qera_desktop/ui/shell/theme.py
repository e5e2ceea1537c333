"""Colours, fonts and icons, in light and dark."""

from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from zlib import crc32

from msgspec import Struct
from PySide6.QtGui import QColor, QFont, QIcon
from PySide6.QtWidgets import QApplication

FOLDER = Path(__file__).parents[1]
SMALL = 0.9
"""The size of secondary text, against the system's font."""
READING = 1.12
"""The size of questions, answers and messages."""


class Colors(Struct, frozen=True, kw_only=True):
    page: str
    side: str
    card: str
    hover: str
    line: str
    edge: str
    text: str
    muted: str
    accent: str
    """A fill under white text."""
    link: str
    tint: str
    bubble: str
    """Behind other people's messages. The user's own are on `tint`."""
    caution: str
    mark: str
    added: str
    taken: str
    senders: tuple[str, ...]


LIGHT = Colors(
    page="#ffffff",
    side="#f6f7f9",
    card="#ffffff",
    hover="#ebedf2",
    line="#e3e5ea",
    edge="#c3c7d1",
    text="#1d2029",
    muted="#626977",
    accent="#4c5bd4",
    link="#4150c8",
    tint="#e9ebfc",
    bubble="#f3f4f7",
    caution="#fdf4de",
    mark="#ffe58a",
    added="#d2f2de",
    taken="#fcdedb",
    senders=("#b5432c", "#18734c", "#4150c8", "#96590a", "#9a3aa0", "#10738a", "#b8326a", "#5a7015"),
)
DARK = Colors(
    page="#1a1c21",
    side="#141519",
    card="#22242b",
    hover="#2a2d35",
    line="#2e313a",
    edge="#4a4f5c",
    text="#e6e8ed",
    muted="#9ba1ae",
    accent="#5564dd",
    link="#a3aeff",
    tint="#2a2f4f",
    bubble="#26282f",
    caution="#352d19",
    mark="#6b5610",
    added="#1d4531",
    taken="#542826",
    senders=("#f59a86", "#6fd3a4", "#a3aeff", "#e8b562", "#df9be4", "#6ccbe0", "#f591b8", "#b4cd6c"),
)


def colors() -> Colors:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


class SenderColors:
    """Gives a name the same colour each time, unless someone else in the chat has it and another is free."""

    def __init__(self, most_active: Iterable[str] = ()) -> None:
        """The most active choose first, so that a person has one colour in every view of a chat."""
        self._given: dict[str, int] = {}
        for name in islice(most_active, len(colors().senders)):
            self.of(name)

    def of(self, name: str) -> QColor:
        choices = colors().senders
        if name not in self._given:
            own = crc32(name.encode(errors="replace"))
            order = [(own + step) % len(choices) for step in range(len(choices))]
            self._given[name] = next((each for each in order if each not in self._given.values()), order[0])
        return QColor(choices[self._given[name]])


def scaled(font: QFont, factor: float, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    result = QFont(font)
    result.setPointSizeF(font.pointSizeF() * factor)
    result.setWeight(weight)
    return result


@cache
def icon(name: str) -> QIcon:
    """Icons are drawn in middle tones that read on both themes."""
    return QIcon(str(FOLDER / "icons" / f"{name}.svg"))
