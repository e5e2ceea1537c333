from datetime import date, datetime, timedelta

import pytest
from garden_chat import PLANTED, TOTAL
from scripted import Scripted

from qera_desktop import Assistant


@pytest.fixture
def asking(home):
    """Imports files and returns a function that asks about them, with the scripted model as its `model`."""
    opened = []

    def start(files, script=None, **model_options):
        model = Scripted(script, **model_options)
        assistant = Assistant(home, model)
        opened.append(assistant)
        assert not assistant.import_paths(files).failed

        def ask(question, **options):
            return assistant.ask(question, today=date(2025, 7, 10), **options)

        ask.model, ask.assistant = model, assistant
        return ask

    yield start
    for assistant in opened:
        assistant.close()


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def chat(file):
    """A chat of these lines, one a day from Monday 13 January 2025, each sent at 09:17."""

    def write(*lines):
        times = (datetime(2025, 1, 13, 9, 17) + timedelta(at) for at in range(len(lines)))
        return file(
            "chat.txt", "".join(f"{t:%d/%m/%Y, %H:%M} - {line}\n" for t, line in zip(times, lines, strict=True))
        )

    return write


@pytest.fixture
def archive(file):
    """Five messages a day from 14 September 2024 to 10 July 2025, which the tests take for today."""
    lines = []
    for at in range(TOTAL):
        time = datetime(2024, 9, 14, 9) + timedelta(days=at // 5, minutes=at % 5)
        filler = f"{('Ana', 'Ben', 'Cleo')[at % 3]}: filler{at} and more chatter{at}"
        lines.append(f"{time:%d/%m/%Y, %H:%M} - {PLANTED.get(at, filler)}")
    return file("WhatsApp Chat with Garden.txt", "\n".join(lines))
