"""Dropping files on a scratch library, for the tests of importing and of the library."""

import io
import zipfile

import pytest

from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.importers import import_paths
from qera_desktop.library import Library
from qera_desktop.search import Search


@pytest.fixture
def library(home):
    library = Library(home / "library.db")
    yield library
    library.close()


@pytest.fixture
def drop(library, tmp_path, monkeypatch):
    """Writes a file and imports it, on a system whose locale is American."""
    monkeypatch.setenv("LC_ALL", "en_US.UTF-8")

    def drop(name, content, **options):
        return import_paths(library, [write(tmp_path / "dropped" / name, content)], **options)

    return drop


@pytest.fixture
def read(drop, library):
    """The records of a file that imports as one source."""

    def read(name, content, **options):
        report = drop(name, content, **options)
        assert not report.failed
        [imported] = report.imported
        return library.page(imported.source.id, 0, imported.source.records)

    return read


def holding(library, text, *arguments, **options):
    """The records that a search finds for their own words, best first."""
    hits = Search(library, InstalledModels(library.path.with_name("models"))).hits(text, *arguments, **options)
    return [hit.record for hit in hits if hit.matched]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return data.getvalue()


def workbook(sheets):
    """An xlsx file. A cell is text, a number, or ("date", days since 1900) and the like."""
    styles = {"date": 1, "time": 2, "duration": 3}

    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        style, number = (styles[value[0]], value[1]) if isinstance(value, tuple) else (0, value)
        return f'<c r="{place}" s="{style}"><v>{number}</v></c>'

    def sheet(rows):
        if isinstance(rows, str):
            return f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
        cells = ("".join(cell(f"{chr(65 + x)}{y}", v) for x, v in enumerate(row)) for y, row in enumerate(rows, 1))
        return sheet("".join(f'<row r="{y}">{row}</row>' for y, row in enumerate(cells, 1)))

    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(sheets, 1))
    link = '<Relationship Id="r{0}" Type="{1}" Target="{2}"/>'
    links = "".join(link.format(n + 1, f"{schema}/worksheet", f"worksheets/s{n}.xml") for n in range(len(sheets)))
    book = link.format(1, f"{schema}/officeDocument", "xl/workbook.xml")
    formats = "".join(f'<xf numFmtId="{id}"/>' for id in (0, 14, 21, 46))
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": f"<Relationships>{book}</Relationships>",
            "xl/workbook.xml": f'<workbook xmlns:r="{schema}"><sheets>{listed}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
            "xl/styles.xml": f"<styleSheet><cellXfs>{formats}</cellXfs></styleSheet>",
            **{f"xl/worksheets/s{n}.xml": sheet(rows) for n, rows in enumerate(sheets.values())},
        }
    )
