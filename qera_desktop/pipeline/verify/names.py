"""Capitalised words, and whether their capitals make a name or merely open a sentence or dress a label."""

import re
from collections.abc import Container, Iterator
from itertools import groupby, pairwise

from msgspec import Struct

from qera_desktop.pipeline.cues import PLAIN, Cue
from qera_desktop.pipeline.verify.constraints import HEADING, TABLE_RULE
from qera_desktop.text.numbers.phrases import UNSPACED
from qera_desktop.text.tokenize import LIST_MARKER, TITLES, Span, folded, words

_LETTERS = rf"(?:[^\W\d_{UNSPACED}]|[\u0300-\u036f])+"
_WORD = re.compile(rf"{_LETTERS}(?:-{_LETTERS})*|[^\W_]")
_OPENS = re.compile(r"""[.!?:;|/(\["“„«‘¿¡–—→=…·。：！？\n\u2600-\u27bf\U0001f000-\U0001faff]|\s[-']""")
_OWNED = re.compile(r"['’]s (\w+)")
_NEXT_WORD = re.compile(r"\** ([a-z]+)")
_LOWER_IN_TITLES = Cue("a an the of and or for to in on at by per with vs s de del y")
_NO_NAME = Cue(
    """yes ok okay unknown unclear unassigned unspecified correct true false nobody somebody everyone others people
    nothing record message person participants members friends family guests group chat records sources messages items
    options places amount total subtotal sum overall average note notes summary answer verdict result status date time
    source evidence update correction conclusion today tomorrow yesterday tonight wi_fi wifi internet id pin tv url
    pdf csv json gps sms eta tbd tbc rsvp bbq pm utc gmt sí nadie todos alguien ja nein niemand jemand alle gesamt
    summe oui non personne"""
)
_GERMAN = Cue(
    """der die das den dem des ein eine einen einem ist sind und nicht hat hast habt haben wird wurde wurden mit für von
    vom zu zum im um auf aus bei du ihr wir sie keine kein laut lautet nach noch uhr insgesamt bringt kostet beträgt"""
)
_OTHER_THAN_GERMAN = Cue(
    "the is are and of to you has have with for at on it by el la los las y que por en le les est et une il di het"
)
_DOES_WHAT_PEOPLE_DO = re.compile(
    r"""\**[ ](?:(?:also|has|had|will|then|already)[ ]){0,2}
        (?:said|says|wrote|asked|replied|told|mentioned|suggested|proposed|offered|volunteered|paid|pays?|owes|spent
          |sent|bought|booked|brought|brings?|wants|thinks|agreed|drives?|drove
          |is[ ](?:bring|driv|pay|pick|buy|book|host|cook|organi[sz]|collect|fly)ing
          |dijo|escribió|pagó|propuso|sugirió|trae|sagte|schrieb|zahlte|bringt)
        (?![ ](?:by|in|so|via|is|are|was|were|includes?|earlier|above|here)\b)[ ,]""",
    re.VERBOSE,
)


class Capitals(Struct, frozen=True):
    """A run of capitalised words."""

    start: int
    end: int
    name: Span | None
    """The part whose capitals nothing but a name explains."""


def capitalised(text: str) -> list[Capitals]:
    labels = {at for line in _label_lines(text) for at in range(*line)}
    runs = []
    for phrase in _phrases(text):
        title_case = all(not word[0].islower() or word[0] in _LOWER_IN_TITLES for word in phrase)
        is_label = phrase[0].start() in labels or (
            title_case and not phrase[0][0].islower() and not _has_no_case(phrase)
        )
        for run in _runs(phrase):
            # "Dinner's at eight" is a contraction.
            possessive = (owned := _OWNED.match(text, run[0].end())) and owned[1] not in PLAIN
            name = [] if is_label else run[1:] if run[0] is phrase[0] and not possessive else run
            runs.append(Capitals(run[0].start(), run[-1].end(), (name[0].start(), name[-1].end()) if name else None))
    return runs


def is_german(text: str) -> bool:
    """German gives every noun a capital."""
    said = [token.word for token in words(text)]
    return sum(word in _GERMAN for word in said) > sum(word in _OTHER_THAN_GERMAN for word in said)


def names_in(text: str, known_names: Container[str]) -> list[Span]:
    """What is a name by its capitals, or by its place: as one who speaks or pays, or among the known names."""
    runs, german = capitalised(text), is_german(text)
    among_names = set() if german else _among_names(text, runs, known_names)
    names = []
    for run in runs:
        if run in among_names or (not (german and run.name) and _DOES_WHAT_PEOPLE_DO.match(text, run.end)):
            names.append((run.start, run.end))
        elif run.name and not german:
            names.append(run.name)
    return names


def _phrases(text: str) -> Iterator[list[re.Match[str]]]:
    """The words from each place where any word may take a capital, up to the next such place."""
    phrase: list[re.Match[str]] = []
    for word in _WORD.finditer(text):
        gap = text[phrase[-1].end() : word.start()] if phrase else ""
        if _OPENS.search(gap) and not (gap == ". " and phrase[-1][0].lower() in TITLES):
            yield phrase
            phrase = []
        phrase.append(word)
    if phrase:
        yield phrase


def _runs(phrase: list[re.Match[str]]) -> list[list[re.Match[str]]]:
    runs: list[list[re.Match[str]]] = []
    for word in phrase:
        if word[0][0].isupper() and len(word[0]) > 1 and not _is_everyday(folded(word[0])):
            if runs and word.string[runs[-1][-1].end() : word.start()] in (" ", " & "):
                runs[-1].append(word)
            else:
                runs.append([word])
    return runs


def _is_everyday(word: str) -> bool:
    return word in PLAIN or word in _NO_NAME or word in TITLES


def _has_no_case(phrase: list[re.Match[str]]) -> bool:
    return any(word[0].isalpha() and word[0].lower() == word[0].upper() for word in phrase)


def _label_lines(text: str) -> Iterator[Span]:
    """Headings, and the head of each table."""
    yield from (heading.span() for heading in HEADING.finditer(text))
    for rule in TABLE_RULE.finditer(text):
        yield text.rfind("\n", 0, max(0, rule.start() - 1)) + 1, rule.start()


def _among_names(text: str, runs: list[Capitals], known_names: Container[str]) -> set[Capitals]:
    """Runs that are the whole text, are joined to a known name, or share a list or a column with known names."""

    def is_known(run: Capitals) -> bool:
        return all(token.word in known_names for token in words(text[run.start : run.end]))

    def next_word(run: Capitals) -> str:
        return word[1] if (word := _NEXT_WORD.match(text, run.end)) else ""

    found = {run for run in runs[:1] if folded(text) == folded(text[run.start : run.end])}
    for run, following in pairwise(runs):
        if text[run.end : following.start].strip("* ") in ("and", "y") and is_known(following):
            found.add(run)
    placed = sorted(_places(text, runs), key=lambda pair: pair[0])
    for _, pairs in groupby(placed, lambda pair: pair[0]):
        column = [run for _, run in pairs]
        known = [run for run in column if is_known(run)]
        if 2 * len(known) >= len(column):
            # An item that is a sentence must go on as a known name's does.
            sequels = {"", *map(next_word, known)}
            found.update(run for run in column if next_word(run) in sequels)
    # "Confirmed" and "Cancelled" stand in the same places.
    return {run for run in found if not text.endswith("ed", 0, run.end)}


def _places(text: str, runs: list[Capitals]) -> Iterator[tuple[tuple[int, int], Capitals]]:
    """Each run that opens an item of a list or a cell of a table, with its block and its indent or column."""
    starts = {run.start: run for run in runs}
    heads = {start for start, _ in _label_lines(text)}
    block = 0
    for line in re.finditer(r".+", text):
        marker = LIST_MARKER.match(line[0])
        cells = [(column, bar.end()) for column, bar in enumerate(re.finditer(r"\| *", line[0]))]
        if line.start() in heads or not (marker or cells):
            block += 1
            continue
        for column, at in [(-marker.end(), marker.end())] if marker else cells:
            lead_in = re.match(r"[*_]*(?:The )?", line[0][at : at + 8])
            if run := starts.get(line.start() + at + (lead_in.end() if lead_in else 0)):
                yield (block, column), run
