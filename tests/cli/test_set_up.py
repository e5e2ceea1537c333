import ast
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "run.py"
THIS = "{}.{}".format(*sys.version_info)
on_posix = pytest.mark.skipif(os.name == "nt", reason="the stand-in for another Python is a shell script")


def make_venv(script, version):
    shutil.rmtree(script.VENV, ignore_errors=True)
    packages = script.VENV / ("Lib" if os.name == "nt" else f"lib/python{version}") / "site-packages"
    packages.mkdir(parents=True)
    Path(script.PYTHON).parent.mkdir()
    Path(script.PYTHON).touch()
    (script.VENV / "pyvenv.cfg").write_text(f"home = /usr/bin\nversion = {version}.2\n")
    return packages


def install_python(script, folder, version, works=True):
    folder.mkdir()
    python = folder / f"python{version}"
    python.write_text(f"#!/bin/sh\necho '{version}.0 {python}'\nexit {0 if works else 127}\n")
    python.chmod(0o700)
    script.versions[str(python)] = version


@pytest.fixture
def clone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clone").mkdir()
    (tmp_path / "clone" / "pyproject.toml").write_text("[project]")
    (tmp_path / "clone" / ".python-version").write_text("{}.{}\n".format(*sys.version_info))
    return Path(shutil.copy(SCRIPT, tmp_path / "clone")).parent


@pytest.fixture
def script(clone):
    """run.py, with the commands that it would run recorded instead."""
    spec = importlib.util.spec_from_file_location("run", clone / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.commands, module.versions = [], {}

    def step(command, what):
        module.commands.append(" ".join(command[1:]).replace(str(module.VENV), ".venv"))
        if "venv" in command:
            make_venv(module, module.versions.get(command[0], THIS))

    def hand_over(command):
        step(command, "")
        raise SystemExit(0)

    module.step, module.hand_over, module.succeeds = step, hand_over, lambda command: True
    return module


def commands_of(script, *arguments):
    script.commands.clear()
    with pytest.raises(SystemExit, match="0"):
        script.main(list(arguments))
    return list(script.commands)


def test_the_first_run_sets_up_and_warns_of_the_wait(script, capsys):
    assert commands_of(script) == ["-I -m venv --clear .venv", "-m pip install --editable .", "-P -m qera_desktop"]
    out, err = capsys.readouterr()
    assert out == ""
    assert "compiles llama.cpp" in err


def test_it_installs_again_only_when_pyproject_changed_and_keeps_the_venv(script, clone):
    commands_of(script)
    assert commands_of(script, "demo") == ["-P -m qera_desktop demo"]
    assert Path.cwd() != clone
    (clone / "pyproject.toml").write_text("[project]\nname = 'new'")
    assert commands_of(script, "demo") == ["-m pip install --editable .", "-P -m qera_desktop demo"]


def test_the_tests_get_the_dev_extra_once(script):
    commands_of(script)
    assert commands_of(script, "test", "-x") == ["-m pip install --editable .[dev]", "-m pytest -x"]
    assert len(commands_of(script, "test")) == len(commands_of(script, "demo")) == 1


def test_a_failed_installation_is_tried_again(script):
    working = script.step
    script.step = lambda command, what: sys.exit("failed") if "pip" in command else working(command, what)
    with pytest.raises(SystemExit, match="failed"):
        script.main([])
    script.step = working
    assert "-m pip install --editable ." in commands_of(script)


def test_an_older_python_is_told_what_to_install(script, clone):
    ast.parse(SCRIPT.read_text(encoding="utf-8"), feature_version=(3, 7))
    (clone / ".python-version").write_text("4.0\n")
    with pytest.raises(SystemExit, match=rf"needs Python 4\.0, and this is {THIS}\. Install Python 4\.0"):
        script.main([])


@on_posix
@pytest.mark.parametrize("wanted", ["3.1", "4.0"])
def test_any_other_python_uses_the_named_one_where_it_is_installed(script, clone, tmp_path, monkeypatch, wanted):
    (clone / ".python-version").write_text(wanted)
    install_python(script, tmp_path / "shims", wanted, works=False)
    install_python(script, tmp_path / "my programs", wanted)
    monkeypatch.setenv("PATH", f"{tmp_path / 'shims'}:{tmp_path / 'my programs'}")
    assert script.choose_python().path == str(tmp_path / "my programs" / f"python{wanted}")
    commands_of(script)
    assert script.dotted(script.venv_version()) == wanted
    assert commands_of(script) == ["-P -m qera_desktop"]


@on_posix
def test_a_newer_python_may_try_until_the_named_one_is_installed(script, clone, tmp_path, monkeypatch):
    (clone / ".python-version").write_text("3.1")
    monkeypatch.setenv("PATH", str(tmp_path / "programs"))
    commands_of(script)
    assert script.dotted(script.venv_version()) == THIS
    assert commands_of(script) == ["-P -m qera_desktop"]
    install_python(script, tmp_path / "programs", "3.1")
    assert len(commands_of(script)) == 3
    assert script.venv_version() == (3, 1)


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_venv_of_another_version_is_rebuilt_around_its_compiled_llama(script, capsys, interrupted):
    commands_of(script)
    stamp = script.STAMP.read_text()
    packages = make_venv(script, "3.11")
    script.STAMP.write_text(stamp)
    for name in ("llama_cpp/libllama.so", "llama_cpp_python-0.3.38.dist-info/RECORD", "numpy/core.so"):
        (packages / name).parent.mkdir()
        (packages / name).write_text(name)
    script.has_compiler, working = lambda: False, script.step
    if interrupted:
        script.step = lambda command, what: (shutil.rmtree(script.VENV), sys.exit("killed"))
        with pytest.raises(SystemExit, match="killed"):
            script.main([])
        script.step = working
    capsys.readouterr()
    assert commands_of(script)[:2] == ["-I -m venv --clear .venv", "-m pip install --editable ."]
    [packages] = script.site_packages()
    assert sorted(path.name for path in packages.glob("*/*")) == ["RECORD", "libllama.so"]
    assert "compiles" not in capsys.readouterr().err


def test_a_missing_venv_module_names_its_package(script):
    script.succeeds = lambda command: "ensurepip" not in command[-1]
    with pytest.raises(SystemExit, match=r"apt install python3\.\d+-venv"):
        script.main([])


@pytest.mark.skipif(os.name == "nt", reason="Visual Studio is found without the path")
def test_a_missing_compiler_is_named_before_anything_is_made(clone):
    run = subprocess.run([sys.executable, clone / "run.py"], env={"PATH": str(clone)}, capture_output=True, text=True)
    assert run.returncode == 1
    assert "needs a C++ compiler" in run.stderr
    assert not (clone / ".venv").exists()
