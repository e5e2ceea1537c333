import pytest

ROWS = """Date,Channel,Sender,Message
2025-01-13 10:00,general,Ana,the boiler broke
2025-01-13 10:01,repairs,Bo,boiler booked
2025-01-13 10:02,general,Bo,oh no
2025-01-13 10:03,repairs,Ana,thanks
"""


@pytest.fixture(autouse=True)
def imported(qera, tmp_path):
    (tmp_path / "chat.csv").write_text(ROWS)
    assert qera("import", tmp_path / "chat.csv").status == 0


def found(qera, *arguments):
    return [hit["text"] for hit in qera("search", *arguments, "--json").objects[0]["hits"]]


def test_search_is_narrowed_to_a_person_or_a_thread(qera):
    assert found(qera, "boiler", "--person", "bo") == ["boiler booked", "oh no"]
    assert found(qera, "boiler", "--thread", "general") == ["the boiler broke", "oh no"]
    assert found(qera, "", "--person", "Ana") == ["thanks", "the boiler broke"]
    assert "Nobody" in qera("search", "boiler", "--person", "Zed").error


def test_index_without_the_model_says_what_there_is_and_how_to_get_more(qera, home):
    result = qera("index")
    [line] = result.out.splitlines()
    assert (result.status, "all 4 records" in line, "qera models get meaning" in line) == (0, True, True)
    assert not list(home.glob("models/*"))
