import pytest

from qera_desktop.search.languages import MYSELF
from qera_desktop.text.first_person import first_person


def test_words_are_listed_by_form_and_language():
    assert first_person("I", "my", languages={"en", "nl"}) == "i my ik mijn"


@pytest.mark.parametrize("word", ["myself", "meinem", "conmigo", "мне", "我"])
def test_search_knows_the_user_by_the_same_words(word):
    assert word in MYSELF


def test_the_name_mia_is_not_the_user():
    assert "mia" not in MYSELF
