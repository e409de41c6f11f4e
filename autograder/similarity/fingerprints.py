"""Reduce code to fingerprints that renaming, comments, layout and reordering leave unchanged.

A statement's shape is its tokens, with its variables numbered as they appear. Its fingerprints are
that shape, each run of a few tokens, and its links to the block that it is in and to the
statements that set its variables. None of them depends on where the statement stands.
"""

import builtins
import keyword
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import accumulate, repeat
from zlib import crc32

from msgspec import Struct

from autograder.similarity.statements import BRACKETS, TokenStatement

_RUN = 7
_KEYWORDS = frozenset(keyword.kwlist)
_BUILTINS = frozenset(dir(builtins))
_ASSIGNMENTS = frozenset(("=", "+=", "-=", "*=", "/=", "//=", "**=", "%=", "@=", "&=", "|="))
_VARIABLE, _INSIDE, _USES, _WHOLE = range(4)


class Fingerprinted(Struct):
    """A statement's fingerprints. Statements of one function or method have the same `part`."""

    statement: TokenStatement
    part: int
    prints: list[int]


def fingerprint(code: list[TokenStatement], given: Collection[str] = ()) -> list[Fingerprinted]:
    """`given` holds the names that the stub defines, which nobody can rename."""
    printed = []
    blocks: list[tuple[int, int, str]] = []  # the indent, shape and keyword of each open block
    setters: dict[str, int] = {}
    part, was_inside = 0, False
    for statement in code:
        tokens = _without_annotations(statement.tokens)
        while blocks and blocks[-1][0] >= statement.indent:
            blocks.pop()
        inside = any(word == "def" for _, _, word in blocks)
        if not inside and (was_inside or tokens[0] == "def"):
            part, setters = part + 1, {}
        was_inside = inside or tokens[0] == "def"

        codes, variables = _encode(tokens, given)
        numbers: dict[str, int] = {}
        order = [numbers.setdefault(name, len(numbers)) for name in variables.values()]
        shape = hash((_WHOLE, *codes, *order))
        prints = [shape, *map(hash, zip(*(codes[n:] for n in range(_RUN)), strict=False))]
        if blocks:
            prints.append(hash((_INSIDE, blocks[-1][1], shape)))
        targets = _count_targets(tokens)
        prints += [
            hash((_USES, setters[name], shape, numbers[name]))
            for position, name in variables.items()
            if position >= targets and name in setters
        ]
        for position, name in variables.items():
            if position < targets:
                setters[name] = hash((shape, numbers[name]))
        if tokens[-1] == ":" and len(blocks) < 100:
            blocks.append((statement.indent, shape, tokens[0]))
        printed.append(Fingerprinted(statement, part, prints))
    return printed


def defined_names(code: list[TokenStatement]) -> set[str]:
    return {s.tokens[1] for s in code if len(s.tokens) > 1 and s.tokens[0] in ("def", "class")}


def _encode(tokens: list[str], given: Collection[str]) -> tuple[list[int], dict[int, str]]:
    """A number for each token, the same for all variables; and the variables, by position."""
    codes, variables = [], {}
    padded = ["", "", *tokens, ""]
    for position, (token, depth) in enumerate(_with_depths(tokens)):
        if token.isidentifier() and token not in _KEYWORDS:
            owner, before, _, after = padded[position : position + 4]
            fixed_attribute = before == "." and owner != "self"
            fixed_function = after == "(" and (token in _BUILTINS or token in given)
            if not (fixed_attribute or fixed_function):
                codes.append(_VARIABLE)
                names_an_argument = after == "=" and depth and tokens[0] != "def"
                if not names_an_argument:
                    variables[position] = f".{token}" if before == "." else token
                continue
        codes.append(_code(token))
    return codes, variables


@lru_cache(maxsize=4096)
def _code(token: str) -> int:
    # Unlike hash() of text, this is the same in every run, and so is the ranking.
    return crc32(token.encode(errors="replace"))


def _count_targets(tokens: list[str]) -> int:
    """How many of the first tokens name what the statement sets."""
    if tokens[0] == "def":
        return len(tokens)
    for position, (token, depth) in enumerate(_with_depths(tokens)):
        if not depth and (token in _ASSIGNMENTS or (token == "in" and tokens[0] == "for")):
            return position
    return 0


def _without_annotations(tokens: list[str]) -> list[str]:
    if len(tokens) > 2 and tokens[1] == ":" and "=" in tokens:
        return [tokens[0], *tokens[max(2, tokens.index("=")) :]]
    if tokens[0] != "def":
        return tokens
    kept, skipping = [], False
    for token, depth in _with_depths(tokens):
        if token == ")" and not depth:
            break
        if depth == 1 and token in (":", "=", ","):
            skipping = token == ":"
        if not skipping:
            kept.append(token)
    return [*kept, ")", ":"]


def _with_depths(tokens: list[str]) -> Iterator[tuple[str, int]]:
    """Each token, and how many brackets are open after it."""
    return zip(tokens, accumulate(map(BRACKETS.get, tokens, repeat(0))), strict=True)
