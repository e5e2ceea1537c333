"""The records worth the model's second look. They guide it, and never bound what it may find."""

from collections.abc import Iterable

from qera_desktop.pipeline.context.render import Material
from qera_desktop.pipeline.cues import CORRECTION, OVERVIEW, Cue, topics
from qera_desktop.pipeline.results import Need
from qera_desktop.pipeline.verify.citations import cited, without_citations
from qera_desktop.pipeline.verify.values import values_in
from qera_desktop.text.tokenize import languages_of, sentences, words

_RARE = 0.65
_TELLING = 0.5
_WEAKEST = 0.4
_CONVINCING = 0.8
_WHY = Cue("why how_come reason por_qué warum wieso pourquoi")
_ASIDE = 0.35
_FOLLOW_UPS = 3


def for_need(material: Material, need: Need) -> dict[int, float]:
    question = " ".join([need.question, *need.terms])
    if not need.broad:
        matches = by_words(material, question, 8 if need.kind == "enumerate" else 4)
        # "Why isn't Ella coming?" is likely answered by something that Ella said, in whatever words.
        named = material.people_in(question)
        theirs = [n for n, record in material.records.items() if named & topics(record.sender or "")]
        is_settled = (
            max(matches.values(), default=0) >= _CONVINCING and need.kind == "lookup" and not _WHY.found_in(question)
        )
        return ({} if is_settled else dict.fromkeys(most_telling(material, 2, theirs), 0.4)) | matches
    # "What did I miss last week?" is about neither missing nor weeks.
    subject = " ".join(token.word for token in words(question) if token.word not in OVERVIEW)
    return dict.fromkeys(most_telling(material, 10), 0.4) | by_words(material, subject, 6)


def most_telling(material: Material, most: int, among: Iterable[int] | None = None) -> list[int]:
    """The records with the most words and figures that no others have."""

    def weight(number: int) -> float:
        rare = sorted((material.rarity[word] ** 2 for word in material.topics[number]), reverse=True)
        return sum(rare[:8]) + 1.5 * any(map(str.isdigit, material.records[number].text))

    spoken = [n for n in (material.records if among is None else among) if material.records[n].kind != "system"]
    return sorted(sorted(spoken, key=weight, reverse=True)[: min(most, len(spoken) // 3 + 1)])


def by_words(material: Material, question: str, most: int) -> dict[int, float]:
    """The best matches for the question's words, and what answers or corrects them. 1 is a match of all its words."""
    named = material.people_in(question)
    # A name narrows down the matches of the other words. Alone it is a match only where there are no others.
    wanted = (topics(question) - named) & material.rarity.keys() or named
    whole = sum(material.rarity.get(word, 1.0) for word in topics(question) - named) + 0.4 * bool(named) or 1.0
    scores = {}
    for number, record in material.records.items():
        if record.kind != "system" and (shared := wanted & material.topics[number]):
            theirs = bool(named & (topics(record.sender or "") | material.topics[number]))
            scores[number] = (sum(material.rarity[word] for word in shared - named) + 0.4 * theirs) / whole
            scores[number] *= _ASIDE if number in material.aside else 1
    # Between equal matches, the one with specifics is the likelier to answer.
    ranked = sorted(scores, key=lambda n: (-round(scores[n], 2), not values_in(material.records[n].text), -n))[:most]
    found = {number: scores[number] for number in ranked if scores[number] >= _WEAKEST * scores[ranked[0]]}
    for number in ranked[:2]:
        for later in [*_reply_to(material, number), *corrections_of(material, number)]:
            found.setdefault(later, 0.8 * scores[number])
    return found


def corrections_of(material: Material, number: int) -> list[int]:
    """Later records that return to a record's rare words with the sound of a change."""
    order = material.in_time_order(material.records)
    later = [n for n in order[order.index(number) + 1 :] if CORRECTION.found_in(material.records[n].text)]
    strength = {n: closeness(material, number, n) for n in later}
    return sorted((n for n in later if strength[n]), key=lambda n: -strength[n])[:_FOLLOW_UPS]


def closeness(material: Material, one: int, other: int) -> float:
    """How many telling words two records share, each by its weight."""
    shared = (material.topics[one] & material.topics[other]) - CORRECTION.stems - material.name_stems
    if (one in material.aside) != (other in material.aside) and len(shared) < 3:
        return 0
    return sum(weight for word in shared if (weight := material.rarity[word]) >= _TELLING)


def is_foreign_to(material: Material, question: str) -> bool:
    """Whether most of the question's words are nowhere in the material, though both are in one language."""
    wanted = topics(question) - material.name_stems
    asked_in, written_in = languages_of(question), languages_of(material.text)
    return bool(asked_in & written_in) and 2 * len(wanted & material.rarity.keys()) < len(wanted)


def drawn_on(material: Material, sentence: str, question: str) -> int | None:
    """The record from which a sentence most plainly takes the words that the question did not supply."""
    new = {word for word in topics(without_citations(sentence)) - topics(question) if word in material.rarity}
    new -= material.name_stems
    wanted = topics(question)

    def strength(number: int) -> tuple[float, int, int]:
        shared = new & material.topics[number]
        rare = sum(weight for word in shared if (weight := material.rarity[word]) >= _RARE)
        return rare * (_ASIDE if number in material.aside else 1), len(wanted & material.topics[number]), number

    best = max(material.records, key=strength, default=None)
    return best if best and strength(best)[0] else None


def behind(material: Material, draft: str, question: str) -> list[int]:
    """The records that a draft cites or draws on."""
    drawn = (drawn_on(material, draft[start:end], question) for start, end in sentences(draft))
    return list(dict.fromkeys([*cited(draft), *filter(None, drawn)]))


def _reply_to(material: Material, number: int) -> list[int]:
    """A question that holds the words is answered by a record that does not."""
    asks = material.records[number].text.rstrip().endswith("?")
    return [number + 1] if asks and material.follows(number + 1) else []
