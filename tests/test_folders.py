import os

import pytest

from qera_desktop.folders import atomic_write


@pytest.mark.parametrize(("options", "synced"), [({}, [(b"old", 3)]), ({"durable": False}, [])])
def test_a_file_reaches_the_disk_before_it_replaces_the_old_one_unless_it_is_a_cache(
    tmp_path, monkeypatch, options, synced
):
    (path := tmp_path / "file").write_bytes(b"old")
    seen = []
    monkeypatch.setattr(os, "fsync", lambda file: seen.append((path.read_bytes(), os.fstat(file).st_size)))
    with atomic_write(path, **options) as draft:
        draft.write_bytes(b"new")
    assert (seen, path.read_bytes()) == (synced, b"new")


def test_a_disk_that_fails_late_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def fail(_):
        raise OSError

    (path := tmp_path / "file").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError), atomic_write(path) as draft:
        draft.write_bytes(b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
