import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qera_desktop.cli import progress, terminal
from qera_desktop.cli.commands import app
from qera_desktop.library import Library

MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "commands.md"


def commands(command, name):
    yield name, command
    for word, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{name} {word}")


COMMANDS = dict(commands(typer.main.get_command(app), "qera"))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_in_the_manual(name):
    manual = MANUAL.read_text(encoding="utf-8")
    assert re.search(rf"^\| `{name}[ `]", manual, re.MULTILINE)
    options = [option for parameter in COMMANDS[name].params for option in parameter.opts if option.startswith("--")]
    assert [option for option in options if not re.search(rf"{option}(?![\w-])", manual)] == []


def test_help_loads_no_heavy_library():
    run = subprocess.run([sys.executable, "-X", "importtime", "-m", "qera_desktop", "--help"], capture_output=True)
    assert b"conversations" in run.stdout
    assert re.findall(rb"\| +(PySide6|llama_cpp|numpy|sqlite_utils|httpx|rich|msgspec)\b", run.stderr) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["serach", "door"], "Did you mean 'search'"),
        (["missing chat.txt"], "does not exist"),
        (["ask"], "QUESTION"),
        (["ask", "Who?", "--mode", "best"], "direct"),
        (["search", "door", "--limit", "0"], "--limit"),
        (["records", "--from", "03/04/2026"], "YYYY-MM-DD"),
        (["records", "--to", "2026-02-30"], "YYYY-MM-DD"),
        (["records", "--from", "2026-03-02", "--to", "2026-03-01"], "backwards"),
        (["records", "--source", "7"], "no source 7"),
        (["remove", "7", "--yes"], "no source 7"),
        (["import", ""], "empty path"),
    ],
)
def test_a_mistake_is_one_line_that_names_it(qera, arguments, cause):
    assert cause in qera(*arguments).error


@pytest.mark.parametrize("arguments", [[], ["chat"], ["chat", "sources"], ["open", "sources"]])
def test_paths_or_nothing_open_the_window(qera, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    for name in ("chat", "sources"):
        Path(name).touch()
    opened = []
    monkeypatch.setattr("qera_desktop.ui.app.run", lambda paths: opened.append(paths) or 3)
    assert qera(*arguments).status == 3
    assert opened == [[Path(name) for name in arguments if name != "open"]]


def test_a_home_that_cannot_be_made_is_named(qera, home):
    home.write_text("a file")
    assert str(home) in qera("sources").error


def raising(error):
    def method(*arguments):
        raise error

    return method


def test_ctrl_c_is_quiet(qera, monkeypatch):
    monkeypatch.setattr(Library, "sources", raising(KeyboardInterrupt()))
    assert qera("sources") == (130, "", "")


def test_a_bug_is_one_line_unless_its_traceback_is_asked_for(qera, monkeypatch):
    monkeypatch.setattr(Library, "sources", raising(ValueError("two\nlines")))
    status, _, err = qera("sources")
    assert (status, err.count("\n")) == (1, 1)
    monkeypatch.setenv("QERA_DEBUG", "1")
    with pytest.raises(ValueError, match="two"):
        qera("sources")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(codec="utf-8") | st.sampled_from("\x1b\x9b\x85\r\x08\u2028\u202e\\")))
def test_any_text_is_printed_without_control_characters_and_survives_json(capsys, text):
    terminal.say(text)
    assert not re.search("[\x00-\x08\x0b-\x1f\x80-\x9f\u202e]", capsys.readouterr().out)
    terminal.say_json([text])
    (line,) = capsys.readouterr().out.splitlines()
    assert json.loads(line) == text
    assert not re.search("[\x00-\x1f\x80-\x9f\u202e]", line)


def test_a_terminal_gets_a_bar_whose_label_stays_text(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress() as show:
        show("[/red] \x1b]0;title", 1, 4)
    out, err = capsys.readouterr()
    assert out == ""
    assert r"[/red] \x1b]0;title" in err
    assert "25%" in err


@pytest.mark.parametrize(("interval", "expected"), [(3600, ""), (0, "Reading: 25%\n")])
def test_a_log_gets_progress_only_from_slow_work(capsys, monkeypatch, interval, expected):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", interval)
    with progress.progress() as show:
        show("Reading", 1, 4)
    assert capsys.readouterr() == ("", expected)
