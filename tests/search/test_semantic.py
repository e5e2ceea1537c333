import zlib
from threading import Event

import numpy as np
import pytest
from scratch_library import write

from qera_desktop.engine.ipc import encoder_client
from qera_desktop.errors import ModelError, Stopped
from qera_desktop.library.index.normalize import words
from qera_desktop.search import semantic

FILLER = [f"{'Ana' if n % 2 else 'Bo'}: remark{n}" for n in range(150)]
SAME = {"perro": "dog", "puppy": "dog"}


@pytest.fixture
def encoded(monkeypatch, home):
    """Installs a scripted encoder, which adds up a random vector for each word. Returns the texts that it reads."""
    seen = []

    class Scripted:
        def __init__(self, path):
            pass

        def encode(self, texts):
            seen.extend(texts)
            rows = np.array([sum(map(vector, words(text))) for text in texts], np.float32).reshape(-1, 384)
            return rows / np.linalg.norm(rows, axis=1, keepdims=True)

        def close(self):
            pass

    def vector(word):
        return np.random.default_rng(zlib.crc32(SAME.get(word, word).encode())).normal(size=384)

    monkeypatch.setattr(encoder_client, "EncoderProcess", Scripted)
    monkeypatch.setattr(semantic.SemanticSearch, "_model_file", lambda self: home / "scripted.gguf")
    return seen


def test_without_the_model_there_is_nothing_to_do_or_download(chat, search, home):
    chat(*FILLER)
    search.index()
    assert (search.backlog(), search.finds_meaning, list(home.glob("models/*"))) == (0, False, [])


def test_other_words_are_found_once_they_are_indexed(chat, search, texts, encoded):
    chat(*FILLER, "Ana: mi perro", *FILLER)
    assert (texts("dog"), texts("perro")[0]) == ([], "mi perro")
    search.index()
    assert texts("dog")[0] == "mi perro"
    assert "mi perro" not in texts("dog", person="Bo")


def test_indexing_goes_on_where_it_was_stopped(chat, search, texts, encoded):
    chat(*FILLER, "Ana: mi perro")
    stop, reports = Event(), []
    with pytest.raises(Stopped):
        search.index(lambda done, total: stop.set(), stop)
    left = search.backlog()
    assert 0 < left < 151
    assert texts("dog")[0] == "mi perro"
    search.close()
    search.index(lambda *report: reports.append(report))
    assert (search.backlog(), reports[-1]) == (0, (left, left))
    assert sum(text.startswith("remark") for text in encoded) == 150


def test_a_later_import_costs_only_its_new_and_edited_records(chat, search, texts, encoded):
    chat("20/01/2025", *FILLER, "Ana: a cat", "Bo: fine")
    search.index()
    chat("Bo: early", "20/01/2025", *FILLER, "Ana: puppy <This message was edited>", "Bo: fine")
    assert search.backlog() == 2
    search.index()
    assert "puppy" in texts("dog")[0]


def test_vectors_go_with_their_source_even_in_mid_indexing(chat, library, search, encoded):
    source = chat(*FILLER)[0].source
    search.index(lambda done, total: library.sources() and library.remove(source))
    assert library.db.execute("SELECT count(*) FROM vectors").fetchall() == [(0,)]


def test_a_long_table_is_left_to_word_search(read, search, encoded, monkeypatch):
    read("log.csv", "Item,Cost\nTea,3\nJam,2\n")
    assert search.backlog() == 2
    monkeypatch.setattr(semantic, "LARGEST_TABLE", 1)
    assert search.backlog() == 0


def test_a_model_that_cannot_run_is_reported_by_indexing_and_spares_search(chat, search, texts, home, request):
    real = encoder_client.EncoderProcess
    request.getfixturevalue("encoded")
    chat(*FILLER, "Ana: mi perro")
    search.index()
    search.close()
    encoder_client.EncoderProcess = real
    write(home / "scripted.gguf", b"GGUF, but no more")
    assert texts("perro")[0] == "mi perro"
    chat("Cy: news", "Di: more", name="other.txt")
    with pytest.raises(ModelError, match="download it again"):
        search.index()
