"""Turning many texts at once into the numbers of their words.

Texts are cut into pieces at ASCII spaces and punctuation. Most pieces have been met before, and are known by their
bytes in a few array operations. Only the others are spelled out in Python.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain, count

import numpy as np

from qera_desktop.library.index.normalize import ASCII_FOLDING, words
from qera_desktop.library.index.words import LONGEST_WORD
from qera_desktop.library.ingest.staging import Numbers

_TABLE_BITS = 18
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_MASKS = np.array([256 ** min(max(size, 0), 8) - 1 for size in range(-8, 17)], np.uint64)
_SPACE = ord(" ")


class Lexicon:
    def __init__(self) -> None:
        self.numbers: dict[str, int] = defaultdict(count().__next__)
        """Of the words so far."""
        self._pieces: dict[bytes, int] = defaultdict(count().__next__)
        self._spellings, self._starts = _Column(), _Column()
        """The numbers of each piece's words, one piece after another, and where each piece starts."""
        self._starts.extend([0])
        # For each hash, the first 16 bytes of the latest piece that had it, and that piece's number.
        self._heads, self._tails = np.zeros(2**_TABLE_BITS, np.uint64), np.zeros(2**_TABLE_BITS, np.uint64)
        self._known = np.zeros(2**_TABLE_BITS, np.int64)

    def __len__(self) -> int:
        """How many pieces and words it holds."""
        return len(self._pieces) + len(self.numbers)

    def read(self, texts: Sequence[str]) -> tuple[Numbers, Numbers]:
        """All their words in order, and how many each text has."""
        encoded = list(map(str.encode, texts))
        data = b" ".join([b"", *encoded, b" " * 16]).translate(ASCII_FOLDING)
        edges = np.flatnonzero(np.diff(np.frombuffer(data, np.uint8) != _SPACE))
        firsts, ends = edges[::2] + 1, edges[1::2] + 1
        pieces = self._recognise(data, firsts, ends)
        starts = self._starts.values[pieces]
        sizes = self._starts.values[1:][pieces] - starts
        reached = firsts.searchsorted(np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)) + 1))
        if (sizes != 1).any():
            before = np.concatenate([[0], np.cumsum(sizes)])
            starts, reached = np.repeat(starts - before[:-1], sizes) + np.arange(before[-1]), before[reached]
        return self._spellings.values[starts], np.diff(reached, prepend=0)

    def _recognise(self, data: bytes, firsts: Numbers, ends: Numbers) -> Numbers:
        eights = np.ndarray(len(data) - 7, "<u8", data, strides=1)
        sizes = np.minimum(ends - firsts, 16)
        heads, tails = eights[firsts] & _MASKS[sizes + 8], eights[firsts + 8] & _MASKS[sizes]
        hashes = ((heads * _MIXERS[0] + tails * _MIXERS[1]) >> np.uint64(64 - _TABLE_BITS)).view(np.int64)
        pieces: Numbers = self._known[hashes]
        unknown = np.flatnonzero((self._heads[hashes] != heads) | (self._tails[hashes] != tails) | (sizes == 16))
        cut = [data[first:end] for first, end in zip(firsts[unknown].tolist(), ends[unknown].tolist(), strict=True)]
        new = [piece for piece in dict.fromkeys(cut) if piece not in self._pieces]
        pieces[unknown] = list(map(self._pieces.__getitem__, cut))
        spelled = [(piece.decode(),) if piece.isascii() else words(piece.decode()) for piece in new]
        self._starts.extend(list(accumulate(map(len, spelled), initial=self._spellings.size))[1:])
        self._spellings.extend([self.numbers[word[:LONGEST_WORD]] for word in chain.from_iterable(spelled)])
        # One piece for each hash, so that the three tables agree.
        kept = unknown[np.unique(hashes[unknown], return_index=True)[1]]
        at = hashes[kept]
        self._heads[at], self._tails[at], self._known[at] = heads[kept], tails[kept], pieces[kept]
        return pieces


class _Column:
    """An array that grows."""

    def __init__(self) -> None:
        self.values, self.size = np.empty(0, np.int64), 0

    def extend(self, more: Sequence[int]) -> None:
        end = self.size + len(more)
        if end > len(self.values):
            self.values = np.concatenate([self.values, np.empty(end, np.int64)])
        self.values[self.size : end], self.size = more, end
