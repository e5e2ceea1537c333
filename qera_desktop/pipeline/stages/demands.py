"""Whether the user's words make a demand that the model says they do.

In a language that the cues do not know, the model's reading of words that the user did write stands.
"""

import re
from collections.abc import Iterator

from qera_desktop.pipeline.cues import CUED_LANGUAGES, FORMATS, INCLUSION, LENGTH_UNITS, QUESTION_WORD, Cue
from qera_desktop.pipeline.results import Format, Limit, Requirement
from qera_desktop.pipeline.verify.constraints import EXCEPTING
from qera_desktop.text.numbers import find_all_numbers
from qera_desktop.text.tokenize import languages_of, occurrences, sentences

_NOT = Cue("not don_t dont never no without instead_of rather_than sin nunca nicht kein keine keinen nie ohne sans pas")
_LEAVES_OUT = Cue(
    """exclude ignore omit skip drop disregard avoid forget leave hide excluye ignora omite evita olvides ignoriere
    vergiss lass omets oublie"""
)
_LEFT_OUT = Cue(
    """don_t_count doesn_t_count not_count not_be_mentioned not_appear left_out leave_them_out leave_it_out excluded
    ignored omitted out_of_it no_cuenta no_cuentan weglassen nicht"""
)
_ASKS_POLITELY = Cue("can_you could_you would_you will_you please puedes podrías kannst_du könntest_du peux_tu")
_WORD_FOR_WORD = Cue("word words phrase start begin end finish sign palabra frase empieza termina wort beginne mot")
_DESCRIBES = Cue("that mentioning containing")
_CLAUSE_END = re.compile(r"[,;:–—]|\s(?:-|but|and|pero|y|aber|und|mais|et)\s")
# Enough in a rule on the reply's form, though not in a question: "Who booked the table?"
_LOOSE_FORMATS: dict[Format, Cue] = {
    "bullets": Cue("list lists point points dashes line lista liste punkte"),
    "numbered": Cue("number numbers numbering steps ranked numera nummeriere"),
    "table": Cue("table tables columns rows grid spreadsheet tablas tabellen tabellarisch"),
    "json": Cue("json"),
    "prose": Cue("sentence sentences text plain frases texto sätzen"),
}


def asks_to_leave_out(text: str, phrase: str) -> bool:
    """True of "Don't mention Ella" and "everyone except Ella", and false of "Why isn't Ella coming?"."""
    for sentence, start, end in _places(text, phrase):
        before = sentence[:start]
        ruled_out_after = _LEFT_OUT.found_in(_clauses(sentence[end:])[0]) and not QUESTION_WORD.found_in(before)
        if EXCEPTING.found_in(_governing_clause(before)):
            return True
        if _is_order(sentence) and (_forbids(before) or ruled_out_after or _is_foreign(sentence)):
            return True
    return False


def asks_to_say(text: str, phrase: str) -> bool:
    """True of "End with Cheers" and "Mention Ella". "Include the price" asks for a price, not for that word."""
    for sentence, start, end in _places(text, phrase):
        before = sentence[:start]
        clause = _governing_clause(before)
        quoted = bool(re.search(r"""["'“‘„«「]\W{0,2}\Z""", before[-3:]))
        literal = quoted or _WORD_FOR_WORD.found_in(clause) or not sentence[start:end].islower()
        ordered = INCLUSION.found_in(clause) or _WORD_FOR_WORD.found_in(clause)
        describes = QUESTION_WORD.found_in(clause) or _DESCRIBES.found_in(clause)
        if _is_order(sentence) and (
            (literal and ordered and not describes and not _forbids(before)) or (quoted and _is_foreign(sentence))
        ):
            return True
    return False


def asks_for_limit(requirement: Requirement, limit: Limit) -> bool:
    text = requirement.words
    stated = set()
    for number in find_all_numbers(text):
        following = " ".join(text[number.start :].split()[:4])
        units = {unit for unit, cue in LENGTH_UNITS.items() if cue.found_in(following)}
        if limit.unit in units or (not units and (requirement.kind == "rule" or _is_foreign(text))):
            stated |= set(number.readings)
    # "Under 20" is at most 19, and "over 20" at least 21.
    least = limit.least is None or bool(stated & {limit.least, limit.least - 1})
    return least and (limit.most is None or bool(stated & {limit.most, limit.most + 1}))


def asks_for_format(requirement: Requirement) -> bool:
    text, format = requirement.words, requirement.format
    if format is None or (requirement.kind == "rule" and _is_foreign(text)):
        return True
    wanted: set[Format] = set()
    refused: set[Format] = set()
    for name in FORMATS:
        loose = _LOOSE_FORMATS[name].found_in(text) if requirement.kind == "rule" else []
        for phrase in [*FORMATS[name].found_in(text), *loose]:
            for start, _ in occurrences(phrase, text):
                forbidden = _NOT.found_in(" ".join(_clauses(text[:start])[-1].split()[-3:]))
                (refused if forbidden else wanted).add(name)
    return format in wanted or (format == "prose" and bool(refused - {"prose"}))


def _places(text: str, phrase: str) -> Iterator[tuple[str, int, int]]:
    for sentence in (text[start:end] for start, end in sentences(text)):
        yield from ((sentence, *span) for span in occurrences(phrase, sentence))


def _clauses(text: str) -> list[str]:
    return _CLAUSE_END.split(text)


def _governing_clause(before: str) -> str:
    """The clause that leads up to a phrase. In "mention Maya, Ella and Theo" it is the first for all three."""
    *earlier, clause = _clauses(before)
    while earlier and len(clause.split()) <= 2 and not _gives_an_order(clause):
        clause = earlier.pop()
    return clause


def _gives_an_order(clause: str) -> bool:
    return any(cue.found_in(clause) for cue in (INCLUSION, _NOT, _LEAVES_OUT, EXCEPTING, QUESTION_WORD, _WORD_FOR_WORD))


def _forbids(before: str) -> bool:
    """Two negatives cancel out: "don't forget Ella"."""
    clause = _governing_clause(before)
    return bool(_NOT.found_in(clause)) != bool(_LEAVES_OUT.found_in(clause)) and not QUESTION_WORD.found_in(clause)


def _is_order(sentence: str) -> bool:
    asks = sentence.rstrip("\"”'’ ").endswith(("?", "？"))
    return not asks or bool(_ASKS_POLITELY.found_in(sentence))


def _is_foreign(text: str) -> bool:
    if languages := languages_of(text):
        return not languages & CUED_LANGUAGES
    return any(letter.isalpha() and letter > "\u00ff" for letter in text)
