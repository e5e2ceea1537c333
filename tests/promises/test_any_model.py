"""Whatever a model chooses and writes, in each way of reading."""

import random
import re
from collections import Counter
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from erratic_model import Erratic
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_sums import figure, in_part, label, same, usable
from promises.inspecting import put

from qera_desktop import Assistant, Scope
from qera_desktop.library.ingest.staging import NewRecord
from qera_desktop.records import Column

WORDS = ["code", "4471", "9038", "paid", "20 euros", "35 euros", "tea", "steak", "🙂", "é", "İß", "猫", "now", "\n"]
QUESTIONS = {
    "What is the code?": "a fact",
    "List everything that Ana paid for.": "a list",
    "How much was paid for tea and steak in all?": "the total",
    "How much did we pay?": "the total",
    "How many messages did Ben send in January?": None,
    "Who sent the most messages?": None,
    "What is the total Amount of each Kind?": None,
    "What was the highest Amount of a Ride, except on Mondays?": None,
    "How many rows have an Amount over 10, and what is the code now?": None,
    "Summarise January in under 40 words.": "a summary",
}
pieces = st.sampled_from([*WORDS, "[1]", "[7]", "[999]", '"', "“", ". ", "- ", "end", "\0", "-1e999"])
texts = st.lists(pieces | st.text(max_size=3), max_size=8).map(" ".join)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    dice, home = random.Random(5), tmp_path_factory.mktemp("erratic_model")
    days = [datetime(2025, 1, 1, 9) + timedelta(hours=31 * number) for number in range(60)]
    rows = [{"Kind": dice.choice(["Run", "Ride"]), "Amount": Decimal(dice.randrange(1, 3000)) / 100} for _ in days]
    with Assistant(home) as assistant:
        messages = [NewRecord(" ".join(dice.sample(WORDS, 6)), day, dice.choice(["Ana", "Ben"])) for day in days]
        put(assistant.library, "wall", "chat", messages)
        table = [
            NewRecord(f"{row['Kind']} | {row['Amount']}", day, fields=row) for day, row in zip(days, rows, strict=True)
        ]
        put(assistant.library, "absolute", "table", table, [Column("Kind", "text"), Column("Amount", "number", "EUR")])
    return home


def check_tally(tally, answer, records):
    """Returns the kind of tally that it was."""
    if (query := tally.query) is None:
        items = [each for each in answer.evidence if each.record_id in tally.record_ids]
        assert {each.record_id for each in items} == set(tally.record_ids)
        assert all(str(abs(each.value)) in each.quote for each in items if each.value is not None)
        if sum_ := re.match(r"(\d+) ([+−×÷]) (\d+),", tally.description):
            a, b = int(sum_[1]), int(sum_[3])
            assert abs(float(tally.exact) - {"+": a + b, "−": a - b, "×": a * b, "÷": a / b}[sum_[2]]) < 0.01
            assert {a, b} <= {each.value for each in items}
        else:
            assert tally.exact >= len(tally.record_ids)
        return "of quotes"
    in_scope = [record for record in records if record.source in (tally.scope.sources or (1, 2))]
    rows = usable(query, in_scope)
    if tally.exact is None or query.minus or tally.description.startswith("Mean over"):
        return "other"
    if query.rank:
        groups = {label(query.group, record) for record in rows} - {None}
        figures = [figure(query, [each for each in rows if label(query.group, each) == name]) for name in groups]
        assert (
            same(tally.exact, max(figures))
            if query.rank == "most"
            else tally.exact == 0 or same(tally.exact, min(figures))
        )
    else:
        assert same(tally.exact, figure(query, rows))
    assert tally.rows == len(in_part(query, rows))
    return "of records"


@pytest.mark.parametrize(("way", "window"), [(None, 32_000), ("gathered", 3000), ("everything", 3000)])
def test_each_quote_is_its_records_own_text_and_each_tally_is_right(filled, way, window):
    seen = Counter()

    @settings(max_examples=50)
    @given(st.integers(0, 2**32), st.lists(texts, min_size=1, max_size=3))
    def ask(seed, said):
        dice = random.Random(seed)
        model, question = Erratic(dice, said, window), dice.choice(list(QUESTIONS))
        model.script["ask.intent"] = QUESTIONS[question]
        scope = Scope((1,) if QUESTIONS[question] == "the total" else None)
        with Assistant(filled, model) as assistant:
            records = {record.id: record for record in assistant.library.records()}
            answer = assistant.ask(question, scope=scope, way=way, today=date(2025, 7, 10))
            assert assistant.answers(answer.conversation) == [answer]
        if any(each.status == "met" and each.kind in ("lookup", "infer") for each in answer.requirements):
            assert not (answer.doubtful or answer.unsupported or answer.coverage.seconds_for_the_rest)
        for each in answer.evidence:
            record = records[each.record_id]
            assert 0 <= each.start <= each.end <= len(record.text)
            assert (each.quote, each.sender) == (record.text[each.start : each.end], record.sender)
            seen[answer.coverage.way] += 1
        seen.update(check_tally(tally, answer, list(records.values())) for tally in answer.tallies)

    ask()
    assert seen[way or "whole"] > 20
    assert seen["of records"] > 5
    assert seen["of quotes"]
