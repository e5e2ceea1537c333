"""IRC logs as irssi, WeeChat, XChat, HexChat, mIRC, ZNC and log bots write them."""

import io
import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import date
from functools import partial

from qera_desktop.importers.archives.limits import LineTooLong
from qera_desktop.importers.chats.irc_times import CLOCK, Timeline
from qera_desktop.importers.chats.parts import folder_title, neighbourhood, within
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.library.ingest.staging import LONGEST_RECORD

_LINE = re.compile(
    rf"\s*+(?:[\[(]?(?P<day>(?:[^\W\d]{{2,9}}\.?,? +)?\d[\w./ -]{{0,18}}?)??[ T,]{{0,2}}(?P<clock>{CLOCK})[\])]?"
    r"(?:\s|$))?(?P<rest>.*)"
)
_NICK = r"[\w\[\]\\`^{|}.’'/-]{1,60}"
_MODES = "[@%+~&! ]*+"
_SAID = re.compile(rf"\s*<{_MODES}({_NICK})(?:[:@!][^\s>]+)? ?>:?(?:\s(.*)|$)")
_WEECHAT_SAID = re.compile(rf"(?!--\t){_MODES}({_NICK})\t(.*)")
_WEECHAT_STAMP = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\t")
_WEECHAT_SIGN = re.compile(r"\d\t(?:-->|<--|--| \*|[@+][^\W\d]\S*)\t")
_SENT_NOTICE = re.compile(rf"\s*-(?!-)({_NICK}?)(?:[(:/]\S*)?-\s(.*)")
_ACTION = re.compile(rf"\s*[*•]\s++{_MODES}({_NICK}) .*")
_NOTICE = re.compile(r"\s*(?:-!-|\*{3}|-->|<--|-{2,3}|={3}|=!=|[*•])\s+(.*)")
# mIRC and HexChat begin the server's lines with the star that also begins an action.
_SERVER_WORDS = re.compile(
    r"\s*\*\s+(?:\S+ (?:\(\S+\) )?(?:has (?:joined|left|quit|kicked|changed the topic)|is now known as|Quit \("
    r"|sets (?:mode|ban)|(?:gives|removes) (?:channel|voice|ban)|was kicked|changes topic)|(?:Joins|Parts|Quits): "
    r"|Now talking |You are now |Topic (?:for|is|set) |Set by |Disconnected|Rejoined |Attempting to |Loaded log )"
)
_BANNER = re.compile(r"\*{4} |---\s(?!.*#)|Session\s\w+:\s")
_STYLING = re.compile(r"\x1b\[[\d;]*m|\x03(?:\d\d?(?:,\d\d?)?)?|\x04[0-9A-Fa-f]{6}|[\x00-\x08\x0b-\x1f]")
_NAMED_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?:[_T-]\d{2,6})?(?!\d)")
_ENDINGS = re.compile(r"(?:\.(?:raw|ascii|log|txt|weechatlog))+$|^irc\.", re.IGNORECASE)
_LOG_LEVELS = {"trace", "debug", "info", "notice", "warn", "warning", "error", "fatal", "critical"}
_SAMPLE = 200


def recognise(file: File) -> bool:
    # Colour codes can make a log look binary.
    text = file.head_text or ("" if b"\0" in file.head else file.head.decode(errors="replace"))
    lines = [_STYLING.sub("", line[:300]) for line in text.split("\n", _SAMPLE)[:_SAMPLE] if line.strip()]
    tabbed = _is_weechat(file)
    said = timed = notices = 0
    for line in lines:
        _, clock, rest = _split(line)
        found = _SAID.match(rest) or (tabbed and _WEECHAT_SAID.match(rest))
        if found and found[1].lower() not in _LOG_LEVELS and f"</{found[1]}>" not in text:
            said, timed = said + 1, timed + bool(clock)
        elif _NOTICE.match(rest) or _BANNER.match(line):
            notices += 1
    if timed:
        return (said + notices) * 3 >= len(lines) * 2
    # A quiet day holds only comings and goings, and a pasted log may have no times.
    quiet = re.search(r"\d\d\]? (?:-!- |\*\*\* (?:Joins|Quits|Parts): )|\d\t(?:-->|<--)\t|^--- Log opened", text[:2000])
    return (said + notices) * 10 >= len(lines) * 9 and (said >= 3 or bool(quiet))


def group(file: File) -> Hashable:
    """Many clients begin a new file each day, and some a new folder."""
    if _NAMED_DAY.search(file.name):
        return neighbourhood(file), _channel(file)
    return (_NAMED_DAY.sub("", str(file.folder.path)), _channel(file)) if _named_day(file) else file


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    name = _channel(files[0]) or folder_title(files[0].folder) or _ENDINGS.sub("", files[0].name)
    records = (record for file in files for record in _records(file, job, within(file, files)))
    yield NewSource(name, "irc", "chat", records)


def _records(file: File, job: Job, where: str) -> Iterator[NewRecord]:
    timeline = Timeline(job, file, _named_day(file), lambda: (_split(line)[0] or "" for line in _lines(file)))
    tabbed = _is_weechat(file)
    for number, line in enumerate(_lines(file), 1):
        if not line.strip() or (_BANNER.match(line) and timeline.take_banner(line)):
            continue
        place = f"{where}line {number}"
        day, clock, rest = _split(line)
        if clock and not timeline.advance(day, clock):
            job.skip(place, "Its time cannot be read.")
            continue
        sender, text = _speech(rest, tabbed and bool(clock))
        # Without any date, the time of day is all that is known.
        fields = {"time": clock} if clock and timeline.now is None else None
        yield NewRecord(text.strip(), timeline.now, sender, "message" if sender else "system", place, fields)


def _split(line: str) -> tuple[str | None, str | None, str]:
    """The day and the time that a line begins with, and the rest."""
    found = _LINE.match(line)
    return (found["day"], found["clock"], found["rest"]) if found else (None, None, line)


def _speech(rest: str, tabbed: bool) -> tuple[str | None, str]:
    if found := _SAID.match(rest) or (tabbed and _WEECHAT_SAID.match(rest)) or _SENT_NOTICE.match(rest):
        return found[1], found[2] or ""
    if (found := _ACTION.match(rest)) and not _SERVER_WORDS.match(rest):
        return found[1], f"* {rest[found.start(1) :]}"
    found = _NOTICE.match(rest)
    return None, found[1] if found else rest


def _is_weechat(file: File) -> bool:
    """A table of times, words and texts looks the same, but for the arrows and the file's name."""
    text = file.head_text
    return bool(_WEECHAT_STAMP.match(text) and (_WEECHAT_SIGN.search(text) or re.search("#|weechat", file.name)))


def _lines(file: File) -> Iterator[str]:
    """Each speaker's client chooses its own encoding, so one log can hold two."""
    if file.encoding.lower().startswith(("utf-16", "utf-32")):
        yield from (_STYLING.sub("", line) for line in file.lines())
        return
    other = "cp1252" if file.encoding.lower().startswith("utf-8") else file.encoding
    with io.TextIOWrapper(file.open(), "latin-1") as stream:
        for line in iter(partial(stream.readline, LONGEST_RECORD), ""):
            if len(line) == LONGEST_RECORD:
                raise LineTooLong
            data = line.encode("latin-1")
            try:
                yield _STYLING.sub("", data.decode("utf-8-sig")).removesuffix("\n")
            except UnicodeDecodeError:
                yield _STYLING.sub("", data.decode(other, "replace")).removesuffix("\n")


def _named_day(file: File) -> date | None:
    for found in reversed(list(_NAMED_DAY.finditer(str(file.path)))):
        with suppress(ValueError):
            return date(int(found[1]), int(found[3]), int(found[4]))
    return None


def _channel(file: File) -> str:
    return _NAMED_DAY.sub("", _ENDINGS.sub("", file.name)).strip("._- ")
