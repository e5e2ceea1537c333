import time

import pytest


@pytest.fixture(autouse=True)
def in_berlin(monkeypatch):
    """A zone with summer time, so that a time wrongly taken as local shows."""
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Europe/Berlin")
        time.tzset()
        yield
    time.tzset()
