"""A filter's button, which shows what is chosen."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QFrame, QSizePolicy

from qera_desktop.ui.widgets.basic import Line, Pressable, icon_button, picture, set_active, tooltip
from qera_desktop.ui.widgets.formatting import shortened
from qera_desktop.ui.widgets.layouts import row


class Chip(QFrame):
    """`name` says what it filters by, and `unset` what it lets through while nothing is chosen."""

    def __init__(
        self,
        symbol: str,
        name: str,
        unset: str,
        choose: Callable[[], object],
        clear: Callable[[], object],
        look: str = "chip",
    ) -> None:
        super().__init__()
        self.setProperty("look", look)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self._name, self._unset, self._label = name, unset, Line(look="note")
        self.button = Pressable(row(picture(symbol), self._label, spacing=5, margins=(7, 4, 8, 4)), "", choose, "plain")
        self._clear = icon_button("close", f"Show {unset.lower()}", clear)
        self._clear.setIconSize(QSize(14, 14))
        self._clear.clicked.connect(lambda: self.button.setFocus())
        self.setLayout(row(self.button, self._clear, spacing=0))
        self.show_choice("")

    def show_choice(self, choice: str | None) -> None:
        self._label.setText(shortened(choice or self._unset, 32))
        self.button.setAccessibleName(f"{self._name}: {choice or self._unset}")
        self.button.setToolTip(tooltip(self.button.accessibleName()))
        self._clear.setVisible(bool(choice))
        set_active(self, bool(choice))
