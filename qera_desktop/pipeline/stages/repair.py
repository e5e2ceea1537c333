"""Stage 7: each flaw gets one local edit, from checked facts alone, which the guard accepts or rejects on its own."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from qera_desktop.pipeline.calls import Calls, Option
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.cues import CORRECTION, THE_PAST, topics
from qera_desktop.pipeline.grammars import one_line_of
from qera_desktop.pipeline.results import Repair
from qera_desktop.pipeline.stages import leads
from qera_desktop.pipeline.stages.answer import NOTHING_FOUND, Draft
from qera_desktop.pipeline.stages.check import MOST_EDITS, Flaw, against_form, rivals_of, with_its_range
from qera_desktop.pipeline.stages.guard import Bounds, Change, objection
from qera_desktop.pipeline.verify.citations import keep_valid_citations, without_citations
from qera_desktop.pipeline.verify.constraints import has_format, list_items
from qera_desktop.pipeline.verify.values import values_in
from qera_desktop.text.markdown import as_markdown
from qera_desktop.text.tokenize import LIST_MARKER, one_line, sentences, words

_LONGEST_EDIT = 400
_SURROUNDINGS = 160


class Repairer:
    """`stated` is the part of the reply that code wrote. It counts towards the user's limits, and is never edited."""

    def __init__(
        self, calls: Calls, reading: Reading, question: str, stated: str, draft: Draft, bounds: Bounds
    ) -> None:
        self._calls, self._reading, self._question, self._stated, self._bounds = (
            calls,
            reading,
            question,
            stated,
            bounds,
        )
        self.draft = draft
        self.repairs: list[Repair] = []

    def mend(self, flaws: Sequence[Flaw], missing_from: Callable[[str], Iterable[Flaw]]) -> Iterator[None]:
        """Yields after each verdict. Content comes first, since it changes the form."""
        for flaw in flaws[:MOST_EDITS]:
            if flaw.kind != "form" and flaw.sentence in self.draft.text:
                if self._mend(flaw) and flaw.kind == "outdated":
                    self._carry(flaw)
                yield
        # With a false claim, the true item that it garbled may have gone too.
        for flaw in [flaw for flaw in missing_from(self.draft.text) if flaw not in flaws][:MOST_EDITS]:
            self._add(flaw)
            yield
        for _ in range(2):
            broken = against_form(self._whole(self.draft.text), self.draft.text, self._bounds.requirements)
            if not (flaw_of_form := next(broken, None)) or not self._reshape(flaw_of_form):
                break
            yield

    def restore_quotations(self) -> None:
        for (start, end), wording in reversed(self._bounds.support.restore_quotations(self.draft.text)):
            text = self.draft.text
            reason = "The quotation now has the source's own wording."
            self.repairs.append(Repair(before=text[start:end], after=wording, accepted=True, reason=reason))
            self.draft = Draft(text[:start] + wording + text[end:], self.draft.not_found, self.draft.cut_off)

    def _mend(self, flaw: Flaw) -> bool:
        if flaw.kind == "missing":
            return self._add(flaw)
        if flaw.kind == "outdated":
            past = THE_PAST.found_in(self._question)
            if self._agrees(
                "past", flaw, "Does the question ask how things stood before the change?", 3 if past else -4
            ):
                return False
            if swapped := self._swap(flaw):
                return self._propose(flaw, swapped)
        if flaw.kind == "unsupported":
            material = self._reading.material
            rests_on = leads.drawn_on(material, flaw.sentence, self._question)
            baseless = rests_on not in [quote.record for quote in flaw.quotes]
            # A wrong amount in a sentence that is otherwise a record's takes that record's amount.
            own = replace(flaw, quotes=tuple(quote for quote in flaw.quotes if quote.record == rests_on))
            is_amount = any(value.unit for value in values_in(flaw.culprit))
            if own.quotes and is_amount and (swapped := self._swap(own)):
                return self._propose(own, swapped) or self._withdraw(flaw)
            doubtful = baseless and (bool(flaw.culprit) or leads.is_foreign_to(material, self._question))
            if self._agrees(
                "withdraw", flaw, "Should it be withdrawn, since the records do not say?", 3 if doubtful else -3
            ):
                return self._withdraw(flaw)
            # What the reply has worked out from the records is left as it is, and stays marked.
            if not flaw.quotes or not self._agrees("rewrite", flaw, "Do the facts show that it is wrong?", 0):
                return False
            # The model calls the claim wrong, so it goes even if no better one can be written.
            return self._rewrite(flaw) or self._withdraw(flaw)
        return self._rewrite(flaw)

    def _agrees(self, purpose: str, flaw: Flaw, question: str, hint: float) -> bool:
        return self._calls.agrees(self._reading.prompt(f"repair.{purpose}", self._case(flaw), question), hint)

    def _swap(self, flaw: Flaw) -> str | None:
        """The sentence with the later value in place of the old one, unless the model would rather rewrite it."""
        material, fact = self._reading.material, flaw.quotes[0]
        new = material.quoted(fact)
        stale = values_in(flaw.culprit, opening_names=True)[:1]
        rivals = [
            with_its_range(new, r)
            for value in stale
            for r in rivals_of(value, flaw.culprit, new, self._question, material)
        ]
        options = [Option[str | None](f" {rival}\n", rival, 3) for rival in dict.fromkeys(rivals)]
        prompt = self._reading.prompt("repair.value", self._case(flaw), f'Instead of "{flaw.culprit}" it should say:')
        value = self._calls.choose(prompt, [*options, Option(" something else", None)])
        return value and _citing(without_citations(flaw.sentence).replace(flaw.culprit, value), fact.record)

    def _rewrite(self, flaw: Flaw) -> bool:
        task = "Write only the new sentence, from these facts alone, in the reply's language."
        prompt = self._reading.prompt("repair.sentence", f"{self._case(flaw)}\n{task}")
        written = self._calls.write(prompt, _LONGEST_EDIT // 2, one_line_of(_LONGEST_EDIT))
        return self._propose(flaw, written.text.strip(), cut_off=written.cut_off or len(written.text) >= _LONGEST_EDIT)

    def _add(self, flaw: Flaw) -> bool:
        """The missing item, in its source's own words."""
        material, fact = self._reading.material, flaw.quotes[0]
        matches = material.topics[fact.record] & topics(self._question) - material.name_stems
        corrects = CORRECTION.found_in(material.records[fact.record].text)
        likely = matches and not corrects and fact.record not in material.aside
        if not self._agrees("missing", flaw, "Does this item belong in the reply?", 1 if likely else -3):
            return False
        if has_format(self.draft.text, "table"):
            prompt = self._reading.prompt("repair.row", f"{self._case(flaw)}\nWrite only the table's missing row.", "|")
            written = self._calls.write(prompt, _LONGEST_EDIT // 2, one_line_of(_LONGEST_EDIT))
            return self._propose(flaw, f"|{written.text.rstrip()}", cut_off=written.cut_off)
        sender = material.records[fact.record].sender
        said = f"{sender + ': ' if sender else ''}“{material.quoted(fact)}”"
        return self._propose(flaw, _citing(as_markdown(said), fact.record))

    def _withdraw(self, flaw: Flaw) -> bool:
        """A reply that leads with the claim, and has nothing else to stand on, becomes "not found"."""
        text = self.draft.text
        leading = text[: text.find(flaw.sentence)].strip()
        rest = leads.behind(self._reading.material, text.replace(flaw.sentence, ""), self._question)
        answered = any(quote.record in rest for quote in flaw.quotes)
        if (
            answered
            or list_items(text)[1:]
            or (words(LIST_MARKER.sub("", f"{leading} ")) and not leading.endswith(":"))
        ):
            return self._propose(flaw, "", withdraws=True)
        marker = LIST_MARKER.match(text)
        nothing = (marker[0] if marker else "") + NOTHING_FOUND
        return self._propose(Flaw(flaw.kind, text, flaw.reason, flaw.culprit), nothing, withdraws=True, not_found=True)

    def _carry(self, changed: Flaw) -> None:
        """Figures that the reply worked out for itself may rest on the number that has just changed."""
        if any(value.kind == "number" for value in values_in(changed.culprit)):
            text = self.draft.text
            for start, end in sentences(text):
                sentence = text[start:end]
                for a, b in self._bounds.support.unsupported(sentence)[:1]:
                    if any(map(str.isdigit, sentence[a:b])):
                        reason = f'"{sentence[a:b]}" was worked out from "{changed.culprit}", which has changed.'
                        self._rewrite(Flaw("derived", sentence, reason, sentence[a:b], changed.quotes))

    def _reshape(self, flaw: Flaw) -> bool:
        case = f"Question: {one_line(self._question)}\nReply:\n{flaw.sentence}"
        text = f"{case}\n\n{flaw.reason}\nWrite only the corrected reply."
        written = self._calls.write(self._reading.prompt("repair.form", text), self._reading.longest_reply)
        return self._propose(flaw, written.text.strip(), cut_off=written.cut_off)

    def _case(self, flaw: Flaw) -> str:
        facts = self._reading.listed(flaw.quotes)
        sentence = f"\nThe sentence at fault: {flaw.sentence}" if flaw.sentence not in ("", self.draft.text) else ""
        # Each flaw's call reads the reply anew, so of a long one it gets only the sentence's surroundings.
        reply, at = self.draft.text, self.draft.text.find(flaw.sentence)
        if sentence and len(reply) > len(flaw.sentence) + 3 * _SURROUNDINGS:
            reply = f"…{reply[max(0, at - _SURROUNDINGS) : at + len(flaw.sentence) + _SURROUNDINGS]}…"
        return (
            f"Question: {one_line(self._question)}\nReply: {reply}{sentence}\nProblem: {flaw.reason}\n"
            f"Checked facts:\n{facts or 'none'}"
        ).strip()

    def _propose(
        self, flaw: Flaw, replacement: str, cut_off: bool = False, withdraws: bool = False, not_found: bool = False
    ) -> bool:
        replacement = keep_valid_citations(replacement, self._reading.material.records)
        text = _edited(self.draft.text, flaw.sentence, replacement)
        change = Change(
            flaw=flaw,
            replacement=replacement,
            before=self._whole(self.draft.text),
            after=self._whole(text),
            cut_off=cut_off,
            withdraws=withdraws or self.draft.not_found,
        )
        refusal = objection(change, self._bounds)
        self.repairs.append(
            Repair(before=flaw.sentence, after=replacement, accepted=not refusal, reason=refusal or flaw.reason)
        )
        if not refusal:
            self.draft = Draft(text, not_found or (self.draft.not_found and flaw.kind == "form"), self.draft.cut_off)
        return not refusal

    def _whole(self, text: str) -> str:
        return f"{self._stated}\n\n{text}".strip()


def _citing(sentence: str, record: int) -> str:
    return f"{sentence} [{record}]"


def _edited(text: str, before: str, after: str) -> str:
    if before:
        lines = text.replace(before, after, 1).splitlines()
        kept = [line for line in lines if words(LIST_MARKER.sub("", f"{line} ")) or not LIST_MARKER.match(f"{line} ")]
        return "\n".join(_renumbered(kept) if len(kept) < len(lines) else kept).strip()
    lines = text.splitlines()
    if after.startswith("|") and (rows := [at for at, line in enumerate(lines) if line.lstrip().startswith("|")]):
        return "\n".join([*lines[: rows[-1] + 1], after, *lines[rows[-1] + 1 :]])
    items = [at for at, line in enumerate(lines) if LIST_MARKER.match(line)]
    if not items:
        return f"{text}\n\n{after}"
    marker = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), LIST_MARKER.findall(lines[items[-1]])[0])
    lines.insert(items[-1] + 1, marker + after)
    return "\n".join(lines)


def _renumbered(lines: Iterable[str]) -> Iterator[str]:
    """Closes the gap that a withdrawn item leaves in a numbered list."""
    number = 0
    for line in lines:
        item = re.match(r"\d+(?=[.)] )", line)
        number = number + 1 if item else number if line[:1] in ("", " ") else 0
        yield f"{number}{line[item.end() :]}" if item else line
