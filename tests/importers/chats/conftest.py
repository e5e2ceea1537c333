from pathlib import Path

import pytest

from qera_desktop.importers import import_paths


@pytest.fixture
def samples():
    """Invented exports, each in a folder named for its format."""
    return Path(__file__).parent / "samples"


@pytest.fixture
def sample(samples, library):
    """The summary and the records of a sample, which is one source and has nothing else in it that imports."""

    def sample(name):
        report = import_paths(library, [samples / name])
        assert not report.failed
        [imported] = report.imported
        return imported, library.page(imported.source.id, 0, imported.source.records)

    return sample
