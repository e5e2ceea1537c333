"""Feeds XML to expat, which itself has no limits on nesting or on the length of a tag."""

from xml.parsers import expat

import numpy as np

from qera_desktop.errors import QeraError
from qera_desktop.importers.archives.limits import DEEPEST_MARKUP, LONGEST_VALUE, PastLimit

_OPEN, _CLOSE, _SLASH, _BANG, _QUERY = b"<>/!?"


class XmlStream:
    """The caller sets the handlers of `parser`. Without a document type no entity expands, and nothing is loaded."""

    def __init__(self) -> None:
        self.parser = expat.ParserCreate("utf-8")
        self.parser.StartDoctypeDeclHandler = _refuse
        self._depth = self._since_tag = 0
        self._last_byte = b" "

    def feed(self, chunk: bytes) -> None:
        last_tag = chunk.rfind(b"<")
        self._since_tag = self._since_tag + len(chunk) if last_tag < 0 else len(chunk) - last_tag
        if self._since_tag > LONGEST_VALUE:
            raise PastLimit("It has an XML tag of more than {} characters", LONGEST_VALUE)
        self._follow_depth(chunk)
        self.parser.Parse(chunk)

    def end(self) -> None:
        self.parser.Parse(b"", True)

    def _follow_depth(self, chunk: bytes) -> None:
        """By counting brackets, as a handler for the end of each element would cost a tenth of the time."""
        data = np.frombuffer(self._last_byte + chunk, np.uint8)
        self._last_byte = chunk[-1:] or self._last_byte
        firsts, lasts = data[1:][data[:-1] == _OPEN], data[:-1][data[1:] == _CLOSE]
        opened = np.count_nonzero((firsts != _SLASH) & (firsts != _BANG) & (firsts != _QUERY))
        closed = np.count_nonzero(firsts == _SLASH) + np.count_nonzero(lasts == _SLASH)
        self._depth = max(0, self._depth + int(opened - closed))
        if self._depth > DEEPEST_MARKUP:
            raise PastLimit("Its XML is nested more than {} deep", DEEPEST_MARKUP)


def _refuse(*_: object) -> None:
    raise QeraError("The XML declares a document type or entities, which no such export does, so it was not read.")
