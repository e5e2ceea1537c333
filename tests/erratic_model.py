"""A model that cannot be relied on."""

import re

from scripted import Scripted

from qera_desktop.engine.model import Attended, Scored, Written

LABELS = ["lookup", "when", "sent", "list", "count", "compute", "compare", "infer", "timeline", "summary", "write"]
SHIFTS = ["none", "1 weeks later", "999 weeks earlier", "90 minutes later", "the next Monday, 30 hours earlier"]


class Erratic(Scripted):
    """Chooses and attends at random. It writes the given texts, and sums and items that are right or made up."""

    def __init__(self, dice, said, window):
        super().__init__({"check.bearing": "Yes"}, window)
        self.dice, self.said, self.wildness = dice, said, dice.choice([0.05, 0.3, 1])

    def score(self, prompt, options, watch, outright=False):
        if self.dice.random() > self.wildness:
            return super().score(prompt, options, watch, outright)
        return Scored(tuple(-20 * self.dice.random() ** 4 for _ in options))

    def attend(self, prompt, watch):
        shares = super().attend(prompt, watch).shares
        return Attended(tuple(self.dice.random() if self.dice.random() < self.wildness else each for each in shares))

    def lines_for(self, sentence):
        return [self.dice.choice(LABELS)] if self.dice.random() < 0.15 else super().lines_for(sentence)

    def write(self, prompt, max_tokens, watch, grammar=None):
        dice, lines = self.dice, re.findall(r"^(\d+ )?\w+: (.+)$", prompt.messages[0].text, re.MULTILINE)
        if prompt.purpose == "ask.plan" and dice.random() < 0.95:
            return super().write(prompt, max_tokens, watch)
        picked = dice.sample(lines, min(dice.randrange(4), len(lines)))
        stretches = [(number, line[dice.randrange(len(line)) :][: dice.randrange(1, 30)]) for number, line in picked]
        said = dice.choice(self.said)
        if prompt.purpose == "gather.shift":
            said = f" {dice.choice(SHIFTS)}\n"
        elif prompt.purpose == "tally.calculation":
            amounts = re.findall(r"(\d+) euros", prompt.messages[0].text) or ["0"]
            said = dice.choice([" + ", " + ", " - ", " * ", " / "]).join(dice.sample(amounts, min(2, len(amounts))))
        elif prompt.purpose == "tally.items":
            items = [dice.choice([line, line, line.upper(), said]) for _, line in picked]
            said = "".join(f"- {item}\n" for item in items) + "end"
        elif prompt.purpose == "notes":
            said = "".join(f"{number}{stretch}\n" for number, stretch in stretches if number) + "end"
        elif prompt.purpose == "answer" and dice.random() < 0.5:
            said = f"{prompt.messages[-1].text.splitlines()[0]} {said}"
        else:
            said += "".join(f' "{stretch}" [{number.strip()}].' for number, stretch in stretches)
        return Written(said, cut_off=dice.random() < 0.03)
