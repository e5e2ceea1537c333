"""Each folder in stored/ is a data folder as some version left it. It is never remade: a new version adds its own."""

import shutil
from decimal import Decimal
from pathlib import Path

import msgspec
import pytest
from scripted import Scripted

from qera_desktop import Assistant, Scope, export
from qera_desktop.library import scan_progress
from qera_desktop.library.tallies import run_query
from qera_desktop.pipeline.context.full_scan import State


@pytest.fixture(params=sorted((Path(__file__).parent / "stored").iterdir()), ids=lambda path: path.name)
def stored(request, home):
    shutil.copytree(request.param, home)
    with Assistant(model=Scripted({"answer": "As before."})) as assistant:
        yield assistant


def test_it_opens_whole(stored):
    library = stored.library
    assert library.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    found = [(each.name, each.shape, len(list(library.records(Scope((each.id,)))))) for each in library.sources()]
    assert found == [("Cabin weekend", "chat", 147), ("workouts", "table", 130), ("Packing", "notes", 2)]
    assert "9038" in stored.search.hits("9038")[0].record.text
    assert (stored.people.all()[0].name, stored.people.all()[0].is_me) == ("Captain", True)
    assert (stored.settings.zoom, stored.settings.theme) == (120, "dark")
    [(key,)] = library.db.execute("SELECT key FROM passes")
    assert msgspec.json.decode(scan_progress.load(library, key), type=State).found


def test_its_answers_still_lead_to_their_records_and_take_a_follow_up(stored):
    code, distances, listed = stored.answers(1)
    assert (code.evidence[0].replaced_by, [repair.accepted for repair in code.repairs]) == (2, [True, False])
    assert listed.coverage.way == "everything"
    for each in (*code.evidence, *listed.evidence):
        assert stored.library.get([each.record_id])[0].text[each.start : each.end] == each.quote
    [tally] = distances.tallies
    assert tally.exact == run_query(stored.library, tally.scope, tally.query).exact > Decimal(0)
    assert "".join(export.rows_csv(stored.library, tally)).count("\n") == tally.rows + 1
    assert stored.ask("And the gate?", conversation=1).conversation == 1


@pytest.mark.parametrize("format", export.FORMATS)
def test_its_conversation_is_exported(stored, format):
    assert "The door code is 4471" in export.render(export.read_document(stored.library, 1), format)


def test_a_scan_whose_quotes_were_stored_with_their_corrections_still_decodes():
    quote = {"record": 0, "start": 0, "end": 9, "item": [4, 6], "value": "20", "replaced_by": 1, "retracts": False}
    stored = {"batches": [[9, 45]], "records": 5, "found": [{"need": 1, "piece": [3, 0], "quote": quote}]}
    [found] = msgspec.json.decode(msgspec.json.encode(stored), type=State).found

    assert (found.piece, found.quote.end, found.quote.value) == ((3, 0), 9, 20)


def test_answers_from_before_claims_were_checked_have_none_in_doubt(stored):
    assert {(each.doubtful, each.worked_out) for each in stored.answers(1)} == {((), ())}
