"""Invented material, and what anyone could find out from the files."""

import sqlite3
from array import array
from collections import Counter
from contextlib import closing
from datetime import datetime, timedelta
from threading import Event

from scratch_library import holding
from toy_models import TOKENS, _spell

from qera_desktop.library import Library
from qera_desktop.library.ingest.commit import import_transaction
from qera_desktop.library.ingest.staging import NewSource


def chat(senders, word, numbers):
    """A WhatsApp export, in which each message has the word and its own number."""
    began = datetime(2025, 1, 13)
    return "".join(
        f"{began + timedelta(minutes=n):%d/%m/%Y, %H:%M} - {senders[n % len(senders)]}: the {word} has number{n}\n"
        for n in numbers
    )


def traces(home, *words):
    """The files that hold a word in their name or bytes: in any letter case, as UTF-16 or as a toy model's tokens."""
    found = set()
    for path in home.rglob("*"):
        data = path.name.encode() + (path.read_bytes() if path.is_file() else b"")
        lowered = data.lower()
        for word in words:
            tokens = array("i", [TOKENS.index(letter) for letter in _spell(word)]).tobytes()
            if tokens in data or any(word.lower().encode(code) in lowered for code in ("utf-8", "utf-16-le")):
                found.add(str(path.relative_to(home)))
    return found


def open_to_others(*paths):
    return [(path.name, oct(path.stat().st_mode)) for path in paths if path.stat().st_mode & 0o077]


def contents(home):
    """Each source's texts and each conversation's answers, once the library has shown that it agrees with itself."""
    with closing(Library(home / "library.db")) as library, closing(sqlite3.connect(library.path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        records, sources = list(library.records()), library.sources()
        assert db.execute("SELECT count(*) FROM records").fetchone() == (len(records),)
        for source in sources:
            assert [r.position for r in records if r.source == source.id] == list(range(source.records))
        assert library.people() == Counter(record.sender for record in records)
        indexed = db.execute("SELECT source, sum(length(places)) / 4 FROM words GROUP BY 1")
        assert dict(indexed) == {s.id: sum(len(r.text.split()) for r in records if r.source == s.id) for s in sources}
        for record in records[:1] + records[-1:]:
            assert record in holding(library, record.text)
        answers = db.execute(
            "SELECT title, count(answer) FROM conversations AS c LEFT JOIN answers ON conversation = c.id GROUP BY c.id"
        )
        return {s.name: [r.text for r in records if r.source == s.id] for s in sources}, answers.fetchall()


def put(library, name, shape, records, columns=()):
    """Stores records as they are, which no file format would let through."""
    with import_transaction(library, Event()) as arriving:
        arriving.add(NewSource(name, "invented", shape, records, columns))
        return arriving.commit(assumed=False)[0].source
