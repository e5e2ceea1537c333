"""Small pieces of wording. They import nothing, so that `qera --help` can have them too."""

_FORMATS = {
    "apple_health": "Apple Health",
    "chatgpt": "ChatGPT",
    "csv": "CSV",
    "google_chat": "Google Chat",
    "ics": "Calendar",
    "imessage": "iMessage",
    "irc": "IRC",
    "json": "JSON",
    "sms": "SMS",
    "whatsapp": "WhatsApp",
    "xlsx": "Spreadsheet",
    "youtube": "YouTube",
}
DOT = " · "


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def first_few(names: list[str] | tuple[str, ...], most: int) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def dotted(*parts: str | None) -> str:
    return DOT.join(part for part in parts if part)


def format_name(format: str) -> str:
    return _FORMATS.get(format) or format.replace("_", " ").capitalize()
