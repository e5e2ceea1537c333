"""Who is who. Records keep their senders as written, so every change here can be undone."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct
from sqlite_utils import Database

from qera_desktop.errors import QeraError
from qera_desktop.library.db.connection import Storage
from qera_desktop.library.people.similar_names import alike, as_typed, name_words, phone_number, same_number
from qera_desktop.records import People

LONGEST_NAME = 200

_MOST_NAMED = 6
_OWNERS = {"chatgpt": ("user",), "claude": ("human",), "irc": ()}
# As `is_me`, in place of 1: the sender that the user pointed at, who stays the user if the person is separated.
_POINTED_AT = 2


class Sender(Struct, frozen=True):
    name: str
    """As the records have it."""
    records: int
    sources: tuple[int, ...]
    is_owner: bool = False
    """An export's stand-in, such as "Me", for whoever made it."""


class Person(Struct, frozen=True):
    name: str
    is_me: bool
    records: int
    """Notices aside."""
    senders: tuple[Sender, ...]
    """Whoever wrote most comes first."""
    sources: tuple[str, ...]
    """By name."""

    @property
    def other_names(self) -> list[str]:
        return [sender.name for sender in self.senders if sender.name != self.name]


class Suggestion(Struct, frozen=True):
    names: tuple[str, ...]
    """Persons who may be one. A single name may be the user's."""
    reason: str


def who_is_who(storage: Storage) -> People:
    with storage.reading() as db:
        return _who_is_who(db)


def is_owner(sender: str, format: str) -> bool:
    """Whether a source of that format calls whoever exported it so. On IRC, anyone may take the nick "me"."""
    return sender.casefold() in _OWNERS.get(format, ("me", "you"))


def forget_senders(db: Database, source: int) -> None:
    """Drops the names that only this source has. For the transaction that erases it, while its counts are there."""
    left = _persons(db, without=source)
    before = {person.name: person for person in _persons(db)}
    marks = _marks(db)
    db.execute("DELETE FROM people")
    for person in (person for person in left if person.is_me or person.other_names):
        staying = [sender.name for sender in person.senders]
        gone = {sender.name for sender in before[person.name].senders} - set(staying)
        erased = person.name in gone or (_words(gone) - _words(staying)) & _words([person.name])
        _store(db, _best_name(person.senders) if erased else person.name, staying, marks, person.is_me)


def chosen_persons(storage: Storage) -> list[Person]:
    """Those whom the user has joined, renamed or marked as themselves."""
    with storage.reading() as db:
        persons = _persons(db) if db.execute("SELECT 1 FROM people").fetchone() else []
    return [person for person in persons if person.is_me or person.other_names]


def lending_names(persons: Iterable[Person], text: str, sources: Collection[int]) -> set[int]:
    """The other sources whose senders' names have got into a text about these, by way of a joined person or "me"."""
    lenders: set[int] = set()
    for person in persons:
        here = [sender.name for sender in person.senders if any(id in sources for id in sender.sources)]
        for sender in person.senders if here or person.is_me else ():
            # Prompts shorten a name to its first word. A later one in lower case, as in "Ana from work", is no name.
            first, *later = re.findall(r"[^\W\d_]{2,}", sender.name) or [sender.name]
            parts = {first, *(word for word in later if not word.islower())}
            parts |= {word for word in person.name.split() if _words([word]) & _words(parts)}
            lent = [sender.name, *(part for part in parts if _words([part]) - _words(here))]
            is_there = re.search(rf"(?<!\w)(?:{'|'.join(map(re.escape, lent))})(?!\w)", text)
            if is_there and sender.name not in here and not sender.is_owner:
                lenders.update(sender.sources)
    return lenders


class Roster:
    """The persons who write in the library. Any of a person's names finds them, however it is typed."""

    def __init__(self, library: Storage) -> None:
        self._library = library

    def all(self) -> list[Person]:
        """The user first, and then whoever wrote most."""
        with self._library.reading() as db:
            return _persons(db)

    def find(self, name: str) -> Person:
        return _find(_by_name(self.all()), name)[0]

    def set_me(self, name: str) -> Person:
        with self._library.writing() as db:
            person, senders = _find(_by_name(_persons(db)), name)
            _clear_me(db)
            marks = {sender.name: _POINTED_AT for sender in senders[:1]}
            _store(db, person.name, [sender.name for sender in person.senders], marks, is_me=True)
        return self.find(person.name)

    def clear_me(self) -> None:
        with self._library.writing() as db:
            _clear_me(db)

    def join(self, names: Sequence[str], name: str | None = None) -> Person:
        """Makes one person of several, under `name` or else the fullest of their names."""
        with self._library.writing() as db:
            known = _by_name(_persons(db))
            joined = list(dict.fromkeys(_find(known, each)[0] for each in names))
            if len(joined) < (2 if name is None else 1):
                raise QeraError(
                    f'"{joined[0].name}" is one person already.' if names[1:] else "Name two or more people."
                )
            name = joint_name(joined) if name is None else _free_name(name, known, joined)
            senders = [sender.name for person in joined for sender in person.senders]
            _store(db, name, senders, _marks(db), any(person.is_me for person in joined))
        return self.find(name)

    def rename(self, person: str, name: str) -> Person:
        return self.join([person], name)

    def separate(self, name: str, entirely: bool = False) -> list[Person]:
        """Makes a sender a person of their own again, and returns the persons that result.

        With `entirely`, or for a name that the user gave, all of the person's senders part.
        """
        with self._library.writing() as db:
            person, leaving = _find(_by_name(_persons(db)), name)
            if not person.other_names:
                raise QeraError(f'"{person.name}" is not joined to anyone.')
            staying = [] if entirely or not leaving else [s for s in person.senders if s not in leaving]
            parts = {sender.name: [sender.name] for sender in person.senders if sender not in staying}
            # The last sender left takes back their own name: the joint one may have been the other's.
            kept = (
                person.name if len(staying) > 1 and person.name not in parts else _best_name(staying or person.senders)
            )
            parts |= {kept: [sender.name for sender in staying]} if staying else {}
            marks = _marks(db)
            me = next((part for part, senders in parts.items() if _POINTED_AT in map(marks.get, senders)), kept)
            for part, senders in parts.items():
                _store(db, part, senders, marks, person.is_me and part == me)
        return [person for person in self.all() if person.name in parts]

    def suggestions(self) -> list[Suggestion]:
        """Likely joins, the surest first. None is ever applied unasked."""
        persons = self.all()
        owners = [p.name for p in persons if not p.is_me and any(sender.is_owner for sender in p.senders)]
        me = [person.name for person in persons if person.is_me]
        found = {
            frozenset([*me, owner]): Suggestion((*me, owner), "An export's name for whoever made it")
            for owner in owners
        }
        names = {sender.name: person.name for person in persons for sender in person.senders}
        for senders, reason in alike({s.name: set(s.sources) for p in persons for s in p.senders if not s.is_owner}):
            if len(several := tuple(dict.fromkeys(names[sender] for sender in senders))) > 1:
                found.setdefault(frozenset(several), Suggestion(several, reason))
        return list(found.values())


def joint_name(persons: Sequence[Person]) -> str:
    """A name that the user has given, or else the senders' best."""
    given = (person.name for person in persons if len(person.other_names) == len(person.senders))
    return next(given, None) or _best_name([sender for person in persons for sender in person.senders])


def _best_name(senders: Iterable[Sender]) -> str:
    """A full name before a first name, and that before a handle, a number or "Me"."""

    def merit(sender: Sender) -> tuple[bool, bool, int, bool]:
        capitalised = sum(word.istitle() and word.replace("-", "").isalpha() for word in sender.name.split())
        return not sender.is_owner, not phone_number(sender.name), min(capitalised, 2), "@" not in sender.name

    return max(senders, key=merit).name


def _who_is_who(db: Database) -> People:
    rows = db.execute("SELECT sender, person, is_me FROM people").fetchall()
    return People(
        {sender: person for sender, person, _ in rows}, next((person for _, person, is_me in rows if is_me), None)
    )


def _marks(db: Database) -> dict[str, int]:
    return dict(db.execute("SELECT sender, is_me FROM people"))


def _persons(db: Database, without: int = 0) -> list[Person]:
    people = _who_is_who(db)
    written: dict[str, Counter[int]] = defaultdict(Counter)
    sources, owners = {}, set()
    query = """SELECT value, source, counts.records, name, format FROM counts JOIN sources ON id = source
               WHERE facet = 'sender' AND source != ? ORDER BY source"""
    for sender, source, records, source_name, format in db.execute(query, [without]):
        written[sender][source] += records
        sources[source] = source_name
        if is_owner(sender, format):
            owners.add(sender)
    senders: dict[str, list[Sender]] = defaultdict(list)
    for name, counts in sorted(written.items(), key=lambda item: (-item[1].total(), item[0])):
        senders[people.name(name)].append(Sender(name, counts.total(), tuple(counts), name in owners))
    persons = [
        Person(
            name,
            name == people.me,
            sum(sender.records for sender in own),
            tuple(own),
            tuple(sources[id] for id in sorted({id for sender in own for id in sender.sources})),
        )
        for name, own in senders.items()
    ]
    return sorted(persons, key=lambda person: (not person.is_me, -person.records, person.name))


def _clear_me(db: Database) -> None:
    db.execute("UPDATE people SET is_me = 0")
    db.execute(
        "DELETE FROM people WHERE sender = person AND person NOT IN (SELECT person FROM people WHERE sender != person)"
    )


def _store(db: Database, name: str, senders: Sequence[str], marks: dict[str, int], is_me: bool) -> None:
    db.execute("DELETE FROM people WHERE person = ?1 OR sender = ?1", [name])
    db.conn.executemany("DELETE FROM people WHERE sender = ?", [(sender,) for sender in senders])
    if is_me or list(senders) != [name]:
        rows = [(sender, name, (marks.get(sender) or 1) if is_me else 0) for sender in senders]
        db.conn.executemany("INSERT INTO people VALUES (?, ?, ?)", rows)


def _by_name(persons: Iterable[Person]) -> dict[str, Person]:
    return {name: person for person in persons for name in (person.name, *person.other_names)}


def _find(known: dict[str, Person], name: str) -> tuple[Person, list[Sender]]:
    """The person, and those of their senders that the name stands for."""
    typed, number = as_typed(name), phone_number(name)

    def is_meant(each: str) -> bool:
        return as_typed(each) == typed or (number is not None and same_number(number, phone_number(each)))

    names = [name] if name in known else list(filter(is_meant, known))
    if not names:
        near = [each for each in known if typed and typed in as_typed(each)]
        hint = f" Did you mean {_either(near)}?" if near else ""
        raise QeraError(f'Nobody in the library is called "{name}".{hint}')
    person = known[names[0]]
    if any(known[each] is not person for each in names):
        raise QeraError(f'"{name}" could be {_either(names)}. Write it exactly as one of them.')
    return person, [sender for sender in person.senders if sender.name in names]


def _free_name(name: str, known: dict[str, Person], own: Sequence[Person]) -> str:
    """Tallies tell persons apart by name, whatever its letter case."""
    name = " ".join(name.split())
    if not as_typed(name) or len(name) > LONGEST_NAME:
        raise QeraError(f"A person needs a name, of at most {LONGEST_NAME} characters.")
    others = (person for each, person in known.items() if each.casefold() == name.casefold() and person not in own)
    if known.get(name) not in own and (other := next(others, None)):
        raise QeraError(f'"{name}" is somebody else\'s name. Choose another, or join "{other.name}" too.')
    return name


def _words(names: Iterable[str]) -> set[str]:
    return {word for name in names for word in name_words(name)}


def _either(names: Sequence[str]) -> str:
    named = " or ".join(f'"{name}"' for name in names[:_MOST_NAMED])
    return f"{named} or another" if len(names) > _MOST_NAMED else named
