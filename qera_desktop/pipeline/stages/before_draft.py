"""The stages up to the draft: ask, filter, tally, gather, answer."""

from collections.abc import Iterator

from msgspec.structs import replace

from qera_desktop.pipeline import outcome
from qera_desktop.pipeline.request import parts
from qera_desktop.pipeline.results import Drafting, Updated
from qera_desktop.pipeline.stages import ask as asking
from qera_desktop.pipeline.stages.answer import NOTHING_FOUND, Draft, says_not_found, write_draft, write_reply
from qera_desktop.pipeline.stages.calculate import calculate, count_items
from qera_desktop.pipeline.stages.filter import Said, filter_plan
from qera_desktop.pipeline.stages.gather.threads import thread_for
from qera_desktop.pipeline.stages.shifts import in_words, work_out_shifts
from qera_desktop.pipeline.stages.statement import as_facts, state
from qera_desktop.pipeline.stages.tally.intent import with_figures
from qera_desktop.pipeline.stages.tally.settle import Settled, Tallier
from qera_desktop.pipeline.state import Run
from qera_desktop.pipeline.verify.quotes import quote_for

_RULE_NOTED = "Noted. That holds for the rest of this conversation."
_QUOTED_OF_A_THREAD = 8
_CENTRAL = 10
_WITH_SEND_TIMES = 6


def ask(run: Run) -> None:
    run.plan, run.intents = with_figures(run.calls, asking.ask(run.calls, run.request), run.request, run.subjects)


def filter(run: Run) -> None:
    calendar = run.choice.calendar
    run.plan = filter_plan(run.plan.requirements, run.plan.needs, Said.of(run.request, calendar.first, calendar.last))


def tally(run: Run) -> None:
    requirements = run.plan.requirements
    tallier = Tallier(run.calls, run.library, run.request, run.subjects)
    rules = [requirement.words for requirement in requirements if requirement.narrows]
    asked = {requirement.words for requirement in requirements}
    background = " ".join(part for part in parts(run.request.question) if part not in asked)
    for requirement in requirements:
        if intents := run.intents.get(requirement.id):
            run.settled[requirement.id] = tallier.settle(requirement, intents, rules, background)


def choose_material(run: Run) -> None:
    """Chooses what the remaining stages read, unless they have nothing to read for."""
    if _needs_writing(run):
        plan = replace(run.plan, needs=tuple(run.open_needs))
        run.choice.choose(plan, lambda: run.on_event(Updated(outcome.so_far(run))))
        for id, reason in run.choice.nothing_to_read.items():
            run.settled[id] = Settled(nothing_to_read=reason)


def gather(run: Run) -> None:
    """Finds each need's thread. Together they are what the draft is written from, unless it is to cover everything."""
    if not run.open_needs or not (material := run.reading.material).records:
        return
    found = run.choice.found_in_everything()
    for need in run.open_needs:
        scanned = [quote.record for quote in found.get(need.id, ())]
        thread = thread_for(need, run.request.question, run.relevance, run.reading, len(run.open_needs))
        run.threads[need] = list(dict.fromkeys([*thread[:_QUOTED_OF_A_THREAD], *scanned, *thread]))
        quoted = [] if need.broad and not need.timed else [*thread[:_QUOTED_OF_A_THREAD], *scanned]
        run.quotes[need.id] = [quote_for(number, material, need.question) for number in quoted]
    numbers = material.in_time_order(number for thread in run.threads.values() for number in thread)
    if not (run.choice.is_from_notes or any(each.kind == "summary" for each in run.open)):
        run.writing = run.reading.of_thread(numbers)
    if any(need.timed for need in run.open_needs):
        central = {number for thread in run.threads.values() for number in thread[:_CENTRAL]}
        run.shifts = work_out_shifts(run.calls, run.writing, run.relevance, numbers, central)


def work_out_figures(run: Run) -> None:
    """Figures that no field of the records holds. One is never made from part of the scope."""
    for need, thread in () if run.choice.is_partial else run.threads.items():
        if need.kind in ("count", "compute"):
            rules = [each.words for each in run.plan.requirements if each.narrows]
            make = count_items if need.kind == "count" else calculate
            figure = make(run.calls, run.writing, " ".join([*rules, need.question]), sorted(thread))
            run.quotes[need.id] = [*figure.quotes, *run.quotes[need.id]]
            run.rejected += figure.rejected
            if figure.tally:
                run.calculated[need] = figure


def answer(run: Run) -> None:
    def stream(text: str) -> None:
        run.on_event(Drafting(run.shown(text)))

    calls, question, requirements = run.calls, run.request.question, run.plan.requirements
    run.on_event(Updated(outcome.result(run)))
    with calls.stage("answer"):
        if settled := [one for one in run.settled.values() if one.is_final]:
            run.stated = state(calls, question, settled, run.form)
        if not _needs_writing(run):
            run.stated = run.stated or _RULE_NOTED
            draft = Draft("", not_found=bool(settled) and not any(one.rows or one.value == 0 for one in run.tallies))
        elif not run.reading.material.records:
            draft = Draft(NOTHING_FOUND, not_found=True)
        elif run.mode == "direct":
            draft = write_reply(calls, run.reading, question, stream)
        else:
            counted = {r.words for r in requirements if r.kind != "rule"} - {r.words for r in run.open}
            question = " ".join(part for part in parts(question) if part not in counted) if counted else question
            left = [each for each in requirements if each.words not in counted]
            draft = write_draft(calls, run.writing, question, left, list(_facts(run)), stream)
        run.draft = run.reply = draft
        stream(draft.text)


def note_if_not_found(run: Run) -> None:
    if run.draft and not run.draft.not_found and says_not_found(run.calls, run.request.question, run.draft.text):
        run.draft = run.reply = replace(run.draft, not_found=True)


def _facts(run: Run) -> Iterator[str]:
    material = run.reading.material
    if run.choice.calendar.mentions(run.request.question):
        yield f"Today is {in_words(run.request.today)} {run.request.today.year}."
    for shift in run.shifts:
        yield f'By "{material.body(shift.record)[:80]}", {shift.words}.'
    for need, thread in run.threads.items():
        # Times on every message would be taken for the times of what is planned.
        for number in sorted(thread[:_WITH_SEND_TIMES]) if need.sent else ():
            yield f'"{material.body(number)[:80]}"{material.sent(number)}'
    yield from (f"Calculated: {figure.words}" for figure in run.calculated.values())
    if run.counted:
        yield as_facts(run.counted).strip()


def _needs_writing(run: Run) -> bool:
    """Of turns that hold only rules, "make that shorter" wants a reply now, and "leave out tolls" does not."""
    if any(one.is_final for one in run.settled.values()):
        return bool(run.open)
    if run.open or not run.plan.requirements:
        return True
    earlier, own = run.request.earlier, [r for r in run.plan.requirements if not r.earlier]
    return bool(earlier) and earlier[-1].answer != _RULE_NOTED and not any(rule.narrows for rule in own)
