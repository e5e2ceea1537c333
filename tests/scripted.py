"""A model that says what a test tells it to."""

import re
from functools import cache

from qera_desktop.engine.model import Attended, Prompt, Scored, Usage, Written
from qera_desktop.errors import Stopped
from qera_desktop.pipeline.cues import topics
from qera_desktop.pipeline.stages.gather.threads import _ABOUT_NOTHING
from qera_desktop.pipeline.stages.tally.intent import INTENTS

OVERRULES, UNRELATED = "overrules", "is about"
ANSWERS, SKIPS_A_PART, DOES_NOT_KNOW = "answers", "skips", "does"
USUAL = {
    "ask.plan": {},
    "ask.intent": "a fact",
    "ask.further": "nothing else",
    "ask.rule": "Yes",
    "gather.attend": "",
    "gather.words": "",
    "gather.shift": " none\n",
    "notes": "end",
    "answer.language": "English",
    "answer.kind": ANSWERS,
    "tally.meaning": "no rows in particular",
    "tally.condition": "keep only",
    "tally.period": "rows",
    "tally.carry": "No",
    "tally.verify": "Yes",
    "tally.calculation": " none",
    "tally.items": "end",
    "check.support": "Yes",
    "check.later": UNRELATED,
    "check.bearing": "No",
}
_topics = cache(topics)


class Scripted:
    """`script` maps a call's purpose to its reply: a text, an exception, a Written, or a function of the prompt.

    For a choice, the model is sure of the first option that begins with the reply. None leaves it undecided.

    "ask.plan" may also be a dict from words of a sentence to its lines, such as ["list", "layout: bullets"]. Any other
    sentence gets the line that "ask.intent" implies.

    The model attends to the lines that share words with what it reads, or with the reply to "gather.attend". With None
    for that it has no attention.
    """

    name = "scripted"
    notices = ()
    tokens_a_second = 1000

    def __init__(self, script=None, window=32_768):
        self.script = USUAL | (script or {})
        self.size = window
        self.prompts, self.grammars = [], {}

    def window(self, watch):
        return self.size

    def count(self, prompt, watch):
        return len("".join([*(message.text for message in prompt.messages), prompt.worked, prompt.opening])) // 3

    def seconds_to_read(self, tokens, watch):
        return tokens / self.tokens_a_second

    def read(self, prompt, watch):
        self.reply(prompt, watch)
        for done in range(2):
            watch.on_reading(done, 2)
        return Usage(self.count(prompt, watch))

    def write(self, prompt, max_tokens, watch, grammar=None):
        self.grammars[prompt.purpose] = grammar
        reply = self.reply(prompt, watch)
        written = reply if isinstance(reply, Written) else Written(reply or "")
        for at in range(0, len(written.text), 4):
            watch.on_text(written.text[at : at + 4])
        return written

    def score(self, prompt, options, watch, outright=False):
        wanted = self.reply(prompt, watch, options)
        texts = [option.strip().casefold() for option in options]
        wanted = [wanted] if isinstance(wanted, str) else wanted or []
        # A choice made in two steps finds its beginning in the prompt the second time.
        heads = ("keep only ", "leave out ", "rows where ")
        for head in (head for head in heads if prompt.opening.endswith(head.strip())):
            wanted = [want.removeprefix(head.strip()).strip() for want in wanted if want.startswith(head.strip())]
        if not any(prompt.opening.endswith(head.strip()) for head in heads):
            wanted = [next((head.strip() for head in heads if want.startswith(head)), want) for want in wanted]
        exact = [at for want in wanted for at, text in enumerate(texts) if text == want.casefold()]
        begun = [at for want in wanted for at, text in enumerate(texts) if text.startswith(want.casefold())]
        chosen = next(iter(exact + begun), None)
        return Scored(tuple(0.0 if at == chosen else -30.0 for at in range(len(options))))

    def attend(self, prompt, watch):
        also, lines = self.reply(prompt, watch), prompt.messages[0].text.split("\n")
        if also is None:
            return Attended((0.0,) * len(lines))
        text = prompt.messages[-1].text
        wanted = _topics(text if text == _ABOUT_NOTHING else f"{text} {also}")
        weights = [2.0 ** len(wanted & _topics(re.sub(r"^\d+ ", "", line))) for line in lines]
        total = sum(weights)
        return Attended(tuple(weight / total for weight in weights))

    def reply(self, prompt, watch, options=()):
        if watch.stop.is_set():
            raise Stopped
        self.prompts.append(prompt)
        if "Request: ...\n" in prompt.opening:
            return None  # Without a request it has no habits.
        reply = self.decide(prompt, options)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def decide(self, prompt, options):
        reply = self.script.get(prompt.purpose)
        if isinstance(reply, dict):
            return self.plan(prompt, reply)
        return reply(prompt) if callable(reply) else reply

    def plan(self, prompt, given):
        written = ""
        for number, sentence in enumerate(re.split(r" ?\(\d+\) ", request_of(prompt))[1:], 1):
            lines = next((lines for words, lines in given.items() if words in sentence), None)
            for line in self.lines_for(sentence) if lines is None else [lines] if isinstance(lines, str) else lines:
                written += (
                    f"{number} {line}\n"
                    if ":" in line or line in ("style", "background")
                    else f"{number} {line}: {sentence}\n"
                )
        return written + "\n"

    def lines_for(self, sentence):
        said = self.decide(Prompt((), opening=f"Request: {sentence}\n", purpose="ask.intent"), ())
        if isinstance(said, Exception):
            raise said
        if said is None:
            return [
                "count" if re.search(r"many|much|most|more|share|total|viele|meisten|Summe", sentence) else "lookup"
            ]
        intent = next(intent for intent, (phrase, _) in INTENTS.items() if phrase.startswith(said))
        rules = {
            "background": ["background"],
            "style": ["style"],
            "counting rule": [f"leave out: {sentence.split()[-1]}"],
        }
        return rules.get(intent, [INTENTS[intent][1]])

    def asked(self, purpose):
        return [prompt for prompt in self.prompts if prompt.purpose == purpose]

    def close(self):
        pass


def request_of(prompt):
    """The words that a small choice is about."""
    return prompt.opening.rpartition("Request: ")[2].partition("\n")[0]


def by_words(replies, otherwise=None):
    """A reply that depends on which words the prompt's last case holds. A tuple of them must all be there."""

    def reply(prompt):
        case = prompt.opening.rpartition("Request: ")[2] or prompt.messages[-1].text
        for words, said in replies.items():
            if all(each in case for each in ([words] if isinstance(words, str) else words)):
                return said
        return otherwise

    return reply


def yes_to(*words):
    return by_words(dict.fromkeys(words, "Yes"), "No")


def no_to(*words):
    return by_words(dict.fromkeys(words, "No"), "Yes")


def overruling(claim, message):
    """For "check.later": a message with these words overrules a claim with those."""
    return by_words({(claim, message): OVERRULES}, UNRELATED)
