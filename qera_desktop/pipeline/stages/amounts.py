"""The amounts in the material that a total might be made of, each with how much it sounds like one of its items."""

import re
from collections import Counter

from qera_desktop.pipeline.context.render import Material
from qera_desktop.pipeline.cues import CORRECTION, Cue, topics
from qera_desktop.pipeline.stages import leads
from qera_desktop.pipeline.stages.audit import Finding
from qera_desktop.text.numbers import Number, find_numbers, normal_unit
from qera_desktop.text.tokenize import words

COMES_BACK = Cue("refund refunded refunds money_back back_from got_back returned reembolso devolución erstattet")
_CHANGED_HANDS = Cue(
    """paid pay paying bought spent ordered booked got gave put_in put_down chipped forked sent transferred donated
    raised picked_up cost_me came_to covered sorted done receipt deposit on_my_card pagué pagado bezahlt gekauft payé"""
)
_ONLY_TALK = Cue(
    """quote quoted quotes budget aim aiming target goal want wants would could might if owe owes estimate a_head
    per_head per_person a_month per_month a_night try_to stay_under apparently presupuesto angebot devis"""
)
_A_TIME = re.compile(r"\b(?:at|by|till|until|before|after|room|gate|number) +$", re.IGNORECASE)
_A_PRICE = re.compile(r"\b(?:are|is|cost|costs|from|about|around) +$", re.IGNORECASE)


def amounts_in(material: Material, question: str) -> list[tuple[Finding, float]]:
    """Every number in a unit that the question names, else in a currency, else in the commonest unit."""
    numbers = [(n, number) for n, record in material.records.items() for number in find_numbers(record.text)]
    units = Counter(number.unit for _, number in numbers if number.unit)
    named = {normal_unit(token.word) for token in words(question) if len(token.word) > 1} & set(units)
    sought = named or {unit for unit in units if unit.isupper()} or {unit for unit, _ in units.most_common(1)}
    people = material.people_in(question)
    priced = [n for n, number in numbers if number.unit in sought]
    offered = []
    for n, number in numbers:
        record = material.records[n]
        # "It was 105, not 95" can leave the unit out.
        corrects = bool(CORRECTION.found_in(record.text)) and any(
            leads.closeness(material, n, p) and material.records[p].sender == record.sender for p in priced if p < n
        )
        if number.unit in sought or (corrects and not number.unit and n not in priced):
            theirs = not people or people & (topics(record.sender or "") | material.topics[n])
            said = record.text[number.start : number.end]
            # With the words before it, the second "£20" of a message is told from the first.
            anchor = " ".join(record.text[: number.end].split("\n")[-1].split()[-3 - len(said.split()) :])
            offered.append((Finding(n, anchor, said), _sounds_paid(record.text, number, corrects) if theirs else -5.0))
    return offered


def _sounds_paid(text: str, number: Number, corrects: bool) -> float:
    if not number.unit:
        # A bare number is as likely a time or a code.
        if _A_TIME.search(text[: number.start]):
            return -5.0
        return 0.0 if len(number.readings[0].as_tuple().digits) < 4 or "." in text[number.start : number.end] else -2.0
    if re.search(r"\bnot +$", text[: number.start]) or text.rstrip().endswith("?") or _ONLY_TALK.found_in(text):
        return 2.0 if corrects and "not" not in text[: number.start].split()[-1:] else -2.0
    if corrects or _CHANGED_HANDS.found_in(text) or COMES_BACK.found_in(text):
        return 3.0
    return -2.0 if _A_PRICE.search(text[: number.start]) or len(words(text)) < 3 else 1.0
