"""Answers to multiple-choice questions, as people type them."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from autograder.authoring.comparison import Mismatch
from autograder.authoring.display import brief
from autograder.text import listed


def as_choice(value: Any, options: Iterable[Any], what: str = "your answer") -> Any:
    """The one of `options` that is meant: "B", "(b)" and ["b"] all mean "b"."""
    chosen = as_choices(value, options, what)
    if len(chosen) != 1:
        raise Mismatch(f"{what} names {len(chosen)} choices, but should name one.", brief(value))
    return chosen.pop()


def as_choices(value: Any, options: Iterable[Any], what: str = "your answer") -> set[Any]:
    """All that are meant: ["a", "c"], "a, c" and "AC" give {"a", "c"}."""
    known = {_spelling(option): option for option in options}
    parts = list(value) if isinstance(value, list | tuple | set | frozenset) else [value]
    if isinstance(value, np.ndarray):
        parts = value.ravel().tolist()
    elif isinstance(value, str) and _spelling(value) not in known:
        parts = [part for part in re.split(r"[,;&]|\band\b", value) if part.strip()]
        if all(len(option) == 1 and option.isalpha() for option in known):
            parts = re.findall(r"\w", "".join(parts))
    if not all(_spelling(part) in known for part in parts):
        choices = listed(map(repr, known.values()), "or")
        raise Mismatch(f"{what} is {brief(value)}, but the choices are {choices}.", brief(value))
    return {known[_spelling(part)] for part in parts}


def _spelling(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = str(value) if isinstance(value, str | int | float | np.generic) else "\0"
    return " ".join(text.casefold().split()).lstrip("([").rstrip(")].")
