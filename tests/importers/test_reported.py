"""Invented, model-labelled files, each showing a fault that was reported against another parser."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

REPORTED = Path(__file__).with_name("reported")
EXPECTED = json.loads((REPORTED / "expected.json").read_bytes())


def as_shown(time):
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


@pytest.mark.parametrize("name", EXPECTED)
def test_a_reported_fault_does_not_occur(read, name):
    for record, expected in zip(read(name, (REPORTED / name).read_bytes()), EXPECTED[name], strict=True):
        assert as_shown(record.time) == datetime.fromisoformat(expected["time"])
        assert (record.kind == "system") == (expected["kind"] == "system")
        assert expected["sender"] in (None, record.sender)
        assert expected["text"] in record.text
