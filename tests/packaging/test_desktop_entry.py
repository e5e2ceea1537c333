import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")


def unpacked(folder):
    (folder / "_internal").mkdir(parents=True)
    shutil.copy(PACKAGING / "qera.desktop", folder / "_internal")
    shutil.copy(PACKAGING / "install.sh", folder)
    (folder / "qera").touch()
    return folder


@pytest.fixture
def install(tmp_path):
    variables = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    return lambda bundle, *options: subprocess.run([bundle / "install.sh", *options], env=variables).returncode


@pytest.fixture
def entry(tmp_path):
    return tmp_path / ".local/share/applications/qera.desktop"


@pytest.fixture
def command(tmp_path):
    return tmp_path / ".local/bin/qera"


@pytest.mark.skipif(not shutil.which("desktop-file-validate"), reason="needs desktop-file-utils")
@pytest.mark.parametrize(
    ("name", "escaped"), [("My apps é", "My apps é"), ('"$a" `b` \\ 5%', r'\\"\\$a\\" \\`b\\` \\\\ 5%%')]
)
def test_the_entry_is_valid_wherever_the_bundle_lies(name, escaped, install, entry, tmp_path):
    assert install(unpacked(tmp_path / name)) == 0

    assert subprocess.check_output(["desktop-file-validate", entry]) == b""
    assert f'Exec="{tmp_path}/{escaped}/qera" open %F' in entry.read_text("utf-8").splitlines()


def test_a_newer_bundle_takes_over_and_removing_it_leaves_nothing(install, entry, command, tmp_path):
    install(unpacked(tmp_path / "old"))
    install(new := unpacked(tmp_path / "new"))
    assert command.resolve() == new / "qera"

    assert install(new, "--remove") == 0
    assert not entry.exists()
    assert not command.is_symlink()


def test_another_installations_command_is_left_alone(install, command, tmp_path):
    command.parent.mkdir(parents=True)
    (tmp_path / "by-pipx").write_text("kept")
    command.symlink_to(tmp_path / "by-pipx")

    install(bundle := unpacked(tmp_path / "bundle"))
    install(bundle, "--remove")

    assert command.read_text() == "kept"


def test_an_unknown_option_changes_nothing(install, entry, tmp_path):
    assert install(unpacked(tmp_path / "bundle"), "--uninstall") == 2
    assert not entry.exists()
