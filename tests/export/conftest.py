import msgspec
import pytest

from qera_desktop.assistant import Assistant
from qera_desktop.records import Scope


@pytest.fixture
def assistant():
    with Assistant() as assistant:
        yield assistant


@pytest.fixture
def keep(assistant):
    """Saves answers as one conversation about all the sources, and gives its id."""

    def keep(*answers):
        sources, id = tuple(source.id for source in assistant.library.sources()), None
        for answer in answers:
            text = msgspec.json.encode(answer).decode()
            id = assistant.conversations.add(id, answer.question, Scope(sources), sources, text)
        return id

    return keep
