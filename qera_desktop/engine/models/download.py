"""Fetches a catalog model. This is the only code in the product that uses the network."""

import hashlib
import os
import re
import shutil
import ssl
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Event, Thread

import httpx
import truststore

from qera_desktop.engine.models.catalog import CatalogModel, RemoteFile, size_in_words, size_on_disk
from qera_desktop.errors import QeraError, Stopped
from qera_desktop.folders import locked, private_folder

_SPARE_BYTES = 100_000_000
_POLL_SECONDS = 0.1
_CONNECT_SECONDS = 8

Piece = tuple[int, bytes]
"""Bytes of a file, after the offset at which they belong."""


def install(
    model: CatalogModel, downloads: Path, target: Path, on_progress: Callable[[int, int], None], stop: Event
) -> None:
    """Works in `downloads`, which is kept for resuming until `target` appears, whole and verified."""
    try:
        private_folder(target.parent)
        with _locked(private_folder(downloads)):
            # What an interrupted conversion left would count against the free space.
            (downloads / model.file_name).unlink(missing_ok=True)
            _check_space(model, downloads)
            _fetch_files(model, model.arriving_in(downloads), on_progress, stop)
            finished = _finish(model, downloads, stop)
            if model.is_folder:
                shutil.rmtree(target, ignore_errors=True)
            finished.replace(target)
    except OSError as error:
        raise QeraError(f"The model could not be saved in {target.parent}: {error.strerror or error}.") from error
    shutil.rmtree(downloads, ignore_errors=True)


def discard(downloads: Path) -> None:
    """Deletes an unfinished download, unless it is still under way."""
    # Windows cannot delete a lock that is held, so it is only tried.
    with _locked(downloads):
        pass
    shutil.rmtree(downloads)


def _finish(model: CatalogModel, downloads: Path, stop: Event) -> Path:
    """The model in its final form, safe on the disk, so that not even a power cut leaves a part under its name."""
    folder = model.arriving_in(downloads)
    files = [folder / file.name for file in model.files]
    if model.built_size:
        from qera_desktop.engine.models.convert import convert

        files = [downloads / model.file_name]
        files[0].touch(0o600)
        convert(folder, files[0], stop)
    for path in files:
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    if stop.is_set():
        raise Stopped
    return folder if model.is_folder else files[0]


def _locked(downloads: Path) -> AbstractContextManager[object]:
    try:
        return locked(downloads / "lock")
    except TimeoutError:
        raise QeraError("This model is being downloaded by another QERA window or command.") from None


def _check_space(model: CatalogModel, downloads: Path) -> None:
    to_fetch = model.download_size - model.arrived_in(downloads)
    needed, free = to_fetch + model.built_size + _SPARE_BYTES, shutil.disk_usage(downloads).free
    if free < needed:
        raise QeraError(
            f"{model.title} needs {size_in_words(needed)} of free space in {downloads.parent}, "
            f"which has {size_in_words(free)}. Free some space and try again."
        )


def _fetch_files(model: CatalogModel, folder: Path, on_progress: Callable[[int, int], None], stop: Event) -> None:
    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    before = 0
    for file in model.files:
        url, path = f"{endpoint}/{model.repository}/resolve/{model.revision}/{file.name}", folder / file.name
        private_folder(path.parent)
        path.touch(0o600)
        on_progress(before + min(size_on_disk(path), file.size), model.download_size)
        try:
            for reached in _fetch(url, file, path, stop):
                on_progress(before + min(reached, file.size), model.download_size)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise QeraError(_explain(error, endpoint, file)) from error
        _verify(file, path, stop)
        before += file.size


def _fetch(url: str, file: RemoteFile, path: Path, stop: Event) -> Iterator[int]:
    """Completes the file, yielding its length as it grows. Reconnects for as long as that makes progress."""
    while (start := size_on_disk(path)) < file.size:
        try:
            with path.open("ab") as out, closing(_Transfer(url, start)) as transfer:
                reached = start
                for piece in transfer.pieces(stop):
                    if piece:
                        offset, data = piece
                        if offset == 0:
                            out.truncate(0)
                        out.write(data)
                        reached = offset + len(data)
                    yield reached
                    if reached > file.size:
                        break
            return
        except httpx.TransportError:
            if size_on_disk(path) <= start:
                raise


class _Transfer:
    """One request, read on a thread of its own so that Stop does not have to wait for a stalled connection."""

    def __init__(self, url: str, start: int) -> None:
        self._arrivals: Queue[Piece | Exception | None] = Queue(maxsize=64)
        self._closed = Event()
        Thread(target=self._run, args=(url, start), daemon=True).start()

    def pieces(self, stop: Event) -> Iterator[Piece | None]:
        """None while nothing comes, so that a stall can be shown as one."""
        while not stop.is_set():
            try:
                arrival = self._arrivals.get(timeout=_POLL_SECONDS)
            except Empty:
                yield None
                continue
            if arrival is None:
                return
            if isinstance(arrival, Exception):
                raise arrival
            yield arrival
        raise Stopped

    def close(self) -> None:
        self._closed.set()

    def _run(self, url: str, start: int) -> None:
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        try:
            patience = float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or 30)
            with httpx.stream(
                "GET",
                url,
                headers=headers,
                follow_redirects=True,
                verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
                timeout=httpx.Timeout(patience, connect=min(patience, _CONNECT_SECONDS)),
            ) as response:
                response.raise_for_status()
                # A server that does not resume sends the file from its beginning.
                offset = start if response.status_code == httpx.codes.PARTIAL_CONTENT else 0
                for data in response.iter_bytes():
                    if not self._hand_over((offset, data)):
                        return
                    offset += len(data)
            self._hand_over(None)
        except Exception as error:
            self._hand_over(error)

    def _hand_over(self, arrival: Piece | Exception | None) -> bool:
        while not self._closed.is_set():
            with suppress(Full):
                self._arrivals.put(arrival, timeout=_POLL_SECONDS)
                return True
        return False


def _verify(file: RemoteFile, path: Path, stop: Event) -> None:
    digest = hashlib.sha256()
    with path.open("rb") as stored:
        while block := stored.read(1 << 22):
            if stop.is_set():
                raise Stopped
            digest.update(block)
    if digest.hexdigest() != file.sha256:
        path.unlink()
        raise QeraError(
            f"The download of {file.name} does not match its checksum, so it was discarded. "
            "Try again; if this network has a sign-in page, sign in first."
        )


def _explain(error: Exception, endpoint: str, file: RemoteFile) -> str:
    # A mirror's address may hold a password.
    host = endpoint.rpartition("://")[2].partition("/")[0].rpartition("@")[2]
    cause = re.sub(r"^\[(?:Errno|WinError) -?\d+\] ", "", str(error)) or "no reply"
    match error:
        case httpx.HTTPStatusError(response=response):
            return (
                f"{host} refused to send {file.name} (HTTP {response.status_code}). "
                "Try again later, or use a model file that you already have."
            )
        case httpx.ConnectError() | httpx.ConnectTimeout() | httpx.ProxyError():
            return f"Could not reach {host} ({cause}). Check that this computer is online, then try again."
        case httpx.UnsupportedProtocol() | httpx.InvalidURL() | ValueError():
            return f"The download settings cannot be used ({error}). Check HF_ENDPOINT and the proxy variables."
        case _:
            return f"The connection to {host} broke ({cause}). Try again: the download resumes where it stopped."
