from contextlib import closing

import pytest
from scratch_library import drop, library, read  # noqa: F401

from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.search import Search


@pytest.fixture
def search(library, home):  # noqa: F811
    with closing(Search(library, InstalledModels(home / "models"))) as search:
        yield search


@pytest.fixture
def texts(search):
    return lambda *arguments, **options: [hit.record.text for hit in search.hits(*arguments, **options)]


@pytest.fixture
def chat(read):  # noqa: F811
    """Imports lines such as "Ana: hello". One that is a day, such as "14/02/2025", starts that day."""

    def chat(*lines, name="chat.txt"):
        day, written = "13/01/2025", []
        for line in lines:
            if ": " in line:
                written.append(f"{day}, 10:00 - {line}\n")
            else:
                day = line
        return read(name, "".join(written))

    return chat
