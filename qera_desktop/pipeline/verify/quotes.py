"""Turns audited quotes and cited records into the evidence that the reader sees."""

from collections import Counter
from collections.abc import Mapping

from qera_desktop.pipeline.context.render import Material
from qera_desktop.pipeline.cues import topics
from qera_desktop.pipeline.results import Evidence
from qera_desktop.pipeline.stages import leads
from qera_desktop.pipeline.stages.audit import Findings, Quote, cut_quote
from qera_desktop.pipeline.verify.citations import Numbering, cited, without_citations
from qera_desktop.pipeline.verify.constraints import has_format
from qera_desktop.text.tokenize import sentences, stem, words


def with_citations(text: str, question: str, material: Material, findings: Mapping[int, Findings] | None) -> str:
    """Cites the record that a sentence draws on, where it cites nothing or only records without any of its words.

    Once there are findings, only a record among them is cited.
    """
    standing = {quote.record for found in (findings or {}).values() for quote in found.current}
    if "```" in text or has_format(text, "json"):
        return text
    for start, end in reversed(sentences(text)):
        sentence = text[start:end]
        record = leads.drawn_on(material, sentence, question)
        if not record or (findings is not None and record not in standing) or sentence.endswith((":", "|")):
            continue
        said = topics(without_citations(sentence))
        if not any(number in standing or material.topics[number] & said for number in cited(sentence)):
            text = f"{text[:start]}{without_citations(sentence)} [{record}]{text[end:]}"
    return text


def evidence_for(
    reply: str, findings: Mapping[int, Findings], material: Material, numbering: Numbering
) -> tuple[Evidence, ...]:
    seen: Counter[int] = Counter()
    evidence = []
    for need, found in findings.items():
        numbers = []
        for quote in found.quotes:
            numbers.append(numbering.of(quote.record, seen[quote.record]))
            seen[quote.record] += 1
        for number, quote in zip(numbers, found.quotes, strict=True):
            replaced_by = None if quote.replaced_by is None else numbers[quote.replaced_by]
            evidence.append(_evidence(number, need, quote, material, replaced_by))
    wanted = topics(reply)
    for record in (record for record in numbering.records if not seen[record]):
        text = material.records[record].text
        shared = [token for token in words(text) if stem(token.word) in wanted]
        best = max(shared, key=lambda token: material.rarity.get(stem(token.word), 0), default=None)
        span = (best.start, best.end) if best else (0, 1)
        evidence.append(_evidence(numbering.of(record), None, Quote(record, *cut_quote(text, span), span), material))
    return tuple(sorted(evidence, key=lambda one: one.number))


def _evidence(
    number: int, need: int | None, quote: Quote, material: Material, replaced_by: int | None = None
) -> Evidence:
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
