import pytest

from qera_desktop.importers.tables.headers import simplified
from qera_desktop.library.index.normalize import words
from qera_desktop.library.people.similar_names import as_typed
from qera_desktop.text.fold import fold
from qera_desktop.text.tokenize import folded


@pytest.mark.parametrize("spell", [fold, folded, as_typed, simplified, lambda text: " ".join(words(text))])
@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("CAFÉ", "cafe"),
        ("Cafe\u0301", "cafe"),
        ("Søren Łukasz Đorđe", "soren lukasz dorde"),
        ("Straße", "strasse"),
        ("İzmir ılık", "izmir ilik"),
        ("Œuvre", "oeuvre"),
        ("Ёлка", "елка"),
        ("ΟΔΌΣ", "οδοσ"),
        ("مُحَمَّد", "محمد"),
        ("ＡＢＣ ٣٥", "abc 35"),
    ],
)
def test_every_package_ignores_the_same_differences(spell, written, typed):
    assert spell(written) == typed


@pytest.mark.parametrize(("one", "other"), [("が", "か"), ("कि", "क"), ("ไม่", "ไม")])
def test_a_mark_that_makes_another_word_stays(one, other):
    assert fold(one) == one != fold(other)


def test_apostrophes_and_dashes_have_one_shape_and_syllables_stay_whole():
    assert fold("It’s 3–4, 년") == "it's 3-4, 년"
