import csv
import io
import re
from decimal import Decimal
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qera_desktop import export
from qera_desktop.errors import QeraError, Stopped
from qera_desktop.library.tallies import run_query
from qera_desktop.library.tallies.query import Group, Key, Query, SentBy, Tally
from qera_desktop.records import Scope

LEDGER = """Date;Shop;Amount;Duration
01.03.2025 09:30;=1+1;-1.200,50;1:02:03
02.03.2025 10:00;Café;30,25;0:10:00
13.03.2025 18:00;Café;-4,00;0:00:30
"""


def table(pieces, delimiter=","):
    text = "".join(pieces)
    assert text.startswith("\ufeff")
    return list(csv.reader(io.StringIO(text[1:], newline=""), delimiter=delimiter))


def columns(pieces):
    return {name: cells for name, *cells in zip(*table(pieces), strict=True)}


@pytest.fixture
def spending(assistant, cabin_chat):
    assistant.import_paths([cabin_chat])
    assistant.import_text(LEDGER, "Ledger")
    return run_query(assistant.library, Scope(), Query("sum", "Amount", group=Key("field", "Shop")))


def test_the_rows_add_up_to_the_figure_and_have_only_their_own_columns(assistant, spending):
    found = columns(export.rows_csv(assistant.library, spending))
    assert found["Amount"] == ["-1200.50", "30.25", "-4.00"]
    assert sum(map(Decimal, found["Amount"])) == spending.exact
    assert found["Shop"] == ["'=1+1", "Café", "Café"]
    assert (found["Date"][0], found["Duration (seconds)"][0]) == ("2025-03-01 09:30:00", "3723")
    assert "Sender" not in found


def test_one_group_gives_its_rows_and_all_groups_a_line_each(assistant, spending):
    assert columns(export.rows_csv(assistant.library, spending, "Café"))["Amount"] == ["30.25", "-4.00"]
    found = columns(export.groups_csv(spending))
    assert (found["Group"], found["Value"], found["Rows"]) == (["Café", "'=1+1"], ["26.25", "-1200.50"], ["2", "1"])
    with pytest.raises(QeraError, match="no group"):
        next(export.rows_csv(assistant.library, spending, "Bakery"))


def test_messages_come_with_their_sender_a_batch_at_a_time(assistant, spending, monkeypatch):
    monkeypatch.setattr("qera_desktop.export.spreadsheet._BATCH", 10)
    tally = run_query(assistant.library, Scope(), Query("count", filters=(SentBy(("Priya Nair",)),)))
    assert columns(export.rows_csv(assistant.library, tally))["Sender"] == ["Priya Nair"] * tally.rows
    pieces = export.rows_csv(assistant.library, tally, stop=(stop := Event()))
    assert len(table([next(pieces), next(pieces)])) == 11
    stop.set()
    with pytest.raises(Stopped):
        next(pieces)


def test_columns_of_one_name_in_different_units_stay_apart(assistant):
    assistant.import_text("Date,Distance\n2025-03-01,5 km\n2025-03-02,6 km\n", "Runs")
    assistant.import_text("Date,Distance\n2025-04-01,3 mi\n2025-04-02,4 mi\n", "Walks")
    found = columns(export.rows_csv(assistant.library, run_query(assistant.library, Scope(), Query("count"))))
    assert (found["Distance (km)"], found["Distance (mi)"]) == (["5", "6", "", ""], ["", "", "3", "4"])


@given(st.text("=+-@＝;,\t\r\n\"' 1a", max_size=8), st.decimals(allow_nan=False, allow_infinity=False, places=3))
def test_no_cell_is_a_formula_whichever_separator_is_expected(label, value):
    tally = Tally(description="", value=None, figure="", rows=1, groups=(Group(label, value, label, 1),))
    _, row = table(export.groups_csv(tally))
    assert (row[0].replace("'", ""), Decimal(row[1])) == (label.replace("'", ""), value)
    for cell in (cell.strip() for row in table(export.groups_csv(tally)) for cell in row):
        assert not re.match("[=+@＝-]", cell) or re.fullmatch(r"-[\d.]+", cell)
    for separator in ";\t":
        for cell in (cell.strip() for row in table(export.groups_csv(tally), separator) for cell in row):
            assert not re.match(r"[=+@＝]|-(?!\d+,)", cell)
