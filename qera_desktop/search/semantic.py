"""Search by meaning, with the catalog's model for it. Everything works without the model, and before its index."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from threading import Event, Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.errors import Stopped
from qera_desktop.library import Library
from qera_desktop.library.index.vectors import keys_of, save_vectors, saved_keys
from qera_desktop.library.index.words import WordIndex, editions
from qera_desktop.library.ingest.staging import Numbers

if TYPE_CHECKING:
    from qera_desktop.engine.ipc.encoder_client import EncoderProcess

Vector = NDArray[np.float32]

LARGEST_TABLE = 20_000
"""In rows. A longer one holds measurements rather than words, and is left out."""
_BATCH = 64
# All the model's vectors point much the same way. Only what sets one apart from such plain texts is kept.
_PLAIN_TEXTS = """Thanks, that sounds great!|I don't know yet|We went there last week and it was fun.
Can you send it to me?|What happened?|She said it costs too much|See you tomorrow at work|It doesn't work, any ideas?
How is the family?|I have been so busy lately.|ok|I love this one, it means a lot to me|Where should we eat?
They won the game|Ich komme später|¿Qué tal el viaje?|Il fait beau|Давай завтра|我到家了|お疲れさま"""
# Short texts are alike for being short, which a short query must not take for likeness in meaning.
_EMPTY_TEXTS = ("ok", "yes", "same", "haha", "no", "thanks", "hi", "asdf", "xkq zv", "user123: yep")


class _Loaded(NamedTuple):
    encoder: EncoderProcess
    centre: Vector
    emptiness: Vector


class SemanticSearch:
    def __init__(self, library: Library, models: InstalledModels) -> None:
        self._library, self._models = library, models
        self._loaded: _Loaded | None = None
        self._lock = Lock()

    @property
    def is_available(self) -> bool:
        return self._loaded is not None or self._model_file() is not None

    def direction(self, query: str) -> Vector:
        """Where the records that it is about lie, from the centre."""
        [direction], emptiness = self._from_centre([query]), self._load().emptiness
        sought: Vector = direction - (direction @ emptiness) * emptiness
        return sought

    def backlog(self) -> int:
        return sum(len(keys) for _, keys in self._missing())

    def index(self, on_progress: Callable[[int, int], None], stop: Event) -> None:
        missing, done = list(self._missing()), 0
        total = sum(len(keys) for _, keys in missing)
        for source, keys in missing:
            for end in range(len(keys), 0, -_BATCH):  # The latest records first.
                if stop.is_set():
                    raise Stopped
                batch = keys[max(0, end - _BATCH) : end]
                texts = {record.id: record.text for record in self._library.get((batch >> 16).tolist())}
                if not texts:  # Their source has been removed meanwhile.
                    break
                rows = {text: row for row, text in enumerate(dict.fromkeys(texts.values()))}
                bits = np.packbits(self._from_centre(list(rows)) > 0, axis=1)[[rows[text] for text in texts.values()]]
                with self._library.writing(stop) as db:
                    save_vectors(db, source, batch[np.isin(batch >> 16, list(texts))], bits)
                on_progress(done := done + len(batch), total)

    def close(self) -> None:
        with self._lock:
            if self._loaded:
                self._loaded.encoder.close()
            self._loaded = None

    def _from_centre(self, texts: Sequence[str]) -> Vector:
        loaded = self._load()
        return loaded.encoder.encode(texts) - loaded.centre

    def _missing(self) -> Iterator[tuple[int, Numbers]]:
        """Each source's records without a vector, the smallest source first."""
        if not self.is_available:
            return
        for source in sorted(self._library.sources(), key=lambda source: source.records):
            if source.shape != "table" or source.records <= LARGEST_TABLE:
                with self._library.snapshot() as db:
                    index, saved = WordIndex(db, editions(db, [source.id])), saved_keys(db, source.id)
                keys = keys_of(index, np.flatnonzero(~index.is_notice(slice(None)) & (index.entries["length"] > 0)))
                yield source.id, keys[~np.isin(keys, saved, assume_unique=True)]

    def _model_file(self) -> Path | None:
        return next((entry.path for entry in self._models.all(found=False) if entry.use == "search"), None)

    def _load(self) -> _Loaded:
        from qera_desktop.engine.ipc.encoder_client import EncoderProcess

        with self._lock:
            if self._loaded is None:
                if (path := self._model_file()) is None:  # It has just been deleted.
                    raise Stopped
                encoder = EncoderProcess(path)
                centre = encoder.encode(_PLAIN_TEXTS.replace("|", "\n").splitlines()).mean(axis=0)
                emptiness = encoder.encode(_EMPTY_TEXTS).mean(axis=0) - centre
                self._loaded = _Loaded(encoder, centre, emptiness / np.linalg.norm(emptiness))
            return self._loaded
