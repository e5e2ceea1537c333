"""The main window: it lays the parts out and passes word between them."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QMouseEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QSplitter, QWidget

from qera_desktop import example
from qera_desktop.assistant import Assistant
from qera_desktop.library.browsing import Selection
from qera_desktop.records import Scope
from qera_desktop.ui.chat.page import ChatPage
from qera_desktop.ui.dialogs import ask_files, tell
from qera_desktop.ui.import_summary import ImportBanner
from qera_desktop.ui.importing import Importing
from qera_desktop.ui.menus import add_menus
from qera_desktop.ui.models import ModelsPage, ModelStrip
from qera_desktop.ui.pages import Pages
from qera_desktop.ui.panel.panel import Panel
from qera_desktop.ui.parts import Line, bar, column, frame, icon_button, picture, row
from qera_desktop.ui.reader.page import ReaderPage
from qera_desktop.ui.reader.places import Around, Glance, Listing
from qera_desktop.ui.search.indexing import Indexing
from qera_desktop.ui.search.page import SearchPage
from qera_desktop.ui.sidebar.conversations import Conversations
from qera_desktop.ui.sidebar.entries import Entry
from qera_desktop.ui.sidebar.sources import Sources
from qera_desktop.ui.theme import icon
from qera_desktop.ui.wording import about_scope
from qera_desktop.ui.work import Work

if TYPE_CHECKING:
    from qera_desktop.importers.report import ImportReport


class Window(QMainWindow):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self.setWindowTitle("QERA Desktop")
        self.setWindowIcon(icon("app"))
        self.setAcceptDrops(True)
        self._settings = QSettings(str(assistant.home / "window.ini"), QSettings.Format.IniFormat, self)
        self._panel_wanted = True
        self._browsing = False
        """The user is in a source or the search for its own sake, so the answer's panel makes room."""
        self.work = work = Work(self)
        self.sources, self.conversations = Sources(assistant, work), Conversations(assistant, work)
        self.importing, self.banner = Importing(assistant, work), ImportBanner()
        self.models, self.model_strip = ModelsPage(assistant, work), ModelStrip()
        self.chat = ChatPage(
            assistant, work, self.sources, "draft" if self._settings.value("mode") == "draft" else "full"
        )
        self.reader, self.panel = ReaderPage(assistant.library, work), Panel()
        self.search, self.indexing = SearchPage(assistant, work), Indexing(assistant.search, work)
        self._lay_out()
        self._connect()
        add_menus(self)
        self.resize(1240, 780)
        self.restoreGeometry(self._settings.value("geometry") or b"")
        self._show_state()
        self._show_details()
        self.chat.setFocus()
        for part in (self.sources, self.conversations, self.models):
            part.refresh()
        self.indexing.start()

    def receive_paths(self, paths: list[Path]) -> None:
        """A GGUF file becomes the model, and all else is imported."""
        models = [path for path in paths if path.suffix.lower() == ".gguf"]
        if models:
            self.models.use(models[0])
        if material := [path for path in paths if path not in models]:
            self.importing.import_paths(material)

    def receive(self, data: QMimeData) -> None:
        if paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
            self.receive_paths(paths)
        elif data.hasUrls():
            tell(self, "Links are not fetched", "Save the file on this computer first, and then drop it here.")
        elif data.text().strip():
            self.importing.import_text(data.text())
        else:
            tell(self, "There is nothing to import", "Copy some text or files first, and then paste again.")

    def choose_files(self, mode: QFileDialog.FileMode = QFileDialog.FileMode.ExistingFiles) -> None:
        ask_files(self, "Import", mode, lambda files: self.receive_paths([Path(file) for file in files]))

    def try_example(self) -> None:
        def imported(report: "ImportReport") -> None:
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
        self.show_page(self._talk)
        self.chat.setFocus()

    def show_models(self) -> None:
        self.models.refresh()
        self.show_page(self.models)

    def show_page(self, page: QWidget) -> None:
        self.pages.open(page)
        if page is not self._talk:
            page.setFocus()

    def toggle_panel(self) -> None:
        self._panel_wanted, self._browsing = self._browsing or not self._panel_wanted, False
        self._show_details()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        # A move would let the file manager or the editor delete what was dragged.
        if event.source() is None and (event.mimeData().hasUrls() or event.mimeData().hasText()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self._drop_hint.setGeometry(self.rect().adjusted(12, self.menuBar().height() + 12, -12, -12))
            self._drop_hint.show()
            self._drop_hint.raise_()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._drop_hint.hide()

    def dropEvent(self, event: QDropEvent) -> None:
        self._drop_hint.hide()
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.receive(event.mimeData())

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
        self._settings.setValue("geometry", self.saveGeometry())
        self._settings.sync()

    def _lay_out(self) -> None:
        new = icon_button("new", "New conversation", self.new_conversation)
        box = row(self.search.box, margins=(4, 2, 4, 0))
        lists = column(box, self.sources, self.conversations, spacing=8, margins=(8, 8, 8, 0))
        lists.setStretch(2, 1)
        under_way = column(self.importing, self.models.activity, self.indexing, spacing=4, margins=(16, 0, 12, 8))
        foot = frame(column(self.model_strip, margins=(8, 6, 8, 6)), "foot")
        name = bar(picture("app", 22), Line("QERA Desktop", "strong"), None, new)
        sidebar = frame(column(name, lists, under_way, foot, spacing=0), "side")
        sidebar.setMinimumWidth(230)

        self._title = Line(look="strong")
        self._panel_button = icon_button("panel", "Show or hide what is behind the answer", self.toggle_panel)
        self._talk = frame(column(bar(4, self._title, None, self._panel_button), self.banner, self.chat, spacing=0))
        self.pages = Pages(self._talk, self.chat)
        self.pages.add(self.reader, self.reader.bookmark)
        for page in (self.search, self.models):
            self.pages.add(page)
        self.pages.setMinimumWidth(400)

        columns = QSplitter()
        columns.setHandleWidth(1)
        columns.setChildrenCollapsible(False)
        for part in (sidebar, self.pages, self.panel):
            columns.addWidget(part)
        columns.setStretchFactor(1, 1)
        columns.setSizes([lines * self.fontMetrics().height() for lines in (15, 24, 20)])
        self.setCentralWidget(columns)

        hint = [
            picture("drop", 48),
            Line("Drop to import", "huge"),
            Line("Files, folders, zips, text or a GGUF model", "muted"),
        ]
        self._drop_hint = frame(column(None, *(row(None, each, None) for each in hint), None), "drop")
        self._drop_hint.setParent(self)
        self._drop_hint.hide()

    def _connect(self) -> None:
        chat, sources, conversations = self.chat, self.sources, self.conversations
        for part in (chat, sources, conversations, self.models, self.importing):
            part.changed.connect(self._show_state)
        for wanted in (chat.model_wanted, chat.welcome.model_wanted, self.model_strip.chosen):
            wanted.connect(self.show_models)
        for wanted in (chat.welcome.files_wanted, sources.import_wanted):
            wanted.connect(self.choose_files)
        self.models.closed.connect(self.pages.go_back)
        self._connect_browsing()
        self.work.failed.connect(lambda error: tell(self, "That did not work", str(error)))
        self.importing.started.connect(lambda: self.show_page(self._talk))
        self.importing.reported.connect(self._imported)
        sources.removed.connect(self._source_removed)
        conversations.list.opened.connect(self._open_conversation)
        conversations.deleted.connect(chat.forget)
        chat.saved.connect(conversations.refresh)
        chat.details_changed.connect(self._show_details)
        chat.welcome.example_wanted.connect(self.try_example)
        chat.transcript.cited.connect(self._show_quote)
        chat.composer.asked.connect(self.banner.hide)
        chat.composer.box.material_pasted.connect(self.receive)
        chat.composer.mode_changed.connect(lambda mode: self._settings.setValue("mode", mode))

    def _connect_browsing(self) -> None:
        reader, search, sources, pages = self.reader, self.search, self.sources, self.pages
        for page in (reader, search):
            page.back_wanted.connect(pages.go_back)
            page.closed.connect(self.focus_question)
            sources.changed.connect(lambda page=page: page.follow(sources.all))
        pages.shown.connect(self._page_shown)
        reader.moving.connect(lambda: pages.open(reader))
        reader.shown.connect(self._reader_shown)
        reader.asked.connect(self._prepare_question)
        search.wanted.connect(lambda: pages.open(search))
        search.results.opened.connect(lambda hit: reader.open(Around(hit.record.id, hit.matched)))
        sources.list.opened.connect(lambda source: reader.open(Glance(source)))
        sources.list.more_actions = {"Read it": self._read_source} | sources.list.more_actions
        self.panel.quote_opened.connect(reader.open_quote)
        self.panel.tally_opened.connect(reader.open_tally)

    def _page_shown(self, page: QWidget) -> None:
        if page is not self.reader:
            self.reader.clear()
            self.panel.mark_quote(None)
            self._set_browsing(page is not self._talk)

    def _reader_shown(self) -> None:
        source, place = self.reader.source, self.reader.place
        self.sources.list.set_active(source.id if source else None)
        if self.reader.is_beside_panel or isinstance(place, Glance):
            self._set_browsing(isinstance(place, Glance))

    def _set_browsing(self, browsing: bool) -> None:
        self._browsing = browsing
        self._show_details()

    def _read_source(self, source: int) -> None:
        self._set_browsing(True)
        self.reader.open(Listing(Selection(source)))

    def _prepare_question(self, scope: Scope, question: str) -> None:
        self.sources.set_scope(scope)
        if question:
            self.chat.composer.set_question(question)
        self.focus_question()

    def _imported(self, report: "ImportReport") -> None:
        self.sources.add([each.source for each in report.imported])
        self.banner.show_report(report)

    def _open_conversation(self, conversation: int) -> None:
        if conversation != self.chat.conversation:
            if saved := self.conversations.all.get(conversation):
                self.sources.set_scope(saved.scope)
            self.banner.hide()
            self.chat.open(conversation)
        self.show_page(self._talk)

    def _source_removed(self, source: int, conversations: list[int]) -> None:
        self.show_page(self._talk)
        self.banner.hide()
        for conversation in conversations:
            self.chat.forget(conversation)
        self.conversations.refresh()

    def _show_quote(self, number: int) -> None:
        self._panel_wanted = True
        self._show_details()
        self.panel.show_quote(number)

    def _show_details(self) -> None:
        turn = self.chat.transcript.selected
        if turn is not None:
            self.panel.show_answer(turn.answer, turn.running)
        # While a saved conversation loads, the panel keeps its place, so that the columns do not jump.
        if turn is not None or self.chat.conversation is None:
            self._panel_button.setVisible(turn is not None)
            self.panel.setVisible(turn is not None and self._panel_wanted and not self._browsing)

    def _show_state(self) -> None:
        chat, pending = self.chat, None
        if chat.pending:
            state = "Answering…" if chat.running else "Not answered"
            pending = Entry(chat.pending.conversation, chat.pending.turn.answer.question, state)
        self.conversations.show_list(chat.conversation, pending)
        saved = self.conversations.all.get(chat.conversation or 0)
        self._title.setText(saved.title if saved else "New conversation")
        self.sources.in_use = chat.running or self.importing.running
        self.indexing.give_way(self.sources.in_use)
        self.model_strip.show_model(self.models.in_use)
        chat.welcome.show_steps(self.models.in_use, len(self.sources.all))
        chat.composer.show_scope(about_scope(self.sources.scope, self.sources.ticked) if self.sources.all else "")
