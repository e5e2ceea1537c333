"""Importing again: what the library holds keeps its ids, and only what is new is added."""

from collections.abc import Container

import msgspec
import numpy as np
from msgspec.structs import replace
from sqlite_utils import Database

from qera_desktop.library.browse import counts
from qera_desktop.library.ingest import revisions, time_shifts
from qera_desktop.library.ingest.dedupe import Match, alike, is_same_name, match, shares_a_time
from qera_desktop.library.ingest.fingerprints import CORRECTED, UNMATCHED, Fingerprints, staged_fingerprints, unpaired
from qera_desktop.library.ingest.staging import Numbers, Staged
from qera_desktop.library.ingest.table_diff import in_both, latest
from qera_desktop.records import Source

_WORTH_A_WARNING = 3
_RECORDS = {"chat": "messages", "table": "rows", "notes": "paragraphs"}


class Merge:
    """Compares a staged source with the library, and brings the records that both hold up to date."""

    def __init__(self, db: Database, staged: Staged, sources: list[Source], *, assumed: bool) -> None:
        self._db, self._assumed = db, assumed
        self.staged = staged
        self.ids = np.zeros(len(staged.rows), np.int64)
        """Each staged record's id in the library: 0 if it is new, and -1 if a later edition has dropped it."""
        self.closest: Match | None = None
        """A statement for the quarter overlaps each of the monthly ones. What is new joins the closest."""
        self.changed = False
        self.updated: set[int] = set()
        """The sources, the closest or not, in which a record's text or time has changed."""
        self.notes: list[str] = []
        self._moved = False
        self._twin: tuple[int, str] = (0, "")
        """Of the sources that stay apart, the one that holds most of its records: their number, and its name."""
        others, known = alike(db, staged, sources)
        revises = staged.source.edition is not None
        if overlapping := [source for source in others if known or revises or shares_a_time(db, source, staged)]:
            fingerprints = staged_fingerprints(db, staged)
            for source in overlapping:
                found = match(db, staged, fingerprints, source, known=known)
                if revises and not found.same and is_same_name(source.name, staged.source.name):
                    found = replace(found, same=revisions.shares_its_series(db, staged, source))
                self._take(fingerprints, found)
        if self.closest is None and not revises:
            any(self._try_other_times(*suspect) for suspect in time_shifts.suspects(db, staged, others))
        count, name = self._twin
        if count:
            self.notes.append(
                f"{count:,} of its {_RECORDS[staged.source.shape]} are also in “{name}”, which was kept apart, as "
                "too little shows that they are one source. If they are, a question about both counts them twice."
            )

    def revise(self) -> None:
        """Moves and removes old records as a later edition says. The new ones are in their places by now."""
        db, staged, found = self._db, self.staged, self.closest
        if found is None or revisions.is_outdated(db, staged, found.source):
            return
        if staged.source.edition is None and not self._moved:
            return
        self.changed = True
        if removed := revisions.revise(db, staged, found):
            self.notes.append(f"Records that have since been cancelled or rescheduled were removed: {removed:,}.")

    def interleave(self, fresh: Numbers) -> None:
        """Moves the appended records to where they belong among the old ones."""
        if self.closest is None:
            return
        staged, old, partners = self.staged, self.closest.old, self.closest.partners
        size, times = len(old.row), staged.times[fresh]
        paired = np.flatnonzero(partners != UNMATCHED)
        # Each follows the old record that it follows in its own export.
        anchors = np.full(len(fresh), size - 1)
        if len(paired):
            before = np.searchsorted(paired, fresh) - 1
            anchors = np.where(before >= 0, partners[paired[before]], partners[paired[0]] - 1)
            anchors[(fresh > paired[-1]) & (times > old.time.max())] = size - 1
        anchors[times < old.time.min()] = -1
        keys: list[Numbers] = [np.concatenate([np.arange(size), anchors])]
        if staged.source.order != "file":
            keys.append(np.concatenate([old.time, times]))
        if staged.source.order == "thread":
            ranks: dict[str | None, int] = {}
            query = "SELECT thread FROM main.records WHERE source = ? ORDER BY position"
            threads = self._db.execute(query, [self.closest.source.id])
            keys.append(np.fromiter((ranks.setdefault(thread, len(ranks)) for (thread,) in threads), np.int64))
        order = np.lexsort(keys)
        moved = np.flatnonzero(order != np.arange(len(order)))
        ids = np.concatenate([old.row, self.ids[fresh]])[order[moved]]
        moves = zip(map(int, moved), map(int, ids), strict=True)
        self._db.conn.executemany("UPDATE main.records SET position = ? WHERE id = ?", moves)

    def _take(self, new: Fingerprints, found: Match) -> None:
        paired = found.partners != UNMATCHED
        if not found.same:
            agree = self.staged.source.only_cells and not (in_both(new, found.old) & ~paired).any()
            if agree or found.shared >= _WORTH_A_WARNING:
                self._twin = max(self._twin, (found.shared, found.source.name))
            return
        if found.shifted:
            self.notes.append(
                "Its times differ from the earlier export's, as after a change of zone. Each stays as written."
            )
        self.ids[paired] = found.old.row[found.partners[paired]]
        if self.closest is None or paired.sum() > (self.closest.partners != UNMATCHED).sum():
            self.closest = found
        holds_every_row = self.staged.source.only_cells and found.shared == len(found.old.row)
        if revisions.is_outdated(self._db, self.staged, found.source):
            self.ids[revisions.superseded(self._db, self.staged, found)] = -1
        elif self.staged.source.edition is not None or latest(new) >= latest(found.old) or holds_every_row:
            self._update(new, found, np.flatnonzero(paired))
            if self.staged.source.only_cells:
                self._account_for_rows(new, found)
        elif self.staged.source.only_cells and (differing := paired.sum() - found.shared):
            self.notes.append(
                f"Rows that differ keep the values of “{found.source.name}”, which ends later: {differing:,}."
            )

    def _account_for_rows(self, new: Fingerprints, found: Match) -> None:
        paired = found.partners != UNMATCHED
        # A guess does not overrule how the same cells were read before.
        guessed = self._assumed & (new.content == found.old.content[found.partners])
        self._moved |= bool((paired & ~guessed & (new.time != found.old.time[found.partners])).any())
        if missing := (unpaired(len(found.old.row), found.partners) & in_both(found.old, new)).sum():
            self.notes.append(
                f"Rows of “{found.source.name}” that this file no longer has were kept, and still count: {missing:,}. "
                "To be rid of them, remove the source and import this file again."
            )

    def _try_other_times(self, source: Source, offset: int | None) -> bool:
        db, staged = self._db, self.staged
        db.execute("SAVEPOINT retiming")
        notes = (
            ["The earlier import had day and month the other way round, and was corrected."] if offset is None else []
        )
        if offset is None and (self._assumed or not time_shifts.swap_stored(db, source, staged)):
            staged = time_shifts.swap_staged(db, staged) or staged
            notes = ["Day and month were then changed to agree with the earlier import."]
        fingerprints = staged_fingerprints(db, staged)
        found = match(db, staged, fingerprints, source, known=False, offset=offset or 0)
        if found.same:
            self.staged, self.changed, self.notes, self._twin = staged, True, notes, (0, "")
            self.updated.add(source.id)
            self._take(fingerprints, found)
        else:
            db.execute("ROLLBACK TO retiming")
        db.execute("RELEASE retiming")
        return found.same

    def _update(self, new: Fingerprints, found: Match, paired: Numbers) -> None:
        """Takes over later reactions, edits and corrections."""
        db, old = self._db, found.old
        differing = paired[new.version[paired] != old.version[found.partners[paired]]]
        lost = {column.name for column in found.source.columns} - {c.name for c in self.staged.source.columns}
        reworded = 0
        for row, id in zip(map(int, new.row[differing]), map(int, old.row[found.partners[differing]]), strict=True):
            [(text, fields)] = db.execute("SELECT text, fields FROM stage.records WHERE rowid = ?", [row])
            [(old_text, old_fields)] = db.execute("SELECT text, fields FROM main.records WHERE id = ?", [id])
            if found.source.shape == "chat":
                text = _with_later_wording(old_text, text, msgspec.json.decode(fields or "{}"))
                [(fields,)] = db.execute("SELECT json_patch(?, ?)", [old_fields or "{}", fields or "{}"])
            else:
                if self._assumed and text == old_text.rpartition(CORRECTED)[2]:
                    continue
                text, fields = _corrected_row(
                    (old_text, old_fields), (text, fields), lost, self.staged.source.only_cells
                )
            db.execute("UPDATE main.records SET text = ?, fields = nullif(?, '{}') WHERE id = ?", [text, fields, id])
            self.changed = True
            if text != old_text:
                self.updated.add(found.source.id)
                reworded += 1
        if reworded:
            self.notes.append(f"Records in “{found.source.name}” that have since been changed: {reworded:,}.")
        if len(differing) and found is not self.closest:
            counts.recount(db, found.source.id, found.source.columns)


def _corrected_row(
    old: tuple[str, str | None], new: tuple[str, str | None], lost: Container[str], only_cells: bool
) -> tuple[str, str]:
    """The text and fields of a row that both exports hold. The old text stays, as saved answers may quote it.

    `lost` names the columns that the new export lacks.
    """
    was, now = (msgspec.json.decode(fields or "{}", type=dict[str, msgspec.Raw]) for _, fields in (old, new))
    fields = msgspec.json.encode(
        now | {name: value for name, value in was.items() if only_cells and name in lost}
    ).decode()
    text, present = new[0], old[0].rpartition(CORRECTED)[2]
    # An earlier copy of a note or log lacks what has been added since.
    if not only_cells and present.startswith((f"{text} ", f"{text}\n")):
        return old[0], old[1] or "{}"
    if text == present or (only_cells and was and msgspec.json.decode(fields) == msgspec.json.decode(old[1] or "")):
        return old[0], fields
    grown = text.startswith((f"{present} |" if only_cells else f"{present} ", f"{present}\n"))
    return old[0] + (text[len(present) :] if grown else CORRECTED + text), fields


def _with_later_wording(old: str, new: str, fields: Container[str]) -> str:
    """A message keeps its old words, which saved answers may quote. An edit or a caption follows them."""
    if old == new or old.endswith((f"\n{new}", f"\n[edited] {new}")) or "deleted" in fields or "media" in fields:
        return old
    if old.startswith(f"{new}\n") and "edited" not in fields:
        return old
    return new if new.startswith(old) else f"{old}\n{'[edited] ' if 'edited' in fields else ''}{new}"
