"""The Markdown that admins write for pages. Its HTML runs nothing and loads nothing."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from typing import TYPE_CHECKING

from arena.model import SetupError

if TYPE_CHECKING:
    from markdown_it.token import Token

DEEPEST = 20
"""Levels of HTML. A quotation takes one, and a list takes two."""
_MOST_HTML = 500_000
_SAFE_LINK = re.compile(r"(https?|mailto):|[^:/?#]*([/?#]|\Z)", re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")


def check_markdown(key: str, text: str) -> None:
    """Raises SetupError if the setting's text could not be shown whole."""
    try:
        to_html(text)
    except ValueError as error:
        raise SetupError(f"{key} {error}.") from error


@lru_cache(maxsize=256)
def to_html(text: str) -> str:
    """Raw HTML stays text, an image becomes a link, and headings start below the page's own."""
    if not text:
        return ""
    if _CONTROL.search(text):
        raise ValueError("holds a control character")
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default", {"maxNesting": DEEPEST + 1})
    parser.validateLink = lambda url: bool(_SAFE_LINK.match(url))  # type: ignore[method-assign]
    tokens = parser.parse(text)
    for token in tokens:
        # The parser drops whatever is deeper.
        if token.level >= DEEPEST:
            raise ValueError("has lists or quotations that are nested too deeply")
        if token.type.startswith("heading"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        # The pages' policy forbids the styles that align a table's cells.
        if style := token.attrs.pop("style", ""):
            token.attrs["class"] = str(style).removeprefix("text-align:")
    parser.add_render_rule("image", _as_link)
    html: str = parser.renderer.render(tokens, parser.options, {})
    if len(html) > _MOST_HTML:
        raise ValueError("repeats long links or table cells too often")
    return html


def _as_link(_renderer: object, tokens: Sequence["Token"], place: int, *_: object) -> str:
    address = str(tokens[place].attrs["src"])
    return f'<a href="{escape(address)}">{escape(tokens[place].content or address)}</a>'
