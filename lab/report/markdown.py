"""A lecturer's Markdown and $…$ mathematics, as HTML that runs nothing and fetches nothing."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape, unescape
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import tostring

from markupsafe import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# \href, \style and \class write these, and they reach outside the formula.
_ACTIVE_ATTRIBUTES = ("href", "style", "class")
# Common LaTeX that the converter knows only by another name.
_SYNONYMS = {r"\{aligned\}": "{split}", r"\\arg(?![A-Za-z])": r"\\operatorname{arg}"}


def render_markdown(text: str) -> Markup:
    """HTML for a page's section. Raw HTML stays text, and an image becomes a link to it."""
    return Markup(_parser().render(text))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    # With no space inside a dollar sign and no digit outside, "$5 to $9" is two prices.
    parser.use(
        dollarmath_plugin,
        allow_space=False,
        allow_digits=False,
        allow_labels=False,
        double_inline=True,
        renderer=_mathml,
    )
    parser.add_render_rule("image", _image_as_link)
    return parser


def _mathml(latex: str, options: Mapping[str, Any]) -> str:
    from latex2mathml.converter import convert_to_element

    known = latex
    for pattern, synonym in _SYNONYMS.items():
        known = re.sub(pattern, synonym, known)
    try:
        formula = convert_to_element(
            known, display="block" if options["display_mode"] else "inline"
        )
    except Exception:  # the converter's errors share no base class
        return f'<code title="This formula could not be read">${escape(latex)}$</code>'
    # The converter's own serialiser would let \text{<b>} through as a tag.
    for element in formula.iter():
        element.text = unescape(element.text or "")
        for name in _ACTIVE_ATTRIBUTES:
            element.attrib.pop(name, None)
        if element.tag == "mi" and len(element.text) > 1:  # ln, cos: the converter leaves no space
            element.set("class", "function")
    return tostring(formula, encoding="unicode", short_empty_elements=False)


def _image_as_link(_renderer: Any, tokens: "Sequence[Token]", place: int, *_: Any) -> str:
    address = str(tokens[place].attrs["src"])
    return f'<a href="{escape(address)}">{escape(tokens[place].content or address)}</a>'
