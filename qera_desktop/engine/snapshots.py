"""Snapshots on disk."""

from pathlib import Path


def forget_snapshots(cache: Path) -> None:
    """Erases every snapshot."""
    for path in cache.glob("*.snapshot"):
        path.unlink(missing_ok=True)
