"""Split Python into statements with a token pattern, which takes any text in linear time."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

#: Far more than any answer needs. What follows is not compared.
MAX_TOKENS = 20_000

# Every closing quote is optional, so the pattern never backtracks.
_TOKEN = re.compile(
    r"""
      \#[^\n]*
    | (?<![^\n])[ \t]*[%!](?![= ])[^\n]*
    | \\\n
    | \n
    | [rRbBfFuU]{0,2}(?:
          \"\"\"(?:[^"\\]+|\\.?|"(?!""))*(?:\"\"\")?
        | '''(?:[^'\\]+|\\.?|'(?!''))*(?:''')?
        | "(?:[^"\\\n]+|\\.?)*"?
        | '(?:[^'\\\n]+|\\.?)*'?
      )(?P<text>)
    | (?P<number>(?:[0-9][0-9_]*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<code>\w[\w\u0300-\u036f]* | -> | (?:\*\*|//|<<|>>|[-+*/%@&|^<>=!:])=? | \S)
    """,
    re.VERBOSE | re.DOTALL,
)
BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_BLOCKS = frozenset(("if", "elif", "else", "for", "while", "with", "try", "except", "def"))
TEXT = '""'


class TokenStatement(Struct):
    tokens: list[str]
    indent: int
    first_line: int  # from 0
    last_line: int


def statements(source: str) -> tuple[list[TokenStatement], bool]:
    """The statements, without comments, docstrings or imports, and whether that is all of them."""
    found: list[TokenStatement] = []
    current: TokenStatement | None = None
    depth = 0
    tokens = _tokens(source)
    for token, line, column in islice(tokens, MAX_TOKENS):
        if token in ("def", "class", "return"):
            current, depth = None, 0  # a bracket that was left open ends here
        if token in ("\n", ";"):
            current = current if depth else None
            continue
        if current is None:
            current = TokenStatement([], column, line, line)
            found.append(current)
        if step := BRACKETS.get(token):
            depth = max(0, depth + step)
            if step < 0 and current.tokens[-1:] == [","]:
                current.tokens.pop()
        if token != TEXT or current.tokens[-1:] != [TEXT]:
            current.tokens.append(token)
        current.last_line = line
        if token == ":" and not depth and current.tokens[0] in _BLOCKS:
            current = None  # so that `if a: b` reads the same on one line as on two
    kept = [each for each in found if each.tokens != [TEXT] and "import" not in each.tokens]
    return kept, next(tokens, None) is None


def _tokens(source: str) -> Iterator[tuple[str, int, int]]:
    """Each token, with its line and column. All text is one token, and `1.0` is `1`."""
    line, line_start, previous = 0, 0, "\n"
    for match in _TOKEN.finditer(source):
        token, kind, column = match[0], match.lastgroup, match.start() - line_start
        if kind or (token == "\n" and previous != "\n"):
            previous = _number(token) if kind == "number" else TEXT if kind == "text" else token
            yield previous, line, column
        if kind != "code" and "\n" in token:
            line += token.count("\n")
            line_start = match.start() + token.rindex("\n") + 1


def _number(token: str) -> str:
    return f"{float(token.replace('_', '')):g}"
