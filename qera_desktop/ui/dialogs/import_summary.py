"""What an import brought in and what it left out: a line across the window, and the whole of it in a dialog."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QWidget

from qera_desktop.text.plurals import counted, dotted, first_few, format_name
from qera_desktop.ui.dialogs.basic import Dialog
from qera_desktop.ui.widgets.basic import Text, beside, button, icon_button
from qera_desktop.ui.widgets.formatting import records_of, span
from qera_desktop.ui.widgets.layouts import Item, card, refill, row

if TYPE_CHECKING:
    from qera_desktop.importers.report import Imported, ImportReport, Skipped

_PEOPLE_NAMED = 12
_CARDS = 40
_LINES = 200


class ImportBanner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("look", "banner")
        self.setAccessibleName("Last import")
        self._content = row(margins=(16, 8, 10, 8))
        self.setLayout(self._content)
        self.hide()

    def show_report(self, report: ImportReport) -> None:
        """A clean import interrupts nobody. One that lost anything opens its details."""
        skipped = sum(len(each.skipped) for each in report.imported)
        trouble = bool(report.failed or skipped or not (report.imported or report.stopped))
        if len(report.imported) == 1:
            facts, notes = _facts(report.imported[0]), report.imported[0].notes
        else:
            facts = counted(sum(each.added for each in report.imported), "new record") if report.imported else ""
            count = sum(len(each.notes) for each in report.imported)
            notes = (f"{counted(count, 'note')} in the details",) if count else ()
        left_out = dotted(
            f"{counted(len(report.failed), 'file')} failed" if report.failed else "",
            f"{skipped:,} skipped" if skipped else "",
            f"{counted(len(report.ignored), 'file')} without records" if report.ignored else "",
        )
        lines = [Text(line, "small") for line in (dotted(facts, left_out), *notes[:2]) if line]
        symbol = "warning" if trouble else "info" if report.stopped else "met"
        details = button("Details", lambda: show_summary(self, report), "link")
        close = icon_button("close", "Dismiss the import summary", self.hide)
        refill(self._content, beside(symbol, Text(_headline(report), "strong"), *lines, spacing=0), details, close)
        self._content.setStretch(0, 1)
        self.show()
        if trouble:
            show_summary(self, report)


def show_summary(parent: QWidget, report: ImportReport) -> None:
    items: list[Item] = []
    if report.stopped:
        items.append(Text("The source that was being read was left out whole.", "muted"))
    for failure in report.failed[:_CARDS]:
        items.append(card(beside("not_met", Text(f"Not imported: {failure.name}", "strong"), Text(failure.reason))))
    items += _lines("Also not imported", [f"{each.name}: {each.reason}" for each in report.failed[_CARDS:]])
    troubled_first = sorted(report.imported, key=lambda each: not each.skipped)
    items += map(_card, troubled_first[:_CARDS])
    items += _lines("Also imported", [f"{each.source.name}: {_facts(each)}" for each in troubled_first[_CARDS:]])
    items += _lines("Files without records", _places(report.ignored))
    dialog = Dialog(parent, _headline(report), *items)
    dialog.offer("Close", default=True)
    dialog.open()


def _headline(report: ImportReport) -> str:
    imported = report.imported
    what = f"“{imported[0].source.name}”" if len(imported) == 1 else counted(len(imported), "source")
    if report.stopped:
        return f"Import cancelled after {what}" if imported else "Import cancelled"
    if not imported:
        return "Nothing was imported"
    return f"Imported {what}" if any(each.added for each in imported) else f"Nothing new in {what}"


def _facts(imported: Imported) -> str:
    source = imported.source
    return dotted(
        format_name(source.format),
        records_of(source, imported.added)
        + (f" new, {imported.already_there:,} already there" if imported.already_there else ""),
        counted(len(imported.people), "person", "people") if imported.people else "",
        span(source.first, source.last),
    )


def _card(imported: Imported) -> Item:
    items: list[Item] = [Text(imported.source.name, "strong"), Text(_facts(imported), "muted")]
    if imported.people:
        items.append(Text(first_few(imported.people, _PEOPLE_NAMED), "small"))
    items += [Text(note, "note") for note in imported.notes]
    items += _lines("Skipped", _places(imported.skipped))
    return card(beside("warning" if imported.skipped else "met", *items))


def _places(skipped: Sequence[Skipped]) -> list[str]:
    return [f"{each.place}: {each.reason}" for each in skipped]


def _lines(heading: str, lines: list[str]) -> list[Item]:
    rest = [f"and {len(lines) - _LINES:,} more"] if len(lines) > _LINES else []
    return (
        [4, Text(f"{heading} ({len(lines):,})", "label"), Text("\n".join(lines[:_LINES] + rest), "note")]
        if lines
        else []
    )
