"""Exports that revise earlier ones: meetings move, and Spotify's extended history refines its basic one."""

import numpy as np
from sqlite_utils import Database

from qera_desktop.library.ingest.dedupe import Match
from qera_desktop.library.ingest.fingerprints import UNMATCHED
from qera_desktop.library.ingest.staging import Numbers, Staged, as_json
from qera_desktop.records import Source

_STORED = "SELECT own_id, text FROM main.records WHERE source = ?"


def is_outdated(db: Database, staged: Staged, source: Source) -> bool:
    [(held,)] = db.execute("SELECT edition FROM sources WHERE id = ?", [source.id])
    return held is not None and staged.source.edition is not None and staged.source.edition < held


def shares_its_series(db: Database, staged: Staged, source: Source) -> bool:
    """Whether most series of the smaller export are in the other. That holds even where every time has changed."""
    query = "SELECT own_id, text FROM json_each(?) CROSS JOIN stage.records AS r ON r.rowid = value"
    old, new = (
        {(_series(own_id), text.partition("\n")[0]) for own_id, text in rows if own_id}
        for rows in (db.execute(_STORED, [source.id]), db.execute(query, [as_json(staged.rows)]))
    )
    return len(old & new) * 2 > min(len(old), len(new))


def superseded(db: Database, staged: Staged, found: Match) -> Numbers:
    """Of an outdated export: the indexes of the records that their series no longer has."""
    held = {_series(own_id) for own_id, _ in db.execute(_STORED, [found.source.id])}
    held.intersection_update(staged.source.whole_series)
    unpaired = np.flatnonzero(found.partners == UNMATCHED)
    query = "SELECT own_id FROM json_each(?) CROSS JOIN stage.records AS r ON r.rowid = value"
    ids = db.execute(query, [as_json(staged.rows[unpaired])])
    return np.compress([_series(own_id) in held for (own_id,) in ids], unpaired)


def revise(db: Database, staged: Staged, found: Match) -> int:
    """Takes over a later export's times, and removes what its series no longer have. Returns how many were removed."""
    source, old = found.source, found.old
    paired = np.flatnonzero(found.partners != UNMATCHED)
    moved = paired[staged.times[paired] != old.time[found.partners[paired]]]
    db.conn.executemany(
        "UPDATE main.records SET (time, absolute) = (SELECT time, absolute FROM stage.records WHERE rowid = ?) "
        "WHERE id = ?",
        zip(map(int, staged.rows[moved]), map(int, old.row[found.partners[moved]]), strict=True),
    )
    query = "SELECT id, own_id FROM main.records WHERE id IN (SELECT value FROM json_each(?))"
    unpaired = db.execute(query, [as_json(np.delete(old.row, found.partners[paired]))])
    gone = [(id,) for id, own_id in unpaired if _series(own_id) in staged.source.whole_series]
    db.conn.executemany("DELETE FROM main.records WHERE id = ?", gone)
    db.execute("UPDATE sources SET records = records - ? WHERE id = ?", [len(gone), source.id])
    if gone or len(moved):
        query = "SELECT id FROM main.records WHERE source = ? ORDER BY time NULLS LAST, position"
        in_order = [id for (id,) in db.execute(query, [source.id])]
        db.conn.executemany("UPDATE main.records SET position = ? WHERE id = ?", enumerate(in_order))
    return len(gone)


def _series(own_id: str | None) -> str:
    return (own_id or "").partition("\n")[0]
