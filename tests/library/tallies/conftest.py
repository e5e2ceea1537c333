import time
from threading import Event

import pytest

from qera_desktop.library import Library
from qera_desktop.library.ingest.commit import import_transaction
from qera_desktop.library.ingest.staging import NewSource


@pytest.fixture(scope="session")
def add():
    def add(library, name, records, columns=(), shape="table"):
        with import_transaction(library, Event()) as taking:
            taking.add(NewSource(name, name, shape, records, columns))
            return taking.commit(assumed=False)[0].source

    return add


@pytest.fixture
def library(tmp_path):
    library = Library(tmp_path / "library.db")
    yield library
    library.close()


@pytest.fixture(scope="module")
def in_new_york():
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be set")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()
