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
        """Until the user has moved a border, the conversation comes first in a narrow window."""
        if self.count() < 2:
            return
        panel, line = self.widget(2), self.fontMetrics().height()
        spare = self.width() - _NARROWEST_MIDDLE
        for_one, for_both = (0.3 * self.width(), 0.56 * self.width()) if self.widths == WIDTHS else (spare, spare)
        left, right = max(_NARROWEST_SIDEBAR, round(min(self.widths[0] * line, for_one))), 0
        if panel is not None and not panel.isHidden():
            right = max(panel.minimumWidth(), round(min(self.widths[1] * line, for_both - left)))
        self.setSizes([left, self.width() - left - right - self.count() + 1, right][: self.count()])

    def _note_widths(self) -> None:
        left, _, right, *_ = (size / self.fontMetrics().height() for size in (*self.sizes(), 0))
        self.widths = left, right or self.widths[1]
