"""A model that cannot be relied on."""

import re

from scripted import Scripted

from qera_desktop.engine.model import Scored, Written


class Erratic(Scripted):
    """Chooses at random. It writes the given texts, and findings that are right, nearly right or made up."""

    def __init__(self, dice, said, window):
        super().__init__({"check.operation": "total"}, window)
        self.dice, self.said, self.wildness = dice, said, dice.choice([0.05, 0.3, 1])

    def score(self, prompt, options, watch, outright=False):
        if self.dice.random() > self.wildness:
            return super().score(prompt, options, watch, outright)
        return Scored(tuple(-20 * self.dice.random() for _ in options))

    def write(self, prompt, max_tokens, watch, grammar=None):
        dice, lines = self.dice, re.findall(r"^(\d+) (.+)$", prompt.messages[0].text, re.MULTILINE)
        if prompt.purpose == "ask.needs" and dice.random() < 0.9:
            return super().write(prompt, max_tokens, watch)
        said = dice.choice(self.said)
        for number, line in dice.sample(lines, min(3, len(lines))):
            anchor = line[dice.randrange(len(line)) :][: dice.randrange(1, 30)]
            anchor = dice.choice([anchor, anchor, anchor.upper(), dice.choice(self.said)])
            value = dice.choice(["", " = 20", " = 35", " = 7"])
            said += f'\n{number} "{anchor}"{value}' if grammar else f' "{anchor}" [{number}].'
        return Written(said + ("\nend" if grammar else ""), cut_off=dice.random() < 0.03)
