"""A model that says what a test tells it to."""

from qera_desktop.engine.model import Scored, Usage, Written
from qera_desktop.errors import Stopped

USUAL = {
    "ask.intent": "a fact",
    "ask.further": "nothing else",
    "ask.format": "any",
    "ask.limit": "any",
    "ask.rule": "Yes",
    "ask.needs": '{"needs": []}',
    "gather.leans": None,
    "gather.words": "",
    "notes": "end",
    "answer.language": "English",
    "tally.meaning": "no rows in particular",
    "tally.condition": "keep only",
    "tally.period": "rows",
    "tally.carry": "No",
    "tally.verify": "Yes",
    "repair.past": "No",
    "findings.lead": "Yes",
    "findings.refund": "No",
    "findings.more": "No",
    "findings.corrects": "No",
    "findings.retracts": "No",
    "check.gaps": "No",
    "check.status": "Yes",
    "repair.withdraw": "No",
    "repair.rewrite": "No",
    "repair.missing": "No",
}


class Scripted:
    """`script` maps a call's purpose to its reply: a text, an exception, a Written, or a function of the prompt.

    For a choice, the model is sure of the first option that begins with the reply. None leaves it undecided.
    """

    name = "scripted"
    notices = ()
    tokens_a_second = 1000

    def __init__(self, script=None, window=32_768):
        self.script = USUAL | (script or {})
        self.size = window
        self.prompts = []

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
        return reply(prompt) if callable(reply) else reply

    def asked(self, purpose):
        return [prompt for prompt in self.prompts if prompt.purpose == purpose]

    def close(self):
        pass


def request_of(prompt):
    """The words that a small choice is about."""
    return prompt.opening.rpartition("Request: ")[2].partition("\n")[0]


def by_words(replies, otherwise=None):
    """A reply that depends on which words the prompt's last case holds."""

    def reply(prompt):
        case = prompt.opening.rpartition("Request: ")[2]
        return next((said for words, said in replies.items() if words in case), otherwise)

    return reply
