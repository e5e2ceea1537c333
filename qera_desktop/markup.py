"""An answer's Markdown, and a repair's difference, as HTML. HTML in them stays text, and an image is only described."""

import re
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore
    from markdown_it.token import Token

Link = Callable[[str], tuple[str, str]]
"""Takes an address, and gives the HTML that goes before and after the link's words."""

_CITED = r"\[(?P<numbers>\d{1,9}(?:, ?\d{1,9})*)\]"
_PIECES = re.compile(r"\d+(?:[.,:]\d+)+|\w+|\s+|.")
_HEADING = "h4"
"""An answer's own headings stand below those of the page that it is on."""


def answer_html(
    text: str, citations: Mapping[int, str], unsupported: Sequence[str], link: Link, doubtful: Sequence[str] = ()
) -> str:
    """Puts the HTML in `citations` in place of their numbers, and marks `unsupported` phrases and `doubtful` claims."""
    # Emphasis and a table's cells cut a claim into several runs of text.
    inline = (token for claim in doubtful for block in parser().parseInline(claim) for token in block.children or ())
    runs = [run for token in inline for run in token.content.split("|") if any(map(str.isalnum, run))]
    env = {
        "citations": citations,
        "pattern": re.compile("|".join([_CITED, *_as_patterns(unsupported)])),
        "doubtful": re.compile(f"({'|'.join(_as_patterns(runs)) or '(?!)'})"),
        "link": link,
        "open": [],
    }
    return str(parser().render(text, env)).strip()


def _as_patterns(phrases: Sequence[str]) -> list[str]:
    spaced = [r"\s+".join(map(re.escape, phrase.split())) for phrase in sorted(phrases, key=len, reverse=True)]
    return [rf"(?<![A-Za-z0-9])(?<!\d[.,]){phrase}(?![A-Za-z0-9]|[.,]\d)" for phrase in spaced if phrase]


def cited_in(text: str) -> set[int]:
    return {int(number) for numbers in re.findall(rf"(?<!\\){_CITED}", text) for number in numbers.split(",")}


def image_in_words(description: str) -> str:
    return f"[image: {description}]" if description else "[image]"


def difference(before: str, after: str) -> tuple[str, str]:
    """Both texts as HTML, with the words that differ marked."""
    old, new = _PIECES.findall(before), _PIECES.findall(after)
    left, right = "", ""
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        taken, added = escape("".join(old[old_start:old_end])), escape("".join(new[new_start:new_end]))
        left += taken if change == "equal" else f'<span class="taken">{taken}</span>'
        right += added if change == "equal" else f'<span class="added">{added}</span>'
    return left, right


@cache
def parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # A line such as "[1]: the code" would vanish as a link's definition.
    made = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("reference")
    made.core.ruler.before("text_join", "brackets", _keep_escaped_brackets_apart)
    for kind in ("text", "bracket", "image", "code_inline", "fence", "code_block", "td_open", "th_open"):
        made.add_render_rule(kind, _render)
    for kind in ("link_open", "link_close", "heading_open", "heading_close"):
        made.add_render_rule(kind, _render)
    return made


def _keep_escaped_brackets_apart(state: StateCore) -> None:
    """Joined to the text after it, one would pass for the start of a citation."""
    for token in (child for block in state.tokens for child in block.children or ()):
        if token.type == "text_special" and token.content == "[":
            token.type = "bracket"


def _render(renderer: object, tokens: Sequence[Token], at: int, options: object, env: dict[str, Any]) -> str:
    token = tokens[at]
    match token.type:
        case "image":
            return escape(image_in_words(token.content))
        case "link_open":
            before, after = env["link"](str(token.attrs["href"]))
            env["open"].append(after)
            return str(before)
        case "link_close":
            return str(env["open"].pop())
        case "heading_open" | "heading_close":
            return f"<{'/' if token.nesting < 0 else ''}{_HEADING}>"
        case "td_open" | "th_open":
            # Qt drops a cell's borders if it has a style of its own, and an exported page allows none.
            return f'<{token.tag} align="{str(token.attrs.get("style", "left")).removeprefix("text-align:")}">'
        case "code_inline":
            return f"<code>{_words(token.content, env)}</code>"
        case "fence" | "code_block":
            return f"<pre>{_words(token.content.rstrip(), env | {'citations': {}})}</pre>"
    return _words(token.content, env)


def _words(text: str, env: dict[str, Any]) -> str:
    runs = (_with_marks(run, env) for run in env["doubtful"].split(text))
    return "".join(f'<span class="doubtful">{run}</span>' if at % 2 else run for at, run in enumerate(runs))


def _with_marks(text: str, env: dict[str, Any]) -> str:
    pieces, at = [], 0
    for match in env["pattern"].finditer(text):
        pieces.append(escape(text[at : match.start()]))
        at = match.end()
        if match["numbers"] is None:
            pieces.append(f'<span class="unsupported">{escape(match[0])}</span>')
        else:
            pieces += [env["citations"].get(number, f"[{number}]") for number in map(int, match["numbers"].split(","))]
    return "".join(pieces) + escape(text[at:])
