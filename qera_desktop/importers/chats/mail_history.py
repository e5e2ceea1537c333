"""The earlier mail that a reply quotes at its end."""

import re

from qera_desktop.importers.chats.mail_messages import Mail
from qera_desktop.library.ingest.staging import LONGEST_RECORD

# Outlook quotes without ">", under a block such as From, Sent, To and Subject in any language.
_HEADER_QUOTE = re.compile(
    r"\n(?:(?:_{10,}+|-{9,}+|-{3,}+[^\n]{3,40}?-{3,}+)\n++)?\*?[^\W\d]{1,15} ?[:：][^\n]+\n"
    r"\*?[^\W\d]{1,15}(?: [^\W\d]+)? ?[:：](?>[^\n]*?\d{4})(?>[^\n]*?\d:\d\d)[^\n]*+\n"
    r"(?:\*?[^\W\d]{1,15} ?[:：][^\n]*\n){2}"
)
_HEADER = re.compile(r"\*?[^\W\d]{1,15} ?[:：]([^\n]*)\n")
# Mail programs add these to the text that they quote.
_LINK = re.compile(r"<(?:mailto|https?|tel):[^<>\s]*+>|\[(?:cid|image):[^\[\]\n]*+\]")
_WORD = re.compile(r"\w+|[\u2600-\u27bf\U0001f300-\U0001faff]")
_SIGNATURE = "\n-- \n"
_FEWEST_TELLING_WORDS = 4
_MOST_NEW_LINES = 200


def without_history(text: str, earlier: Mail) -> str:
    """A reply without the lines that it quotes from `earlier` at its end. What was typed among them stays."""
    own, heading, quoted, signature = _under_headers(text, earlier) or _under_marks(text, earlier)
    if not own.strip() or not (lines := [line for line in quoted if line.strip("> ")]):
        return text
    words, place = f" {_words(earlier.body[:LONGEST_RECORD])}", 0
    new: list[int] = []
    for index, line in enumerate(map(_words, lines)):
        # A short line may be an answer, such as "Yes", unless it is what the earlier mail says next.
        end = len(words) if line.count(" ") >= _FEWEST_TELLING_WORDS else place + len(line) + 1
        if (found := words.find(f" {line}", place, end)) >= 0:
            place = found + len(line)
        else:
            new.append(index)
            if len(new) > _MOST_NEW_LINES:
                return text
    # An answer needs the question above it.
    kept = sorted({index for at in new for index in (at - 1, at) if index >= 0})
    if len(kept) == len(lines):
        return text
    history = [heading.strip(), *(lines[index] for index in kept)] if kept else []
    return "\n\n".join(filter(None, (own.rstrip(), "\n".join(history).strip()))) + signature


def _words(text: str) -> str:
    """Each followed by a space, however the lines were wrapped and marked."""
    return " ".join([*_WORD.findall(_LINK.sub(" ", text)), ""])


def _under_headers(text: str, earlier: Mail) -> tuple[str, str, list[str], str] | None:
    """The reply's own words, the heading of its history, the history's lines and the signature below them."""
    if not (found := _HEADER_QUOTE.search(text)):
        return None
    end = found.end()
    # After a Cc, the subject is a fifth line.
    if (fifth := _HEADER.match(text, end)) and _words(fifth[1]) == _words(earlier.subject):
        end = fifth.end()
    return text[: found.start()], text[found.start() : end], text[end:].split("\n"), ""


def _under_marks(text: str, earlier: Mail) -> tuple[str, str, list[str], str]:
    words, mark, signature = text.rpartition(_SIGNATURE)
    if not words or "\n>" in signature:
        words, mark, signature = text, "", ""
    lines = words.split("\n")
    start = end = next((at for at in range(len(lines), 0, -1) if lines[at - 1] and lines[at - 1][0] != ">"), 0)
    if end and lines[end - 1].endswith((":", "：")):
        # "On Monday, Ana <ana@example.com> wrote:" may be wrapped.
        wrapped = end > 1 and not re.search(r"\d:\d\d", lines[end - 1]) and re.search(r"\d:\d\d", lines[end - 2])
        first = end - 2 if wrapped and re.search(r"\d{4}|@", lines[end - 2]) else end - 1
        heading = " ".join(lines[first:end])
        names = "@" in heading or any(word in heading for word in _words(earlier.sender or "").split())
        start = first if names and re.search(r"\d{4}|\d:\d\d", heading) else end
    return "\n".join(lines[:start]), "\n".join(lines[start:end]), lines[end:], mark + signature
