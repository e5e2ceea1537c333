"""The one door for the window, the command line and Python users."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from threading import Event
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

import msgspec
from msgspec.structs import replace

from qera_desktop.engine.model import Model
from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.errors import Stopped
from qera_desktop.folders import default_home, models_folder, private_folder
from qera_desktop.library import Library, LibraryError
from qera_desktop.library.conversations import Conversations
from qera_desktop.library.people.roster import Roster, chosen_persons
from qera_desktop.pipeline.results import Answer, Finished, Listener, Mode, NotSaved, Way, saved_answer
from qera_desktop.records import PASTED, Scope
from qera_desktop.settings import change_settings, read_settings

if TYPE_CHECKING:
    from qera_desktop.importers import ImportReport
    from qera_desktop.pipeline.context.access import Access
    from qera_desktop.search import Search

_SNAPSHOTS = "snapshots"


class Assistant:
    """A library of sources and a model that answers questions about them.

    Any thread may call it. One question runs at a time.
    """

    def __init__(self, home: Path | str | None = None, model: Model | Path | str | None = None) -> None:
        self.home = private_folder(Path(home) if home else default_home())
        self.library = Library(self.home / "library.db", erase_copies=partial(_forget_snapshots, self.home))
        self.conversations = Conversations(self.library)
        self.people = Roster(self.library)
        self.models = InstalledModels(models_folder(self.home))
        self.settings = read_settings(self.home)
        self._wanted = model
        self._model: Model | None = None
        self._asking: list[Event] = []
        self._reading_ahead: list[Event] = []

    def import_paths(self, paths: Iterable[Path | str], **options: Any) -> ImportReport:
        """Imports files, folders and zips. `options` are those of `qera_desktop.importers.import_paths`."""
        from qera_desktop.importers import import_paths

        return import_paths(self.library, [Path(path) for path in paths], **options)

    def import_text(self, text: str, name: str = PASTED, **options: Any) -> ImportReport:
        from qera_desktop.importers import import_text

        return import_text(self.library, text, name, **options)

    def remove_source(self, source: int) -> None:
        """Erases a source, the conversations that drew on it and what the model remembers of it."""
        self.library.source(source)
        self._close_model()
        _forget_snapshots(self.home)  # The library does so too, but on a full disk it needs their room first.
        self.library.remove(source)

    @cached_property
    def search(self) -> Search:
        from qera_desktop.search import Search

        return Search(self.library, self.models)

    @property
    def model(self) -> Model:
        """The model in use. Its process starts with the first call. Raises NoModel if none is installed."""
        if self._model is None:
            if self._wanted is None or isinstance(self._wanted, str | Path):
                from qera_desktop.engine.ipc.client import ModelProcess

                self._model = ModelProcess(
                    self.models.find(self._wanted),
                    self.home / _SNAPSHOTS,
                    int(self.settings.snapshot_gigabytes * 1e9),
                    self.settings.use_gpu,
                )
            else:
                self._model = self._wanted
        return self._model

    def use_model(self, model: Path | str) -> None:
        """Switches to a catalog name or a GGUF file, and remembers it as the default."""
        self.models.choose(model)
        self._close_model()
        self._wanted = None

    def delete_model(self, name: str) -> None:
        """Deletes a downloaded model, or forgets a file that was added from elsewhere."""
        self._close_model()
        self._close_search()
        self.models.delete(name)

    def change_settings(self, **changes: Any) -> None:
        """Changes and saves fields of `settings`."""
        before, self.settings = self.settings, change_settings(self.home, changes)
        if (before.use_gpu, before.snapshot_gigabytes) != (self.settings.use_gpu, self.settings.snapshot_gigabytes):
            self._close_model()

    def read_ahead(self, scope: Scope | None = None, stop: Event | None = None) -> None:
        """Has the model read what the next question about the scope will need. A question stops it."""
        from qera_desktop.pipeline.run import read_ahead

        stop = stop or Event()
        with _listed(stop, self._reading_ahead):
            if self._asking:
                raise Stopped
            read_ahead(self._access(None), scope or Scope(), self._renewed_model(), stop, date.today())

    def ask(
        self,
        question: str,
        *,
        scope: Scope | None = None,
        mode: Mode = "full",
        way: Way | None = None,
        conversation: int | None = None,
        on_event: Listener = lambda event: None,
        stop: Event | None = None,
        today: date | None = None,
    ) -> Answer:
        """Answers and saves the answer, in a new conversation unless one is named, whose scope is then the default.

        A scope past the reading budget is searched, unless `way` is "everything".
        Raises Stopped if `stop` is set before there is a draft; after that the draft comes back, unchecked.
        Raises NotSaved, which has the answer, if the library cannot be written.
        """
        from qera_desktop.pipeline.run import answer_request

        if scope is None:
            scope = Scope() if conversation is None else self.conversations.get(conversation).scope
        earlier = [] if conversation is None else self.answers(conversation)
        sources = {source.id for source in self.library.sources(scope)}
        stop, access, persons = stop or Event(), self._access(way), chosen_persons(self.library)
        with _listed(stop, self._asking):
            _stop_all(self._reading_ahead)
            answer = answer_request(
                question, earlier, access, scope, self._renewed_model(), mode, on_event, stop, today or date.today()
            )
        try:
            sources |= {source.id for source in self.library.sources(scope)}
            stored = msgspec.json.encode(answer).decode()
            saved = self.conversations.add(conversation, question, scope, sources, stored, persons)
        except LibraryError as error:
            raise NotSaved(answer, error) from error
        answer = replace(answer, conversation=saved)
        on_event(Finished(answer))
        return answer

    def answers(self, conversation: int) -> list[Answer]:
        """A saved conversation's answers, oldest first."""
        return [saved_answer(text, conversation) for text in self.conversations.answers(conversation)]

    def close(self) -> None:
        self._close_model()
        self._close_search()
        self.library.close()

    def _access(self, way: Way | None) -> Access:
        from qera_desktop.pipeline.context.access import Access

        return Access(self.library, self.search, 60 * self.settings.reading_minutes, way)

    def _renewed_model(self) -> Model:
        from qera_desktop.engine.ipc.client import ModelProcess

        if isinstance(model := self.model, ModelProcess):
            model.catch_up_with_erasures()
        return model

    def _close_search(self) -> None:
        if "search" in vars(self):
            self.search.close()

    def _close_model(self) -> None:
        _stop_all(self._reading_ahead)
        if self._model is not None:
            self._model.close()
            self._model = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()


def _forget_snapshots(home: Path) -> None:
    from qera_desktop.engine.runtime.snapshots import forget_snapshots

    forget_snapshots(home / _SNAPSHOTS)


@contextmanager
def _listed(stop: Event, under_way: list[Event]) -> Iterator[None]:
    under_way.append(stop)
    try:
        yield
    finally:
        under_way.remove(stop)


def _stop_all(under_way: list[Event]) -> None:
    for stop in list(under_way):
        stop.set()
