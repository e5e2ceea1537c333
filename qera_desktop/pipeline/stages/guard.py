"""Stage 8: each rule says why a repair must be rejected, or nothing. The draft then stays as it was."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import Struct

from qera_desktop.library.tallies.query import Tally
from qera_desktop.pipeline.cues import HEDGE
from qera_desktop.pipeline.results import Limit, Requirement
from qera_desktop.pipeline.stages.check import Flaw
from qera_desktop.pipeline.stages.statement import states_figure
from qera_desktop.pipeline.verify.citations import without_citations
from qera_desktop.pipeline.verify.constraints import breaches, length, list_items
from qera_desktop.pipeline.verify.grounding import Support
from qera_desktop.pipeline.verify.names import capitalised
from qera_desktop.pipeline.verify.values import known_values, values_in
from qera_desktop.text.numbers import find_numbers
from qera_desktop.text.tokenize import LIST_MARKER, QUOTED, folded, occurrences, says, sentences, words

_LABELS = re.compile(
    r"Checked (?:figure|facts?)|sentence at fault"
    r"|\b(?:Evidence|Flaw|Problem|Replacement|Rewritten|Question|Reply|My rule|Find out):"
    r"|(?<!\ba )\b(?i:requirement|record) #?\d+|\b(?i:need|finding) (?:#\d+|\d+:)|\b[RNF]\d\b|<\|\w+\|>|</?think>"
)
_YEAR = re.compile(r"(?<![\d:])(?<!\d[.,])(?:19|20)\d\d(?![\d:]|[.,]\d)")
_NOISE = re.compile(r"[\ufffd\x00-\x08\x0e-\x1f]|([^\s\d=_*.-])\1{5}")
# A word or two said three times running, or a longer stretch said twice.
_STUTTER = re.compile(r"(?<!\S)((?:[^\s\d]+ ){1,2})\1\1|(?<!\S)(?=[^\s\d])((?:\S+ ){3,12})\2")


class Change(Struct, frozen=True, kw_only=True):
    """One proposed edit, and the whole reply before and after it."""

    flaw: Flaw
    replacement: str
    before: str
    after: str
    cut_off: bool = False
    withdraws: bool = False
    """The edit takes back a claim that has no support, so the reply may shrink."""


class Bounds(Struct, frozen=True, kw_only=True):
    requirements: Sequence[Requirement] = ()
    tallies: Sequence[Tally] = ()
    support: Support
    years: range = range(0)
    """Those that the material spans."""


def empty_or_cut_off(change: Change, bounds: Bounds) -> str | None:
    if change.cut_off:
        return "The repair was cut off."
    empty = not _wording(change.after) or (not _wording(change.replacement) and not change.withdraws)
    return "The repair is empty." if empty else None


def loses_length(change: Change, bounds: Bounds) -> str | None:
    if _may_shrink(change, bounds) or length(change.after, "words") >= 0.5 * length(change.before, "words"):
        return None
    return "It would keep under half of the answer."


def loses_numbers(change: Change, bounds: Bounds) -> str | None:
    """Neither the figure at fault nor one that a correction replaces is lost."""
    before, after = ([v for v in values_in(text) if v.kind != "name"] for text in (change.before, change.after))
    had, has = known_values(without_citations(change.before)), known_values(without_citations(change.after))
    at_fault = known_values(change.flaw.culprit)
    figures = [value for value in before if not value.is_among(at_fault)]
    kept = sum(value.is_among(has) for value in figures)
    if change.flaw.kind != "form":
        kept += sum(not value.is_among(had) for value in after)
    if _may_shrink(change, bounds) or kept >= 0.3 * len(figures):
        return None
    return "It would drop most of the answer's numbers and times."


def adds_stray_year(change: Change, bounds: Bounds) -> str | None:
    for year in sorted(_years(change.after) - _years(change.before)):
        if int(year) not in bounds.years and year not in bounds.support.known:
            return f"It adds the year {year}, which the sources do not cover."
    return None


def drops_required_string(change: Change, bounds: Bounds) -> str | None:
    for phrase in (phrase for requirement in bounds.requirements for phrase in requirement.required):
        if says(without_citations(change.before), phrase) and not says(without_citations(change.after), phrase):
            return f'It drops "{phrase}", which you asked for.'
    return None


def changes_a_tally(change: Change, bounds: Bounds) -> str | None:
    for tally in bounds.tallies:
        before, after = (states_figure(without_citations(text), tally) for text in (change.before, change.after))
        if before and not after:
            return f"It changes {tally.figure}, which code computed."
    return None


def leaks_labels(change: Change, bounds: Bounds) -> str | None:
    for label in (found[0] for found in _LABELS.finditer(change.replacement)):
        if label not in change.before and not any(label in text for text in bounds.support.texts):
            return f'It shows the internal label "{label}".'
    return None


def breaks_a_constraint(change: Change, bounds: Bounds) -> str | None:
    for requirement in bounds.requirements:
        already = {demand for demand, _ in breaches(change.before, requirement)}
        for demand, failure in breaches(change.after, requirement):
            if demand not in already:
                return f"It breaks a rule that the draft kept. {failure}"
    return None


def applies_item_limit_to_all(change: Change, bounds: Bounds) -> str | None:
    """Another broken demand, such as a limit on the bullets, may well call for fewer items."""
    broken = _broken(change.before, bounds)
    only_per_item = broken and all(isinstance(demand, Limit) and demand.per_item for demand in broken)
    if only_per_item and change.flaw.kind == "form" and len(list_items(change.after)) < len(list_items(change.before)):
        return "It drops items to meet a limit that holds for each item, not for the whole answer."
    return None


def swaps_a_name(change: Change, bounds: Bounds) -> str | None:
    """A word that opens a sentence shows itself to be a name by standing where a known name stood."""
    places = {
        place
        for name, place in _capitals_in(change.before)
        if bounds.support.names.issuperset(folded(name).split()) and not says(change.after, name)
    }
    added = _newly_unsupported(change, bounds)
    for name, place in _capitals_in(change.after):
        swapped = place in places and not says(change.before, name) and not bounds.support.knows_name(name)
        if swapped or name in added:
            return f'It brings in the name "{name}", which is not in the sources.'
    return None


def adds_unchecked_facts(change: Change, bounds: Bounds) -> str | None:
    added = _newly_unsupported(change, bounds)
    return f'It adds "{added[0]}", which is not in the sources.' if added else None


def is_garbled(change: Change, bounds: Bounds) -> str | None:
    """What a reply quotes may hold anything, a smiley's lone bracket included."""
    before, after = _own_words(change.before), _own_words(change.after)
    noisy = len(_NOISE.findall(after)) > len(_NOISE.findall(before))
    unknown = " ".join(token.word for token in words(after) if token.word not in bounds.support.known)
    strays = change.flaw.kind != "form" and not change.withdraws and _scripts(unknown) - _scripts(before) - {"LATIN"}
    return "The repair is garbled." if noisy or strays or _unpaired(after) > _unpaired(before) else None


def repeats_itself(change: Change, bounds: Bounds) -> str | None:
    return "The repair repeats itself." if _repeats(change.after) > _repeats(change.before) else None


def adds_a_hedge(change: Change, bounds: Bounds) -> str | None:
    """A doubt that the source itself voices, as in "might come", is a fact and no hedge."""
    text = _own_words(change.after)
    for hedge in sorted(set(HEDGE.found_in(text)) - set(HEDGE.found_in(change.before))):
        for start, end in occurrences(hedge, text):
            following = words(text[end : end + 40])[:1]
            if not (following and bounds.support.holds(text[start : end + following[0].end])):
                return f'It hedges with "{text[start:end]}".'
    return None


def leaves_the_flaw(change: Change, bounds: Bounds) -> str | None:
    flaw, replacement = change.flaw, without_citations(change.replacement)
    adds_nothing = known_values(replacement) <= known_values(without_citations(flaw.sentence or change.before))
    if flaw.kind == "form":
        stays = len(_broken(change.after, bounds)) >= len(_broken(change.before, bounds))
    elif flaw.kind == "missing":
        stays = adds_nothing
    elif says(replacement, flaw.culprit) and (adds_nothing or flaw.kind == "unsupported"):
        # The same words in another order may be right: who owes whom.
        stays = flaw.kind != "wrong" or _wording(replacement) == _wording(flaw.sentence)
    else:
        stays = _wording(replacement) == _wording(flaw.sentence)
    return "It does not mend the flaw." if stays and not change.withdraws else None


RULES: tuple[Callable[[Change, Bounds], str | None], ...] = (
    empty_or_cut_off,
    is_garbled,
    repeats_itself,
    leaks_labels,
    loses_length,
    loses_numbers,
    adds_stray_year,
    drops_required_string,
    changes_a_tally,
    breaks_a_constraint,
    applies_item_limit_to_all,
    swaps_a_name,
    adds_unchecked_facts,
    adds_a_hedge,
    leaves_the_flaw,
)


def objection(change: Change, bounds: Bounds) -> str | None:
    return next(filter(None, (rule(change, bounds) for rule in RULES)), None)


def _broken(reply: str, bounds: Bounds) -> list[object]:
    return [demand for requirement in bounds.requirements for demand, _ in breaches(reply, requirement)]


def _may_shrink(change: Change, bounds: Bounds) -> bool:
    limits = (demand for demand in _broken(change.before, bounds) if isinstance(demand, Limit))
    too_long = any(limit.most is not None and length(change.before, limit.unit) > limit.most for limit in limits)
    return change.withdraws or (change.flaw.kind == "form" and too_long)


def _newly_unsupported(change: Change, bounds: Bounds) -> list[str]:
    """What the draft already held is not the repair's doing, wherever it now stands."""
    added = (change.after[start:end] for start, end in bounds.support.unsupported(change.after))
    return [phrase for phrase in added if not says(without_citations(change.before), phrase)]


def _wording(text: str) -> str:
    return folded(LIST_MARKER.sub("", without_citations(text)))


def _own_words(text: str) -> str:
    return QUOTED.sub(" ", LIST_MARKER.sub("", without_citations(text)))


def _years(text: str) -> set[str]:
    text = without_citations(text)
    amounts = [range(number.start, number.end) for number in find_numbers(text) if number.unit]
    return {year[0] for year in _YEAR.finditer(text) if not any(year.start() in amount for amount in amounts)}


def _capitals_in(text: str) -> list[tuple[str, str]]:
    """Each run of capitalised words, with its place: the word that follows it on its line."""
    text = without_citations(text)
    following = (folded(text[run.end : run.end + 40].partition("\n")[0]) for run in capitalised(text))
    return [
        (text[run.start : run.end], rest.partition(" ")[0])
        for run, rest in zip(capitalised(text), following, strict=True)
    ]


def _scripts(text: str) -> set[str]:
    return {unicodedata.name(letter, "").partition(" ")[0] for letter in set(folded(text)) if letter.isalpha()}


def _unpaired(text: str) -> int:
    return sum(text.count(a) != text.count(b) for a, b in ("()", "[]")) + text.count("**") % 2


def _repeats(text: str) -> int:
    """How many sentences stand more than once, and how often the words go round within one. Cells may be alike."""
    text = without_citations(text)
    said = [text[start:end] for start, end in sentences(text)]
    counts = Counter(filter(None, map(folded, said)))
    stutters = sum(len(_STUTTER.findall(f"{folded(_own_words(one))} ")) for one in said if "|" not in one)
    return stutters + sum(count - 1 for count in counts.values())
