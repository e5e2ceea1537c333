"""A made-up catalog, and a server on loopback that hands out its files."""

import hashlib
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from model_files import write_model

from qera_desktop.engine.models.catalog import CatalogModel, RemoteFile

with TemporaryDirectory() as scratch:
    WEIGHTS = write_model(Path(scratch, "plain.gguf")).read_bytes().ljust(300_000, b"w")
FILES = {"plain.gguf": WEIGHTS, "config.json": b"{}", "model.safetensors": WEIGHTS[4:], "onnx/model.onnx": b"vectors"}
HALF = len(WEIGHTS) // 2


def pinned(name, files, **more):
    remote = tuple(RemoteFile(file, len(FILES[file]), hashlib.sha256(FILES[file]).hexdigest()) for file in files)
    return CatalogModel(
        name=name, title=name.title(), description=name, repository="maker/model", revision="abc", files=remote, **more
    )


CATALOG = (
    pinned("plain", ["plain.gguf"]),
    pinned("built", ["config.json", "model.safetensors"], built_size=10, try_out=True),
    pinned("finder", ["config.json", "onnx/model.onnx"], use="search"),
)


class Hub(BaseHTTPRequestHandler):
    """Redirects to the file as the real hub does, and misbehaves as its server's attributes say."""

    def do_GET(self):
        hub, name = self.server, re.split("/abc/|/stored/", self.path)[1]
        if "/stored/" not in self.path:
            hub.asked.append(self.path)
            self.reply(hub.refusal or 302, 0, Location=f"/stored/{name}")
            return
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.resumes else 0
        hub.starts.append(start)
        body = (hub.instead or FILES[name])[start:]
        self.reply(206 if start else 200, len(body))
        self.wfile.write(body[: hub.cuts.pop(0)] if hub.cuts else body)
        hub.released.wait(10)

    def reply(self, status, length, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": length, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.asked, server.starts, server.cuts = [], [], []
    server.refusal, server.instead, server.resumes = None, None, True
    server.released = threading.Event()
    server.released.set()
    server.address = f"127.0.0.1:{server.server_port}"
    for variable in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(variable, raising=False)
        monkeypatch.delenv(variable.upper(), raising=False)
    monkeypatch.setenv("HF_ENDPOINT", f"http://{server.address}/")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()
