"""What to search for: each need's own words, the earlier turns that it leans on, and the words of a likely answer."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from qera_desktop.pipeline.calls import Calls, after_examples
from qera_desktop.pipeline.context.calendar import Calendar
from qera_desktop.pipeline.cues import FIRST_PERSON, PLAIN, Cue, topics
from qera_desktop.pipeline.results import Need
from qera_desktop.records import Window
from qera_desktop.text.tokenize import blanked_spans, one_line, words

_LIKELY_WORDS = """
Question: How do we get to the airport?
Words in the answer: taxi, bus, train, drive, lift, terminal

Question: What did Ines promise?
Words in the answer: will, send, tomorrow, sure, handle, done

Question: Was anyone hurt?
Words in the answer: injured, hospital, doctor, pain, broke, fell

Question: ¿Qué instrumento toca Omar?
Words in the answer: guitarra, piano, violín, batería, ensayo, banda

Question: What did the roof cost?
Words in the answer: paid, price, invoice, euros, quote, tiles
"""
_GUESSES = 6
_MOST_PEOPLE = 3
_BIDDING = Cue("list name show find give tell enumera lista dime liste nenne zeige cite montre")


class Sought(Struct, frozen=True):
    text: str
    weight: float = 1.0
    many: bool = False
    """Every match is wanted, and not just the best."""
    days: Window | None = None
    """Only records of these days."""
    person: str | None = None


def searches_for(
    calls: Calls, need: Need, before: Sequence[str], calendar: Calendar, people: Iterable[str], me: str | None
) -> Iterator[Sought]:
    """`before` holds the earlier questions that this one leans on, oldest first."""
    many = need.is_itemised
    text = " ".join([need.question, *need.terms])
    dated = calendar.mentions(text)
    # In "and in June?" the new date takes the place of the old one.
    turns = [*(blanked_spans(turn, calendar.spans(turn) if dated else ()) for turn in before), text]
    text = " ".join(turns)
    undated = " ".join(_unframed(blanked_spans(turn, calendar.spans(turn))) for turn in turns)
    yield Sought(" ".join(map(_unframed, turns)), 1.0, many)
    # A date may be when a thing was said, or when it is to happen, so the search runs with it and without.
    if days := need.window or calendar.days(text):
        yield Sought(undated, 1.0, many, days)
    guessed = " ".join(_guessed_words(calls, one_line(text)[-400:]))
    yield Sought(guessed, 0.6, many, days)
    for person in _named(text, people, me):
        yield Sought(f"{undated} {guessed}", 0.9, False, None, person)


def _named(text: str, people: Iterable[str], me: str | None) -> list[str]:
    """Whose own messages are searched as well. `people` come most active first."""
    # Without its capital a name may be any word, as may a nickname.
    capitalised = {token.word for token in words(text) if text[token.start].isupper() and token.word not in PLAIN}
    named = [name for name in people if capitalised and capitalised & {token.word for token in words(name)[:1]}]
    return [me, *named[:_MOST_PEOPLE]] if me and FIRST_PERSON.found_in(text) else named[:_MOST_PEOPLE]


def _unframed(question: str) -> str:
    """In a large archive even "list" and "everything" are rare enough to outrank what is asked about."""
    spans = [(t.start, t.end) for at, t in enumerate(words(question)) if t.word in (PLAIN if at else _BIDDING)]
    rest = blanked_spans(question, (span for span in spans if not FIRST_PERSON.found_in(question[slice(*span)])))
    return rest if topics(rest) else question


def _guessed_words(calls: Calls, question: str) -> list[str]:
    """One at a time and each unlike the ones before, since a small model would repeat its first."""
    guessed: list[str] = []
    while len(guessed) < _GUESSES:
        said = re.findall(r"\w+", " ".join([question, *guessed]))
        used = "|".join(f"{word[:5]}.*" if len(word) > 3 else word for word in said) or "_"
        grammar = f'start: " " WORD /[,\\n]/\nWORD: /[^,\\n ]{{1,20}}/ & ~/(?i)({used})/'
        case = f"Question: {question}\nWords in the answer:" + "".join(f" {word}," for word in guessed)
        prompt = after_examples("gather.words", "Guess the words of a message that answers.", _LIKELY_WORDS, case)
        written = calls.write(prompt, 12, grammar).text
        guessed.append(written.strip(" ,\n"))
        if not written.endswith(",") or not topics(guessed[-1]) or not guessed[-1].isalpha():
            break
    return [word for word in guessed if word.isalpha()]
