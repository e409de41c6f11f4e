"""The f-strings of Python 3.12, such as `f"{row["age"]}"`, in a form that older ones can read.

Students' Python, and Colab's, is often newer than the grader's.
"""

import ast
import re

_STRING = r"""(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
_FIELD = rf"""\{{(?!\{{)(?:[^{{}}"']|{_STRING}|\{{[^{{}}]*\}})*\}}"""
_PIECE = re.compile(
    r"""(?s)#[^\n]*|("{3}|'{3})(?:\\.|[^\\])*?\1"""
    rf"""|\b(?P<prefix>[rR]?[fF]|[fF][rR])(?P<quote>["'])(?!(?P=quote){{2}})"""
    rf"(?P<inside>(?:\{{\{{|\\[^{{]|\\(?=\{{)|{_FIELD}|(?!(?P=quote))[^\\\n{{])*)(?P=quote)"
    rf"|{_STRING}"
)


def with_older_f_strings(text: str) -> str:
    """No line moves."""
    return _PIECE.sub(_requoted, text)


def _requoted(piece: re.Match[str]) -> str:
    if not piece["inside"]:
        return piece[0]
    inside = re.sub(rf"\{{\{{|{_FIELD}", _without_escapes, piece["inside"])
    if inside == piece["inside"] and piece["quote"] not in inside and "\n" not in inside:
        return piece[0]
    return piece["prefix"] + piece["quote"] * 3 + inside + piece["quote"] * 3


def _without_escapes(field: re.Match[str]) -> str:
    return re.sub(rf"\w*{_STRING}", _in_hexadecimal, field[0]) if "\\" in field[0] else field[0]


def _in_hexadecimal(string: re.Match[str]) -> str:
    try:
        return f"b''.fromhex('{ast.literal_eval(string[0]).encode().hex()}').decode()"
    except (SyntaxError, ValueError, AttributeError):  # it is no plain text
        return string[0]
