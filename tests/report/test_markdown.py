from html.parser import HTMLParser

import pytest

from lab.report.markdown import render_markdown
from lab.report.page import Section, render_page


class Parsed(HTMLParser):
    """What a browser would make of some HTML."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(str(html))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {(tag, name) for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_markdown_and_mathematics_become_html():
    text = "**Bold** `code` $\\lambda_1 < 2x$\n\n- one\n\n$$\\frac{a}{b}$$\n\n|a|\n|-|\n|1|"
    parsed = Parsed(render_markdown(text))
    assert {"strong", "code", "msub", "li", "mfrac", "table"} <= set(parsed.tags)
    assert parsed.tags.count("math") == 2
    assert "λ1<2x" in parsed.text


@pytest.mark.parametrize(
    "text",
    [
        "cost $5 to $9",
        "$5-$9, or US$5 and US$9",
        "between 5$ and 9$",
        "<b>x</b> <img src=picture.png> <script>f()</script>",
        "[a](javascript:f())",
        "S_xx + S_yy < 2 & λ₁ > 3",
    ],
)
def test_prices_and_raw_html_stay_text(text):
    parsed = Parsed(render_markdown(text))
    assert parsed.tags == ["p"]
    assert parsed.text.strip() == text


def test_aligned_equations_and_arg_max_are_typeset():
    html = render_markdown(r"$$\begin{aligned} w &= \arg\max f \\ g &= 0 \end{aligned}$$")
    assert html.count("<mtr>") == 2 and "\\" not in html and "&" not in html


def test_a_formula_beside_prices_is_still_a_formula():
    parsed = Parsed(render_markdown("cost $5 to $9, times $x$"))
    assert parsed.tags.count("math") == 1 and "cost $5 to $9" in parsed.text


def test_a_formula_cannot_carry_html_links_or_styles():
    text = r"$\text{<img src=a>} \text{&lt;b&gt;} \href{a.html}{x} \style{background:url(a)}{y}$"
    parsed = Parsed(render_markdown(text))
    assert not {"img", "b"} & set(parsed.tags)
    assert not {name for _, name in parsed.attributes} & {"href", "style", "src"}
    assert "<img" in parsed.text


def test_an_image_becomes_a_link_so_that_nothing_is_fetched():
    parsed = Parsed(render_markdown("![a <b>cloud](https://example.invalid/cloud.png)"))
    assert parsed.tags == ["p", "a"]
    assert parsed.text.strip() == "a <b>cloud"


def test_a_formula_that_cannot_be_read_is_shown_as_typed():
    assert Parsed(render_markdown(r"$\left( x^ <b>^$")).text.strip() == r"$\left( x^ <b>^$"


def test_a_page_trusts_rendered_markdown_and_nothing_else():
    section = Section("<i>", [render_markdown("**a**"), "**b** <u>"], questions=[("<q>", "<s>")])
    parsed = Parsed(render_page("<i>", "<i>", [section]))
    assert parsed.tags.count("strong") == 1
    assert not {"i", "u", "q", "s"} & set(parsed.tags)
