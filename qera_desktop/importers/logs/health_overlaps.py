"""Counts once what a phone, a watch and apps each recorded."""

import numpy as np
from numpy.typing import NDArray

from qera_desktop.importers.archives.limits import MOST_DEVICES, PastLimit

Floats = NDArray[np.float64]


def rank(source: str, device: str) -> tuple[int, str]:
    """Health's own default order: what was typed in, the watch, the phone, and then apps."""
    named = f"{source} {device.partition('name:')[2]}"
    return 0 if source == "Health" else 1 if "Watch" in named else 2 if "iPhone" in named else 3, source


def counted_once(starts: Floats, ends: Floats, amounts: Floats, ranks: NDArray[np.int32]) -> Floats:
    """What is left of each amount of one kind, beside the sources that rank above it.

    That is its share of the time that they do not cover, and at most what it has more than they counted meanwhile:
    an app's total for a whole day is mostly of hours in which nobody walked.
    """
    ends = np.maximum(ends, starts + 1)
    left = amounts.copy()
    levels = np.unique(ranks)
    if len(levels) > MOST_DEVICES:
        raise PastLimit("More than {} devices and apps measured the same thing", MOST_DEVICES)
    for level in levels[1:]:
        above, these = ranks < level, ranks == level
        edges = np.concatenate([starts[above], ends[above]])
        order = np.argsort(edges, kind="stable")
        edges, rates = edges[order], left[above] / (ends[above] - starts[above])
        running = np.cumsum(np.where(order < len(rates), 1, -1)) > 0
        flow = np.cumsum(np.concatenate([rates, -rates])[order]) * running
        covered, recorded = (_within(edges, rate, starts[these], ends[these]) for rate in (running.astype(float), flow))
        own = amounts[these]
        rest = np.minimum(own * (1 - covered / (ends[these] - starts[these])), np.maximum(own - recorded, 0))
        left[these] = np.where(covered > 0, rest, own)
    return left


def _within(edges: Floats, rates: Floats, starts: Floats, ends: Floats) -> Floats:
    """The integral from each start to its end, of rates that hold from one edge to the next."""
    totals = np.concatenate([[0], np.cumsum(rates[:-1] * np.diff(edges))])
    return np.asarray(np.interp(ends, edges, totals) - np.interp(starts, edges, totals))
