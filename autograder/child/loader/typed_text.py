r"""A written answer is prose, so its quotes hold it as it was typed.

Python would make a form feed of `\frac`, and refuse `\underbrace` or a last word in quotes.
"""

import re
from collections.abc import Collection

from autograder.child.loader.parsing import is_python

_START = r"(?m)^{}[ \t]*(?::[ \t]*str[ \t]*)?=[ \t]*(?:\(\s*|\\\n\s*)?"
_LONG = re.compile(r"""(?s)[rRuU]?(["'])\1\1(?:\\\n)?(.*?)\1\1\1(?!\1)(?=[ \t]*(?:[\n#.+%)]|$))""")
_SHORT = re.compile(
    r"""([rRuU]?)(["'])(?!\2\2)((?:\\.|[^\\\n])*?)\2(?=[ \t]*(?:[\n#+)]|\.\w+\(|$))"""
)
_BETWEEN = re.compile(r"(?:\s|\\\n|\+)*")
# Between short quotes there is no other way to end a line. LaTeX's \nabla and \nu go on.
_MEANT = re.compile(r"""\\(?:["'\\]|n(?!(?:abla|eq?|u|ot|otin|ewline|orm)\b))""")
_CODE = re.compile(r"(?m)^(?:def|class) \w+.*:$")
_MOST_COPIES = 10


def as_typed(source: str, names: Collection[str]) -> str:
    """The source, with the text that is assigned to these names quoted safely. No line moves."""
    for name in names:
        starts = list(re.finditer(_START.format(re.escape(name)), source))
        for start in reversed(starts[-_MOST_COPIES:]):
            source = source[: start.end()] + _requoted(source[start.end() :])
    return source


def _requoted(rest: str) -> str:
    if long := _LONG.match(rest):
        # If its end is missing, the next docstring seems to close it.
        if long[1] * 3 in long[2].strip(long[1]) or _CODE.search(long[2]):
            return rest
        return _in_place_of(long[0], long[2]) + rest[long.end() :]
    done, place = [], 0
    while (gap := _BETWEEN.match(rest, place)) and (short := _SHORT.match(rest, gap.end())):
        if short[2] in re.sub(r"\\.", "", short[3]) and is_python(short[0]):
            break  # it is two texts, with code between them
        text = short[3] if short[1] in ("r", "R") else _MEANT.sub(_unescaped, short[3])
        done += [gap[0], repr(text)]
        place = short.end()
    return "".join(done) + rest[place:]


def _in_place_of(literal: str, text: str) -> str:
    return "(" + repr(text) + "\n" * literal.count("\n") + ")"


def _unescaped(escape: re.Match[str]) -> str:
    return "\n" if escape[0] == r"\n" else escape[0][1]
