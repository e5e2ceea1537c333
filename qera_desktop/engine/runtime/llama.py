"""A GGUF model in this process: greedy writing, under a grammar or free, and the scoring of options."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from math import log
from pathlib import Path

import llama_cpp
import numpy as np
from llguidance import LLMatcher, LLTokenizer

from qera_desktop.engine.model import Attended, Message, Prompt, Scored, Tokens, Usage, Watch, Written
from qera_desktop.engine.runtime.context import Context, Logits
from qera_desktop.engine.runtime.prefix_cache import PrefixCache
from qera_desktop.engine.runtime.reply import Reply
from qera_desktop.engine.runtime.settings import TILE
from qera_desktop.engine.runtime.snapshots import Snapshots, digest
from qera_desktop.engine.runtime.throughput import Throughput
from qera_desktop.engine.runtime.tokenizer import Encoded, Vocabulary, common_length
from qera_desktop.engine.runtime.weights import Weights
from qera_desktop.errors import ModelError

# Options less likely than this are not worth a further step of the model to tell apart.
_NEGLIGIBLE = -9.0
_LOOP_CHARACTERS = 60
_LIST_NUMBER = re.compile(r"^ *\d+[.)]", re.MULTILINE)
_RIDDLE = Prompt((Message("user", "What is 17 times 23?"),))


class Llama:
    def __init__(
        self,
        path: Path,
        watch: Watch | None = None,
        cache: Path | None = None,
        cache_bytes: int = 0,
        forgotten: str = "",
        use_gpu: bool = False,
    ) -> None:
        self._watch = watch or Watch()
        self.weights = weights = Weights(path, self._watch.stop, use_gpu)
        try:
            self.vocabulary = Vocabulary(weights.model)
        except BaseException:
            weights.free()
            raise
        settings, file = weights.settings, path.stat()
        owner = digest(path.resolve(), bool(settings.gpu_layers))
        version = digest(file.st_size, file.st_mtime_ns, llama_cpp.__version__, llama_cpp.llama_version())
        throughput_file = f"{digest(owner, version, settings.threads, settings.gpu_layers)}.pace"
        self._throughput = Throughput(cache and cache / throughput_file, settings.shape.doubling_depth)
        self.prefix_cache = PrefixCache(
            lambda: Context(weights.model, settings, self._throughput, lambda: self._watch.stop.is_set()),
            Snapshots(cache, cache_bytes, owner, version, forgotten),
        )
        if self.vocabulary.template.may_think:
            # Only the model itself can tell whether it thinks unasked. It is loaded by now, so Stop can wait for this.
            self._watch = Watch()
            first = int(self.prefix_cache.reach(self.vocabulary.encode(_RIDDLE), False).argmax())
            self.vocabulary.template.skip_thought(self.vocabulary.piece(first).decode(errors="replace"))

    def prepare(self) -> LLTokenizer:
        """Does in an idle moment what the first grammar would have to wait for."""
        return self.vocabulary.for_grammars

    def window(self, watch: Watch) -> int:
        return self.weights.settings.window

    def count(self, prompt: Prompt, watch: Watch) -> int:
        return len(self.vocabulary.encode(prompt).tokens)

    def seconds_to_read(self, tokens: int, watch: Watch) -> float:
        # A GPU's first batch also pays for setting it up.
        lengths = [self.weights.settings.batch] * 2 if self.weights.settings.gpu_layers else [TILE]
        for token, length in enumerate(() if self._throughput.is_known else lengths):
            self._begin(watch, length)
            self.prefix_cache.reach(Encoded((token,) * length, 0, 0, 0), False)
        return self._throughput.seconds_to_read(tokens)

    def read(self, prompt: Prompt, watch: Watch) -> Usage:
        encoded = self.vocabulary.encode(prompt)
        length = encoded.shared or encoded.worked
        self._begin(watch, length)
        self.prefix_cache.keep(encoded, prompt.lasting, watch.on_reading)
        return self._usage(length)

    def write(self, prompt: Prompt, max_tokens: int, watch: Watch, grammar: str | None = None) -> Written:
        encoded = self.vocabulary.encode(prompt)
        self._begin(watch, len(encoded.tokens) + max_tokens)
        matcher = self._matcher(grammar) if grammar else None
        logits = self.prefix_cache.reach(encoded, prompt.lasting, watch.on_reading)
        usage = self._usage(len(encoded.tokens))
        reply = Reply(self.vocabulary.template.closing_words, watch.on_text)
        written: list[int] = []
        ended = False
        while step := self._next_tokens(logits, matcher):
            if len(written) >= max_tokens:
                break
            written += step
            closed = reply.add(b"".join(map(self.vocabulary.piece, step)), not matcher or matcher.is_accepting())
            ended = closed or bool(matcher and matcher.is_stopped())
            # Forced tokens may pass the limit, and the window's edge with it, but they are then never read.
            if ended or len(written) > max_tokens or (not matcher and _is_looping(reply.text)):
                break
            logits = self._context.extend(step)
        else:
            ended = True
        return Written(reply.finish(), not ended, Usage(usage.prompt_tokens, usage.cached_tokens, len(written)))

    def score(self, prompt: Prompt, options: Sequence[str], watch: Watch, outright: bool = False) -> Scored:
        encoded = [self.vocabulary.encode(prompt, option) for option in options]
        copies = Counter(option.tokens for option in encoded)
        if outright:
            # With a way out before each token, an option keeps only the probability of all its own tokens.
            begun = len(_stem([self.vocabulary.encode(prompt).tokens, *copies]))
            copies |= Counter({path[:end] for path in copies for end in range(begun, len(path))})
        self._begin(watch, max(map(len, copies)))
        stem = _stem(list(copies))
        logits = self.prefix_cache.reach(encoded[0].cut(len(stem)), prompt.lasting, watch.on_reading)
        usage = self._usage(len(stem))
        by_path = dict(self._share_out(list(copies), len(stem), logits, 0.0))
        scores = tuple(by_path[option.tokens] - log(copies[option.tokens]) for option in encoded)
        steps = self._context.tokens_read - usage.prompt_tokens + 1
        return Scored(scores, Usage(usage.prompt_tokens, usage.cached_tokens, steps))

    def attend(self, prompt: Prompt, watch: Watch) -> Attended:
        encoded = self.vocabulary.encode(prompt)
        self._begin(watch, len(encoded.tokens))
        self.prefix_cache.keep(encoded, prompt.lasting, watch.on_reading)
        context = self._context
        context.go_back(encoded.tokens[: encoded.shared])
        with context.attention.watching(encoded.shared) as totals:
            context.extend(encoded.tokens[len(context.tokens) :])
        lines = self.vocabulary.line_numbers(prompt, encoded.tokens[: encoded.shared])
        shares = np.bincount(lines + 1, totals, prompt.messages[0].text.count("\n") + 2)[1:]
        return Attended(tuple(shares.tolist()), self._usage(len(encoded.tokens)))

    def _share_out(self, paths: list[Tokens], at: int, logits: Logits, whole: float) -> Iterator[tuple[Tokens, float]]:
        """Divides a log-probability at one fork of the options' tokens, then follows the forks beyond it."""
        branches: dict[Tokens, list[Tokens]] = defaultdict(list)
        for path in paths:
            branches[path[at : at + 1]].append(path)
        chances = np.exp(logits.astype(np.float64) - logits.max())
        taken = sum(chances[token] for token in branches if token)
        # An option that ends here gets all that does not continue another.
        weights = {token: max(chances[token] if token else chances.sum() - taken, 1e-30) for token in branches}
        total = sum(weights.values())
        shares = {token: whole + log(weight / total) for token, weight in weights.items()}
        forks = [token for token, members in branches.items() if len(members) > 1 and shares[token] > _NEGLIGIBLE]
        if len(forks) > 1:
            self._context.bookmark()
        for token, members in branches.items():
            if token in forks:
                stem = _stem(members)
                yield from self._share_out(members, len(stem), self._context.branch(stem), shares[token])
            else:
                yield from ((path, shares[token] - log(len(members))) for path in members)

    def _next_tokens(self, logits: Logits, matcher: LLMatcher | None) -> Tokens:
        """The likeliest token allowed, with any that the grammar then forces. None at all ends the reply."""
        while True:
            token = int(logits.argmax())
            if self._ends_answer(token):
                if not matcher or matcher.is_accepting():
                    return ()
            elif self.vocabulary.is_text(token) and (not matcher or matcher.validate_tokens([token])):
                break
            logits[token] = -np.inf
            if matcher:
                # The mask is costly, so it is computed only when the model's own choice breaks the grammar.
                logits[np.frombuffer(matcher.compute_logit_bias(), np.uint8)[: len(logits)] == 0] = -np.inf
            if logits.max() == -np.inf:
                raise ModelError("The model could not keep to the form that was asked of it.")
        if not matcher:
            return (token,)
        matcher.consume_token(token)
        forced = matcher.compute_ff_tokens()
        matcher.consume_tokens(forced)
        if matcher.is_error():
            raise ModelError("The model could not keep to the form that was asked of it.")
        return (token, *forced)

    def _ends_answer(self, token: int) -> bool:
        vocabulary = self.vocabulary
        closing = vocabulary.template.closing_token.encode()
        if closing and vocabulary.is_special(token) and vocabulary.piece(token) == closing:
            return True
        return vocabulary.ends_reply(token)

    def _matcher(self, grammar: str) -> LLMatcher:
        matcher = LLMatcher(self.vocabulary.for_grammars, LLMatcher.grammar_from_lark(grammar), log_level=0)
        if matcher.is_error():
            raise ModelError(f"A grammar could not be built: {matcher.get_error().splitlines()[0]}")
        return matcher

    def _begin(self, watch: Watch, tokens: int) -> None:
        if tokens > (window := self.window(watch)):
            raise ModelError(f"A call needs {tokens:,} tokens, and the model's window holds {window:,}.")
        self._watch = watch

    @property
    def _context(self) -> Context:
        return self.prefix_cache.context

    def _usage(self, prompt_tokens: int) -> Usage:
        return Usage(self._context.tokens_read, prompt_tokens - self._context.tokens_read)


def _stem(paths: Sequence[Tokens]) -> Tokens:
    return reduce(lambda stem, path: stem[: common_length(stem, path)], paths)


def _is_looping(text: str) -> bool:
    """Whether the reply ends in the same stretch three times over, and has for a while. List numbers aside."""
    text = _LIST_NUMBER.sub("", text[-4000:])
    for period in range(1, len(text) // 3 + 1):
        span = max(3 * period, _LOOP_CHARACTERS)
        if span <= len(text) and text[-1] == text[-1 - period] and text[period - span :] == text[-span:-period]:
            # A table's rule repeats too, but holds no word.
            return any(map(str.isalnum, text[-period:])) or text[-300:] == text[-300 - period : -period]
    return False
