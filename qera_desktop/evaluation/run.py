"""Answers each task in a scratch library that holds only its own material."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import date
from pathlib import Path
from threading import Event

from msgspec.structs import replace

from qera_desktop.engine.ipc.client import ModelProcess
from qera_desktop.engine.model import Model, Watch
from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.errors import QeraError
from qera_desktop.evaluation.answers_file import AnswersFile
from qera_desktop.evaluation.cache import CachedModel
from qera_desktop.evaluation.fingerprint import fingerprint, model_identity
from qera_desktop.evaluation.grading import evidence_records
from qera_desktop.evaluation.report import Report, rows_by_kind
from qera_desktop.evaluation.tasks import Material, Task, read_tasks
from qera_desktop.folders import default_home, models_folder, scratch_folder
from qera_desktop.library import Library
from qera_desktop.pipeline.context.access import Access
from qera_desktop.pipeline.results import Answer, Mode
from qera_desktop.records import Scope
from qera_desktop.search import Search
from qera_desktop.settings import read_settings

# Indexing so few records would only cost time.
_ALWAYS_READ_WHOLE = 200
_SNAPSHOT_BYTES = 4 << 30


def evaluate(
    tasks: Path,
    model: Model | Path | str | None,
    mode: Mode,
    out: Path,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    cache: Path | None = None,
) -> Report:
    """Writes a line a task to `out`, going on from the answers that an unchanged run left there.

    A name, a path or None is looked up among the user's models. A Model that is passed in stays open.
    The folder `cache` keeps the result of each of the model's calls, and snapshots of what it has read.
    """
    listed = read_tasks(tasks)
    with ExitStack() as stack:
        if model is None or isinstance(model, str | Path):
            path, use_gpu = InstalledModels(models_folder()).find(model), read_settings(default_home()).use_gpu
            snapshots = cache / "snapshots" if cache else None
            model = stack.enter_context(closing(ModelProcess(path, snapshots, _SNAPSHOT_BYTES, use_gpu)))
        identity = model_identity(model)
        cached = CachedModel(model, identity, cache) if cache else None
        model, today = cached or model, cached.first_day if cached else date.today()
        files = [file for task in listed for file in task.material.files]
        answers = AnswersFile(out, fingerprint([model.name, identity, mode, bool(cache)], tasks, files))
        resumed = len(answers.outcomes)
        on_progress(resumed, len(listed))
        batches = _by_material([task for task in listed if task.id not in answers.outcomes])
        if batches:
            model.window(Watch())  # A model that cannot load ends the run here, and not as a failure of every task.
        set_aside = answers.begin()
        for batch in batches:
            for task, answer, evidence, error in stack.enter_context(closing(_answer_batch(batch, model, mode, today))):
                answers.add(task, answer, evidence, error)
                on_progress(len(answers.outcomes), len(listed))
    answers.rewrite([task.id for task in listed])
    failures = {id: outcome.error for id, outcome in answers.outcomes.items() if outcome.error}
    rows = rows_by_kind(listed, answers.outcomes)
    return Report(rows, failures, resumed, set_aside, model.name, cached.hits if cached else 0)


def _by_material(tasks: Sequence[Task]) -> list[list[Task]]:
    """Tasks over the same material run one after another, so that it is imported and read once."""
    batches: dict[Material, list[Task]] = {}
    for task in tasks:
        batches.setdefault(task.material, []).append(task)
    return list(batches.values())


def _answer_batch(
    batch: Sequence[Task], model: Model, mode: Mode, today: date
) -> Generator[tuple[Task, Answer, set[int], str | None]]:
    """Yields each task with its answer, the records that it lists as evidence, and the reason if it failed."""
    with _scratch_library() as library, closing(Search(library, InstalledModels(models_folder()))) as search:
        refusal = _import(library, batch[0].material)
        if library.count() > _ALWAYS_READ_WHOLE:
            search.index()
        access = Access(library, search)
        for task in batch:
            answer, error = Answer(question=task.request, mode=mode, model=model.name), refusal
            evidence: set[int] = set()
            if not refusal:
                try:
                    evidence = evidence_records(task, library.records(Scope()))
                    answer = _answer(task, access, model, mode, today)
                except QeraError as failure:
                    error = str(failure)
            yield task, answer, evidence, error


@contextmanager
def _scratch_library() -> Iterator[Library]:
    with scratch_folder(default_home()) as folder, closing(Library(folder / "library.db")) as library:
        yield library


def _import(library: Library, material: Material) -> str | None:
    """Returns why some of the material could not be imported, if so."""
    from qera_desktop.importers import import_paths, import_text

    try:
        reports = [import_paths(library, list(material.files))] if material.files else []
        for number, text in enumerate(material.pasted, 1):
            reports.append(import_text(library, text, f"Pasted text {number}"))
    except QeraError as error:
        return str(error)
    return " ".join(f"{failure.name}: {failure.reason}" for report in reports for failure in report.failed) or None


def _answer(task: Task, access: Access, model: Model, mode: Mode, today: date) -> Answer:
    from qera_desktop.pipeline.run import answer_request

    earlier = [Answer(question=turn.words, answer=turn.reply, mode=mode, model=model.name) for turn in task.earlier]
    answer = answer_request(task.request, earlier, access, Scope(), model, mode, lambda event: None, Event(), today)
    return replace(answer, notices=task.notices + answer.notices)
