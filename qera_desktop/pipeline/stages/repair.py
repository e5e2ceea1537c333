"""Stage 7: a flaw gets one local edit, written from its evidence. It must pass the guard, and then the check again."""

import re
from collections.abc import Iterable, Iterator, Sequence

from qera_desktop.engine.model import Message, Prompt
from qera_desktop.pipeline.calls import Calls, after_examples
from qera_desktop.pipeline.results import Repair
from qera_desktop.pipeline.stages import judge
from qera_desktop.pipeline.stages.answer import NOTHING_FOUND, Draft
from qera_desktop.pipeline.stages.check import BEARS, Checker, Flaw, against_form, claims_in
from qera_desktop.pipeline.stages.guard import Bounds, Change, objection
from qera_desktop.pipeline.verify.citations import without_citations
from qera_desktop.pipeline.verify.constraints import list_items
from qera_desktop.text.tokenize import LIST_MARKER, one_line, says, words

MOST_REPAIRS = 6
_LONGEST_COPY = 6
_LONGEST_EDIT = 400
_EXAMPLES = """
Question: Where and when is the quiz?
Messages:
Omar: Quiz is on the 15th at the Crown, or the Swan if need be
Ines: see you all there
Omar: Landlord's closing for repairs, booked the other one
Wrong: It is at the Crown on the 15th.
Right: It is at the Swan on the 15th.

Question: Who is bringing what?
Messages:
Noor: I'll take the folding chairs, they're in the shed anyway
Listed: Tom: the tent
Missing: Noor: folding chairs

Question: Wer bringt die Torte?
Messages:
Lena: ich besorge die Torte
Jan: Lena ist krank, dann mach ich das
Wrong: Lena bringt die Torte.
Right: Jan bringt die Torte.
"""


class Repairer:
    """`stated` is the part of the reply that code wrote. It counts towards the user's limits, and is never edited."""

    def __init__(
        self, calls: Calls, checker: Checker, question: str, stated: str, draft: Draft, bounds: Bounds
    ) -> None:
        self._calls, self._checker, self._question = calls, checker, one_line(question)
        self._stated, self._bounds = stated, bounds
        self.draft = draft
        self.repairs: list[Repair] = []

    def mend(self, flaws: Sequence[Flaw]) -> Iterator[None]:
        """Yields after each verdict. Content comes first, since it changes the form."""
        for flaw in flaws[:MOST_REPAIRS]:
            if flaw.sentence in self.draft.text:
                mend = self._rewrite if flaw.records else self._withdraw
                mended = mend(flaw)
                yield
                # Each attempt is slow, and a model that fails at one seldom manages the next.
                if not mended:
                    break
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

    def replace_not_found(self, answer: Draft) -> None:
        self._propose(Flaw("wrong", self.draft.text, "The sources do hold an answer."), answer.text, answer.cut_off)

    def _rewrite(self, flaw: Flaw) -> bool:
        lines = "".join(f"{self._checker.line(number)[:_LONGEST_EDIT]}\n" for number in flaw.records)
        listed = next(reversed(claims_in(self.draft.text)), "")
        edit = f"Wrong: {flaw.sentence}\nRight:" if flaw.sentence else f"Listed: {listed}\nMissing:"
        case = f"Question: {self._question}\nMessages:\n{lines}{edit}"
        prompt = after_examples("repair.sentence", "Mend each reply from the messages.", _EXAMPLES, case)
        written = self._calls.write(prompt, _LONGEST_EDIT // 2, rf"start: /[^\n]{{1,{_LONGEST_EDIT}}}\n\n?/")
        sentence = LIST_MARKER.sub("", without_citations(written.text).strip())
        return self._propose(flaw, sentence, cut_off=written.cut_off or len(written.text) >= _LONGEST_EDIT)

    def _withdraw(self, flaw: Flaw) -> bool:
        """No record holds an answer. A reply that has nothing else to stand on becomes "not found"."""
        text = self.draft.text
        others = claims_in(text.replace(flaw.sentence, ""))
        if list_items(text)[1:] or any(self._checker.checked(claim).verdict == "verified" for claim in others):
            return self._propose(flaw, "", withdraws=True)
        marker = LIST_MARKER.match(text)
        nothing = (marker[0] if marker else "") + NOTHING_FOUND
        return self._propose(Flaw(flaw.kind, text, flaw.reason, flaw.culprit), nothing, withdraws=True, not_found=True)

    def _reshape(self, flaw: Flaw) -> bool:
        text = f"Question: {self._question}\nReply:\n{flaw.sentence}\n\n{flaw.reason}\nWrite only the corrected reply."
        written = self._calls.write(Prompt((Message("user", text),), purpose="repair.form"), 100 + len(flaw.sentence))
        return self._propose(flaw, without_citations(written.text).strip(), cut_off=written.cut_off)

    def _propose(
        self, flaw: Flaw, replacement: str, cut_off: bool = False, withdraws: bool = False, not_found: bool = False
    ) -> bool:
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
        if not (refusal or withdraws or flaw.kind == "form"):
            refusal = self._fails_the_check(flaw, replacement)
        self.repairs.append(
            Repair(before=flaw.sentence, after=replacement, accepted=not refusal, reason=refusal or flaw.reason)
        )
        if not refusal:
            self.draft = Draft(text, not_found or (self.draft.not_found and flaw.kind == "form"), self.draft.cut_off)
        return not refusal

    def _fails_the_check(self, flaw: Flaw, replacement: str) -> str | None:
        lines = (self._checker.line(number) for number in flaw.records)
        if len(words(replacement)) > _LONGEST_COPY and any(says(line, replacement) for line in lines):
            return "It only copies a message."
        claims = list(map(self._checker.checked, texts := claims_in(replacement)[:4]))
        if len(texts) not in (1, 2, 3) or any(claim.verdict != "verified" for claim in claims):
            return "The new words could not be verified either."
        wanted = set(flaw.records[1:] if flaw.kind == "outdated" else flaw.records)
        if wanted and not any(wanted.intersection(claim.records) for claim in claims):
            return "It does not draw on the messages that called for it."
        if flaw.kind == "wrong" and judge.chance_of_an_answer(self._calls, self._question, replacement) < BEARS:
            return "It does not answer the question."
        return None

    def _whole(self, text: str) -> str:
        return f"{self._stated}\n\n{text}".strip()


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
