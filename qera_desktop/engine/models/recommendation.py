"""Which model suits this computer. These are rules of thumb, as nothing can be timed before a model is there."""

import platform
from collections.abc import Iterable

from msgspec import Struct

from qera_desktop.engine.models.catalog import CatalogModel, size_in_words
from qera_desktop.text.plurals import counted

# The rest is for the system and the user's other programs.
_COMFORTABLE_SHARE = 0.6


class Computer(Struct, frozen=True):
    memory: int
    """Installed, not free, so that the verdict on a model is the same from one day to the next."""
    cores: int
    apple_silicon: bool = False

    @property
    def memory_in_words(self) -> str:
        """As memory is sold: in whole binary gigabytes."""
        return f"{max(1, round(self.memory / 2**30))} GB"


class Advice(Struct, frozen=True):
    name: str
    reason: str


def this_computer() -> Computer:
    import psutil

    apple_silicon = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    return Computer(psutil.virtual_memory().total, psutil.cpu_count(logical=False) or 1, apple_silicon)


def memory_needed(weights: int) -> int:
    """The weights, and room to work in at the smallest window."""
    return weights + weights // 10 + 600_000_000


def lack_of_memory(weights: int) -> str | None:
    """Completes a sentence about a model that this computer cannot hold."""
    computer, needed = this_computer(), memory_needed(weights)
    if needed <= computer.memory:
        return None
    return (
        f"needs about {size_in_words(needed)} of memory, and this computer has {computer.memory_in_words}. "
        "Choose a smaller model."
    )


def advise(catalog: Iterable[CatalogModel]) -> Advice | None:
    """The largest model for answers that fits comfortably and is quick enough, or else the smallest."""
    computer = this_computer()
    models = sorted((model for model in catalog if model.use == "answers"), key=lambda model: model.size)
    if not models:
        return None
    roomy = [model for model in models if memory_needed(model.size) <= computer.memory * _COMFORTABLE_SHARE]
    # Apple's graphics share the work. A slow model is still worth more than a try-out.
    cores = computer.cores * (2 if computer.apple_silicon else 1)
    serious = [model for model in models if not model.try_out and not lack_of_memory(model.size)]
    suited = [model for model in roomy if model in serious and model.cores <= cores]
    best = suited[-1] if suited else (serious or models)[0]
    larger = models[models.index(best) + 1 :]
    has = f"{computer.memory_in_words} of memory and {counted(computer.cores, 'core')}"
    if not larger:
        return Advice(best.name, f"This computer has {has}, enough for the largest model.")
    why = "be slow" if larger[0] in roomy else "leave too little memory"
    return Advice(best.name, f"This computer has {has}. A larger model would {why}.")
