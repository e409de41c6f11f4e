"""A week's README as one HTML page that needs no network: formulas are MathML, figures inline."""

import base64
import html
import mimetypes
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.course import Week
from autograder.errors import InputError

_IMAGE = re.compile(r"""(!\[(?:[^\[\]]|\[[^\]]*\])*\]\(|<img\b[^>]*?\bsrc=["'])([^\s)"']+)""")
_THIN_SPACE = '<mspace width="0.17em"/>'
_CODE = r"(?ms)(^```.*?^```|`[^`\n]+`)"


def readme(week: Week) -> str:
    """The handout's Markdown, with its figures inside it."""
    path = week.assignment / "README.md"
    try:
        text = path.read_text("utf-8-sig")
    except FileNotFoundError:
        raise InputError(f"{path} is missing. It is the week's handout.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None

    def embed(found: re.Match[str]) -> str:
        if urlsplit(found[2]).scheme:
            return found[0]
        figure = Path(week.assignment, unquote(found[2]))
        if not figure.is_file() or ".." in figure.relative_to(figure.anchor).parts:
            raise InputError(
                f"{path}, line {_line_of(found[2], text)}: there is no {found[2]} in this folder. "
                "Add the figure, or correct its name."
            )
        kind, data = mimetypes.guess_type(figure)[0], base64.b64encode(figure.read_bytes())
        return f"{found[1]}data:{kind};base64,{data.decode()}"

    parts = re.split(_CODE, text)
    return "".join(part if n % 2 else _IMAGE.sub(embed, part) for n, part in enumerate(parts))


def handout_body(week: Week) -> str:
    text = readme(week)

    def formula(latex: str, options: dict[str, Any]) -> str:
        try:
            mathml = convert(latex, display="block" if options["display_mode"] else "inline")
        except Exception:
            mathml = "\\"
        if "\\" in mathml:  # a command that the converter does not know is passed through
            raise InputError(
                f"{week.assignment / 'README.md'}, line {_line_of(latex, text)}: the formula "
                f"{latex} cannot be typeset. Check its braces and commands; write a dollar as \\$."
            )
        # Browsers leave no gap between a function's name and its argument: `logp`.
        return re.sub(
            r"(<mi>[a-z]{2,}</mi>)(?=<mi>|<msu[bp]>|<munder>|<mn>\d+</mn>(?!</msu))",
            rf"\1{_THIN_SPACE}",
            mathml,
        )

    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    markdown.use(dollarmath_plugin, renderer=formula, double_inline=True, allow_digits=False)
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]  # lets an SVG be inline
    return str(markdown.render(text))


def handout_html(week: Week, course_title: str) -> str:
    day = None if week.deadlines.keys() - {""} else week.due  # sections have dates of their own
    due = f" &middot; due {day:%A} {day.day} {day:%B %Y, %H:%M %Z}" if day else ""
    style = Path(__file__).with_name("handout.css").read_text("utf-8")
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(week.title)}</title>\n<style>\n{style}</style>\n"
        f"<main>\n<header>{html.escape(course_title)}{due}</header>\n"
        f"{handout_body(week)}</main>\n</html>\n"
    )


def _line_of(part: str, text: str) -> int:
    return text.count("\n", 0, max(text.find(part.partition("\n")[0]), 0)) + 1
