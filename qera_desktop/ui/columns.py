"""The window's three columns. The outer two keep their widths in lines of text, so that they grow with the zoom."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QSplitter, QWidget

WIDTHS = (15.0, 20.0)
_NARROWEST_SIDEBAR, _NARROWEST_MIDDLE = 230, 400


class Columns(QSplitter):
    def __init__(self, sidebar: QWidget, middle: QWidget, widths: tuple[float, float]) -> None:
        super().__init__()
        self.widths = widths
        self.setHandleWidth(1)
        self.setChildrenCollapsible(False)
        sidebar.setMinimumWidth(_NARROWEST_SIDEBAR)
        middle.setMinimumWidth(_NARROWEST_MIDDLE)
        self.addWidget(sidebar)
        self.addWidget(middle)
        self.setStretchFactor(1, 1)
        self.splitterMoved.connect(self._note_widths)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange):
            self._fit()
        return handled

    def show_panel(self, shown: bool) -> None:
        if (panel := self.widget(2)) is not None and panel.isHidden() == shown:
            panel.setVisible(shown)
            self._fit()

    def _fit(self) -> None:
        """Where the window is too narrow for both outer columns, they share the loss."""
        if self.count() < 2:
            return
        panel, line = self.widget(2), self.fontMetrics().height()
        wanted = [self.widths[0] * line, self.widths[1] * line if panel and not panel.isHidden() else 0]
        room = self.width() - max(_NARROWEST_MIDDLE, 0.45 * self.width()) if wanted[1] else 0.35 * self.width()
        left, right = (round(each * min(1, room / sum(wanted))) for each in wanted)
        self.setSizes([left, self.width() - left - right - self.count() + 1, right][: self.count()])

    def _note_widths(self) -> None:
        left, _, right, *_ = (size / self.fontMetrics().height() for size in (*self.sizes(), 0))
        self.widths = left, right or self.widths[1]
