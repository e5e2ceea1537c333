"""The imported sources. Their ticks, the date range and the threads make the scope of the next question."""

from collections.abc import Iterable
from datetime import date
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QWidget

from qera_desktop.assistant import Assistant
from qera_desktop.library.conversations import Conversation
from qera_desktop.records import Scope, Source
from qera_desktop.text.plurals import counted, dotted
from qera_desktop.ui.dialogs.basic import ask_name, confirm, tell
from qera_desktop.ui.shell.jobs import Job, Work
from qera_desktop.ui.sidebar.entries import Entry, EntryList
from qera_desktop.ui.widgets.basic import Line, icon_button
from qera_desktop.ui.widgets.chip import Chip
from qera_desktop.ui.widgets.formatting import about_source, about_threads, records_of, span
from qera_desktop.ui.widgets.layouts import column, row

_VISIBLE_ROWS = 5


class Sources(QWidget):
    changed = Signal()
    """The sources or the scope are different."""
    removed = Signal()
    """A source has gone, here or in another process."""
    import_wanted = Signal()

    def __init__(self, assistant: Assistant, work: Work) -> None:
        super().__init__()
        self._assistant, self._work = assistant, work
        self.all: dict[int, Source] = {}
        self.in_use = False
        """A question or an import is running, which a removal would pull the ground from."""
        self._wanted = Scope()
        self._removing: set[int] = set()
        self._threaded: set[int] = set()
        self.list = EntryList("Sources", "Drop a chat or a log on this window to add it.", "Remove…", _VISIBLE_ROWS)
        self.list.more_actions = {
            "Tick only this": lambda id: self.tick([id]),
            "Tick all": lambda id: self.tick(self.all),
        }
        no_dates, no_threads = partial(self.set_dates, None, None), partial(self.set_threads, None)
        self._dates = Chip("calendar", "Days to ask about", "All dates", self.choose_dates, no_dates, "flat_chip")
        self._threads = Chip(
            "thread", "Threads to ask about", "All threads", self.choose_threads, no_threads, "flat_chip"
        )
        add = icon_button("plus", "Import files", self.import_wanted.emit)
        heading = row(Line("Sources", "label"), None, add, margins=(8, 0, 0, 0))
        self._limits = row(self._dates, self._threads, None, spacing=3)
        self.setLayout(column(heading, self.list, self._limits, spacing=2))
        self.list.toggled.connect(lambda id: self.tick(set(self.scope.sources or ()) ^ {id}))
        self.list.rename_wanted.connect(self.rename)
        self.list.removal_wanted.connect(self.remove)
        self._show()

    @property
    def scope(self) -> Scope:
        """Always names its sources, so that a later import never widens a saved conversation."""
        wanted = self._wanted.sources
        ticked = (id for id in self.all if (wanted is None or id in wanted) and id not in self._removing)
        return replace(self._wanted, sources=tuple(ticked))

    @property
    def ticked(self) -> list[Source]:
        return [self.all[id] for id in self.scope.sources or ()]

    @property
    def has_threads(self) -> bool:
        return not self._threaded.isdisjoint(self.scope.sources or ())

    def set_scope(self, scope: Scope) -> None:
        self._wanted = scope
        self._show()

    def tick(self, ids: Iterable[int]) -> None:
        """Other sources have other threads: one that was ticked under the old ones would be left out unnoticed."""
        ticked = tuple(ids)
        same = set(ticked) == set(self.scope.sources or ())
        self.set_scope(replace(self._wanted, sources=ticked, threads=self._wanted.threads if same else None))

    def set_threads(self, threads: tuple[str, ...] | None) -> None:
        self.set_scope(replace(self._wanted, threads=threads))

    def set_dates(self, start: date | None, end: date | None) -> None:
        self.set_scope(replace(self._wanted, start=start, end=end))

    def add(self, sources: list[Source]) -> None:
        """Shows and ticks what has just been imported."""
        ticked = self.scope.sources or ()
        self.all |= {source.id: source for source in sources}
        self.tick([*ticked, *(source.id for source in sources)])
        self.refresh()  # A reading of the list from before the import may still be on its way.

    def refresh(self) -> None:
        library, known, chosen = self._assistant.library, set(self.all), self._wanted.threads or ()

        def load(job: Job) -> tuple[list[Source], set[int], set[str]]:
            return (
                library.sources(),
                library.sources_with_threads(),
                set(chosen).difference(chosen and library.threads()),
            )

        def loaded(found: tuple[list[Source], set[int], set[str]]) -> None:
            sources, self._threaded, erased = found
            self.all = {source.id: source for source in sources}
            if erased:
                # A thread may be called after a person, and the next answer would save its name again.
                kept = tuple(thread for thread in self._wanted.threads or () if thread not in erased)
                self._wanted = replace(self._wanted, threads=kept or None)
            self._show()
            if known - self.all.keys():
                self.removed.emit()

        self._work.start("read", self, load, loaded)

    def choose_dates(self) -> None:
        from qera_desktop.ui.dialogs.date_picker import choose_days

        days = self._wanted.start, self._wanted.end
        choose_days(self, "Ask about these days only", self.ticked, days, self.set_dates)

    def choose_threads(self) -> None:
        from qera_desktop.ui.widgets.choice_list import choose_threads

        def offer(threads: dict[str, int]) -> None:
            choose_threads(self, threads, self._wanted.threads or (), self.set_threads)

        ticked = Scope(self.scope.sources)
        self._work.start("read", self, lambda job: self._assistant.library.threads(ticked), offer)

    def rename(self, id: int) -> None:
        def named(name: str) -> None:
            self._work.start(
                "write", self, lambda job: self._assistant.library.rename(id, name), lambda _: self.refresh()
            )

        ask_name(self, "Rename this source", self.all[id].name, named)

    def remove(self, id: int) -> None:
        if self.in_use:
            tell(
                self,
                "This source cannot be removed yet",
                "A question or an import is running. Stop it, or wait for it to end.",
            )
        elif id not in self._removing:
            drawing_on = self._assistant.conversations.drawing_on
            self._work.start("read", self, lambda job: drawing_on(id), partial(self._confirm_removal, self.all[id]))

    def _confirm_removal(self, source: Source, conversations: list[Conversation]) -> None:
        message = f"This erases its {records_of(source)} from the library. The original file is left alone."
        if conversations:
            titles = "\n".join(f"•  {each.title}" for each in conversations)
            message += f"\n\nIt also erases {counted(len(conversations), 'conversation')} that drew on it:\n{titles}"
        confirm(self, f"Remove “{source.name}”?", message, "Remove", partial(self._erase, source.id))

    def _erase(self, id: int) -> None:
        def ended() -> None:
            self._removing.discard(id)
            self.refresh()

        def erased(_: None) -> None:
            self.all.pop(id, None)
            ended()
            self.removed.emit()

        def failed(error: Exception) -> None:
            ended()
            tell(self, "The removal did not finish", str(error))

        self._removing.add(id)
        self._show()
        # Removal also ends the model's process, so it takes its turn with the questions.
        self._work.start("model", self, lambda job: self._assistant.remove_source(id), erased, failed)

    def _show(self) -> None:
        scope = self.scope
        ticked = set(scope.sources or ())
        self.list.show_entries(
            [
                Entry(id, source.name, "Removing…" if id in self._removing else _in_short(source), id in ticked)
                for id, source in self.all.items()
            ]
        )
        self._dates.show_choice(span(scope.start, scope.end))
        self._dates.setVisible(bool(self.all))
        self._threads.show_choice(about_threads(scope.threads))
        self._threads.setVisible(self.has_threads or scope.threads is not None)
        # Side by side there is room for "All dates", but not for a range.
        ways = QBoxLayout.Direction
        self._limits.setDirection(ways.TopToBottom if scope.is_narrowed else ways.LeftToRight)
        self.changed.emit()


def _in_short(source: Source) -> str:
    first, last = source.first, source.last
    if first and last and first.year != last.year:
        return dotted(records_of(source), f"{first.year} – {last.year}")
    return about_source(source)
