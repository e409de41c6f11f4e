"""Answers to multiple-choice questions, as people type them."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from autograder.authoring.comparison import Mismatch
from autograder.authoring.display import brief
from autograder.text import listed

_AND = re.compile(r"&|\band\b", re.IGNORECASE)


def as_choice(value: Any, options: Iterable[Any], what: str = "your answer") -> Any:
    """The one of `options` that is meant: "B", "(b)" and ["b"] all mean "b"."""
    chosen = as_choices(value, options, what)
    if len(chosen) != 1:
        raise Mismatch(f"{what} names {len(chosen)} choices, but should name one.", brief(value))
    return chosen.pop()


def as_choices(value: Any, options: Iterable[Any], what: str = "your answer") -> set[Any]:
    """All that are meant: ["a", "c"], "a, c" and "AC" give {"a", "c"}."""
    options = list(dict.fromkeys(options))
    parts = list(value) if isinstance(value, list | tuple | set | frozenset) else [value]
    if isinstance(value, np.ndarray):
        parts = value.ravel().tolist()
    elif isinstance(value, str) and not _meanings(value, options):
        pieces = re.split(r"[,;]", value)  # an option may have an "and" of its own
        parts = [
            part
            for piece in pieces
            for part in ([piece] if _meanings(piece, options) else _AND.split(piece))
            if part.strip()
        ]
        if all(len(one) == 1 and one.isalpha() for one in map(_loosely, options)):
            parts = re.findall(r"\w", "".join(parts))
    meanings = [_meanings(part, options) for part in parts]
    if any(len(meant) != 1 for meant in meanings):
        choices = listed(map(repr, options), "or")
        raise Mismatch(f"{what} is {brief(value)}, but the choices are {choices}.", brief(value))
    return {meant[0] for meant in meanings}


def _meanings(value: Any, options: list[Any]) -> list[Any]:
    """Case and brackets count only where they tell options apart, as in (0, 1) and [0, 1]."""
    if value is None:  # as a stub leaves a variable, so it must not choose the word "none"
        return [option for option in options if option is None]
    for spelling in (_exactly, _loosely):
        if found := [option for option in options if spelling(option) == spelling(value)]:
            return found
    return []


def _exactly(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = str(value) if isinstance(value, str | int | float | np.generic | None) else "\0"
    return re.sub(r"(?<!\w) | (?!\w)", "", " ".join(text.split()))


def _loosely(value: Any) -> str:
    return _exactly(value).casefold().lstrip("([").rstrip(")].")
