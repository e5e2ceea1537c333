"""How far the latest readings of a whole scope have come, so that they can go on after a stop or a crash."""

from qera_desktop.library import Library
from qera_desktop.records import Scope

_KEPT = 20


def load(library: Library, key: str) -> str | None:
    with library.reading() as db:
        return next((state for (state,) in db.execute("SELECT state FROM passes WHERE key = ?", [key])), None)


def save(library: Library, key: str, state: str, sources: tuple[int, ...]) -> None:
    with library.writing() as db:
        # The state holds notes on its sources, so saving it would undo part of an erasure.
        if len(library.sources(Scope(sources))) == len(sources):
            db.execute("REPLACE INTO passes VALUES (?, ?)", [key, state])
            db.execute(
                "DELETE FROM passes WHERE rowid NOT IN (SELECT rowid FROM passes ORDER BY 1 DESC LIMIT ?)", [_KEPT]
            )
