"""Scripted answers for the window to show. Their quotes and tallies come from the real library."""

from queue import Empty, Queue

from qera_desktop.errors import Stopped
from qera_desktop.library.tallies import run_query
from qera_desktop.library.tallies.query import Key, Query
from qera_desktop.pipeline.results import (
    Answer,
    Coverage,
    Evidence,
    Limit,
    Need,
    Removal,
    Repair,
    Requirement,
    Stage,
)
from qera_desktop.records import Scope

QUESTION = "What is the door code? Keep it under 40 words."


class Pipeline:
    """Stands where the pipeline does. A test feeds it events, and then an Answer or an error to end on."""

    def __init__(self):
        self.steps, self.calls = Queue(), []
        self.when_stopped = None

    def feed(self, *steps):
        for step in steps:
            self.steps.put(step)

    def __call__(self, question, earlier, access, scope, model, mode, on_event, stop, today):
        self.calls.append({"question": question, "earlier": earlier, "scope": scope, "mode": mode, "way": access.way})
        while not stop.is_set():
            try:
                step = self.steps.get(timeout=0.01)
            except Empty:
                continue
            if isinstance(step, Exception):
                raise step
            if isinstance(step, Answer):
                return step
            on_event(step)
        if self.when_stopped is None:
            raise Stopped
        return self.when_stopped


def plain(question, text, **more):
    return Answer(**{"question": question, "mode": "full", "model": "scripted", "answer": text, "draft": text} | more)


def quote(library, words, number=1, need=None, **more):
    record = next(each for each in library.records(Scope()) if words in each.text)
    start = record.text.index(words)
    return Evidence(
        number=number,
        need=need,
        record_id=record.id,
        source_id=record.source,
        source=library.source(record.source).name,
        sender=record.sender,
        time=record.time,
        quote=words,
        start=start,
        end=start + len(words),
        **more,
    )


def door_code(library):
    return plain(
        QUESTION,
        "The door code is **9038** [2]. It was 4471 [1] until Mr Halloran changed it in April.",
        draft="The door code is **4471** [1].",
        checked=True,
        unsupported=("Mr Halloran",),
        requirements=(
            Requirement(id=1, words="What is the door code?", kind="lookup", scope="The current code", status="met"),
            Requirement(
                id=2,
                words="Keep it under 40 words.",
                kind="rule",
                limits=(Limit("words", most=39),),
                status="partly",
                note="The second sentence is more than was asked for.",
            ),
        ),
        removed=(Removal("Format: table", "You did not ask for a table."),),
        needs=(Need(id=1, kind="lookup", question="Which door code is the latest?", serves=(1,)),),
        evidence=(quote(library, "The door code is 4471", 1, 1, replaced_by=2), quote(library, "it's 9038 now", 2, 1)),
        rejected_findings=(Removal("the code is 1234", "These words are not in that message."),),
        repairs=(
            Repair(
                before="The door code is 4471",
                after="The door code is 9038",
                accepted=True,
                reason="A later message changes it.",
            ),
            Repair(before="", after="Booked in 2019.", accepted=False, reason="It adds a year outside the material."),
        ),
        coverage=Coverage(147, 147),
        stages=(
            Stage("read", 2400, 0, 0, 8.2),
            Stage("answer", 180, 2400, 30, 2.1),
            Stage("check", 200, 2400, 90, 4.4),
        ),
    )


def distances(library):
    scope = Scope(tuple(source.id for source in library.sources() if source.shape == "table"))
    tally = run_query(library, scope, Query("sum", "Distance (km)", group=Key("field", "Activity")))
    return plain(
        "How far did I go in each activity?",
        "| Activity | Distance |\n|---|--:|\n"
        + "\n".join(f"| {each.label} | {each.figure} |" for each in tally.groups),
        checked=True,
        tallies=(tally,),
        dropped_tallies=(Removal("Sum of Distance (km) in the rain", "No column records the weather."),),
        coverage=Coverage(130, 130),
    )


def in_doubt():
    return plain(
        "When is the quiz?",
        "It is on 4 February. It is at the **Crown** again.",
        checked=True,
        doubtful=("It is at the **Crown** again.",),
        worked_out=("Tuesday 28 January becomes Tuesday 4 February (1 week later)",),
        requirements=(Requirement(id=1, words="When is the quiz?", kind="lookup"),),
    )
