"""The cores and the memory that this process may use."""

import subprocess
import sys
from contextlib import suppress
from math import ceil
from pathlib import Path

import psutil

_ROOT = Path("/")


def cores(root: Path = _ROOT) -> int:
    """One for each fast physical core. Threads wait for each other, so one on a slow or shared core holds up all."""
    if sys.platform == "darwin":
        asked = subprocess.run(["/usr/sbin/sysctl", "-n", "hw.perflevel0.physicalcpu"], capture_output=True, text=True)
        return int(asked.stdout or psutil.cpu_count(logical=False) or 1)
    allowed = set(psutil.Process().cpu_affinity() or [0])
    cpus = {cpu: root / f"sys/devices/system/cpu/cpu{cpu}" for cpu in allowed}
    siblings = {cpu: _text(folder / "topology/thread_siblings_list") for cpu, folder in cpus.items()}
    if not all(siblings.values()):
        return min(len(allowed), psutil.cpu_count(logical=False) or 1)
    # Intel lists its performance cores, and Arm rates each core.
    capacity = {cpu: int(_text(folder / "cpu_capacity") or 1) for cpu, folder in cpus.items()}
    fast = allowed & _cpu_list(_text(root / "sys/devices/cpu_core/cpus"))
    fast = fast or {cpu for cpu in allowed if capacity[cpu] > max(capacity.values()) / 2}
    return min([len({siblings[cpu] for cpu in fast}), *_core_quotas(root)])


def memory(root: Path = _ROOT) -> int:
    """What is installed, or what a container allows."""
    limits = [_text(group / name) for group in _groups(root) for name in ("memory.max", "memory.limit_in_bytes")]
    return min([psutil.virtual_memory().total, *(int(limit) for limit in limits if limit.isdigit())])


def _core_quotas(root: Path) -> list[int]:
    quotas = [
        (_text(group / "cpu.max") or f"{_text(group / 'cpu.cfs_quota_us')} {_text(group / 'cpu.cfs_period_us')}")
        for group in _groups(root)
    ]
    shares = [quota.partition(" ") for quota in quotas]
    return [ceil(int(time) / int(period)) for time, _, period in shares if time.isdigit()]


def _groups(root: Path) -> list[Path]:
    """The folders of this process's control groups and of all above them, since each may set a limit."""
    groups = []
    for line in _text(root / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        group = Path(name.lstrip("/"))
        groups += [root / "sys/fs/cgroup" / controllers / folder for folder in (group, *group.parents)]
    return groups


def _cpu_list(text: str) -> set[int]:
    spans = [span.split("-") for span in text.split(",") if span]
    return {cpu for span in spans for cpu in range(int(span[0]), int(span[-1]) + 1)}


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text().strip()
    return ""
