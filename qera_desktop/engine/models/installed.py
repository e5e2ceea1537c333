"""The models on this machine, and those that could be."""

import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from threading import Event
from typing import Literal

from msgspec import Struct

from qera_desktop.engine.models.catalog import CATALOG, CatalogModel, Use, size_on_disk
from qera_desktop.engine.models.discovery import Store, gguf_files, readable_name, stores
from qera_desktop.engine.models.recommendation import Advice, advise, lack_of_memory
from qera_desktop.engine.models.validate import flaw_of, parts_of
from qera_desktop.errors import ModelError, NoModel, QeraError
from qera_desktop.folders import atomic_write

_PROJECT = Path(__file__).resolve().parents[3]

Origin = Literal["catalog", "own", "found"]
"""`own` is a file that the user has put there or has chosen. One that is only `found` is never used unasked."""


class ModelEntry(Struct, frozen=True, kw_only=True):
    name: str
    """What `find` takes: the catalog's name for it, its readable name or, where that is taken, its path."""
    installed: bool
    path: Path | None
    size: int
    """In bytes: of the files if it is installed, of the download if not."""
    title: str
    description: str
    origin: Origin = "catalog"
    use: Use = "answers"
    try_out: bool = False
    downloaded: int = 0
    """The bytes of an unfinished download."""
    problem: str | None = None
    """Why it cannot answer on this computer, and what to do."""
    removal: Literal["delete", "forget"] | None = None
    """What `delete` would do. Only files in the models folder are ever deleted."""


class InstalledModels:
    """Fetches models into one folder, and also finds the GGUF files in the folders that `QERA_MODEL_PATH` lists.

    Where that variable is not set, it looks in a checkout's own `models` folder and in other programs' folders.
    """

    def __init__(self, folder: Path, catalog: Sequence[CatalogModel] = CATALOG) -> None:
        self.folder = folder.absolute()
        self._catalog = {model.name: model for model in catalog}
        self._choices = self.folder / "chosen.txt"

    def all(self, found: bool = True) -> list[ModelEntry]:
        """The catalog, best first, then the user's own files and, unless `found` is false, other programs'."""
        chosen, programs = self._chosen(), _stores()
        folders = [self.folder, *_other_folders()]
        entries = [self._catalog_entry(model, folders, chosen) for model in self._catalog.values()]
        pinned = {model.file_name for model in self._catalog.values()}
        lying = [path.absolute() for folder in folders for path in gguf_files(folder) if path.name not in pinned]
        files: list[tuple[Path, Origin]] = [(path, "own") for path in (*lying, *sorted(chosen))]
        files += [(path, "found") for store in programs if found for path in store.files()]
        seen = {os.path.realpath(entry.path) for entry in entries if entry.path}
        for path, origin in files:
            first = _first_there(path)
            if first and (real := os.path.realpath(first)) not in seen:
                seen.add(real)
                if entry := self._file_entry(first, origin, entries, chosen, programs):
                    entries.append(entry)
        return entries

    def advice(self) -> Advice | None:
        """The catalog's model to recommend for this computer, and why."""
        return advise(self._catalog.values())

    def entry(self, name: str) -> ModelEntry:
        """Looks a model up by its name or its file's."""
        if entry := self._entry(name):
            return entry
        raise QeraError(f'There is no model called "{name}". `qera models` lists the models.')

    def get(self, name: str, on_progress: Callable[[int, int], None] | None = None, stop: Event | None = None) -> Path:
        """Downloads or builds a catalog model, unless it is installed. After Stopped or a failure, it resumes."""
        if (entry := self._entry(name)) and entry.path:
            return entry.path
        if entry is None:
            raise QeraError(f'There is no model called "{name}" to download. Choose from {", ".join(self._catalog)}.')
        if entry.problem:
            raise ModelError(entry.problem)
        from qera_desktop.engine.models.download import install

        model = self._catalog[entry.name]
        target = self.folder / model.file_name
        install(model, self._downloads(model.name), target, on_progress or (lambda done, total: None), stop or Event())
        return target

    def find(self, wanted: Path | str | None = None) -> Path:
        """The file to answer with, for a name or a path. With neither: the chosen model, or else the best installed.

        Raises NoModel if there is none, and ModelError, with the reason, if it cannot answer on this computer.
        """
        path = self._default() if wanted is None else self._locate(wanted)
        for model in self._catalog.values():
            if model.use != "answers" and path == self.folder / model.file_name:
                raise _not_for_answers(model.title)
        if flaw := flaw_of(path):
            raise ModelError(f"{_file_title(path)} {flaw.words}")
        return parts_of(path)[0]

    def choose(self, wanted: Path | str) -> None:
        """Remembers a model as the default. A file is used where it is, never copied."""
        path = self.find(wanted)
        self._remember([path, *(each for each in self._all_chosen() if each != path)])

    def delete(self, name: str) -> None:
        """Deletes a model, or an unfinished download of it. A file outside the models folder is only forgotten."""
        entry = self.entry(name)
        if entry.removal is None:
            if entry.path is None:
                raise QeraError(f'The model "{entry.name}" is not installed.')
            raise QeraError(f"{entry.path} is not in QERA's own folder, so it was left alone. Delete it there.")
        try:
            if entry.removal == "delete":
                self._erase(entry)
        except OSError as error:
            raise QeraError(
                f"{entry.title} could not be deleted: {error.strerror}. Close any program that uses it, and try again."
            ) from error
        if entry.path:
            self._remember([path for path in self._all_chosen() if path not in parts_of(entry.path)])

    def _erase(self, entry: ModelEntry) -> None:
        if (model := self._catalog.get(entry.name)) and self._downloads(model.name).exists():
            from qera_desktop.engine.models.download import discard

            discard(self._downloads(model.name))
        for path in parts_of(self.folder / model.file_name if model else entry.path or Path()):
            if model and model.is_folder and path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)

    def _downloads(self, name: str) -> Path:
        return self.folder / f"{name}.download"

    def _catalog_entry(self, model: CatalogModel, folders: list[Path], chosen: list[Path]) -> ModelEntry:
        places = [*(folder.absolute() / model.file_name for folder in folders), *chosen]
        path = next((path for path in places if path.name == model.file_name and _is_whole(model, path)), None)
        downloads, own = self._downloads(model.name), self.folder / model.file_name
        downloaded = 0 if path else model.arrived_in(downloads)
        lack = lack_of_memory(model.size)
        deletable = own.exists() or (downloads.exists() and not path)
        return ModelEntry(
            name=model.name,
            installed=path is not None,
            path=path,
            size=model.download_size if not path or model.is_folder else size_on_disk(path),
            title=model.title,
            description=model.description,
            use=model.use,
            try_out=model.try_out,
            downloaded=downloaded,
            problem=lack and f"{model.title} {lack}",
            removal="delete" if deletable else "forget" if path in chosen and path.parent not in folders else None,
        )

    def _file_entry(
        self, path: Path, origin: Origin, others: list[ModelEntry], chosen: list[Path], programs: list[Store]
    ) -> ModelEntry | None:
        flaw, title = flaw_of(path), readable_name(path)
        if flaw and flaw.kind == "other_job":
            return None
        program = next((store.program for store in programs if path.is_relative_to(store.folder)), None)
        taken = any(other.name.casefold() == title.casefold() for other in others)
        return ModelEntry(
            name=str(path) if taken else title,
            installed=True,
            path=path,
            size=sum(map(size_on_disk, parts_of(path))),
            title=title,
            description=f"From {program}" if program else "Your own file",
            origin=origin,
            problem=f"{_file_title(path)} {flaw.words}" if flaw else None,
            removal="delete" if path.parent == self.folder else "forget" if path in chosen else None,
        )

    def _entry(self, name: str) -> ModelEntry | None:
        # Other programs' folders are searched only for a name that nothing nearer has.
        for found in (False, True):
            entries = self.all(found)
            for entry in entries:
                if entry.name.casefold() == name.casefold().removesuffix(":latest"):
                    return entry
            for entry in entries:
                if entry.path and os.path.realpath(entry.path) == os.path.realpath(name):
                    return entry
            if os.path.isfile(name):  # noqa: PTH113  (any text may be asked for, and this never raises)
                return None
            for entry in entries:
                if entry.path and name in (entry.path.stem, entry.path.name):
                    return entry
        return None

    def _locate(self, wanted: Path | str) -> Path:
        if isinstance(wanted, str) and (entry := self._entry(wanted)):
            if entry.use != "answers":
                raise _not_for_answers(entry.title)
            if entry.path is None:
                raise NoModel(f'The model "{entry.name}" is not installed. Get it with: qera models get {entry.name}')
            return entry.path
        path = os.path.expanduser(wanted)  # noqa: PTH111
        if not os.path.exists(path):  # noqa: PTH110
            raise NoModel(f'There is no model or file called "{wanted}". `qera models` lists the models.')
        return Path(path).absolute()

    def _default(self) -> Path:
        if chosen := self._chosen():
            return chosen[0]
        for entry in sorted(self.all(found=False), key=lambda entry: entry.try_out):
            if entry.path and entry.use == "answers" and not entry.problem:
                return entry.path
        advice = self.advice()
        how = f" Get one with `qera models get {advice.name}`, or see the choices with `qera models`." if advice else ""
        raise NoModel(f"No model is installed.{how}")

    def _all_chosen(self) -> list[Path]:
        """Every file that has been chosen, the latest first. One on a disk that is unplugged keeps its place."""
        written = self._choices.read_bytes() if self._choices.is_file() else b""
        return [Path(os.fsdecode(path)) for path in written.split(b"\0") if path]

    def _chosen(self) -> list[Path]:
        return list(filter(os.path.isfile, self._all_chosen()))

    def _remember(self, paths: Iterable[Path]) -> None:
        if written := b"\0".join(map(os.fsencode, paths)):
            try:
                with atomic_write(self._choices) as draft:
                    draft.write_bytes(written)
            except OSError as error:
                raise QeraError(f"The choice could not be saved in {self.folder}: {error.strerror}.") from error
        else:
            self._choices.unlink(missing_ok=True)


def _is_whole(model: CatalogModel, path: Path) -> bool:
    """A file of the right name may still be being copied, or have been cut off."""
    if model.is_folder:
        return all(size_on_disk(path / file.name) == file.size for file in model.files)
    if not model.built_size:
        return size_on_disk(path) == model.download_size
    flaw = flaw_of(path)
    return flaw is None or flaw.kind != "broken"


def _first_there(path: Path) -> Path | None:
    """The file that stands for a model in a list, however many parts it has."""
    return next(filter(os.path.isfile, parts_of(path)), None)


def _file_title(path: Path) -> str:
    return path.name if readable_name(path) in path.name else readable_name(path)


def _not_for_answers(title: str) -> ModelError:
    return ModelError(f"{title} is a model for search, so it cannot answer questions. Choose another model.")


def _other_folders() -> list[Path]:
    if (listed := os.environ.get("QERA_MODEL_PATH")) is not None:
        return [Path(folder).expanduser().absolute() for folder in listed.split(os.pathsep) if folder]
    return [_PROJECT / "models"] if (_PROJECT / "pyproject.toml").is_file() else []


def _stores() -> list[Store]:
    return [] if "QERA_MODEL_PATH" in os.environ else stores()
