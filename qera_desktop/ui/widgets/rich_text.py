"""Formatted text. Its markup is always made by this package, from escaped text."""

from collections.abc import Iterator
from math import ceil

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt, QUrl, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QPainter, QPaintEvent, QTextCursor
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QTextBrowser

from qera_desktop.ui.dialogs.basic import confirm_link
from qera_desktop.ui.shell.appearance import appearance
from qera_desktop.ui.shell.theme import SMALL, colors
from qera_desktop.ui.widgets.basic import SCROLLING_KEYS
from qera_desktop.ui.widgets.markdown import CITATION, LINK


class RichText(QTextBrowser):
    """As tall as its text. It loads nothing and follows no link by itself."""

    cited = Signal(int)

    def __init__(self, name: str, html: str = "", look: str = "") -> None:
        super().__init__()
        self.setProperty("look", look)
        self._html = ""
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setAcceptDrops(False)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(1)
        self.document().setIndentWidth(22)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.anchorClicked.connect(self._follow)
        appearance().changed.connect(self._render)
        self.setFixedHeight(0)
        self.show_html(html)

    def show_html(self, html: str) -> None:
        if html != self._html:
            self._html = html
            self._render()

    def citations(self, area: QRect) -> Iterator[tuple[int, QRectF]]:
        """The citations of the paragraphs in that part of the viewport, each with its number and its place."""
        cursor = self.cursorForPosition(QPoint(0, area.top() - self.fontMetrics().height()))
        block = cursor.block()
        while block.isValid() and self.cursorRect(QTextCursor(block)).top() <= area.bottom():
            for run in block.textFormats():
                if (address := run.format.anchorHref()).startswith(CITATION):
                    cursor.setPosition(block.position() + run.start)
                    left = QRectF(self.cursorRect(cursor))
                    cursor.setPosition(block.position() + run.start + run.length)
                    yield int(address.removeprefix(CITATION)), left.united(QRectF(self.cursorRect(cursor)))
            block = block.next()

    def loadResource(self, kind: int, name: QUrl | str) -> str:
        # An empty result would let the document fall back to reading the file itself.
        return " "

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # It has nothing to scroll itself, so these keys are for the page that it is on.
        if event.key() in SCROLLING_KEYS:
            event.ignore()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy", self.copy).setEnabled(self.textCursor().hasSelection())
        menu.addAction("Select all", self.selectAll)
        menu.popup(event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        if CITATION in self._html:
            with QPainter(self.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colors().tint))
                for _, area in self.citations(event.rect()):
                    painter.drawRoundedRect(area.adjusted(0, 2, -1, -1), 5, 5)
        super().paintEvent(event)

    def _render(self) -> None:
        self.document().setDefaultStyleSheet(_sheet())
        self.setHtml(self._html)
        self._fit()

    def _fit(self) -> None:
        size = self.document().size()
        overflow = self.horizontalScrollBar().sizeHint().height() if size.width() > self.viewport().width() + 1 else 0
        self.setFixedHeight(ceil(size.height()) + overflow)

    def _follow(self, url: QUrl) -> None:
        address = url.toString()
        if address.startswith(CITATION):
            self.cited.emit(int(address.removeprefix(CITATION)))
        elif address.startswith(LINK):
            confirm_link(self, bytes.fromhex(address.removeprefix(LINK)).decode())


def _sheet() -> str:
    theme, small = colors(), QApplication.font().pointSizeF() * SMALL
    return f"""
        p, li {{ line-height: 125%; }}
        p, ul, ol, pre, table, blockquote {{ margin-top: 0; margin-bottom: 8px; }}
        h4 {{ font-size: medium; font-weight: 600; margin-top: 6px; margin-bottom: 6px; }}
        blockquote {{ color: {theme.muted}; margin-left: 16px; }}
        pre {{ white-space: pre-wrap; }}
        code {{ background-color: {theme.hover}; }}
        table {{ border-collapse: collapse; }}
        td, th {{ border: 1px solid {theme.line}; padding: 4px 10px; }}
        th {{ font-weight: 600; }}
        a {{ color: {theme.link}; }}
        a.citation {{ text-decoration: none; font-weight: 600; font-size: {small:.1f}pt; }}
        .written {{ white-space: pre-wrap; }}
        .marked {{ background-color: {theme.mark}; }}
        .doubtful {{ background-color: {theme.caution}; text-decoration: underline; }}
        .unsupported {{ background-color: {theme.taken}; text-decoration: underline; }}
        .added {{ background-color: {theme.added}; text-decoration: underline; }}
        .taken {{ background-color: {theme.taken}; text-decoration: line-through; }}
    """
