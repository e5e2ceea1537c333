import pytest


def test_settings_are_listed_changed_as_people_type_them_and_restored(qera):
    assert "reading_minutes" in qera("settings").out
    for name, typed, value in (("theme", "Dark", "dark"), ("zoom", "125%", 125), ("read-ahead", "off", False)):
        assert qera("settings", name, typed, "--json").objects == [{name.replace("-", "_"): value}]
    assert qera("settings", "zoom").out == "125\n"
    assert qera("settings", "zoom", "default").out == "zoom is now 100\n"
    assert qera("settings", "--json").objects[0]["theme"] == "dark"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["colour"], "theme"),
        (["theme", "blue"], "light or dark"),
        (["zoom", "500"], "70 to 200"),
        (["zoom", "yes"], "70 to 200"),
        (["reading_minutes", "nan"], "default is 5"),
    ],
)
def test_a_wrong_setting_says_what_would_do(qera, home, arguments, advice):
    assert advice in qera("settings", *arguments).error
    assert not (home / "settings.json").exists()


def test_a_damaged_file_is_named(qera, home):
    home.mkdir()
    (home / "settings.json").write_text("{")
    assert qera("settings", "zoom", "110").error.endswith("delete that file.")
