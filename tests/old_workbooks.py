"""Builds xls files, record by record."""

import struct

END, FREE = 0xFFFFFFFE, 0xFFFFFFFF


def compound_file(name, stream):
    """Office's old container with one stream: a header, the sectors of links, one of names, and those of data."""

    def entry(name, kind, child, start, size):
        label = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", label, len(label), kind, 1, FREE, FREE, child, start, size)

    sectors = max(8, len(stream) // 512 + 1)
    tables = (sectors + 1) // 127 + 1
    header = struct.pack("<8s16x5H6x", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack(f"<{9 + tables}I", 0, tables, tables, 0, 4096, END, 0, END, 0, *range(tables))
    links = [*[0xFFFFFFFD] * tables, END, *range(tables + 2, tables + sectors + 1), END]
    names = entry("Root Entry", 5, 1, END, 0) + entry(name, 2, FREE, tables + 1, sectors * 512)
    return (
        header.ljust(512, b"\xff")
        + struct.pack(f"<{len(links)}I", *links).ljust(tables * 512, b"\xff")
        + names.ljust(512, b"\0")
        + stream.ljust(sectors * 512, b"\0")
    )


def xls_record(kind, data=b""):
    return struct.pack("<HH", kind, len(data)) + data


def xls(cells, before=b""):
    """One sheet with the records in `cells`. Those in `before` belong to the whole workbook."""

    def book(sheet_start):
        sheet = xls_record(0x85, struct.pack("<I4B", sheet_start, 0, 0, 5, 0) + b"Costs")
        return xls_record(0x809, struct.pack("<HH12x", 0x600, 5)) + before + sheet + xls_record(0xA)

    sheet = xls_record(0x809, struct.pack("<HH12x", 0x600, 0x10)) + cells + xls_record(0xA)
    return compound_file("Workbook", book(len(book(0))) + sheet)
