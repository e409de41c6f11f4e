"""Answers and code are shown as written, and can do nothing."""

import base64
import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.marking.written import pictures_in
from autograder.server.rich_text import highlight_lines, rich_text
from autograder.text import printable

PIECES = [
    *("<script>x</script>", "<img src=x onerror=x>", "[a](javascript:x)", "![a](/leave)", '"'),
    *(
        r"\text{<b onclick=x>}",
        r"\href{javascript:x}{a}",
        r"\style{position:fixed}{a}",
        "&lt;i&gt;",
    ),
    *(r"\class{card}{a}", r'\color{" onclick="x}a', r"\hspace{999em}", r"\frac{", "}", "x^2"),
    *(
        "$",
        "$$",
        r"\(",
        r"\)",
        r"\[",
        r"\]",
        "(<i>)",
        r"\begin{align}",
        r"\end{align}",
        "```",
        "\n",
        " ",
    ),
]


def shown(text, pictures=()):
    return BeautifulSoup(rich_text(printable(text), dict(pictures)), "html.parser")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6), st.sampled_from(["{}", "${}$", "\\[{}\\]"]))
def test_nothing_that_is_typed_becomes_markup_of_its_own(pieces, around):
    for tag in shown(around.format("".join(pieces))).find_all():
        assert (
            tag.name in ("p", "pre", "code", "span", "br")
            or tag.name[0] == "m"
            or tag.get("class") == ["soft"]
        )
        assert not {"style", "href", "src", "onclick", "onerror"} & tag.attrs.keys()
        assert "card" not in tag.get("class", ()) and "999" not in tag.get("width", "")


@pytest.mark.parametrize(
    ("text", "selector", "words"),
    [
        (r"So $\frac{a}{b}$.", "mfrac", "ab"),
        (r"So \(\frac{a}{b}\).", "mfrac", "ab"),
        ("So $\frac{\theta}{\beta}$.", "mfrac", "θβ"),  # not a raw string
        ("$$\nu = 3$$", "math[display=block]", "u=3"),
        ("\\begin{align}\na &= b\n\\end{align}", "mtable mtd", "a"),
        ("From $5 to $10, if a < b.", "p", "From $5 to $10, if a < b."),
        ("First.\n    Second.\n\n    **Third**.", "strong", "Third"),
        ("```python\nreturn x < 1\n```", "pre .t-k", "return"),
        (r"$\def\a{x}\a$", "code", r"$\def\a{x}\a$"),
        ("[1]: https://example.edu", "p", "[1]: https://example.edu"),
    ],
)
def test_it_is_shown_as_it_was_meant(text, selector, words):
    assert shown(text).select_one(selector).get_text() == words


def test_a_picture_comes_from_the_cell_that_holds_the_answer():
    def cell(source, image):
        attached = {"image.png": {"image/png": base64.b64encode(image).decode()}}
        return {"cell_type": "markdown", "source": [source], "attachments": attached}

    text, png = "See ![it](attachment:image.png) ![too](a.svg)", b"\x89PNG\r\n\x1a\n"
    cells = [cell(text, png + b"own"), cell("Another ![it](attachment:image.png)", png)]
    files = {"w.ipynb": json.dumps({"cells": cells}).encode(), "a.svg": b"<svg/>", "b.ipynb": b"["}
    [image] = shown(text, pictures_in(text, files)).select("img")
    assert base64.b64decode(image["src"].partition(",")[2]) == png + b"own"


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(['"""', "\n", "<b>", "x = 1", "#", "\\", "\f", "\u2028", "f'{"])))
def test_code_keeps_its_lines(pieces):
    text = "".join(pieces)
    lines = [
        BeautifulSoup(f"<pre>|{line}</pre>", "html.parser").get_text()[1:]
        for line in highlight_lines(text)
    ]
    assert lines == printable(text).split("\n")
