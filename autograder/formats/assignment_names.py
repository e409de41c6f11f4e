"""What other systems call a week: `Week 3`, `hw03`, `Homework 3: The perceptron`."""

import re
from collections.abc import Iterable

from autograder.course import Week

WORK = r"week|wk|homework|hw|assignment|lab|problem[ _-]?set|pset|ps|exercises?|sheet"
_NUMBERED = re.compile(rf"(?<![a-z])({WORK})[\W_]*(\d{{1,3}})(?!\.?\d)", re.IGNORECASE)
_OTHER_WORK = re.compile(
    r"(?<![a-z])(quiz|exam|attendance|participation|reading|survey|total)(?![a-z])", re.IGNORECASE
)


def week_numbers(title: str) -> set[int]:
    """The number after `week`, or failing that after a word such as `homework`."""
    found = _NUMBERED.findall(title)
    weeks = {int(number) for word, number in found if word.lower() in ("week", "wk")}
    return weeks or {int(number) for _, number in found}


def titles_of_week(titles: Iterable[str], week: Week) -> set[str]:
    """Those that have the week's number and its title; failing that, those that have either."""
    number, own = week.number, _spaced(week.title)
    numbered, named = set(), set()
    for title in titles:
        if _OTHER_WORK.search(_spaced(title).replace(own, " ")):
            continue
        if week_numbers(title) == {number}:
            numbered.add(title)
        if own in _spaced(title) or _spaced(week.name) in _spaced(title):
            named.add(title)
    return numbered & named or numbered | named


def _spaced(text: str) -> str:
    return re.sub(r"[\W_]+", " ", f" {text.casefold()} ")
