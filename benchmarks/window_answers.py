"""Made-up answers for window_speed.py, longer and quicker to arrive than any model's."""

import time
from collections.abc import Sequence
from itertools import islice
from typing import Any

import msgspec
from msgspec.structs import replace

from qera_desktop.assistant import Assistant
from qera_desktop.library import Library
from qera_desktop.library.tallies import run_query
from qera_desktop.library.tallies.query import Key, Query
from qera_desktop.pipeline.results import Answer, Coverage, Event, Evidence, Need, Repair, Requirement
from qera_desktop.records import Scope

SENTENCE = "The **shed key** is with Nadia until the water rota changes in June"
LONG_ANSWERS = {
    "paragraphs": "\n\n".join(" ".join(f"{SENTENCE} [{n + 1}]." for n in range(6)) for _ in range(24)),
    "list": "\n".join(f"- {SENTENCE} [{n % 8 + 1}]" for n in range(144)),
    "table": "| Who | What | Hours |\n|---|---|--:|\n"
    + "\n".join(f"| Nadia | {SENTENCE} [{n % 8 + 1}] | {n} |" for n in range(125)),
}


class Replaying(Assistant):
    """Sends `events`, then saves `reply` as the answer. Without a reply it is an ordinary assistant."""

    events: Sequence[Event] = ()
    reply: Answer | None = None

    def ask(self, question: str, **options: Any) -> Answer:
        if self.reply is None:
            return super().ask(question, **options)
        scope, conversation = options["scope"], options["conversation"]
        for event in self.events:
            options["on_event"](event)
            time.sleep(0.01)
        answer = replace(self.reply, question=question)
        saved = self.conversations.add(
            conversation, question, scope, scope.sources, msgspec.json.encode(answer).decode()
        )
        return replace(answer, conversation=saved)


def rich_answer(library: Library, quotes: int) -> Answer:
    records = [record for record in islice(library.records(), 400) if record.sender]
    evidence = tuple(
        Evidence(
            number=at + 1,
            need=1,
            record_id=(record := records[at % len(records)]).id,
            source_id=record.source,
            source="Allotment",
            sender=record.sender,
            time=record.time,
            quote=record.text,
            start=0,
            end=len(record.text),
        )
        for at in range(quotes)
    )
    text = "\n".join(f"- {SENTENCE} [{number}]" for number in range(1, 9))
    return Answer(
        question="",
        mode="full",
        model="made-up",
        answer=text,
        draft=text,
        checked=True,
        notices=("The list may be incomplete.",),
        requirements=tuple(Requirement(id=id, words=SENTENCE, kind="list", status="met") for id in range(3)),
        needs=(Need(id=1, kind="enumerate", question="Who has the key?", serves=(1,)),),
        evidence=evidence,
        tallies=(run_query(library, Scope(), Query("count", group=Key("sender"))),),
        repairs=(Repair(before=SENTENCE, after=f"{SENTENCE} 2026", accepted=True, reason="It names the year."),) * 2,
        coverage=Coverage(310, 88204, "gathered", seconds_for_the_rest=1500),
    )
