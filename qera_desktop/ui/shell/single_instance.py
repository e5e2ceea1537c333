"""One window for each data folder. A later launch hands its paths to that window, over a socket of the user's own."""

import json
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Self

from PySide6.QtCore import QLockFile, QObject
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from qera_desktop.errors import QeraError

PATIENCE_SECONDS = 20
_TAKEN = b"taken\n"


class SingleInstance(QObject):
    """The lock decides which launch is the first. The system releases it however that process ends."""

    def __init__(self, home: Path) -> None:
        super().__init__()
        self.home = home.absolute()
        self._address = self.home / "window.address"
        self._lock = QLockFile(str(self.home / "window.lock"))
        self._lock.setStaleLockTime(0)
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._accept)
        self._waiting: list[Path] = []
        self._receive: Callable[[list[Path]], object] = self._waiting.extend

    def claim(self, paths: list[Path]) -> bool:
        """Whether this launch is to open the window. If it is not, the one that is open has taken the paths."""
        if self._lock.isLocked():
            return True
        deadline = time.monotonic() + PATIENCE_SECONDS
        # The holder of the lock may be starting still, or closing already.
        while not self._lock.tryLock(0):
            if self._lock.error() != QLockFile.LockError.LockFailedError:
                raise QeraError(f"Nothing can be written in {self.home}. Check its permissions and the disk's space.")
            if self._send(paths, deadline):
                return False
            if time.monotonic() > deadline:
                raise QeraError("Its window is open already, but does not answer. Close that window, and try again.")
            time.sleep(0.05)
        Path(self._lock.fileName()).chmod(0o600)
        self._waiting += paths
        self._listen()
        return True

    def deliver_to(self, receive: Callable[[list[Path]], object]) -> None:
        """`receive` gets the paths so far, this launch's own among them, and then those of each later launch."""
        self._receive = receive
        if self._waiting:
            receive(self._waiting)

    def stop_listening(self) -> None:
        if self._server.isListening():
            self._server.close()
            self._address.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.stop_listening()
        self._lock.unlock()

    def _listen(self) -> None:
        # A socket's path may have about 100 bytes, and some disks hold no sockets. Qt puts a bare name elsewhere.
        spare = f"qera-{os.urandom(12).hex()}"
        if (stale := Path(self._last_address())).is_socket():
            stale.unlink()
        for name in (str(self.home / "window.socket"), spare):
            if self._server.listen(name):
                self._address.touch(0o600)
                self._address.write_bytes(os.fsencode(self._server.fullServerName()))
                return

    def _last_address(self) -> str:
        try:
            return os.fsdecode(self._address.read_bytes())
        except FileNotFoundError:
            return ""

    def _send(self, paths: list[Path], deadline: float) -> bool:
        socket = QLocalSocket()
        socket.connectToServer(self._last_address())
        if not socket.waitForConnected(1000):
            return False
        socket.write(json.dumps([str(path.absolute()) for path in paths]).encode() + b"\n")
        while not socket.canReadLine():
            if not socket.waitForReadyRead(max(1, round(1000 * (deadline - time.monotonic())))):
                return False
        return bool(socket.readLine().data() == _TAKEN)

    def _accept(self) -> None:
        while socket := self._server.nextPendingConnection():
            socket.readyRead.connect(partial(self._read, socket))
            socket.disconnected.connect(socket.deleteLater)

    def _read(self, socket: QLocalSocket) -> None:
        if socket.canReadLine():
            paths = [Path(each) for each in json.loads(bytes(socket.readLine().data()))]
            socket.write(_TAKEN)
            socket.flush()
            self._receive(paths)
