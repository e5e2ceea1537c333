"""The settings dialog."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import asdict
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QListView, QWidget

from qera_desktop.settings import Settings
from qera_desktop.ui.dialogs.basic import Dialog, show_folder
from qera_desktop.ui.shell.preferences import ZOOMS, Preferences
from qera_desktop.ui.widgets.basic import Text, button
from qera_desktop.ui.widgets.layouts import Item, column, row

_THEMES = {"system": "As the system", "light": "Light", "dark": "Dark"}
_MINUTES = (1, 2, 5, 10, 30, 60)
_GIGABYTES = (0, 1, 2, 4, 8, 16, 32)


class _Choice(QComboBox):
    def __init__(self, preferences: Preferences, name: str, values: Iterable[Any], words: Callable[[Any], str]) -> None:
        super().__init__()
        self._preferences, self._name, self._words, self._values = preferences, name, words, list(values)
        self.setView(QListView())
        self.setMinimumContentsLength(12)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.addItems([words(each) for each in self._values])
        self.activated.connect(lambda at: preferences.change(**{name: self._values[at]}))
        preferences.changed.connect(self._show)
        self._show()

    def wheelEvent(self, event: QEvent) -> None:
        """Scrolling through the dialog changes no setting."""
        event.ignore()

    def _show(self) -> None:
        # The command line can set a value that the list lacks.
        if (value := getattr(self._preferences.settings, self._name)) not in self._values:
            self._values.append(value)
            self.addItem(self._words(value))
        self.setCurrentIndex(self._values.index(value))


class _Switch(QCheckBox):
    def __init__(self, preferences: Preferences, name: str) -> None:
        super().__init__()
        self._preferences, self._name = preferences, name
        self.clicked.connect(lambda on: preferences.change(**{name: on}))
        preferences.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        self.setChecked(getattr(self._preferences.settings, self._name))


def show_settings(parent: QWidget, preferences: Preferences) -> None:
    theme = _Choice(preferences, "theme", _THEMES, _THEMES.__getitem__)
    minutes = _Choice(preferences, "reading_minutes", _MINUTES, lambda n: f"{n:g} minute{'s' if n != 1 else ''}")
    space = _Choice(preferences, "snapshot_gigabytes", _GIGABYTES, lambda n: f"Up to {n:g} GB" if n else "Nothing")
    folder = button("Show", lambda: show_folder(preferences.home))
    dialog = Dialog(
        parent,
        "Settings",
        _line("Theme", "", theme),
        _line("Text size", "", _Choice(preferences, "zoom", ZOOMS, "{}%".format)),
        _line("Longest read", "Sources that would take longer to read are searched instead.", minutes),
        _line("Keep what was read", "Disk space that spares reading again after a restart.", space),
        _line(
            "Read ahead", "The model reads while you type. It uses more battery.", _Switch(preferences, "read_ahead")
        ),
        _line("Use the graphics card", "If this installation can use one.", _Switch(preferences, "use_gpu")),
        _line("Data folder", str(preferences.home), folder),
    )
    folder.setAccessibleName("Show the data folder")
    dialog.add_aside(button("Restore the defaults", lambda: preferences.change(**asdict(Settings())), "link"))
    theme.setFocus()
    dialog.offer("Close", default=True)
    dialog.open()


def _line(name: str, meaning: str, control: QWidget) -> Item:
    control.setAccessibleName(name)
    control.setAccessibleDescription(meaning)
    words = column(Text(name), *([Text(meaning, "small")] if meaning else []), spacing=0)
    line = row(words, control, spacing=16, margins=(0, 2, 0, 2))
    line.setStretch(0, 1)
    line.setAlignment(control, Qt.AlignmentFlag.AlignVCenter)
    return line
