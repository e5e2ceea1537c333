"""One message, laid out for a width: its divider, and a bubble with the sender, reply, text, time and reactions."""

from collections.abc import Callable
from functools import partial
from math import ceil

from msgspec import Struct
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextLayout

from qera_desktop.records import People, Record, Source
from qera_desktop.text.plurals import dotted
from qera_desktop.ui.pages.reader import captions
from qera_desktop.ui.pages.reader.excerpt import excerpt
from qera_desktop.ui.pages.reader.rows import Row
from qera_desktop.ui.shell.theme import READING, SMALL, SenderColors, colors, scaled
from qera_desktop.ui.widgets.formatting import moment, shortened
from qera_desktop.ui.widgets.painting import (
    Piece,
    Spans,
    lay_out,
    paint_avatar,
    paint_box,
    paint_line,
    stretch,
    utf16_length,
)

_MARGIN, _GAP, _ACROSS, _DOWN = 16, 8, 11, 6
_WIDEST_LINES = 48
"""The widest that a chat gets, in heights of a line."""
_CENTRE, _RIGHT = Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight


class MessageStyle(Struct, frozen=True):
    """What all the messages of a view share."""

    people: People
    senders: SenderColors
    sources: dict[int, Source]
    font: QFont
    width: int


class Message:
    """Its parts are placed from the top left of the row, which includes the divider."""

    def __init__(self, row: Row, before: Record | None, spans: Spans | None, setting: MessageStyle) -> None:
        record, font = row.record, setting.font
        self.record, self._quoted, self._setting = record, spans is not None, setting
        self.name = setting.people.name(record.sender) if record.sender else ""
        source = setting.sources.get(record.source)
        self.is_mine = captions.is_mine(record, source, setting.people)
        self._small, self._bold = scaled(font, SMALL), scaled(font, SMALL, QFont.Weight.DemiBold)
        self._line = line = ceil(QFontMetricsF(font).height())
        self._left = max(_MARGIN, (setting.width - _WIDEST_LINES * line) // 2)
        self._right = max(setting.width - self._left, self._left + 8 * line)
        self._parts: list[Callable[[QPainter], object]] = []
        self.reply: QRectF | None = None
        self.reactions: list[tuple[QRectF, str]] = []

        self.divider = captions.divider(record, before, source.name if source and len(setting.sources) > 1 else "")
        headed = bool(self.divider) or self._quoted or not captions.continues(record, before, setting.people)
        top = (line + 18 if self.divider else 0) + (8 if headed or record.kind != "message" else 2)
        pieces = excerpt(record.text, spans or ())
        if record.kind == "message":
            self._place_bubble(row, pieces, top, headed)
        else:
            self._place_paragraph(pieces, top)
        self.height = self._place_reactions(self.bubble.bottom()) + 1

        lead = next((at for at, piece in enumerate(pieces) if piece.marked), 0)
        marked = self.text.lineForTextPosition(sum(utf16_length(piece.text) for piece in pieces[:lead]))
        self.marked_top = self._text_at.y() + (marked.y() if marked.isValid() else 0)
        self.spoken = dotted(
            self.name + (" (you)" if self.is_mine else ""),
            moment(record.time),
            captions.reply(row.replied_to, setting.people),
            shortened(record.text, 1000),
            *captions.above(record),
            *captions.below(record),
            captions.marks(record),
            *(label for label, _ in captions.reactions(record)),
        )

    def offset_at(self, point: QPointF) -> int:
        """The place in the text that is nearest to a point, as Qt counts."""
        point = point - self._text_at
        for at in range(self.text.lineCount()):
            line = self.text.lineAt(at)
            if point.y() <= line.y() + line.height() + 1:
                return 0 if point.y() < 0 else line.xToCursor(point.x())
        return utf16_length(self.text.text())

    def paint(self, painter: QPainter, current: bool, selected: tuple[int, int] | None) -> None:
        theme, kind = colors(), self.record.kind
        if self.divider:
            self._paint_divider(painter)
        fill = theme.tint if self.is_mine else theme.bubble if kind == "message" else "transparent"
        edge = theme.link if self._quoted else theme.muted if current else None
        if self._quoted:
            glow = QColor(theme.link)
            glow.setAlpha(50)
            paint_box(painter, self.bubble.adjusted(-3, -3, 3, 3), 15, glow)
        paint_box(painter, self.bubble, 12, theme.page if self._quoted and kind != "message" else fill, edge)
        for part in self._parts:
            part(painter)
        runs = [stretch(selected[0], selected[1] - selected[0], theme.accent, "white")] if selected else []
        painter.setPen(QColor(theme.muted if kind == "system" or captions.is_stand_in(self.record) else theme.text))
        self.text.draw(painter, self._text_at, runs)

    def _place_paragraph(self, pieces: list[Piece], top: float) -> None:
        """A notice is centred, and a note's paragraph or a log's row takes the whole width."""
        notice, width = self.record.kind == "system", self._right - self._left
        if not notice and (heading := dotted(self.name, moment(self.record.time))):
            pieces = [Piece(f"{heading}\n"), *pieces]
        font = self._small if notice else scaled(self._setting.font, READING)
        self.text = lay_out(pieces, font, width - 2 * _ACROSS, centred=notice)
        self._text_at = QPointF(self._left + _ACROSS, top + 2)
        self.bubble = QRectF(self._left, top - 2, width, ceil(self.text.boundingRect().height()) + 8)

    def _place_bubble(self, row: Row, pieces: list[Piece], top: float, headed: bool) -> None:
        record, theme, avatar = self.record, colors(), round(self._line * 1.7)
        small = QFontMetricsF(self._small)
        step = ceil(small.height()) + 1
        room = round((self._right - self._left - avatar - _GAP) * 0.88) - 2 * _ACROSS
        font = scaled(self._setting.font, READING)
        font.setItalic(captions.is_stand_in(record))
        self.text = text = lay_out(pieces, font, room)
        name = shortened(self.name, 60) if headed and not self.is_mine else ""
        above, below = captions.above(record), captions.below(record)
        quoted = captions.quoted(row.replied_to, self._setting.people) if row.replied_to else ()
        time = dotted(captions.marks(record), captions.clock(record))

        lines = [text.lineAt(at).naturalTextWidth() for at in range(text.lineCount())] or [0]
        backwards = text.textOption().textDirection() == Qt.LayoutDirection.RightToLeft
        beside = lines[-1] + _GAP + small.horizontalAdvance(time)
        time_fits = not time or (beside <= room and not below and (not backwards or len(lines) == 1))
        wanted = [
            *lines,
            beside if time and time_fits else small.horizontalAdvance(time),
            QFontMetricsF(self._bold).horizontalAdvance(name),
            *map(small.horizontalAdvance, (*above, *below)),
            *(QFontMetricsF(self._bold).horizontalAdvance(each) + 2 * _GAP for each in quoted),
        ]
        width = min(room, ceil(max(wanted)))
        left = self._right - width - _ACROSS if self.is_mine else self._left + avatar + _GAP + _ACROSS
        y = top + _DOWN

        def write(words: str, font: QFont, color: QColor | str, side: Qt.AlignmentFlag | None = None) -> None:
            nonlocal y
            area = QRectF(left, y, width, step)
            side = side or Qt.AlignmentFlag.AlignLeft
            self._parts.append(partial(paint_line, area=area, text=words, font=font, color=color, side=side))
            y += step

        if name:
            color, circle = self._setting.senders.of(self.name), QRectF(self._left, top, avatar, avatar)
            self._parts.append(partial(paint_avatar, circle=circle, name=name, font=self._bold, color=color))
            write(name, self._bold, color)
        for words in above:
            write(words, self._small, theme.muted)
        if quoted:
            self.reply = QRectF(left, y + 2, width, 2 * step + 6)
            self._parts.append(partial(self._paint_reply, area=self.reply, quoted=quoted))
            y = self.reply.bottom() + 3
        # Text that runs from the right ends at the edge of its room, and leaves the corner to the time.
        aside = beside - lines[-1] if time and time_fits else 0
        self._text_at = QPointF(left - (room - width + aside if backwards else 0), y)
        y += ceil(text.boundingRect().height())
        for words in below:
            write(words, self._small, theme.muted)
        if time:
            if time_fits:
                y -= step
            write(time, self._small, theme.muted, _RIGHT)
        self.bubble = QRectF(left - _ACROSS, top, width + 2 * _ACROSS, y + _DOWN - top)

    def _place_reactions(self, top: float) -> float:
        """In rows under the bubble. Returns where the last row ends."""
        theme, metrics = colors(), QFontMetricsF(self._small)
        height, used, bottom = ceil(metrics.height()) + 6, 0.0, top
        for label, who in captions.reactions(self.record):
            room = self._right - self._left - 4 * self._line
            width = min(room, ceil(metrics.horizontalAdvance(label)) + 14)
            if used + width > room:
                top, used = top + height + 3, 0
            left = self.bubble.right() - _GAP - used - width if self.is_mine else self.bubble.left() + _GAP + used
            area = QRectF(left, top - 3, width, height)
            self.reactions.append((area, who))
            self._parts += [
                partial(paint_box, area=area, radius=height / 2, fill=theme.card, edge=theme.line),
                partial(paint_line, area=area, text=label, font=self._small, color=theme.text, side=_CENTRE),
            ]
            used, bottom = used + width + 4, area.bottom() + 2
        return bottom

    def _paint_reply(self, painter: QPainter, area: QRectF, quoted: tuple[str, ...]) -> None:
        color = self._setting.senders.of(quoted[0])
        paint_box(painter, area, 5, QColor(color.red(), color.green(), color.blue(), 22))
        paint_box(painter, QRectF(area.left(), area.top(), 3, area.height()), 1.5, color)
        line = QRectF(area.left() + _GAP + 1, area.top() + 3, area.width() - _GAP - 6, area.height() / 2 - 3)
        paint_line(painter, line, quoted[0], self._bold, color)
        paint_line(painter, line.translated(0, line.height()), quoted[1], self._small, colors().text)

    def _paint_divider(self, painter: QPainter) -> None:
        theme, area = colors(), QRectF(self._left, 10, self._right - self._left, self._line + 8)
        rule = max(
            0, (area.width() - paint_line(painter, area, self.divider, self._bold, theme.muted, _CENTRE)) / 2 - 12
        )
        for left in (area.left(), area.right() - rule):
            painter.fillRect(QRectF(left, round(area.center().y()), rule, 1), QColor(theme.line))


def part_of(layout: QTextLayout, start: int, end: int) -> str:
    """The text between two of Qt's offsets, with its line breaks as they were."""
    units = layout.text().encode("utf-16-le", "surrogatepass")[2 * start : 2 * end]
    return units.decode("utf-16-le", "ignore").replace("\u200b\u2028", "\n").replace("\u2028", "\n")
