"""What a grammar lets a model write, as llguidance reads it."""

from llguidance import LLMatcher, LLTokenizer, grammar_from

_BYTES = LLTokenizer("byte")


def accepts(grammar, text):
    matcher = LLMatcher(_BYTES, grammar_from("lark", grammar), log_level=0)
    assert not matcher.is_error(), matcher.get_error()
    return matcher.consume_tokens(list(text.encode())) and matcher.is_accepting()
