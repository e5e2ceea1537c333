"""In a crowded chat the lines beside a message are mostly other people's talk. Its own talk is among a few of them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

_SITTING_GAP = 120
_WITHIN = 12
_ROUNDS = 2


def circle_of(sender: str, senders: Sequence[str | None]) -> set[str]:
    """The sender, and those who mostly write when one of the circle does, time and again.

    `senders` has the sender of each line, in order.
    """
    lines: dict[str, list[int]] = defaultdict(list)
    for line, name in enumerate(senders):
        if name:
            lines[name].append(line)
    circle = {sender}
    for _ in range(_ROUNDS):
        theirs = sorted(line for name in circle for line in lines[name])
        chance = len({(line + step) for line in theirs for step in range(-_WITHIN, _WITHIN + 1)}) / len(senders)
        circle |= {name for name, own in lines.items() if _keeps_company(own, theirs, chance)}
    return circle


def _keeps_company(own: Sequence[int], theirs: Sequence[int], chance: float) -> bool:
    near = [line for line in own if bisect_left(theirs, line - _WITHIN) < bisect_left(theirs, line + _WITHIN + 1)]
    return (
        _sittings(near) >= 3 and _sittings(near) >= max(0.3, 3 * chance) * _sittings(own) and 3 * len(near) >= len(own)
    )


def _sittings(lines: Sequence[int]) -> int:
    return sum(not at or line - lines[at - 1] > _SITTING_GAP for at, line in enumerate(lines))
