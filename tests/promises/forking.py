"""Work in a copy of this process, which spares it the imports. No library may be open meanwhile."""

import os
import signal
import time
import traceback

import pytest


class Forked:
    def __init__(self, pid):
        self.pid, self.began = pid, time.monotonic()

    def wait(self):
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])

    def kill_after(self, seconds):
        """Whether the work was still under way."""
        time.sleep(seconds)
        os.kill(self.pid, signal.SIGKILL)
        status = self.wait()
        assert status in (0, -signal.SIGKILL)
        return bool(status)


def forked(work, *arguments, prepare=lambda: ()):
    """Returns as the work begins, which gets what `prepare` gives too. Its process ends at once with it."""
    if not hasattr(os, "fork"):
        pytest.skip("this system cannot fork")
    begun, beginning = os.pipe()
    if not (pid := os.fork()):
        try:
            prepared = prepare()
            os.close(beginning)
            work(*prepared, *arguments)
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    os.close(beginning)
    os.read(begun, 1)
    os.close(begun)
    return Forked(pid)
