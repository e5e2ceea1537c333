"""Input past each limit is refused by name, in a process with a cap on memory and CPU time. The caps are guards."""

import io
import json
import os
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest
from log_samples import calendar, health, mail, mbox, sample
from old_workbooks import xls, xls_record
from scratch_library import workbook, write, zipped

from qera_desktop.importers import import_paths
from qera_desktop.importers.archives import limits
from qera_desktop.library.ingest.staging import LONGEST_RECORD

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps need Linux")

CHAT = "13/01/2025, 10:00 - Ana: Dinner on Friday?\n"
LONG_NAME = "n" * (limits.LONGEST_NAME + 1)

CAPPED = """
import json, resource, sys, tempfile, time
from qera_desktop.importers import import_paths
from qera_desktop.library import Library

resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
for line in sys.stdin:
    gigabytes = 2 if line.strip().endswith((".xlsx", ".xls", ".ods")) else 1
    resource.setrlimit(resource.RLIMIT_DATA, (gigabytes << 30, -1))
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 40, -1))
    with tempfile.TemporaryDirectory() as home:
        library = Library(home + "/library.db")
        report = import_paths(library, [line.strip()])
        skips = [*report.ignored, *(skip for imported in report.imported for skip in imported.skipped)]
        reasons = [[each.reason for each in listed] for listed in (report.failed, skips)]
        print(json.dumps([*reasons, library.count()]), flush=True)
        library.close()
"""


@pytest.fixture(scope="module")
def capped():
    """Imports a path, and gives the failures, the skips and the number of records. One process serves all."""
    children = []

    def capped(path):
        if not children or children[-1].poll() is not None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            variables = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
            children.append(subprocess.Popen([sys.executable, "-c", CAPPED], env=variables, **pipes))
        print(path, file=children[-1].stdin, flush=True)
        answer = children[-1].stdout.readline()
        assert answer, f"the import ended with {children[-1].wait()}"
        return json.loads(answer)

    yield capped
    for child in children:
        child.kill()
        child.communicate()


def packed(content, method):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        archive.writestr("a.txt", content)
    return data.getvalue()


def declaring(data, size, checksum=None, name=b"a.txt"):
    """A zip whose index gives another size for an entry."""
    data = bytearray(data)
    at = data.rindex(name) - 46
    struct.pack_into("<I", data, at + 24, size)
    if checksum is not None:
        struct.pack_into("<I", data, at + 16, checksum)
    return bytes(data)


def listing_again(data, times):
    """A zip whose index names its one entry many times, and declares one."""
    index, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    entries = data[index:end] * times
    return data[:index] + entries + struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 1, 1, len(entries), index, 0)


def ods(rows):
    sheet = f'<office:spreadsheet><table:table table:name="A">{rows}</table:table></office:spreadsheet>'
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<manifest/>"}
    return zipped(parts | {"content.xml": f"<office:document-content>{sheet}</office:document-content>"})


def ods_row(text="x", rows=1, columns=1, after=0):
    cell = '<table:table-cell table:number-columns-repeated="{}"'
    gap = cell.format(after) + "/>" if after else ""
    value = f'{cell.format(columns)} office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
    return f'<table:table-row table:number-rows-repeated="{rows}">{gap}{value if text else ""}</table:table-row>'


def sharing_one_text():
    data = io.BytesIO(workbook({"a": '<row><c t="s"><v>0</v></c></row>' * 50_000}))
    with zipfile.ZipFile(data, "a") as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'x' * 30_000}</t></si></sst>")
    return data.getvalue()


def xls_sharing_one_text():
    text = xls_record(0xFC, struct.pack("<2IHB", 1, 1, 8000, 0) + b"x" * 8000)
    return xls(b"".join(xls_record(0xFD, struct.pack("<3HI", n // 100, n % 100, 0, 0)) for n in range(200_000)), text)


def understated_sheet():
    data = workbook({"a": "<row><c><v>1</v></c></row>" * 10_000})
    return declaring(data, 11, zlib.crc32(b"<worksheet>"), b"xl/worksheets/s0.xml")


def events(count, rule, more=""):
    return calendar(*(f"UID:{n}\nDTSTART:20240101T100000Z\nRRULE:{rule}{more}" for n in range(count)))


def telegram(*entries):
    first = {"type": "message", "date": "2024-01-01T10:00:00", "from": "Ana", "text": "hi"}
    return json.dumps({"messages": [first, *(first | entry for entry in entries)]})


def page(inside):
    return f'<html><div class="history"><div class="message default">{inside}</div></div></html>'


def sms(inside, prolog=""):
    return f'{prolog}<smses><sms type="1" date="1700000000000" address="1" body="hi"/>{inside}</smses>'


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))

PAST_A_LIMIT = {
    "ratio.zip": (lambda: zipped({"a.txt": b"0" * 20_000_000}), "500 times"),
    "ratio within.zip": (lambda: zipped({"in.zip": zipped({"a.txt": b"0" * 20_000_000})}), "500 times"),
    "ratio.xlsx": (lambda: workbook({"a": " " * 20_000_000}), "500 times"),
    "overstated.zip": (lambda: declaring(zipped({"a.txt": CHAT}), 2**32 - 2), "500 times"),
    "understated.zip": (lambda: declaring(zipped({"a.txt": CHAT * 500_000}), 100_000), "damaged"),
    "understated.xlsx": (understated_sheet, "damaged"),
    "bzip2.zip": (lambda: declaring(packed(b"0" * 100_000, zipfile.ZIP_BZIP2), 10), "packed in a way"),
    "overlapping.zip": (lambda: listing_again(zipped({"a.txt": CHAT}), 3), "overlap"),
    "entries.zip": (lambda: listing_again(zipped({"a.txt": CHAT}), limits.MOST_FILES + 1), "500,000 files"),
    "folders.zip": (lambda: zipped({"a.txt": CHAT, "b/" * 200 + "a.txt": CHAT}), "100 deep"),
    "path.zip": (lambda: zipped({"a.txt": CHAT, "b/" * 30_000 + "a.txt": CHAT}), "5,000 characters"),
    "corner.xlsx": (
        lambda: workbook({"a": '<row><c><v>1</v></c></row><row><c r="XFD1048576"><v>1</v></c></row>'}),
        "MB of memory",
    ),
    "shared text.xlsx": (sharing_one_text, "MB of memory"),
    "shared text.xls": (xls_sharing_one_text, "MB of memory"),
    "corner.ods": (lambda: ods(ods_row() + ods_row("", 999_999) + ods_row(after=89)), "MB of memory"),
    "repeated cells.ods": (lambda: ods(ods_row(rows=90_000, columns=1000)), "MB of memory"),
    "repeated text.ods": (lambda: ods(ods_row("x" * 50_000, rows=900_000)), "MB of memory"),
    "lists.json": (lambda: "[" * 200_000, "200 deep"),
    "objects.json": (lambda: '{"a":' * 200_000, "200 deep"),
    "in a message.json": (lambda: telegram({"text": "?"}).replace('"?"', "[" * 200_000), "200 deep"),
    "just too deep.json": (lambda: '[{"a":' + "[" * 201 + "1" + "]" * 201 + "}]", "200 deep"),
    "behind brackets in text.json": (
        lambda: '[{"b":"\\"' + "]" * 900 + '","a":' + "[" * 900 + "]" * 900 + "}]",
        "200 deep",
    ),
    "value.json": (lambda: '[{"a": 1}, {"a": "' + "x" * 90_000_000, "64,000,000 characters"),
    "values.json": (lambda: '{"participants": [], "thread_path": "", "a": [' + "[]," * 6_000_000, "10,000,000"),
    "nested.xml": (lambda: sms("<a>" * 2_000_000), "1,000 deep"),
    "nested health.xml": (lambda: health("<a>" * 2_000_000), "1,000 deep"),
    "tag.xml": (lambda: health('<Record value="' + "x" * 66_000_000), "64,000,000 characters"),
    "devices.xml": (
        lambda: health(*(sample("StepCount", 1, source=f"App {n}") for n in range(1001))),
        "1,000 devices",
    ),
    "kinds.xml": (lambda: health(*(sample(f"Kind{n}", 1) for n in range(10_001))), "10,000 combinations"),
    "entities.xml": (lambda: sms('<sms body="&e10;"/>', f"<!DOCTYPE smses [{LAUGHS}]>"), "entities"),
    "health entities.xml": (
        lambda: health(sample("StepCount", 1, source="&e10;"), prolog=f"<!DOCTYPE HealthData [{LAUGHS}]>"),
        "undefined entity",
    ),
    "nested.html": (lambda: page("<div>" * 200_000), "1,000 deep"),
    "styles.html": (lambda: page("<p>" + "".join(f"<b id={n}>" for n in range(900)) + "<p>x" * 50_000), "tags"),
    "attributes.html": (lambda: page(f"<b {' '.join(f'a{n}' for n in range(500_000))}>"), "1,000 attributes"),
    "line.txt": (lambda: CHAT + "x" * 3_000_000, "2,000,000 characters"),
    "line.log": (lambda: "[10:00] <ana> hi\n" * 300 + "x" * 3_000_000, "2,000,000 characters"),
    "message.txt": (lambda: CHAT + "more\n" * 500_000, "2,000,000 characters"),
    "message.json": (lambda: telegram({"text": "x" * (LONGEST_RECORD + 1)}), "2,000,000 characters"),
    "cell.csv": (lambda: 'Date,Note\n2025-01-13,"' + "more\n" * 500_000, "2,000,000 characters"),
    "lines.vtt": (lambda: "WEBVTT" + "\n" * (limits.MOST_PIECES + 1), "10,000,000"),
    "accents.txt": (lambda: CHAT + "e" + "\u0301\u0323" * 500_000, "1,000 accents"),
    "sender.json": (lambda: telegram({"from": LONG_NAME}), "5,000 characters"),
    "sender.csv": (lambda: f"Time,Sender,Text\n2025-01-13 10:00,{LONG_NAME},hi\n", "5,000 characters"),
    "sender.vtt": (lambda: f"WEBVTT\n\n00:01.000 --> 00:02.000\n<v {LONG_NAME}>hi\n", "5,000 characters"),
    "thread.xml": (lambda: sms(f'<sms type="2" date="1700000000" address="{LONG_NAME}"/>'), "5,000 characters"),
    "column.csv": (lambda: f"Date,{LONG_NAME}\n2025-01-13,4\n", "5,000 characters"),
    "column.json": (lambda: json.dumps([{"k" * 1_000_000: dict.fromkeys(range(10_000))}]), "5,000 characters"),
    "columns.csv": (lambda: ("1," * 900_000 + "\n") * 3, "2,000 columns"),
    "columns.json": (lambda: json.dumps([{n: 1} for n in range(3000)]), "2,000 columns"),
    "sparse.json": (lambda: json.dumps([dict.fromkeys(range(2000), 1)] + [{}] * 100_000), "leave out"),
    "sparse.csv": (lambda: ("1," * 1999 + "1\n") * 100 + "1,2\n" * 100_000, "leave out"),
    "tables.csv": (lambda: "".join(f"Day,Amount of {'x' * n}\n2025-01-13,4\n\n" for n in range(502)), "500 tables"),
    "text.ics": (lambda: events(1, "FREQ=DAILY;COUNT=5000", "\nDESCRIPTION:" + "x" * 1_000_000), "characters"),
    "never.ics": (lambda: events(5000, "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"), "days to be tried"),
    "nested.ics": (lambda: "BEGIN:VCALENDAR\n" + "BEGIN:A\nEND:B\n" * 200_000, "1,000 deep"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_by_name_and_leaves_nothing(capped, tmp_path, name):
    build, cause = PAST_A_LIMIT[name]
    path = write(tmp_path / name, build())
    [reason], _, records = capped(path)
    path.unlink()
    assert cause in reason
    assert records == 0


@pytest.mark.parametrize(
    ("headers", "body", "cause"),
    [
        ("Content-Type: text/html\n", "<div>" * 100_000, "1,000 deep"),
        ("Content-Type: message/rfc822\n", "Content-Type: message/rfc822\n\n" * 5000, "200 deep"),
        (f'Content-Type: text/plain; a="{";" * 500_000}\n', "hi", "5,000 characters"),
    ],
    ids=["html", "parts", "header"],
)
def test_a_mail_past_a_limit_is_listed_and_spares_its_mailbox(capped, tmp_path, headers, body, cause):
    content = mbox(mail("a", "Hello"), f"From: bo@example.com\n{headers}\n{body}\n", mail("c", "Bye"))
    failed, [reason], records = capped(write(tmp_path / "all.mbox", content))
    assert (failed, cause in reason, records) == ([], True, 2)


RUN = 300_000
SPEECH = "WEBVTT\n\n00:01.000 --> 00:02.000\nhi "
SIGNAL = "[2024-01-01, 10:00] Me: hi "
APPLE = "Jan 01, 2024 10:00:00 AM\nAna\nhi\n"
COMMIT = "commit 2f1c9a7\nAuthor: Ana <a@example.com>\n\n    Fix\n\n"
SLOW_ONCE = {
    "file name.txt": CHAT + CHAT[:25] + "IMG-20240101-WA" + "1" * RUN + ":",
    "poll.txt": CHAT + CHAT[:25] + "POLL:\nWhen?\nOPTION: now (" + "1" * RUN,
    "bad times.txt": CHAT + "13/01/2025, 77:77 - A: b\n" * 70_000,
    "action.log": "[10:00] <ana> hi\n" * 5 + "[10:01] *" + " " * RUN + "!?",
    "level.log": "INFO 2024-01-01 10:00:00 up\n" * 5 + "ERROR" + " " * RUN + "x",
    "git.txt": COMMIT + " a" + " " * RUN + "b\n" + "9" * 5000 + "\t1\ta\n",
    "voices.vtt": SPEECH + "<v " * RUN,
    "links.md": SIGNAL + "[](media/a" * 50_000,
    "versions.txt": APPLE + "Jan 01, 2024 10:00:00 AM first\n" * 50_000,
    "paths.txt": APPLE + "/attachments" * 50_000,
    "quote.eml": mail("a", "hi\nFrom: Bo\nSent: " + "1" * RUN + "\n" + "-" * RUN, headers="In-Reply-To: <b@c>\n"),
    "title.html": '<html><div class="text bold">'
    + " " * 50_000
    + page('<div class="body">hi</div>').replace("</div>", "", 1),
    "reactions.csv": "AuthorID,Author,Date,Content,Reactions\n1,Ana,2024-01-01T10:00:00,hi," + "x" * RUN + "\n",
    "date.csv": "Date,Steps\n" + "2025-01-13,4\n" * 3 + "1 1 " + "a" * RUN + "-1,4\n",
    "marks.csv": "".join(",".join([cell] * 1000) + "\n" for cell in ["Size", *["1.200"] * 30]),
    "exponent.json": telegram({"date_unixtime": "?"}).replace('"?"', "1e99999999"),
    "zones.ics": events(1, "FREQ=DAILY;COUNT=1") + "BEGIN:VTIMEZONE\nEND:X\n" * 900,
    "seconds.ics": events(300, "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30;BYSETPOS=" + ",".join(map(str, range(1, 360)))),
}


@pytest.mark.parametrize("name", SLOW_ONCE)
def test_a_long_run_of_one_thing_is_read_to_its_end(capped, tmp_path, name):
    failed, _, records = capped(write(tmp_path / name, SLOW_ONCE[name]))
    assert bool(records) != bool(failed)
    assert not any("fault in QERA" in reason or "memory" in reason for reason in failed)


def test_links_and_pipes_in_a_folder_are_listed_and_never_opened(capped, tmp_path):
    folder = write(tmp_path / "export" / "chat.txt", CHAT).parent
    (folder / "loop").symlink_to(folder)
    (folder / "private.txt").symlink_to(write(tmp_path / "outside.txt", "not a part of the export"))
    (folder / "endless.txt").symlink_to("/dev/zero")
    os.mkfifo(folder / "pipe.txt")
    failed, ignored, records = capped(folder)
    assert (failed, records) == ([], 1)
    assert sorted(reason.split()[3].strip(",") for reason in ignored) == ["link", "link", "link", "pipe"]
    assert "not a file" in capped(folder / "pipe.txt")[0][0]


def test_folders_past_the_depth_are_refused(capped, tmp_path):
    write(tmp_path / "export" / ("a/" * limits.DEEPEST_FOLDER) / "chat.txt", CHAT)
    [reason], _, records = capped(tmp_path / "export")
    assert ("100 deep" in reason, records) == (True, 0)


def test_more_zips_than_the_system_allows_open_files_are_read(capped, tmp_path):
    for number in range(80):
        write(
            tmp_path / "export" / f"{number}.zip",
            zipped({"inner.zip": zipped({"a.eml": mail(number, f"hi {number}")})}),
        )
    assert capped(tmp_path / "export") == [[], [], 80]


def test_a_large_file_beside_a_zip_does_not_raise_its_allowance(capped, tmp_path):
    write(tmp_path / "export" / "a film.mp4", b"\0\1" * 100_000)
    write(tmp_path / "export" / "b.zip", PAST_A_LIMIT["ratio.zip"][0]())
    assert "500 times" in capped(tmp_path / "export")[0][0]


@pytest.mark.parametrize(
    ("limit", "name", "content", "cause"),
    [
        ("LARGEST_UNPACKED", "a.zip", zipped({"a.txt": CHAT}), "unpacks to more"),
        ("LARGEST_WORKBOOK", "a.xlsx", workbook({"a": [["x"], [1]]}), "unpacks to more"),
        ("MOST_EVENTS", "a.ics", events(1, "FREQ=DAILY;UNTIL=99990101"), "30 events"),
        ("LARGEST_ZIP_INDEX", "a.zip", zipped({"a.txt": CHAT}), "list of files"),
    ],
    ids=["zip", "workbook", "events", "index"],
)
def test_limits_that_take_long_to_reach_hold_when_lowered(drop, monkeypatch, limit, name, content, cause):
    monkeypatch.setattr(limits, limit, 30)
    assert cause in drop(name, content).failed[0].reason


def test_a_file_too_large_to_hold_is_refused_unread(capped, tmp_path):
    path = write(tmp_path / "huge.ics", events(500, "FREQ=DAILY") * 2)
    os.truncate(path, limits.LARGEST_WHOLE + 1)
    assert "512 MB" in capped(path)[0][0]


def test_no_path_or_link_in_a_zip_leads_out_of_it(library, tmp_path):
    outside = write(tmp_path / "a" / "outside.txt", "not a part of the export")
    names = ["../../one.txt", f"{tmp_path}/two.txt", "..\\..\\three.txt", "C:\\four.txt", "../outside.txt"]
    data = io.BytesIO(zipped({name: f"Note {number}" for number, name in enumerate(names)}))
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(data, "a") as archive:
        archive.writestr(link, str(outside))
    report = import_paths(library, [write(tmp_path / "a" / "b" / "export.zip", data.getvalue())])
    assert sorted(record.text for record in library.records()) == [f"Note {number}" for number in range(5)]
    assert [skip.place for skip in report.ignored] == ["export.zip/link.txt"]
    assert list(tmp_path.rglob("*.txt")) == [outside]
    assert outside.read_text() == "not a part of the export"


@pytest.mark.parametrize(
    "declaration", ['[<!ENTITY e SYSTEM "{}">]', 'SYSTEM "{}"', '[<!ENTITY % p SYSTEM "{}"> %p;]'], ids=str.__len__
)
@pytest.mark.parametrize("name", ["sms.xml", "health.xml", "a.xlsx", "a.ods"])
def test_no_external_entity_or_document_type_is_loaded(drop, library, tmp_path, name, declaration):
    outside = write(tmp_path / "outside.dtd", '<!ENTITY e "SECRET">')
    doctype = f"<!DOCTYPE a {declaration.format(outside.as_uri())}>"
    content = {
        "sms.xml": sms('<sms type="1" date="1700000000" body="&e;">&e;</sms>', doctype),
        "health.xml": health(sample("StepCount", 1, source="&e;"), prolog=doctype),
        "a.xlsx": with_prolog(workbook({"a": [["Name"], ["&e;"]]}), doctype),
        "a.ods": with_prolog(ods(ods_row("Name") + ods_row("&e;")), doctype),
    }[name]
    report = drop(name, content)
    assert "SECRET" not in f"{report} {list(library.records())}"
    assert report.failed


def with_prolog(data, prolog):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    return zipped(
        {name: (prolog if name.endswith(("s0.xml", "content.xml")) else "") + text for name, text in parts.items()}
    )


def test_what_people_bring_stays_within_the_limits(capped, tmp_path):
    film = f'<mms msg_box="1" date="1700000001" address="1"><parts><part ct="video/mp4" data="{"QUJD" * 17_000_000}"/>'
    brought = {
        "film.xml": (sms(f"{film}</parts></mms>"), 2),
        "empty columns.csv": ("".join(row + "," * 16_382 + "\n" for row in ("Date,Steps", "2025-01-13,4")), 1),
        "filled to its edges.ods": (ods(ods_row("Name") + ods_row() + ods_row("", 1_048_574, after=16_384)), 1),
        "nested.json": ('[{"a":' + "[" * 198 + "1" + "]" * 198 + "}]", 1),
        "brackets in text.json": (json.dumps([{"a": '\\"[{' * 900, "b": "\\"}] * 2), 2),
        "sloppy.eml": (mail("a", "<div><span><font size=2>hi</div>" * 3000, headers="Content-Type: text/html\n"), 1),
        "birthdays.ics": (events(100, "FREQ=YEARLY").replace("20240101T", "19700101T"), 200),
    }
    for name, (content, records) in brought.items():
        assert capped(write(tmp_path / name, content))[::2] == [[], records], name
