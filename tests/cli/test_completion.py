import pytest

from qera_desktop import Assistant, cli, example


@pytest.fixture
def complete(monkeypatch, capsys):
    def complete(line, shell="bash"):
        monkeypatch.setenv("_QERA_COMPLETE", f"complete_{shell}")
        monkeypatch.setenv("COMP_WORDS", line)
        monkeypatch.setenv("COMP_CWORD", str(line.count(" ")))
        monkeypatch.setenv("_TYPER_COMPLETE_ARGS", line)
        with pytest.raises(SystemExit):
            cli.run([])
        return capsys.readouterr().out.strip()

    return complete


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("qera se", "search settings"),
        ("qera models get t", "tiny"),
        ("qera ask Who --model rec", "recommended"),
        ("qera ask Who --source ", "1 2"),
        ("qera remove ", "1 2"),
        ("qera export 1 --format ", "md html json csv"),
        ("qera settings th", "theme"),
        ("qera settings theme ", "system light dark default"),
        ("qera import ", ""),
    ],
)
def test_tab_offers(qera, complete, line, offered):
    qera("import", *example.PATHS)
    assert complete(line).split() == offered.split()


def test_a_name_cannot_become_a_command_of_the_shell(qera, complete):
    qera("import", example.PATHS[0])
    with Assistant() as assistant:
        assistant.library.rename(1, r"Plot \$(date) `id`")
    assert '"1":"Plot date id"' in complete("qera remove ", "zsh")


def test_a_damaged_library_offers_nothing(complete, home):
    home.mkdir()
    (home / "library.db").write_bytes(b"not a database " * 500)
    assert complete("qera remove ") == ""
