"""Where a hit's text holds the query's words."""

import re
from collections.abc import Set

from qera_desktop.library.index.normalize import word_spans, words

_PIECE = re.compile(r"[0-9A-Za-z\x80-\U0010ffff]+")


def matched(text: str, spellings: Set[str]) -> tuple[tuple[int, int], ...]:
    spans: list[tuple[int, int]] = []
    for piece in _PIECE.finditer(text):
        if piece[0].isascii():
            found = [piece.span()] if piece[0].lower() in spellings else []
        elif spellings.isdisjoint(words(piece[0])):
            continue
        else:
            at = piece.start()
            found = [(at + start, at + end) for word, start, end in word_spans(piece[0]) if word in spellings]
        for start, end in found:
            if spans and start <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            else:
                spans.append((start, end))
    return tuple(spans)
