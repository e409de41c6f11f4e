"""What a student wrote, as HTML that can run nothing and fetch nothing."""

import contextlib
import html
import posixpath
import re
import textwrap
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin
from pygments import format as formatted
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.text import printable

_TAGS = re.compile(
    r"math|m(row|i|n|o|text|space|style|frac|sqrt|root|sub|sup|subsup|under|over|underover"
    r"|table|tr|td|padded|enclose)"
)
_ATTRIBUTES = re.compile(
    r"(display|displaystyle|mathvariant|stretchy|fence|form|accent|movablelimits|columnalign)"
    r"=[a-z -]+|(width|linethickness|minsize|maxsize|[lr]space)=\d(\.\d+)?(em)?"
)
# A few nested macros can expand without end.
_DEFINES = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)")
_MAX_FORMULA_CHARACTERS = 2_000
# In a Python string that is not raw, `\frac` begins with a form feed and `\theta` with a tab.
_ESCAPES = {
    r"\x07": r"\a",
    r"\x08": r"\b",
    r"\x0b": r"\v",
    r"\x0c": r"\f",
    "\t": r"\t",
    "\n": r"\n",
}
_LOST_BACKSLASH = re.compile(
    r"\\x0[78bc]|\t(?=heta|au|imes|ext|op|ilde|an|o\b)|\n(?=abla|eq\b|otin)"
)
_LONGEST_COLOURED = 500  # the lexer can take long over a long line


def highlight_lines(text: str, name: str = ".py") -> list[Markup]:
    """One for each line of `text`. Only Python is coloured. The styles are in code.css."""
    lines = printable(text).split("\n")
    if not re.search(r"(?i)\.(pyw?|ipynb)\b", name) or max(map(len, lines)) > _LONGEST_COLOURED:
        return list(map(escape, lines))
    tokens = PythonLexer(stripnl=False).get_tokens("\n".join(lines) + "\n")
    coloured: str = formatted(tokens, HtmlFormatter(nowrap=True, classprefix="t-"))
    return list(map(Markup, coloured.split("\n")[: len(lines)]))


def rich_text(text: str, pictures: Mapping[str, str] = {}) -> Markup:
    """Markdown, with formulas and code. HTML and links stay as they were typed."""
    first, _, rest = text.partition("\n")
    if rest.startswith("    "):  # indented to match the code around its quotes
        text = f"{first}\n{textwrap.dedent(rest)}"
    return Markup(_markdown().render(text, {"pictures": dict(pictures)}))


@cache
def _markdown() -> MarkdownIt:
    made = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    made.disable(["link", "autolink", "reference"])
    made.use(texmath_plugin, delimiters="brackets").use(amsmath_plugin)
    made.use(dollarmath_plugin, double_inline=True, allow_digits=False, allow_labels=False)
    for kind in ("math_inline", "math_inline_double", "math_block", "math_block_eqno", "amsmath"):
        made.add_render_rule(kind, _formula)
    for kind in ("fence", "code_block"):
        made.add_render_rule(kind, _code)
    made.add_render_rule("image", _image)
    # Their headings are not part of the page's outline.
    made.add_render_rule("heading_open", lambda *_: '<p class="heading">')
    made.add_render_rule("heading_close", lambda *_: "</p>")
    return made


def _code(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    token = tokens[index]
    name = ".py" if token.info.strip().lower() in ("", "py", "python", "python3") else ""
    return "<pre>{}</pre>".format("\n".join(highlight_lines(token.content.rstrip("\n"), name)))


def _image(_: object, tokens: Sequence[Token], index: int, __: object, env: Any) -> str:
    """Each picture is shown once, so that a short answer cannot make a huge page."""
    title, source = tokens[index].content, unquote(str(tokens[index].attrs["src"]))
    if address := env["pictures"].pop(posixpath.basename(source), None):
        return Markup('<img src="{}" alt="{}">').format(address, f"Their figure: {title}")
    return Markup('<code>![{}]({})</code> <i class="soft">(not shown)</i>').format(title, source)


def _formula(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    token = tokens[index]
    latex = _LOST_BACKSLASH.sub(lambda found: _ESCAPES[found[0]], token.content)
    display = "inline" if token.type == "math_inline" else "block"
    shown = Markup("<code>${}$</code>").format(latex)
    if len(latex) <= _MAX_FORMULA_CHARACTERS and not _DEFINES.search(latex):
        with contextlib.suppress(Exception):  # the converter has no error class of its own
            shown = _mathml(convert_to_element(latex, display=display))
    return shown if display == "inline" else f'<span class="formula">{shown}</span>'


def _mathml(element: Element) -> Markup:
    """The converter passes on `\\href`, `\\style` and any markup in `\\text`. This does not."""
    tag = element.tag if _TAGS.fullmatch(element.tag) else "mrow"
    kept = (pair for pair in element.attrib.items() if _ATTRIBUTES.fullmatch("=".join(pair)))
    attributes = "".join(f' {name}="{value}"' for name, value in kept)
    text = printable(html.unescape(element.text or ""))
    if tag == "mi" and len(text) > 1:
        text += "\N{THIN SPACE}"  # browsers leave no gap after a function's name
    inside = escape(text) + Markup().join(map(_mathml, element))
    return Markup(f"<{tag}{attributes}>{inside}</{tag}>")
