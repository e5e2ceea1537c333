"""One model, with what can be done to it. It changes in place, so that the keyboard's focus stays on its button."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QLabel, QPushButton

from qera_desktop.engine.models.catalog import is_try_out, size_in_words
from qera_desktop.engine.models.installed import ModelEntry
from qera_desktop.text.plurals import dotted
from qera_desktop.ui.dialogs.basic import confirm
from qera_desktop.ui.pages.models.state import ModelsState
from qera_desktop.ui.widgets.basic import Activity, Line, Text, badge, beside, button, picture, set_primary, tooltip
from qera_desktop.ui.widgets.layouts import card, column, frame, row

ABOUT = "A model writes the answers. Downloading one is the only time this app uses the network."


class Caution(QFrame):
    """Says what is wrong, and takes no room while nothing is."""

    def __init__(self) -> None:
        super().__init__()
        self._text = Text(look="note")
        self.setLayout(column(card(beside("warning", self._text), look="caution")))
        self.hide()

    def say(self, text: str | None) -> None:
        self._text.setText(text or "")
        self.setVisible(bool(text))


class ModelCard(QFrame):
    def __init__(self, models_state: ModelsState, entry: ModelEntry) -> None:
        super().__init__()
        self._models_state, self.entry = models_state, entry
        self._act: Callable[[], object] = models_state.pause
        self.setProperty("look", "card")
        self._title, self._about, self._reason = Line(look="strong"), Text(look="muted"), Text(look="small")
        self._badge = badge("Recommended")
        self._in_use = frame(row(picture("met"), QLabel("In use"), spacing=4, margins=(4, 0, 4, 0)))
        self._main, self._remove = button("", lambda: self._act()), button("", self._confirm_removal, "link")
        self.buttons = self._remove, self._main
        self._progress, self._caution = Activity(), Caution()
        about = column(row(self._title, self._badge, None), self._about, spacing=2)
        heading = row(about, self._remove, self._in_use, self._main)
        heading.setStretch(0, 1)
        self.setLayout(
            column(heading, self._reason, self._progress, self._caution, spacing=6, margins=(14, 10, 12, 10))
        )
        models_state.progressed.connect(self._show_progress)
        self.show_entry(entry)

    def show_entry(self, entry: ModelEntry) -> None:
        self.entry, models_state = entry, self._models_state
        advice = models_state.advice if models_state.is_recommended(entry) else None
        self._title.setText(f"{entry.title} ({entry.name})" if entry.try_out else entry.title)
        self._title.setToolTip(tooltip(str(entry.path)) if entry.path else "")
        self._about.setText(dotted(entry.description, size_in_words(entry.size)))
        self._badge.setVisible(advice is not None)
        self._reason.setText(advice.reason if advice else "")
        self._reason.setVisible(advice is not None)
        self._caution.say(models_state.failures.get(entry.name) or entry.problem)
        active = entry.path is not None and (entry.use == "search" or entry.path == models_state.path_in_use)
        self._in_use.setVisible(active and entry.path not in models_state.waiting)
        self._show_main_button(active)
        removal = "Remove" if entry.removal == "forget" else "Delete" if entry.installed else "Discard"
        can_go = entry.removal and (entry.installed or entry.downloaded) and models_state.downloading != entry.name
        self._offer(self._remove, removal if can_go else "")
        self._show_progress()
        self.setAccessibleName(dotted(entry.title, "Recommended" if advice else "", "In use" if active else ""))

    def _show_main_button(self, active: bool) -> None:
        entry, models_state = self.entry, self._models_state
        text, enabled, urged = "", True, False
        if models_state.downloading == entry.name:
            text, self._act = "Pause", models_state.pause
        elif entry.path in models_state.waiting:
            text, enabled = "Waiting…", False
        elif entry.path and not (entry.problem or active):
            text, self._act = "Use", partial(models_state.use, entry.path)
        elif not (entry.path or entry.problem):
            text = "Try again" if entry.name in models_state.failures else "Resume" if entry.downloaded else "Download"
            self._act, enabled = partial(models_state.download, entry), models_state.downloading is None
            wanting = models_state.in_use is None or is_try_out(models_state.in_use)
            urged = text != "Download" or (wanting and models_state.is_recommended(entry))
        self._offer(self._main, text)
        self._main.setEnabled(enabled)
        set_primary(self._main, urged)

    def _offer(self, action: QPushButton, text: str) -> None:
        action.setText(text)
        action.setAccessibleName(f"{text} {self.entry.title}")
        action.setAccessibleDescription(dotted(self._about.text(), self._models_state.failures.get(self.entry.name)))
        action.setVisible(bool(text))

    def _show_progress(self) -> None:
        entry, download_progress = self.entry, self._models_state.download_progress
        if self._models_state.downloading == entry.name:
            self._progress.report(
                download_progress.words,
                download_progress.done,
                0 if download_progress.arrived else download_progress.total,
            )
        elif entry.downloaded:
            paused = f"Paused at {size_in_words(entry.downloaded)} of {size_in_words(entry.size)}"
            self._progress.report(paused, entry.downloaded, entry.size)
        else:
            self._progress.hide()

    def _confirm_removal(self) -> None:
        entry, action = self.entry, self._remove.text()
        remove = partial(self._models_state.remove, entry)
        if entry.removal == "forget":
            heading, message = f"Remove {entry.title} from your models?", f"Its file stays where it is:\n{entry.path}"
        elif entry.installed:
            again = "You can download it again." if entry.origin == "catalog" else "Its file is erased for good."
            heading = f"Delete {entry.title}?"
            message = f"This frees {size_in_words(entry.size)}. {again} Your sources and conversations are kept."
        else:
            heading = f"Discard the download of {entry.title}?"
            message = f"This frees {size_in_words(entry.downloaded)}. A new download would start from the beginning."
        confirm(self, heading, message, action, remove)
