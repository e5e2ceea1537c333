"""When two spellings are probably one name or one phone number."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set

from qera_desktop.text.fold import fold

_PHONE = re.compile(r"\(?\+?[\d ()./\-\u2010-\u2015]+")
_SHORTEST_NUMBER = 7
_LONGEST_DIALLING_CODE = 3
_MOST_NAMESAKES = 3

Similarity = tuple[tuple[str, ...], str]
"""Senders, and why they may be one person."""


def as_typed(name: str) -> str:
    """What stays of a name however it is typed: no case, accents, direction marks or doubled spaces."""
    if not name.isascii():
        name = "".join(letter for letter in fold(name) if unicodedata.category(letter) != "Cf")
    return " ".join(name.lower().split())


def name_words(name: str) -> list[str]:
    """Of a name or a handle. The marks of scripts such as Devanagari belong to their words."""
    letters = (c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in as_typed(name).replace("'", ""))
    return "".join(letters).split()


def phone_number(name: str) -> str | None:
    """The digits, after a "+" where they begin with a country's code."""
    text = as_typed(name).replace("(0)", "")
    digits = "".join(str(int(digit)) for digit in re.findall(r"\d", text)) if _PHONE.fullmatch(text) else ""
    if len(digits) < _SHORTEST_NUMBER:
        return None
    return f"+{digits.removeprefix('00')}" if "+" in text or digits.startswith("00") else digits


def same_number(one: str | None, other: str | None) -> bool:
    """For two results of `phone_number`. One may lack the country's code."""
    if not (one and other) or one[0] == other[0] == "+":
        return bool(one) and one == other
    short, long = sorted((one, other), key=lambda number: (number[0] == "+", len(number.lstrip("0"))))
    short, long = short.lstrip("0"), long.lstrip("+0")
    return long.endswith(short) and len(long) - len(short) <= _LONGEST_DIALLING_CODE


def alike(sources: Mapping[str, Set[int]]) -> Iterator[Similarity]:
    """Among senders, each given with the sources that they write in. The surest come first."""
    numbers = {sender: number for sender in sources if (number := phone_number(sender))}
    addresses = [sender for sender in sources if re.fullmatch(r"[^\s@]+@[^\s@]+", sender)]
    others = numbers.keys() | set(addresses)
    words = {sender: found for sender in sources if sender not in others and (found := name_words(sender))}
    yield from _numbers(numbers)
    yield from _spellings(words, addresses)
    yield from _short_forms(words, sources)


def _numbers(numbers: Mapping[str, str]) -> Iterator[Similarity]:
    by_ending: dict[str, list[str]] = defaultdict(list)
    for sender, number in numbers.items():
        earlier = by_ending[number[-_SHORTEST_NUMBER:]]
        if same := next((other for other in earlier if same_number(numbers[other], number)), None):
            yield (same, sender), "The same phone number"
        earlier.append(sender)


def _spellings(words: Mapping[str, list[str]], addresses: list[str]) -> Iterator[Similarity]:
    spellings: dict[str, list[str]] = defaultdict(list)
    for sender, its_words in words.items():
        spellings["".join(its_words)].append(sender)
    for senders in spellings.values():
        if len(senders) > 1:
            yield tuple(senders), "The same name, written differently"
    # Two addresses are never compared: info@ is somebody else at every company.
    for address in addresses:
        if senders := spellings.get("".join(name_words(address.partition("@")[0])), []):
            yield (senders[0], address), "A name and its address"


def _short_forms(words: Mapping[str, list[str]], sources: Mapping[str, Set[int]]) -> Iterator[Similarity]:
    full_names: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for sender, (first, *rest) in words.items():
        if rest and not rest[-1].isdigit():
            full_names[first].append((sender, "A first name and a full name"))
            full_names[first[0] + rest[-1]].append((sender, "A name and its handle"))
    for short, (word, *rest) in words.items():
        found = [] if rest else full_names.get(word, [])
        # A common first name says nothing, and two who write in one chat under such names are two people.
        if len({"".join(words[full]) for full, _ in found}) <= _MOST_NAMESAKES:
            yield from (((full, short), why) for full, why in found if sources[full].isdisjoint(sources[short]))
