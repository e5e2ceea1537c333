"""A reply's text as it is written."""

import codecs
from collections.abc import Callable


class Reply:
    """Passes on whole characters only, and keeps back the words with which some models close an answer."""

    def __init__(self, closing_words: str, on_text: Callable[[str], None]) -> None:
        self._closing_words, self._on_text = closing_words, on_text
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._shown = 0
        self.text = ""

    def add(self, piece: bytes, may_close: bool) -> bool:
        """Returns whether the piece completes the closing words, which are then no part of the text."""
        self.text += self._decoder.decode(piece)
        words = self._closing_words
        if words and may_close and (at := self.text.find(words, self._shown)) >= 0:
            self.text = self.text[:at]
            return True
        begun = max((length for length in range(len(words)) if self.text.endswith(words[:length])), default=0)
        self._show(len(self.text) - begun)
        return False

    def finish(self) -> str:
        self._show(len(self.text))
        return self.text

    def _show(self, end: int) -> None:
        if end > self._shown:
            self._on_text(self.text[self._shown : end])
            self._shown = end
