"""Prompts for the random models, and the logits that they should give."""

from itertools import count
from threading import Event

import numpy as np

from qera_desktop.engine.model import Message, Prompt, Watch
from qera_desktop.engine.runtime.llama import Llama

MATERIAL = "\n".join(f"{n} Ann: the code is {n * 37}" for n in range(26))
EXAMPLES = "Request: one\nKind: a\n\nRequest: two\nKind: b\n\n" * 3
NESTED = [" ab1", " ab2", " ac1", " ac2", " bx1", " bx2", " by"]
ROUNDING = 0.02


def about(question, opening="", material=MATERIAL, lasting=True):
    return Prompt((Message("system", material), Message("user", question)), shared=1, opening=opening, lasting=lasting)


def worked(case, instruction="Name the kind."):
    return Prompt((Message("user", instruction),), worked=EXAMPLES, opening=case)


def newly_read(model, prompt):
    return model.read(prompt, Watch()).prompt_tokens


def logits(model, prompt):
    return model.prefix_cache.reach(model.vocabulary.encode(prompt), prompt.lasting)


def fresh_reader(path):
    """Gives the logits after reading a prompt from nothing, without a snapshot."""
    model = Llama(path)

    def read(prompt):
        model.prefix_cache.context.go_back(())
        return model.prefix_cache.context.extend(model.vocabulary.encode(prompt).tokens)

    return read


def assert_reads_rightly(model, prompt, fresh):
    np.testing.assert_allclose(logits(model, prompt), fresh(prompt), atol=ROUNDING)


class StopAfter(Event):
    """Is set once it has been asked so many times. llama.cpp asks after each operation of a batch."""

    def __init__(self, times):
        super().__init__()
        self.asked, self.times = count(), times

    def is_set(self):
        return next(self.asked) >= self.times


class StopInBatch(Event):
    """Is set a few operations into the batch that follows so many tokens."""

    def __init__(self, tokens):
        super().__init__()
        self.tokens, self.within = tokens, None

    def is_set(self):
        return bool(self.within and self.within.is_set())

    def watch(self):
        def on_reading(done, total):
            if done >= self.tokens:
                self.within = StopAfter(70)

        return Watch(self, on_reading)
