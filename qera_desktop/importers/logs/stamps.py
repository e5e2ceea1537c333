"""The ways in which a log's line begins with its time."""

import re

LEVEL = "TRACE|DEBUG|INFO|NOTICE|WARNING|WARN|ERROR|ERR|SEVERE|CRITICAL|CRIT|FATAL|ALERT|EMERG"

_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_MONTH = r"[^\W\d_]{3,10}\.?"
_WEEKDAY = r"(?:[^\W\d_]{2,10}\.?,? )?"
_DAY = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
    rf"|\d\d?\.?[-/ ]{_MONTH}[-/ ]\d{{4}}|{_MONTH} \d\d?,? \d{{4}})"
)
_ZONE = r"(?:Z\b| ?[+-]\d\d:?\d\d(?!:?\d)| (?:UTC|GMT|[A-Z]{1,2}[SDE]T|MES?Z)\b)?+"
_HALF = r"\s?[AaPp]\.?[Mm]\b\.?"
# The end of a range belongs to the stamp where it names the half of the day.
_CLOCK = rf"\d\d?:\d\d(?::\d\d(?:[.,]\d{{1,9}})?+)?+(?:(?: ?[-–] ?\d\d?(?::\d\d)?)?{_HALF})?+{_ZONE}"
_JOINED = re.compile(rf"{_WEEKDAY}(?>{_DAY})(?:\]? ?\[|[_:-]| - )")
_OPEN = rf"(?P<lead>(?:\[?(?i:{LEVEL})(?: *+(?:\]:?|:))? ++|[A-Z], (?=\[)|time=)?)[\[(\"]?"
_CLOSE = r"(?: #\d+)?[\])\"]?+(?![\w/])"

WEB = re.compile(
    r"(?P<lead>(?:\S+:\d+ )?(?P<Client>\S+) \S+ \S+ )\[(?P<stamp>\d\d/\w{3}/\d{4}:\d\d:\d\d:\d\d [+-]\d{4})\]"
    r'(?:(?= "(?P<Method>[A-Z]+) (?P<Path>[^ ?"]+)[^"]*" (?P<Status>\d{3}) (?:(?P<Bytes>\d{1,18})|-)))?'
)
YEARLESS = re.compile(
    r"(?:(?P<stamp>[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d(?:\.\d+)?)"
    r"|(?P<month>[01]\d)-(?P<day>[0-3]\d) (?P<clock>\d\d:\d\d:\d\d(?:\.\d+)?))(?=\s)"
)
EPOCH = re.compile(r"(?:\[|: )?(?P<stamp>1\d{9}(?:\.\d+)?)(?:\]|:\d+;|(?= ))")
DAY_ALONE = re.compile(
    rf"(?:[-*] )?\[?(?P<stamp>{_WEEKDAY}{_DAY})(?:(?<=\d{{4}})|(?<=\d{{4}}.\d\d.\d\d))\]?+(?![\w/]|\s\d\d?:\d\d)"
)
LAYOUTS = (
    re.compile(rf"{_OPEN}(?P<stamp>{_WEEKDAY}{_DAY}(?:\]? ?\[|[T_:-]|,? +(?:at |- )?){_CLOCK}){_CLOSE}"),
    re.compile(rf"{_OPEN}(?P<stamp>{_WEEKDAY}{_MONTH} +\d\d? {_CLOCK} \d{{4}}){_CLOSE}"),
    WEB,
    YEARLESS,
    EPOCH,
    DAY_ALONE,
)
"""Each has the group `stamp`. Those with a capital letter are columns."""


def as_shown(text: str) -> str:
    """Without a terminal's colour codes, and with plain spaces for those of a web page that it was copied from."""
    return (_COLOUR.sub("", text) if "\x1b" in text else text).replace("\xa0", " ")


def day_then_clock(stamp: str) -> str:
    """A stamp in the order and with the gap that dates usually have."""
    if found := re.fullmatch(r"(.*?\d) (\d\d?:\d\d.*) (\d{4})", stamp):
        return f"{found[1]} {found[3]} {found[2]}"
    return re.sub(r"(?<=\d)(?:\]? ?\[|[_:-]| - )(?=\d\d?:\d\d)", " ", stamp, count=1) if _JOINED.match(stamp) else stamp
