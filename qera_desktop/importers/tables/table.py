"""From rows of cells to a source with typed columns."""

from collections.abc import Iterator
from datetime import UTC, datetime, time
from functools import cache, lru_cache, partial
from itertools import chain, count, islice
from math import inf
from typing import Any

from qera_desktop.importers.archives.limits import checked_name
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.tables import amounts, debit_credit, headers, known_apps, repeated_dates, split_columns
from qera_desktop.importers.tables.body import even_rows, trimmed
from qera_desktop.importers.tables.chats import as_messages, chat_roles
from qera_desktop.importers.tables.clock_columns import pair_clocks
from qera_desktop.importers.tables.columns import DITTO_MARKS, Field, counted_time, decide_type
from qera_desktop.importers.tables.layout import Layout, Row, Rows, find_layout, kind_of, stacked_tables
from qera_desktop.importers.tables.summaries import SummaryRows
from qera_desktop.importers.values.dates import Dates
from qera_desktop.importers.values.numbers import NumberCell, shown_mark
from qera_desktop.importers.values.times import read_clock
from qera_desktop.library.ingest.staging import Order, batches
from qera_desktop.records import Column
from qera_desktop.text.plurals import counted

CELL_SEPARATOR = " | "

_SAMPLE = 500
_ENOUGH_CELLS = 20
_HEAD_ROWS = 200
_FOOT_ROWS = 5
_read_clock = lru_cache(100_000)(read_clock)


def grid_sources(job: Job, file: File, name: str, format: str, rows: Rows) -> Iterator[NewSource]:
    """For a sheet as people make them, where the header has to be found."""
    for title, table in stacked_tables(rows):
        yield Table(job, file, table, find_layout(table)).source(f"{name}: {title}" if title else name, format)


class Table:
    """`usual_mark` is the format's decimal mark, where it has one."""

    def __init__(self, job: Job, file: File, rows: Rows, layout: Layout, usual_mark: str | None = None) -> None:
        self._job, self._rows, self._layout = job, rows, layout
        for place, cells in layout.above:
            job.skip(place, f"It stands above the table: {' '.join(' '.join(cells).split())[:80]}")
        self._fields, first_rows = self._survey()
        if self._fields and layout.header is None:
            job.note("It has no header, so its columns are numbered.")
        for field in self._fields:
            decide_type(field)
        self._clocks = pair_clocks(self._fields, job, file)
        amounts.find_balances(self._fields, first_rows)
        numbers = [field for field in self._fields if field.type == "number"]
        table_mark = cache(lambda: shown_mark(chain.from_iterable(field.cells() for field in numbers)) or usual_mark)
        for field in self._fields:
            if field.type == "number":
                amounts.prepare_numbers(field, job, file, table_mark)
            elif field.type == "duration":
                amounts.prepare_durations(field, job, file)
        self._own_units = [field for field in self._fields if field.unit_field]
        amounts.link_unit_columns(self._fields)
        self._in_utc = known_apps.is_strava(self._fields)
        if self._in_utc:
            self._mend = known_apps.adjust_strava(self._fields, job)
        else:
            self._mend = debit_credit.sign_amounts(self._fields, job, file)
        known_apps.adjust_fitbit(self._fields)
        dated = [field for field in self._fields if field.type == "date"]
        self._when = min(dated, key=_unlikeliness_as_time, default=None)
        texts = lambda: chain.from_iterable(field.cells() for field in dated if not field.counts_time)  # noqa: E731
        dates = Dates(job, file, texts, usual=known_apps.usual_date_order(layout.header or []))
        for field in dated:
            field.read = lru_cache(4096)(counted_time if field.counts_time else dates.read)
        self._date_parts = [] if dated else split_columns.date_parts(self._fields)
        self._parts_clock = split_columns.clock_beside(self._date_parts, self._fields)
        if not (dated or self._date_parts) and (
            undated := [field for field in self._fields if headers.DAY.matches(field.name)]
        ):
            job.note(f"“{undated[0].name}” holds no whole dates (“{undated[0].sample[0]}”), so the rows have no time.")
        self._as_above = DITTO_MARKS | {""} if self._blanks_repeat(first_rows, file) else DITTO_MARKS
        self._fill_dates = repeated_dates.filling(self._as_above)

    def source(self, name: str, format: str) -> NewSource:
        columns = [field.to_column() for field in self._fields]
        columns += [Column(str(field.unit_field), "text") for field in self._own_units]
        order: Order = "time" if self._when or self._date_parts else "file"
        roles = chat_roles(self._fields)
        if not roles:
            return NewSource(name, format, "table", self._records(), columns, order=order, only_cells=True)
        for field in roles.values():
            field.read = None
            columns.remove(field.to_column())
        return NewSource(name, format, "chat", as_messages(self._records(), roles), columns, order=order)

    def _survey(self) -> tuple[list[Field], list[list[str]]]:
        """The columns that hold anything, and the first rows. Reads on only while some column is nearly empty."""
        samples: list[list[str]] = [[] for _ in range(self._layout.width)]
        first_rows: list[list[str]] = []
        for batch in _batches(even_rows(self._rows, self._layout)):
            first_rows = first_rows or [list(map(trimmed, cells)) for _, cells in batch[:_HEAD_ROWS]]
            for index, sample in enumerate(samples):
                if len(sample) < _ENOUGH_CELLS:
                    sample += islice(filter(None, (trimmed(cells[index]) for _, cells in batch)), _SAMPLE)
            if all(len(sample) >= _ENOUGH_CELLS for sample in samples):
                break
        fields: dict[str, Field] = {}
        header = (self._layout.header or []) + [""] * len(samples)
        for index, sample in enumerate(samples):
            if sample:
                written = checked_name(header[index]).replace("（", " (").replace("）", ")")
                wanted = " ".join(written.split()) or f"Column {index + 1}"
                name = next(n for n in chain([wanted], (f"{wanted} ({n})" for n in count(2))) if n not in fields)
                fields[name] = Field(name, index, sample, partial(self._cells, index))
        return list(fields.values()), first_rows

    def _cells(self, index: int) -> Iterator[str]:
        return filter(None, (trimmed(cells[index]) for _, cells in even_rows(self._rows, self._layout)))

    def _blanks_repeat(self, rows: list[list[str]], file: File) -> bool:
        if not (when := self._when) or all(row[when.index] for row in rows):
            return False
        why_not_data = SummaryRows(self._fields, (("", row) for row in rows), when, gaps=True).reason
        data = [
            row
            for number, row in enumerate(rows)
            if not why_not_data(number, row, dated=kind_of(row[when.index]) not in ("", "text"), at_foot=False)
        ]
        return repeated_dates.blanks_repeat(when, data, self._job, file)

    def _records(self) -> Iterator[NewRecord]:
        """Rows are read a batch and a column at a time, which keeps most of the work out of Python's loop."""
        pending = _batches(even_rows(self._rows, self._layout, self._job))
        when, as_above = self._when, self._as_above
        gaps = "" in as_above or bool(when and not as_above.isdisjoint(when.sample))
        dates = when or next(iter(self._date_parts), None)
        summaries = SummaryRows(self._fields, even_rows(self._rows, self._layout), dates, gaps=gaps)
        undated, first_undated, any_carried = 0, "", False
        batch, start = next(pending, []), 0
        while batch:
            following = next(pending, [])
            foot = start + len(batch) + len(following) - _FOOT_ROWS if len(following) < _FOOT_ROWS else inf
            for number, (record, (_, cells)) in enumerate(zip(self._read_batch(batch), batch, strict=True), start):
                carried = when is not None and cells[when.index].strip() in as_above
                dated = record.time is not None and not carried
                # Subtotals with a date begin near the top, so a long table without them is not searched.
                if not (dated and start and number < foot) or summaries.totals:
                    if reason := summaries.reason(number, cells, dated=dated, at_foot=number >= foot):
                        self._job.skip(record.place, reason)
                        continue
                    if dates and record.time is None:
                        undated, first_undated = undated + 1, first_undated or record.text.strip(" |")[:60]
                    any_carried = any_carried or (carried and record.time is not None)
                if self._mend and record.fields:
                    self._mend(record.fields)
                yield record
            batch, start = following, start + len(batch)
        if when and any_carried:
            self._job.note(f"Rows that leave “{when.name}” out were given the date above them.")
        if undated:
            which = counted(undated, "row has", "rows have")
            self._job.note(f"{which} no readable date (“{first_undated}”), and so no time.")

    def _read_batch(self, batch: list[Row]) -> Iterator[NewRecord]:
        places, rows = zip(*batch, strict=True)
        every = list(zip(*rows, strict=True))
        cells = {field: _all_trimmed(every[field.index]) for field in self._fields}
        written = zip(*cells.values(), strict=True)
        if self._when:
            cells[self._when] = self._fill_dates(cells[self._when])
        values: dict[str, list[Any]] = {}
        times: list[datetime | None] = [None] * len(batch)
        for field, column in cells.items():
            if field.read is None:
                values[field.name] = column
                continue
            read: list[Any] = [field.read(cell) if cell else None for cell in column]
            if field.type == "date":
                moments, read = self._read_dates(field, read, cells)
                times = moments if field is self._when else times
            values[field.name] = [cell if value is None else value for cell, value in zip(column, read, strict=True)]
        if self._date_parts:
            times = list(map(split_columns.joined_date, *(cells[part] for part in self._date_parts), strict=False))
            times = _at_clocks(times, cells[self._parts_clock]) if self._parts_clock else times
        for field in self._own_units:
            values[str(field.unit_field)] = [
                cell and (amounts.unit_of(cell) or field.unit or "") for cell in cells[field]
            ]
        names = list(values)
        for place, moment, texts, row in zip(places, times, written, zip(*values.values(), strict=True), strict=True):
            fields = dict(zip(names, row, strict=False))
            if "" in texts or self._own_units:
                fields = {name: value for name, value in fields.items() if value != ""}
            yield NewRecord(CELL_SEPARATOR.join(texts).rstrip(), moment, None, "entry", place, fields)

    def _read_dates(
        self, field: Field, moments: list[datetime | None], cells: dict[Field, list[str]]
    ) -> tuple[list[datetime | None], list[str | None]]:
        """Each cell's time, with the time of day from the column beside it, and each as a field."""
        if self._in_utc:
            moments = [moment and moment.replace(tzinfo=moment.tzinfo or UTC) for moment in moments]
        texts = [_iso(m, ":" in cell) if m else None for m, cell in zip(moments, cells[field], strict=True)]
        if field in self._clocks:
            moments = _at_clocks(moments, cells[self._clocks[field]])
        return moments, texts


def _at_clocks(days: list[datetime | None], cells: list[str]) -> list[datetime | None]:
    pairs = zip(days, map(_read_clock, cells), strict=True)
    return [datetime.combine(day, clock) if day and clock is not None else day for day, clock in pairs]


def _batches(rows: Iterator[Row]) -> Iterator[list[Row]]:
    return batches(rows, lambda some: sum(len("".join(cells)) for _, cells in some))


def _all_trimmed(cells: tuple[str, ...]) -> list[str]:
    if "\xa0" in "".join(cells) or NumberCell in set(map(type, cells)):
        return list(map(trimmed, cells))
    return list(map(str.strip, cells))


def _iso(moment: datetime, has_clock: bool) -> str:
    whole_day = not has_clock and moment.tzinfo is None and moment.time() == time.min
    return (moment.date() if whole_day else moment).isoformat()


def _unlikeliness_as_time(field: Field) -> tuple[bool, int]:
    return headers.SIDE_DATE.within(field.name), -min(len(field.sample), _ENOUGH_CELLS)
