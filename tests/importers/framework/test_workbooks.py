import struct
from datetime import datetime

import pytest
from dropping import workbook, zipped

ROWS = [["Date", "Cost"], ["2025-01-13", 6.5], ["2025-01-14", 3]]


def ods():
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    table = f'<office:spreadsheet><table:table table:name="Costs">{rows}</table:table></office:spreadsheet>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content><office:body>{table}</office:body></office:document-content>",
        }
    )


def compound_file(name, stream):
    """Office's old container with one stream: a header, a sector of links, one of names, and eight of data."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, child, start, size):
        label = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", label, len(label), kind, 1, free, free, child, start, size)

    header = struct.pack("<8s16x5H6x", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<10I", 0, 1, 1, 0, 4096, end, 0, end, 0, 0)
    links = struct.pack("<10I", 0xFFFFFFFD, end, *range(3, 10), end)
    names = entry("Root Entry", 5, 1, end, 0) + entry(name, 2, free, 2, 4096)
    return header.ljust(512, b"\xff") + links.ljust(512, b"\xff") + names.ljust(512, b"\0") + stream.ljust(4096, b"\0")


def xls(password=False):
    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def cell(y, x, value):
        if isinstance(value, str):
            return record(0x204, struct.pack("<4HB", y, x, 0, len(value), 0) + value.encode())
        return record(0x203, struct.pack("<3Hd", y, x, 0, value))

    def book(sheet_start):
        lock = record(0x2F, struct.pack("<3H", 1, 1, 1)) if password else b""
        sheet = record(0x85, struct.pack("<I4B", sheet_start, 0, 0, 5, 0) + b"Costs")
        return record(0x809, struct.pack("<HH12x", 0x600, 5)) + lock + sheet + record(0xA)

    cells = b"".join(cell(y, x, value) for y, row in enumerate(ROWS) for x, value in enumerate(row))
    sheet = record(0x809, struct.pack("<HH12x", 0x600, 0x10)) + cells + record(0xA)
    return compound_file("Workbook", book(len(book(0))) + sheet)


@pytest.mark.parametrize(("name", "build"), [("costs.ods", ods), ("costs.xls", xls)])
def test_other_kinds_of_workbook_are_read(read, name, build):
    assert [(record.time, record.fields["Cost"]) for record in read(name, build())] == [
        (datetime(2025, 1, 13), 6.5),
        (datetime(2025, 1, 14), 3),
    ]


def test_a_cell_that_shows_an_error_stays_text(read):
    names = '<row><c t="str"><v>Cost</v></c></row>'
    cells = '<row><c><v>4</v></c></row><row><c t="e"><v>#DIV/0!</v></c></row><row><c><v>5</v></c></row>'
    assert [record.fields["Cost"] for record in read("a.xlsx", workbook({"a": names + cells}))] == [4, "#DIV/0!", 5]


@pytest.mark.parametrize("name", ["costs.xls", "costs.xlsx"])
def test_a_workbook_with_a_password_is_called_encrypted(drop, library, name):
    content = xls(password=True) if name.endswith(".xls") else compound_file("EncryptedPackage", b"\x8f" * 100)
    [failure] = drop(name, content).failed
    assert "encrypted" in failure.reason
    assert not library.sources()
