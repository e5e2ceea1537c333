"""Saved conversations. Each answer is kept whole, as JSON."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from qera_desktop.errors import QeraError
from qera_desktop.library import Library
from qera_desktop.library.erasure import erase_conversation
from qera_desktop.library.people.roster import Person, chosen_persons, lending_names
from qera_desktop.records import Scope

_TITLE_LENGTH = 80
_COPY = "Copy of "
_LEAD, _EXCERPT = 12, 100
"""How many characters an excerpt has before the word that was found, and in all."""
_MARKDOWN = re.compile(r" ?\[\d+\]|\*\*|`")
_TEXTS = "SELECT atom FROM json_tree(?) WHERE type = 'text' AND key IS NOT 'question'"


class Conversation(Struct, frozen=True):
    id: int
    title: str
    scope: Scope
    """The scope of its latest question."""
    updated: datetime


class Match(Conversation, frozen=True):
    turn: int | None
    """The question, counted from 0, that holds most of the words. None where the title alone holds them."""
    excerpt: str


class Conversations:
    def __init__(self, library: Library) -> None:
        self._library = library

    def all(self) -> list[Conversation]:
        """Newest first."""
        return self._select("1")

    def get(self, id: int) -> Conversation:
        for conversation in self._select("id = ?", [id]):
            return conversation
        raise QeraError(f"There is no conversation {id}.")

    def drawing_on(self, source_id: int) -> list[Conversation]:
        return self._select("id IN (SELECT conversation FROM conversation_sources WHERE source = ?)", [source_id])

    def search(self, text: str) -> list[Match]:
        """The conversations whose title, questions and answers hold every word, whatever its case and accents."""
        from qera_desktop.library.index.normalize import fold

        words, matches = fold(text).split(), []
        for each in self.all() if words or not text.strip() else ():
            title = fold(each.title)
            missing = {word for word in words if word not in title}
            turn, excerpt, most = None, "", 0
            for at, said in enumerate(self._said(each.id)):
                plain = fold(said)
                found = [word for word in words if word in plain]
                missing.difference_update(found)
                if len(found) > most:
                    turn, excerpt, most = at, _around(said, plain.index(found[0])), len(found)
            if not missing:
                matches.append(Match(each.id, each.title, each.scope, each.updated, turn, excerpt))
        return matches

    def add(
        self,
        id: int | None,
        question: str,
        scope: Scope,
        source_ids: Iterable[int],
        answer_json: str,
        persons: Iterable[Person] = (),
    ) -> int:
        """Appends an answer. Without an id it starts a conversation, titled by the question.

        `persons` are the `chosen_persons` from when the answer began.
        """
        state = [msgspec.json.encode(scope).decode(), _now()]
        sources = tuple(source_ids)
        with self._library.writing() as db:
            said = "\n".join(text for (text,) in db.execute(_TEXTS, [answer_json]))
            sources += tuple(lending_names({*persons, *chosen_persons(self._library)}, said, sources))
            # The answer quotes its sources, so saving it would undo part of an erasure.
            if len(self._library.sources(Scope(sources))) < len(set(sources)):
                raise QeraError("A source was removed during the answer, so the answer was not saved.")
            if id is None:
                insert = "INSERT INTO conversations (title, scope, updated) VALUES (?, ?, ?)"
                id = db.execute(insert, [_title(question), *state]).lastrowid or 0
            else:
                db.execute("UPDATE conversations SET scope = ?, updated = ? WHERE id = ?", [*state, self.get(id).id])
            db.execute(
                "INSERT INTO answers (conversation, answer, scope) VALUES (?, ?, ?)", [id, answer_json, state[0]]
            )
            db.conn.executemany("INSERT OR IGNORE INTO conversation_sources VALUES (?, ?)", [(id, s) for s in sources])
        return id

    def answers(self, id: int) -> list[str]:
        """Oldest first."""
        return [answer for answer, _ in self.turns(id)]

    def turns(self, id: int) -> list[tuple[str, Scope]]:
        """Each answer with the scope that its question had, oldest first."""
        query = "SELECT answer, scope FROM answers WHERE conversation = ? ORDER BY id"
        with self._library.reading() as db:
            latest = self.get(id).scope
            return [(answer, _scope(scope) if scope else latest) for answer, scope in db.execute(query, [id])]

    def copy(self, id: int, turns: int) -> int:
        """Starts a conversation with the first `turns` answers of another. It is erased with the same sources."""
        with self._library.writing() as db:
            title, saved = self.get(id).title, self.turns(id)
            if not 1 <= turns <= len(saved):
                raise QeraError(f"Conversation {id} has no answer {turns}.")
            copy = db.execute(
                "INSERT INTO conversations (title, scope, updated) VALUES (?, ?, ?)",
                [_COPY + title.removeprefix(_COPY), msgspec.json.encode(saved[turns - 1][1]).decode(), _now()],
            ).lastrowid
            db.execute(
                """INSERT INTO answers (conversation, answer, scope)
                   SELECT ?, answer, scope FROM answers WHERE conversation = ? ORDER BY id LIMIT ?""",
                [copy, id, turns],
            )
            db.execute(
                "INSERT INTO conversation_sources SELECT ?, source FROM conversation_sources WHERE conversation = ?",
                [copy, id],
            )
        return copy or 0

    def rename(self, id: int, title: str) -> None:
        if not title.strip():
            raise QeraError("A conversation needs a title.")
        with self._library.writing() as db:
            db.execute("UPDATE conversations SET title = ? WHERE id = ?", [title.strip(), self.get(id).id])

    def delete(self, id: int) -> None:
        erase_conversation(self._library, self.get(id).id)

    def _said(self, id: int) -> Iterator[str]:
        query = """SELECT json_extract(answer, '$.question'), json_extract(answer, '$.answer')
                   FROM answers WHERE conversation = ? ORDER BY id"""
        with self._library.reading() as db:
            rows = db.execute(query, [id]).fetchall()
        return (f"{question or ''} {_MARKDOWN.sub('', answer or '')}" for question, answer in rows)

    def _select(self, where: str, params: Sequence[int] = ()) -> list[Conversation]:
        query = f"SELECT id, title, scope, updated FROM conversations WHERE {where} ORDER BY updated DESC, id DESC"
        with self._library.reading() as db:
            return [
                Conversation(id, title, _scope(scope), datetime.fromisoformat(at).astimezone())
                for id, title, scope, at in db.execute(query, params)
            ]


def _scope(stored: str) -> Scope:
    return msgspec.json.decode(stored, type=Scope)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def _around(text: str, plain_position: int) -> str:
    from qera_desktop.library.index.normalize import fold

    # Folding changes a text's length, so the place is sought in the text as it was written.
    at = bisect_left(range(len(text)), plain_position, key=lambda end: len(fold(text[:end])))
    start = text.find(" ", at - _LEAD, at) + 1 or at if at > _LEAD else 0
    before, after = "…" if start else "", "…" if start + _EXCERPT < len(text) else ""
    return before + " ".join(text[start : start + _EXCERPT].split()) + after


def _title(question: str) -> str:
    line = " ".join(question.split())
    return line if len(line) <= _TITLE_LENGTH else line[: _TITLE_LENGTH - 1].rstrip() + "…"
