"""What the views that draw themselves have in common. All text is drawn as written, never as markup."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextCharFormat, QTextLayout, QTextOption

from qera_desktop.ui.shell.theme import colors, icon
from qera_desktop.ui.widgets.text_direction import kept_apart, runs_from_the_right

Spans = tuple[tuple[int, int], ...]
"""Stretches of a text, counted in Python's characters."""


class Piece(Struct, frozen=True):
    text: str
    marked: bool = False


def cut(text: str, spans: Spans, start: int, end: int) -> Iterator[Piece]:
    """The text from `start` to `end`, with the spans marked."""
    for first, last in sorted(spans):
        first, last = max(first, start), min(last, end)
        if first < last:
            yield Piece(text[start:first])
            yield Piece(text[first:last], marked=True)
            start = last
    yield Piece(text[start:end])


def lay_out(
    pieces: Sequence[Piece], font: QFont, width: float, *, centred: bool = False, most_lines: int = 1_000_000
) -> QTextLayout:
    """Wrapped text that runs from the side where its script starts."""
    # A text layout breaks lines at the line separator only.
    text = "".join(piece.text for piece in pieces).replace("\r", "\u200b").replace("\n", "\u2028")
    layout, runs, start = QTextLayout(text, font), [], 0
    for piece in pieces:
        if piece.marked:
            runs.append(stretch(start, utf16_length(piece.text), colors().mark, colors().text))
        start += utf16_length(piece.text)
    backwards, sides = runs_from_the_right(text[:200]), Qt.AlignmentFlag
    option = QTextOption(sides.AlignHCenter if centred else sides.AlignRight if backwards else sides.AlignLeft)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setTextDirection(Qt.LayoutDirection.RightToLeft if backwards else Qt.LayoutDirection.LeftToRight)
    layout.setTextOption(option)
    layout.setFormats(runs)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    top = 0
    while layout.lineCount() < most_lines and (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, top))
        top += round(line.height()) + 1
    layout.endLayout()
    return layout


def stretch(start: int, length: int, paper: str, ink: str) -> QTextLayout.FormatRange:
    look = QTextCharFormat()
    look.setBackground(QColor(paper))
    look.setForeground(QColor(ink))
    run = QTextLayout.FormatRange()
    run.start, run.length, run.format = start, length, look
    return run


def utf16_length(text: str) -> int:
    """Qt counts an emoji as two characters where Python counts one."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def paint_line(
    painter: QPainter,
    area: QRectF,
    text: str,
    font: QFont,
    color: QColor | str,
    side: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
) -> float:
    """Draws one line, cut short where there is no room, and returns its width."""
    metrics = QFontMetricsF(font)
    shown = metrics.elidedText(kept_apart(text), Qt.TextElideMode.ElideRight, area.width() + 1)
    painter.setFont(font)
    painter.setPen(QColor(color))
    flags = side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip
    painter.drawText(area, flags, shown)
    return metrics.horizontalAdvance(shown)


def paint_box(
    painter: QPainter, area: QRectF, radius: float, fill: QColor | str, edge: QColor | str | None = None
) -> None:
    painter.setPen(QColor(edge) if edge else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5) if edge else area, radius, radius)


def paint_avatar(painter: QPainter, circle: QRectF, name: str, font: QFont, color: QColor) -> None:
    paint_box(painter, circle, circle.width() / 2, QColor(color.red(), color.green(), color.blue(), 38))
    initial = next(filter(str.isalpha, name), "#").upper()
    paint_line(painter, circle, initial, font, color, Qt.AlignmentFlag.AlignHCenter)


def paint_tick(painter: QPainter, box: QRect, ticked: bool) -> None:
    theme = colors()
    paint_box(painter, QRectF(box), 4, theme.accent if ticked else theme.card, theme.accent if ticked else theme.muted)
    if ticked:
        icon("tick").paint(painter, box.adjusted(1, 1, -1, -1))
