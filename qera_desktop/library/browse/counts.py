"""How often each sender, thread and text value occurs. An import stores the counts, so that asking costs no scan."""

from collections import Counter
from collections.abc import Iterable, Mapping

from sqlite_utils import Database

from qera_desktop.library.db.sql import Sql, field_sql, scope_sql
from qera_desktop.records import Column, Scope

KEPT_VALUES = 5000
"""How many of a column's most frequent values are stored."""

Known = Mapping[str, Mapping[str | None, int]]

_FIELD = "field:"


def people(db: Database, scope: Scope) -> dict[str, int]:
    """A person's senders count together."""
    names = dict(db.execute("SELECT sender, person FROM people"))
    found: Counter[str] = Counter()
    for sender, count in _counts(db, scope, "sender", -1).items():
        found[names.get(sender, sender)] += count
    return dict(sorted(found.items(), key=lambda item: (-item[1], item[0])))


def senders(db: Database) -> dict[int, list[str]]:
    """As written, for each source that has any. Whoever wrote most comes first."""
    found: dict[int, list[str]] = {}
    for source, sender in db.execute(
        "SELECT source, value FROM counts WHERE facet = 'sender' ORDER BY records DESC, 2"
    ):
        found.setdefault(source, []).append(sender)
    return found


def threads(db: Database, scope: Scope) -> dict[str, int]:
    return _counts(db, scope, "thread", -1)


def values(db: Database, scope: Scope, column: str, limit: int) -> dict[str, int]:
    facet = _FIELD + column
    stored = db.execute("SELECT count(*) FROM counts WHERE facet = ? GROUP BY source", [facet]).fetchall()
    cut_short = (KEPT_VALUES,) in stored
    if not stored or (cut_short and limit > KEPT_VALUES):
        return _scan(db, scope, facet, limit)
    return _counts(db, scope, facet, limit)


def recount(db: Database, source: int, columns: Iterable[Column], known: Known | None = None) -> None:
    """`known` holds whichever of the source's counts the caller already has."""
    db.execute("DELETE FROM counts WHERE source = ?", [source])
    facets = {"sender": -1, "thread": -1} | {_FIELD + c.name: KEPT_VALUES for c in columns if c.type == "text"}
    for facet, limit in facets.items():
        found = known[facet] if known and facet in known else _scan(db, Scope((source,)), facet, limit)
        rows = [(facet, source, value, count) for value, count in found.items() if value is not None]
        db.conn.executemany("INSERT INTO counts VALUES (?, ?, ?, ?)", rows)


def _counts(db: Database, scope: Scope, facet: str, limit: int) -> dict[str, int]:
    if scope.is_narrowed:
        return _scan(db, scope, facet, limit)
    where, params = scope_sql(scope)
    query = f"SELECT value, sum(records) FROM counts WHERE facet = ? AND {where} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?"
    return dict(db.execute(query, [facet, *params, limit]))


def _scan(db: Database, scope: Scope, facet: str, limit: int) -> dict[str, int]:
    value, names = field_sql(facet.removeprefix(_FIELD)) if facet.startswith(_FIELD) else Sql(facet)
    where, params = scope_sql(scope)
    if facet == "sender":
        where += " AND kind != 'system'"
    query = f"""SELECT CAST({value} AS TEXT) AS found, count(*) FROM records WHERE {where} AND found IS NOT NULL
                GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?"""
    return dict(db.execute(query, [*names, *params, limit]))
