"""Gives the whole application its theme and its text size."""

from functools import cache
from string import Template

from msgspec.structs import asdict
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from qera_desktop.ui.shell.theme import DARK, FOLDER, LIGHT, READING, SMALL, Colors, colors, scaled

_SIZES = {"small": SMALL, "reading": READING, "large": 1.2, "huge": 1.8}
_SCHEMES = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
_COLORS = {Qt.ColorScheme.Light: LIGHT, Qt.ColorScheme.Dark: DARK}


class Appearance(QObject):
    changed = Signal()
    zoomed = Signal()
    """Whatever was measured in lines of text should be measured again."""
    _restyled = Signal(str)

    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        self._app, self._font = app, app.font()
        # Some desktops name no scheme, and only give a palette.
        self._desktops = colors()
        self._theme, self._zoom = "system", 100
        self._applied: tuple[Colors, int] | None = None
        self._sheet = ""
        app.setStyle("Fusion")
        app.styleHints().colorSchemeChanged.connect(self._apply)

    def use(self, theme: str, zoom: int) -> None:
        before, self._theme, self._zoom = self._theme, theme, zoom
        if theme != before:
            # The title bar and the system's dialogs follow this.
            self._app.styleHints().setColorScheme(_SCHEMES.get(theme, Qt.ColorScheme.Unknown))
        self._apply(self._app.styleHints().colorScheme())

    def dress(self, window: QWidget) -> None:
        """Styles a window with its dialogs and menus, from now on.

        Qt takes twice as long to change the whole application's style sheet as to change a window's.
        """
        window.setStyleSheet(self._sheet)
        self._restyled.connect(window.setStyleSheet)

    def _apply(self, scheme: Qt.ColorScheme) -> None:
        theme = _COLORS.get(_SCHEMES.get(self._theme, scheme), self._desktops)
        before, self._applied = self._applied, (theme, self._zoom)
        if before == self._applied:
            return
        zoomed = self._zoom != (before[1] if before else 100)
        if zoomed:
            self._app.setFont(scaled(self._font, self._zoom / 100, self._font.weight()))
        self._app.setPalette(_palette(theme))
        size = self._app.font().pointSizeF()
        sizes = {name: f"{size * factor:.1f}pt" for name, factor in _SIZES.items()}
        sizes["bar"] = f"{2 * QFontMetrics(self._app.font()).height() + 15}px"
        sheet = Template((FOLDER / "style.qss").read_text(encoding="utf-8"))
        self._sheet = sheet.substitute(asdict(theme), icons=(FOLDER / "icons").as_posix(), **sizes)
        self._restyled.emit(self._sheet)
        self.changed.emit()
        if zoomed:
            self.zoomed.emit()


@cache
def appearance() -> Appearance:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    return Appearance(app)


def _palette(theme: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.card), QColor(theme.page))
    for color, roles in (
        (theme.page, (role.Base,)),
        (theme.side, (role.AlternateBase,)),
        (theme.text, (role.Text, role.WindowText, role.ButtonText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Accent)),
        ("#ffffff", (role.HighlightedText,)),
        (theme.link, (role.Link, role.LinkVisited)),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.edge))
    return palette
