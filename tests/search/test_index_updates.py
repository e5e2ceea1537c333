from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from scratch_library import holding

from qera_desktop.library import Library
from qera_desktop.library.index.status import drop_index
from qera_desktop.library.people.roster import Roster, who_is_who

LATER = ["20/01/2025", "Ana: the boiler broke", "Bo: oh no", "Ana: call the plumber", "Bo: will do"]


def test_a_later_import_moves_the_index_with_the_records(chat, library, texts):
    chat(*LATER)
    assert texts("kettle") == []
    chat("Bo: a new kettle", "Ana: lovely", *LATER, "27/01/2025", "Ana: boiler mended")
    assert len(library.sources()) == 1
    assert texts("kettle") == ["a new kettle", "lovely"]
    assert set(texts("boiler")) == {"the boiler broke", "oh no", "boiler mended"}


def test_a_removed_source_leaves_nothing_in_the_index_nor_among_the_people(chat, library, texts):
    chat(*LATER)
    secret = chat("Zygmunt: the quokka", "Ana: 秘密", name="secret.txt")
    Roster(library).set_me("Zygmunt")
    assert texts("quokka")
    library.remove(secret[0].source)
    assert texts("quokka") == texts("Zygmunt") == []
    assert who_is_who(library).me is None
    stored = b"".join(path.read_bytes() for path in library.path.parent.glob("library.db*")).lower()
    assert not any(word.encode() in stored for word in ("quokka", "zygmunt", "秘"))


def test_a_source_from_before_the_index_is_indexed_on_opening_or_on_request(chat, library, search):
    source = chat(*LATER)[0].source
    drop_index(library.db, source)
    assert (search.backlog(), search.hits("boiler")) == (4, [])
    search.index()
    assert (search.backlog(), len(holding(library, "boiler"))) == (0, 1)
    drop_index(library.db, source)
    with closing(Library(library.path)) as reopened:
        assert holding(reopened, "boiler")


def test_searches_from_several_threads_go_on_during_imports(chat, texts):
    chat(*LATER)
    with ThreadPoolExecutor(3) as pool:
        searches = [pool.submit(texts, "broke boilers") for _ in range(60)]
        for number in range(4):
            chat(*LATER, *(f"Ana: more {n}" for n in range(number)))
        assert {each.result()[0] for each in searches} == {"the boiler broke"}
