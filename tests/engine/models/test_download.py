import shutil
import socket
import ssl
import subprocess
import sys
import threading

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from model_files import pretend_computer
from model_hub import CATALOG, FILES, HALF, WEIGHTS, pinned, serving

from qera_desktop.engine.models import convert
from qera_desktop.engine.models.download_progress import DownloadMeter
from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.errors import ModelError, NoModel, QeraError, Stopped


@pytest.fixture
def hub(monkeypatch):
    with serving(monkeypatch) as server:
        yield server


@pytest.fixture
def dead_address():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def models(tmp_path, monkeypatch, hub):
    monkeypatch.setenv("QERA_MODEL_PATH", "")
    return InstalledModels(tmp_path / "models", CATALOG)


def stop_half_way(models, hub):
    hub.cuts, stop = [HALF], threading.Event()
    hub.released.clear()
    with pytest.raises(Stopped):
        models.get("plain", lambda done, total: done == HALF and threading.Timer(0.05, stop.set).start(), stop)
    hub.released.set()


def test_a_download_comes_from_the_pinned_revision_and_leaves_only_the_model(models, hub, tmp_path):
    seen = []
    path = models.get("plain", lambda done, total: seen.append((done, total)))
    assert hub.asked == ["/maker/model/resolve/abc/plain.gguf"]
    assert path.read_bytes() == WEIGHTS
    assert set(tmp_path.rglob("*")) == {models.folder, path}
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == ((0, len(WEIGHTS)), (len(WEIGHTS), len(WEIGHTS)))


def test_an_installed_model_is_not_fetched_again(models, hub):
    assert models.get("plain") == models.get("plain") == models.find(None)
    assert len(hub.asked) == 1


def test_stop_works_on_a_stalled_connection_and_the_next_try_resumes(models, hub):
    stop_half_way(models, hub)
    with pytest.raises(NoModel):
        models.find(None)
    assert models.get("plain").read_bytes() == WEIGHTS
    assert hub.starts == [0, HALF]


def test_a_server_that_cannot_resume_still_gives_the_right_file(models, hub):
    stop_half_way(models, hub)
    hub.resumes = False
    assert models.get("plain").read_bytes() == WEIGHTS


def test_an_unfinished_download_can_be_deleted(models, hub):
    stop_half_way(models, hub)
    models.delete("plain")
    assert list(models.folder.iterdir()) == []


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.integers(1, HALF // 2), max_size=3))
def test_a_connection_that_drops_anywhere_is_picked_up_again(models, hub, cuts):
    hub.cuts, hub.starts = list(cuts), []
    assert models.get("plain").read_bytes() == WEIGHTS
    assert hub.starts == [sum(cuts[:count]) for count in range(len(cuts) + 1)]
    models.delete("plain")


def test_a_connection_that_makes_no_progress_is_given_up(models, hub):
    hub.cuts = [HALF, 0]
    with pytest.raises(QeraError, match="resumes where it stopped"):
        models.get("plain")


@pytest.mark.parametrize("wrong", [WEIGHTS[:-1] + b"x", WEIGHTS * 3, b"<html>Sign in to the wifi</html>"], ids=len)
def test_a_wrong_file_is_discarded(models, hub, wrong):
    hub.instead = wrong
    with pytest.raises(QeraError, match="checksum"):
        models.get("plain")
    assert not list(models.folder.rglob("*.gguf"))


@pytest.mark.parametrize("status", [403, 404, 503])
def test_a_refusal_names_the_server_and_its_status(models, hub, status):
    hub.refusal = status
    with pytest.raises(QeraError, match=f"{hub.address} refused to send plain.gguf .HTTP {status}"):
        models.get("plain")


def test_being_offline_is_explained_without_the_mirrors_password(models, dead_address, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://me:secret@{dead_address}")
    with pytest.raises(QeraError, match=f"Could not reach {dead_address}") as raised:
        models.get("plain")
    assert "secret" not in str(raised.value)


def test_an_endpoint_that_is_no_address_is_named_as_the_cause(models, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", "my mirror")
    with pytest.raises(QeraError, match="HF_ENDPOINT"):
        models.get("plain")


def test_the_systems_proxy_is_used(models, hub, dead_address, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://{dead_address}")
    monkeypatch.setenv("http_proxy", f"http://{hub.address}")
    assert models.get("plain").read_bytes() == WEIGHTS


@pytest.mark.skipif(not shutil.which("openssl") or not shutil.which("ldd"), reason="needs openssl on Linux")
def test_a_certificate_counts_only_once_the_system_trusts_it(models, hub, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hub -addext"
    command = [*request.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    hub.socket = context.wrap_socket(hub.socket, server_side=True)
    monkeypatch.setenv("HF_ENDPOINT", f"https://{hub.address}")
    with pytest.raises(QeraError, match="certificate"):
        models.get("plain")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert models.get("plain").read_bytes() == WEIGHTS


def test_too_little_disk_space_is_refused_before_any_request(models, hub, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=2_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(QeraError, match=r"which has 2\.0 MB"):
        models.get("plain")
    assert hub.asked == []


@pytest.mark.parametrize("action", ["get", "delete"])
def test_a_download_under_way_is_left_alone_by_another_window(models, action):
    def meddle(done, total):
        with pytest.raises(QeraError, match="being downloaded"):
            getattr(InstalledModels(models.folder, CATALOG), action)("plain")

    assert models.get("plain", meddle).read_bytes() == WEIGHTS


def join_files(folder, target, stop):
    target.write_bytes(b"GGUF" + (folder / "model.safetensors").read_bytes() + (folder / "config.json").read_bytes())


def test_original_weights_are_converted_and_then_removed(models, monkeypatch):
    monkeypatch.setattr(convert, "convert", join_files)
    path = models.get("built")
    assert (path.name, path.read_bytes()) == ("built.gguf", WEIGHTS + b"{}")
    assert list(models.folder.iterdir()) == [path]


def test_a_half_converted_file_is_no_model_and_the_download_is_kept(models, hub, monkeypatch):
    def fill_the_disk(folder, target, stop):
        target.write_bytes(b"GGUF, in part")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(convert, "convert", fill_the_disk)
    with pytest.raises(QeraError, match="No space left"):
        models.get("built")
    assert not any(entry.installed for entry in models.all())
    monkeypatch.setattr(convert, "convert", join_files)
    assert models.get("built").read_bytes() == WEIGHTS + b"{}"
    assert len(hub.asked) == 2


def test_a_part_download_is_listed_as_one(models, hub):
    stop_half_way(models, hub)
    entry = models.entry("plain")
    assert (entry.installed, entry.downloaded, entry.removal) == (False, HALF, "delete")


def test_stop_during_the_conversion_installs_nothing_and_keeps_the_download(models, monkeypatch):
    def stopped_late(folder, target, stop):
        join_files(folder, target, stop)
        stop.set()

    monkeypatch.setattr(convert, "convert", stopped_late)
    with pytest.raises(Stopped):
        models.get("built")
    entry = models.entry("built")
    assert (entry.installed, entry.downloaded) == (False, entry.size)


@pytest.mark.parametrize("moment", ["download._verify", "download.os.fsync"])
def test_a_killed_download_leaves_no_model_and_no_lock(models, hub, moment, pytestconfig):
    script = (
        "import os, pathlib, model_hub; from qera_desktop.engine.models import download, installed;"
        f"{moment} = lambda *_: os._exit(9);"
        f"installed.InstalledModels(pathlib.Path({str(models.folder)!r}), model_hub.CATALOG).get('plain')"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=pytestconfig.rootpath / "tests").returncode == 9
    with pytest.raises(NoModel):
        models.find(None)
    assert models.get("plain").read_bytes() == WEIGHTS
    assert len(hub.asked) == 1


def test_a_damaged_model_is_replaced_by_a_new_download(models):
    models.get("plain").write_bytes(WEIGHTS[:HALF])
    assert models.get("plain").read_bytes() == WEIGHTS


def test_a_model_that_cannot_fit_in_memory_is_not_downloaded(models, hub, monkeypatch):
    pretend_computer(monkeypatch, gigabytes=0.5)
    with pytest.raises(ModelError, match="of memory"):
        models.get("plain")
    assert hub.asked == []


def test_a_search_model_of_several_files_arrives_as_a_folder_and_is_deleted(models):
    folder = models.get("finder")
    assert (folder / "onnx" / "model.onnx").read_bytes() == FILES["onnx/model.onnx"]
    assert (models.entry("finder").path, models.entry("finder").use) == (folder, "search")
    models.delete("finder")
    assert list(models.folder.iterdir()) == []


def test_a_folder_that_has_lost_a_file_is_downloaded_again(models):
    (models.get("finder") / "config.json").unlink()
    assert not models.entry("finder").installed
    assert (models.get("finder") / "config.json").exists()


@pytest.mark.parametrize("files", [["plain.gguf"], ["plain.gguf", "config.json"]])
def test_a_search_model_never_answers_and_is_never_recommended(models, files):
    models = InstalledModels(models.folder, [pinned("finder", files, use="search")])
    path = models.get("finder")
    assert [entry.name for entry in models.all()] == ["finder"]
    assert models.advice() is None
    with pytest.raises(NoModel):
        models.find(None)
    for wanted in ("finder", path):
        with pytest.raises(ModelError, match="for search"):
            models.choose(wanted)


def reported(*moments):
    said, times = [], iter(time for time, _ in moments)
    meter = DownloadMeter(lambda progress: said.append(progress.words), lambda: next(times))
    for _, megabytes in moments:
        meter(megabytes * 10**6, 2700 * 10**6)
    return said


def test_the_speed_counts_only_what_came_since_resuming():
    assert reported((0, 900), (0.1, 901), (2, 920), (2.1, 2700)) == [
        "900 MB of 2.7 GB",
        "920 MB of 2.7 GB · 10 MB/s · 3 min left",
        "Checking and installing",
    ]


def test_a_stall_is_shown_as_one():
    assert reported((0, 0), (2, 20), (10, 20))[-1] == "20 MB of 2.7 GB · waiting for the server"
