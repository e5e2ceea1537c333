"""What to search for: each need's own words, the earlier turns that it leans on, and the words of a likely answer."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from qera_desktop.library.tallies.query import Window
from qera_desktop.pipeline.calls import Calls, after_examples
from qera_desktop.pipeline.cues import AND, REFERS_BACK, topics
from qera_desktop.pipeline.request import Request
from qera_desktop.pipeline.results import Need
from qera_desktop.pipeline.ways.dates import Calendar
from qera_desktop.pipeline.words import blanked_spans, one_line, words

_LIKELY_WORDS = """
Question: How do we get to the airport?
Words in the answer: taxi, bus, train, drive, lift, pick up

Question: What did Ines promise?
Words in the answer: I'll, will send, tomorrow, can do, leave it with me

Question: Was anyone hurt?
Words in the answer: injured, hospital, doctor, pain, broke, fell

Question: ¿Qué instrumento toca Omar?
Words in the answer: guitarra, piano, violín, batería, ensayo, tocar

Question: Which gifts were proposed?
Words in the answer: present, buy, voucher, what about, how about, idea
"""
_WORD_LIST = r"""start: " " WORD (", " WORD){0,5} "\n"
WORD: /[^,\n]{2,20}/"""
_LEANS = """
Before: When does the choir rehearse?
Now: And the orchestra?
The second needs the first? Yes

Before: Who has the key?
Now: What did the plumber charge?
The second needs the first? No

Before: Which van did we hire?
Now: How much was it?
The second needs the first? Yes
"""
_TURNS_IN_MIND = 3


class Sought(Struct, frozen=True):
    text: str
    weight: float = 1.0
    many: bool = False
    """Every match is wanted, and not just the best."""
    days: Window | None = None
    """Only records of these days."""


def leaned_on(calls: Calls, request: Request) -> int:
    """How many of the latest turns the question needs to be understood: "and in June?" needs one."""
    said = [*(turn.question for turn in request.earlier[-_TURNS_IN_MIND:]), request.question]
    turns = 0
    for before, now in zip(said[-2::-1], said[::-1], strict=False):
        opens_with_and = any(token.word in AND for token in words(now)[:1])
        sounds_so = opens_with_and or REFERS_BACK.found_in(now) or len(topics(now)) < 2
        case = f"Before: {one_line(before)[:300]}\nNow: {one_line(now)[:300]}\nThe second needs the first?"
        prompt = after_examples("gather.leans", "Say whether each question needs the one before.", _LEANS, case)
        if not calls.agrees(prompt, 3 if sounds_so else -3):
            break
        turns += 1
    return turns


def searches_for(calls: Calls, need: Need, before: Sequence[str], calendar: Calendar) -> Iterator[Sought]:
    """`before` holds the earlier questions that this one leans on, oldest first."""
    many = need.kind in ("enumerate", "count", "compute")
    text = " ".join([need.question, *need.terms])
    dated = calendar.mentions(text)
    # In "and in June?" the new date takes the place of the old one.
    context = " ".join(blanked_spans(turn, calendar.spans(turn) if dated else ()) for turn in before)
    text = f"{context} {text}".strip()
    yield Sought(text, 1.0, many)
    # A date may be when a thing was said, or when it is to happen, so the search runs with it and without.
    if days := need.window or calendar.days(text):
        yield Sought(blanked_spans(text, calendar.spans(text)), 1.0, many, days)
    case = f"Question: {one_line(text)[-400:]}\nWords in the answer:"
    prompt = after_examples("gather.words", "Guess the words of a message that answers.", _LIKELY_WORDS, case)
    yield Sought(calls.write(prompt, 64, _WORD_LIST).text, 0.6, many, days)
