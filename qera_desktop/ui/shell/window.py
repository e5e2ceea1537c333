"""The main window: it lays the parts out and passes word between them.

A page is imported and made when it is first wanted, which keeps the start quick.
"""

from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QMouseEvent
from PySide6.QtWidgets import QWidget

from qera_desktop import example
from qera_desktop.assistant import Assistant
from qera_desktop.records import Scope
from qera_desktop.ui.dialogs.basic import tell
from qera_desktop.ui.dialogs.import_summary import ImportBanner
from qera_desktop.ui.pages.chat.page import ChatPage
from qera_desktop.ui.pages.models.state import ModelsState
from qera_desktop.ui.pages.models.status_bar import Downloading
from qera_desktop.ui.pages.search.indexing import Indexing
from qera_desktop.ui.shell.appearance import appearance
from qera_desktop.ui.shell.columns import Columns
from qera_desktop.ui.shell.drag_drop import DropWindow
from qera_desktop.ui.shell.importing import Importing
from qera_desktop.ui.shell.jobs import Work
from qera_desktop.ui.shell.page_stack import Pages
from qera_desktop.ui.shell.preferences import Preferences
from qera_desktop.ui.shell.state import recall, remember
from qera_desktop.ui.shell.theme import icon
from qera_desktop.ui.sidebar.conversations import Conversations
from qera_desktop.ui.sidebar.entries import Entry
from qera_desktop.ui.sidebar.sidebar import Sidebar
from qera_desktop.ui.sidebar.sources import Sources
from qera_desktop.ui.widgets.basic import Line, bar, icon_button
from qera_desktop.ui.widgets.formatting import about_scope
from qera_desktop.ui.widgets.layouts import column, frame

if TYPE_CHECKING:
    from qera_desktop.importers.report import ImportReport
    from qera_desktop.ui.pages.models.page import ModelsPage
    from qera_desktop.ui.pages.people import PeoplePage
    from qera_desktop.ui.pages.reader.page import ReaderPage
    from qera_desktop.ui.pages.search.page import SearchPage
    from qera_desktop.ui.panel.panel import Panel

_NEW = "New conversation"
_FIRST_SIZE = QSize(1240, 780)


class Window(DropWindow):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self.setWindowTitle("QERA Desktop")
        self.setWindowIcon(icon("app"))
        self._assistant = assistant
        self._saved_state = saved_state = recall(assistant.home)
        self._panel_wanted, self._resumed = saved_state.panel, False
        self._browsing = False
        """The user is in a source or the search for its own sake, so the answer's panel makes room."""
        self.work = work = Work(self, assistant.home)
        self.preferences, self.models_state = Preferences(assistant, work), ModelsState(assistant, work)
        appearance().dress(self)
        self.sources, self.conversations = Sources(assistant, work), Conversations(assistant, work)
        self.importing, self.banner = Importing(assistant, work), ImportBanner()
        self.downloading, self.indexing = Downloading(self.models_state), Indexing(assistant, work)
        self.chat = ChatPage(assistant, work, self.sources, self.models_state, saved_state.mode)
        self._lay_out()
        self._connect()
        if not self.restoreGeometry(saved_state.geometry):
            self.resize(self.screen().availableSize().boundedTo(_FIRST_SIZE))
        self._show_state()
        self._show_details()
        self.chat.setFocus()
        for part in (self.sources, self.conversations):
            part.refresh()

    @cached_property
    def panel(self) -> Panel:
        from qera_desktop.ui.panel.panel import Panel

        panel = Panel()
        panel.hide()
        self.columns.addWidget(panel)
        panel.quote_opened.connect(lambda quote: self.reader.open_quote(quote))
        panel.tally_opened.connect(lambda tally, group: self.reader.open_tally(tally, group))
        panel.tally_exported.connect(self.chat.exporting.tally)
        return panel

    @cached_property
    def reader(self) -> ReaderPage:
        from qera_desktop.ui.pages.reader.page import ReaderPage

        reader = ReaderPage(self._assistant.library, self.work)
        self.pages.add(reader, reader.bookmark)
        self._connect_page(reader)
        self.sources.changed.connect(lambda: reader.follow(self.sources.all))
        reader.moving.connect(lambda: self.pages.open(reader))
        reader.shown.connect(self._reader_shown)
        reader.asked.connect(self._prepare_question)
        return reader

    @cached_property
    def search(self) -> SearchPage:
        from qera_desktop.ui.pages.search.page import SearchPage

        search = SearchPage(self._assistant, self.work, self.sidebar.box)
        self.pages.add(search)
        self._connect_page(search)
        self.sources.changed.connect(lambda: search.follow(self.sources.all))
        search.follow(self.sources.all)
        search.wanted.connect(lambda: self.pages.open(search))
        search.results.opened.connect(lambda hit: self.reader.open_record(hit.record.id, hit.matched))
        return search

    @cached_property
    def models(self) -> ModelsPage:
        from qera_desktop.ui.pages.models.page import ModelsPage

        self.pages.add(models := ModelsPage(self.models_state))
        self._connect_page(models)
        return models

    @cached_property
    def people(self) -> PeoplePage:
        from qera_desktop.ui.pages.people import PeoplePage

        self.pages.add(people := PeoplePage(self._assistant, self.work))
        self._connect_page(people)
        people.changed.connect(self._people_changed)
        self.sources.changed.connect(lambda: people.refresh() if people.isVisible() else None)
        return people

    def try_example(self) -> None:
        def imported(report: ImportReport) -> None:
            if report.imported:
                self.new_conversation()
                self.sources.tick(each.source.id for each in report.imported)
                self.chat.composer.set_question(self.chat.composer.question or example.QUESTION)

        self.importing.import_paths(example.PATHS, imported)

    def new_conversation(self) -> None:
        self.chat.open(None)
        self.sources.set_scope(Scope(self.sources.scope.sources))
        self.focus_question()

    def focus_question(self) -> None:
        self.pages.open(self._talk)
        self.chat.setFocus()

    def show_models(self) -> None:
        self.models_state.refresh()
        self.pages.open(self.models)
        self.models.setFocus()

    def show_people(self) -> None:
        self.people.refresh()
        self.pages.open(self.people)
        self.people.setFocus()

    def show_settings(self) -> None:
        from qera_desktop.ui.dialogs.settings import show_settings

        show_settings(self, self.preferences)

    def focus_panel(self) -> None:
        self._show_panel()
        self.panel.setFocus(Qt.FocusReason.TabFocusReason)

    def toggle_panel(self) -> None:
        self._panel_wanted, self._browsing = self._browsing or not self._panel_wanted, False
        self._show_details()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.BackButton:
            self.pages.go_back()
        elif event.button() == Qt.MouseButton.ForwardButton:
            self.pages.go_forward()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        # The command line may have changed the library meanwhile.
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.sources.refresh()
            self.conversations.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.work.stop()
        saved_state, geometry = self._saved_state, bytes(self.saveGeometry().data())
        if self._resumed:
            saved_state = saved_state.at(self.chat.conversation, self.sources.scope, self.sources.all)
        saved_state = replace(saved_state, geometry=geometry, widths=self.columns.widths, panel=self._panel_wanted)
        remember(self._assistant.home, replace(saved_state, mode=self.chat.composer.mode))

    def _has(self, page: str) -> bool:
        return page in vars(self)

    def _lay_out(self) -> None:
        self.sidebar = Sidebar(self.sources, self.conversations, self.importing, self.downloading, self.indexing)
        self._title = Line(look="strong")
        self._panel_button = icon_button("panel", "Show or hide what is behind the answer", self.toggle_panel)
        self._talk = frame(column(bar(4, self._title, None, self._panel_button), self.banner, self.chat, spacing=0))
        self.pages = Pages(self._talk, self.chat)
        self.columns = Columns(self.sidebar, self.pages, self._saved_state.widths)
        self.setCentralWidget(self.columns)

    def _connect(self) -> None:
        chat, sources, conversations, sidebar = self.chat, self.sources, self.conversations, self.sidebar
        conversations.changed.connect(self._resume)
        for part in (chat, sources, conversations, self.models_state, self.importing):
            part.changed.connect(self._show_state)
        for wanted in (chat.model_wanted, chat.welcome.model_wanted, sidebar.model.chosen):
            wanted.connect(self.show_models)
        for wanted in (chat.welcome.files_wanted, sources.import_wanted):
            wanted.connect(self.choose_files)
        for changed in (self.models_state.switched, self.preferences.reading_changed):
            changed.connect(chat.read_ahead.restart)
        sidebar.new_wanted.connect(self.new_conversation)
        sidebar.people_wanted.connect(self.show_people)
        sidebar.settings_wanted.connect(self.show_settings)
        sidebar.box.textChanged.connect(lambda text: self.search.type(text))
        sidebar.box.entered.connect(lambda: self.search.enter())
        self.pages.shown.connect(self._page_shown)
        self.models_state.search_changed.connect(self.indexing.start)
        self.models_state.refused.connect(lambda heading, reason: tell(self, heading, reason))
        self.work.failed.connect(lambda error: tell(self, "That did not work", str(error)))
        self.importing.started.connect(lambda: self.pages.open(self._talk))
        self.importing.reported.connect(self._imported)
        sources.removed.connect(self._source_removed)
        sources.list.opened.connect(lambda source: self.reader.open_overview(source))
        sources.list.more_actions = {"Read it": self._read_source} | sources.list.more_actions
        conversations.list.opened.connect(self._open_conversation)
        conversations.deleted.connect(chat.forget)
        chat.saved.connect(conversations.refresh)
        chat.details_changed.connect(self._show_details)
        chat.welcome.example_wanted.connect(self.try_example)
        chat.transcript.cited.connect(self._show_quote)
        chat.composer.asked.connect(self.banner.hide)
        chat.composer.box.material_pasted.connect(self.receive)

    def _connect_page(self, page: ReaderPage | SearchPage | ModelsPage | PeoplePage) -> None:
        page.back_wanted.connect(self.pages.go_back)
        page.closed.connect(self.focus_question)

    def _resume(self) -> None:
        """Goes on where the last run ended, as soon as the library has been listed."""
        if self._resumed:
            return
        self._resumed, saved = True, self.conversations.all.get(self._saved_state.conversation or 0)
        if saved and self.chat.conversation is None:
            self.chat.open(saved.id)
        if self.sources.all:
            self.sources.set_scope(self._saved_state.scope(self.sources.all, saved))
        # Merely opening the window loads no model.
        self.chat.read_ahead.stop()
        # Only now, because looking at the models and loading the search would slow the first screen.
        self.models_state.refresh()
        self.indexing.start()

    def _page_shown(self, page: QWidget) -> None:
        if self._has("reader"):
            if page is self.reader:
                return
            self.reader.clear()
        if self._has("panel"):
            self.panel.mark_quote(None)
        self._set_browsing(page is not self._talk)

    def _reader_shown(self) -> None:
        source = self.reader.source
        self.sources.list.set_active(source.id if source else None)
        if self.reader.is_beside_panel or self.reader.is_at_overview:
            self._set_browsing(self.reader.is_at_overview)

    def _set_browsing(self, browsing: bool) -> None:
        self._browsing = browsing
        self._show_details()

    def _read_source(self, source: int) -> None:
        self._set_browsing(True)
        self.reader.open_records(source)

    def _prepare_question(self, scope: Scope, question: str) -> None:
        self.sources.set_scope(scope)
        if question:
            self.chat.composer.set_question(question)
        self.focus_question()

    def _imported(self, report: ImportReport) -> None:
        self.sources.add([each.source for each in report.imported])
        self.banner.show_report(report)

    def _people_changed(self) -> None:
        if self._has("reader"):
            self.reader.reload()
        if self._has("search"):
            self.search.refresh()
        # Its quotes are shown under their people's names.
        if self.chat.conversation and not self.chat.pending:
            self.chat.open(self.chat.conversation)
        self.chat.read_ahead.restart()

    def _open_conversation(self, conversation: int) -> None:
        found_at = self.conversations.found_at(conversation)
        if conversation != self.chat.conversation or found_at is not None:
            if saved := self.conversations.all.get(conversation):
                self.sources.set_scope(saved.scope)
            self.banner.hide()
            self.chat.open(conversation, found_at)
        self.pages.open(self._talk)

    def _source_removed(self) -> None:
        self.pages.open(self._talk)
        self.banner.hide()
        self.conversations.refresh()

    def _show_panel(self) -> None:
        self._panel_wanted = True
        self._set_browsing(False)

    def _show_quote(self, number: int) -> None:
        self._show_panel()
        self.panel.show_quote(number)

    def _show_details(self) -> None:
        turn = self.chat.transcript.selected
        detailed = turn is not None and (turn.running or turn.answered or turn.is_unsaved)
        if turn is not None and detailed:
            self.panel.show_answer(turn.answer, turn.running)
        # While a saved conversation loads, the panel keeps its place, so that the columns do not jump.
        if turn is not None or self.chat.conversation is None:
            self._panel_button.setVisible(detailed)
            if self._has("panel"):
                self.columns.show_panel(detailed and self._panel_wanted and not self._browsing)

    def _show_state(self) -> None:
        chat, pending = self.chat, None
        if chat.pending:
            state = "Answering…" if chat.running else "Not saved" if chat.pending.turn.is_unsaved else "Not answered"
            pending = Entry(chat.pending.conversation, chat.pending.turn.answer.question, state)
        self.conversations.show_list(chat.conversation, pending)
        saved = self.conversations.all.get(chat.conversation or 0)
        self._title.setText(
            saved.title if saved else pending.name if pending and pending.id == chat.conversation else _NEW
        )
        self.sources.in_use = chat.running or self.importing.running
        self.indexing.give_way(self.sources.in_use)
        self.sidebar.model.show_model(self.models_state.in_use)
        chat.welcome.show_steps(self.models_state.in_use, len(self.sources.all))
        chat.composer.show_scope(about_scope(self.sources.scope, self.sources.ticked) if self.sources.all else "")
