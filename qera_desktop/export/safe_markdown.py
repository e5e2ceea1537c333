"""Text, and an answer's own Markdown, written so that no Markdown reader finds HTML, a link or an image in it."""

import re
from collections.abc import Iterable, Sequence

from markdown_it.tree import SyntaxTreeNode

from qera_desktop.markup import image_in_words, parser
from qera_desktop.text.markdown import as_portable_markdown

_PLAIN_CODE = re.compile(r"[^`<\[|\\]+")
_ALIGNMENTS = {"text-align:right": "--:", "text-align:center": ":-:"}
_BREAK = "  \n"


def words(text: str) -> str:
    """On one line."""
    return as_portable_markdown(" ".join(text.split()))


def quoted(text: str) -> str:
    return under("> ", "> ", _BREAK.join(words(line) for line in text.splitlines()))


def under(first: str, rest: str, text: str) -> str:
    return first + text.replace("\n", f"\n{rest}")


def table(headings: Iterable[str], alignments: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Takes cells that are Markdown already."""
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, alignments, *rows))


def rewritten(answer: str) -> str:
    """Keeps lists, tables, emphasis and code. A link becomes its words and its address."""
    return _blocks(SyntaxTreeNode(parser().parse(answer)).children)


def _blocks(nodes: Sequence[SyntaxTreeNode]) -> str:
    text, tight = "", False
    for node in nodes:
        block = _block(node)
        # Straight under a paragraph, a bare "-" would make it a heading.
        joined = tight and node.type == "bullet_list" and re.match(r"- \S", block)
        if text:
            text += "\n" if joined else "\n\n"
        text += block
        tight = node.type == "paragraph" and node.hidden
    return text


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "heading":
            return "#### " + _inline(node).replace(_BREAK, " ")
        case "blockquote":
            return under("> ", "> ", _blocks(node.children))
        case "bullet_list" | "ordered_list":
            items = enumerate(node.children, int(node.attrs.get("start", 1)))
            marked = ((f"{at}. " if node.type == "ordered_list" else "- ", item) for at, item in items)
            return "\n".join(under(mark, " " * len(mark), _blocks(item.children)) for mark, item in marked)
        case "fence" | "code_block":
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", node.content))])
            return f"{fence}\n{node.content.rstrip()}\n{fence}"
        case "table":
            head, *rows = (row.children for part in node.children for row in part.children)
            alignments = (_ALIGNMENTS.get(str(cell.attrs.get("style")), "---") for cell in head)
            return table(map(_inline, head), alignments, (map(_inline, row) for row in rows))
        case "hr":
            return "***"
    return _inline(node).strip()


def _inline(node: SyntaxTreeNode) -> str:
    match node.type:
        case "softbreak" | "hardbreak":
            return _BREAK
        case "bracket":
            return "\\["
        case "image":
            return words(image_in_words(node.content))
        case "code_inline" if _PLAIN_CODE.fullmatch(node.content):
            return f"`{node.content}`"
        case "text" | "code_inline":
            # An entity can spell a line break, or an indent that would hide a mark from the escaping.
            text, before = re.sub(r"\s+", " ", node.content), node.previous_sibling
            return as_portable_markdown(text.lstrip() if before is None or before.type.endswith("break") else text)
    inner = ""
    for piece in map(_inline, node.children):
        if inner.endswith("]") and piece.startswith(("(", ":")):
            inner += "\\"
        inner += piece
    if node.type == "link":
        address = words(str(node.attrs["href"]))
        return inner if inner == address else f"{inner} ({address})"
    mark = {"em": "*", "strong": "**"}.get(node.type, "")
    return mark + inner + mark
