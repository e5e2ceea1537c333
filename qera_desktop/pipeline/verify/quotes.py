"""Puts citations on the claims, and turns the records behind an answer into the evidence that the reader sees."""

from collections import Counter
from collections.abc import Mapping, Sequence

from qera_desktop.pipeline.context.render import Material
from qera_desktop.pipeline.cues import topics
from qera_desktop.pipeline.results import Evidence
from qera_desktop.pipeline.stages.audit import Quote, quote_around
from qera_desktop.pipeline.stages.check import Claim
from qera_desktop.pipeline.verify.citations import Numbering
from qera_desktop.pipeline.verify.constraints import has_format
from qera_desktop.text.tokenize import stem, words


def with_citations(text: str, claims: Sequence[Claim]) -> str:
    if "```" in text or has_format(text, "json"):
        return text
    pieces, at = [], 0
    for claim in claims:
        if claim.records and (start := text.find(claim.text, at)) >= 0:
            # In a table's row they go inside its last cell.
            end = start + len(claim.text.rstrip(" |"))
            pieces += [text[at:end], " ", *(f"[{number}]" for number in claim.records)]
            at = end
    return "".join(pieces) + text[at:]


def quote_for(number: int, material: Material, text: str) -> Quote:
    """A long record is cut around its rarest word that the text has too."""
    record, wanted = material.records[number].text, topics(text)
    shared = [token for token in words(record) if stem(token.word) in wanted]
    best = max(shared, key=lambda token: material.rarity.get(stem(token.word), 0), default=None)
    return quote_around(number, record, (best.start, best.end) if best else (0, 1))


def evidence_for(
    reply: str, quotes: Mapping[int, Sequence[Quote]], claims: Sequence[Claim], material: Material, numbering: Numbering
) -> tuple[Evidence, ...]:
    """`quotes` are by need. A record stands once, unless it holds several items of a figure."""
    listed: dict[tuple[int, int, int], tuple[int | None, Quote]] = {}
    citing = {number: claim.text for claim in claims for number in claim.records}
    for need, quote in ((need, quote) for need, some in quotes.items() for quote in some):
        if quote.value is None and quote.record in citing:
            quote = quote_for(quote.record, material, citing[quote.record])
        if quote.value is not None or all(record != quote.record for record, *_ in listed):
            listed.setdefault((quote.record, *quote.item), (need, quote))
    overruled = {
        n: claim.overruled_by for claim in claims for n in claim.records if claim.overruled_by not in (None, n)
    }
    for record in {*numbering.records, *overruled, *filter(None, overruled.values())} - {key[0] for key in listed}:
        listed[record, 0, 0] = None, quote_for(record, material, citing.get(record, reply))
    seen: Counter[int] = Counter()
    evidence = []
    for key in sorted(listed):
        serves, quote = listed[key]
        number, later = numbering.of(quote.record, seen[quote.record]), overruled.get(quote.record)
        seen[quote.record] += 1
        evidence.append(_evidence(number, serves, quote, material, later and numbering.of(later)))
    return tuple(sorted(evidence, key=lambda one: one.number))


def _evidence(number: int, need: int | None, quote: Quote, material: Material, replaced_by: int | None) -> Evidence:
    record, (_, offset) = material.records[quote.record], material.key_of(quote.record)
    return Evidence(
        number=number,
        need=need,
        record_id=record.id,
        source_id=record.source,
        source=material.sources[record.source].name,
        sender=record.sender,
        time=record.time,
        quote=record.text[quote.start : quote.end],
        start=offset + quote.start,
        end=offset + quote.end,
        value=quote.value,
        unit=quote.unit,
        replaced_by=replaced_by,
    )
