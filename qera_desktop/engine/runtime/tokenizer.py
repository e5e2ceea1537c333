"""Turns prompts into tokens, so that only the template can yield a special one."""

import ctypes
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import llama_cpp
import numpy as np
from llguidance import LLTokenizer
from llguidance.llamacpp import lltokenizer_from_vocab
from numpy.typing import NDArray

from qera_desktop.engine.model import Prompt, Tokens
from qera_desktop.engine.runtime.template import ChatTemplate
from qera_desktop.errors import ModelError


class Encoded(NamedTuple):
    tokens: Tokens
    shared: int
    """How many of them hold the shared messages, or 0."""
    worked: int
    """How many reach to the end of the worked examples, or 0."""
    settled: int
    """How many come before the opening, which is all that the next call is likely to change."""

    def cut(self, length: int) -> Encoded:
        """Its start. The marks stay short of the last token, which has to be read to predict the next."""
        return Encoded(self.tokens[:length], *(min(mark, length - 1) for mark in self[1:]))


def common_length(one: Tokens, other: Tokens) -> int:
    shorter = min(len(one), len(other))
    # Whole stretches compare far faster than token by token.
    start = next((at for at in range(0, shorter, 128) if one[at : at + 128] != other[at : at + 128]), shorter)
    return next((at for at in range(start, shorter) if one[at] != other[at]), shorter)


class Vocabulary:
    def __init__(self, model: Any) -> None:
        self._vocab = llama_cpp.llama_model_get_vocab(model)
        self.size: int = llama_cpp.llama_vocab_n_tokens(self._vocab)
        self._bos = llama_cpp.llama_vocab_bos(self._vocab)
        source = llama_cpp.llama_model_chat_template(model, None)
        if not source:
            raise ModelError("This file has no chat template, so it is not a chat model. Choose an instruct model.")
        bos, eos = (
            self.piece(t).decode() if t >= 0 else "" for t in (self._bos, llama_cpp.llama_vocab_eos(self._vocab))
        )
        self.template = ChatTemplate(source.decode(errors="replace"), bos, eos)
        # Every call of a run repeats the material.
        self._plain = lru_cache(maxsize=64)(self._tokenize_plain)
        self.is_special = lru_cache(maxsize=None)(self._is_special)

    def encode(self, prompt: Prompt, ending: str = "") -> Encoded:
        """The prompt, with `ending` added to its opening."""
        tokens: list[int] = []
        run = ""
        shared: Tokens = ()
        for part in self.template.render(prompt.messages):
            if isinstance(part, int):
                run += prompt.messages[part].text.strip()
                if part == prompt.shared - 1:
                    shared = (*tokens, *self._plain(run))
                continue
            for special in filter(self.is_special, self._tokenize(part, special=True)):
                before, _, part = part.partition(self.piece(special).decode())
                tokens += [*self._plain(run + before), special]
                run = ""
                if llama_cpp.llama_vocab_get_attr(self._vocab, special) & llama_cpp.LLAMA_TOKEN_ATTR_RSTRIP:
                    part = part.lstrip()
            run += part
        settled = (*tokens, *self._plain(run + prompt.worked))
        whole = (*tokens, *self._plain(run + prompt.worked + prompt.opening + ending))
        # The last token of either stretch may merge with what follows it.
        marks = [common_length(start[:-1], whole) for start in (shared, settled if prompt.worked else (), settled)]
        if llama_cpp.llama_vocab_get_add_bos(self._vocab) and whole[0] != self._bos:
            return Encoded((self._bos, *whole), *(mark and mark + 1 for mark in marks))
        return Encoded(whole, *marks)

    def line_numbers(self, prompt: Prompt, tokens: Tokens) -> NDArray[np.int_]:
        """For a prompt's leading tokens, the line of its first message on which each begins. Before it, they get -1."""
        before, text = str(self.template.render(prompt.messages)[0]), prompt.messages[0].text
        pieces = [self.piece(token) for token in tokens]
        first = text[: len(text) - len(text.lstrip())].count("\n") - before.count("\n")
        lines = first + np.cumsum([0, *(piece.count(b"\n") for piece in pieces[:-1])])
        within = np.cumsum([len(piece) for piece in pieces]) > len(before.encode())
        return np.where(within, lines, -1).clip(-1, text.count("\n"))

    def piece(self, token: int) -> bytes:
        buffer = ctypes.create_string_buffer(1024)
        length = llama_cpp.llama_token_to_piece(self._vocab, token, buffer, len(buffer), 0, True)
        return buffer.raw[:length]

    def is_text(self, token: int) -> bool:
        """Vocabularies are padded with tokens that spell nothing."""
        return not self.is_special(token) and bool(self.piece(token))

    def ends_reply(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self._vocab, token))

    @cached_property
    def for_grammars(self) -> LLTokenizer:
        # A chat model often ends its turn with a token other than its end of text.
        return lltokenizer_from_vocab(self._vocab, eos_token=list(filter(self.ends_reply, range(self.size))))

    def _is_special(self, token: int) -> bool:
        attributes = llama_cpp.llama_vocab_get_attr(self._vocab, token)
        if attributes & llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED:
            piece = self.piece(token)
            return piece[:1] + piece[-1:] in (b"<>", b"[]")
        return bool(attributes & llama_cpp.LLAMA_TOKEN_ATTR_CONTROL)

    def _tokenize_plain(self, text: str) -> Tokens:
        tokens: list[int] = []
        for token in self._tokenize(text, special=False):
            if self.is_special(token) and len(marker := self.piece(token).decode()) > 1:
                # llama.cpp matches added markers such as <think> even when told not to parse special tokens.
                tokens += self._tokenize_plain(marker[:1]) + self._tokenize_plain(marker[1:])
            else:
                tokens.append(token)
        return tuple(tokens)

    def _tokenize(self, text: str, special: bool) -> list[int]:
        data = text.encode()
        buffer = (llama_cpp.llama_token * (len(data) + 4))()
        return buffer[: llama_cpp.llama_tokenize(self._vocab, data, len(data), buffer, len(buffer), False, special)]
