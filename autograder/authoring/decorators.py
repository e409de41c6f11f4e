"""The decorators that a week's author uses."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

EXERCISE_MARK = "exercise"
MAX_POINTS = 1e6


class Drawing(NamedTuple):
    exercise: str
    caption: str
    draw: Callable[..., Any]


def exercise(name: str, points: float = 1) -> Callable[[T], T]:
    """Make a test count towards an exercise."""
    import pytest

    in_range = isinstance(points, int | float) and 0 <= points < MAX_POINTS
    if not isinstance(name, str) or not in_range:
        raise TypeError('write @exercise("name", points=2), with points that are not negative')
    mark: Callable[[Any], Any] = getattr(pytest.mark, EXERCISE_MARK)(name, points)
    return mark


def picture(exercise: str, caption: str) -> Callable[[Callable[..., Any]], Drawing]:
    """Declare `draw(answer, rng) -> Sketch`, to be shown when the exercise fails."""
    return lambda draw: Drawing(exercise, caption, draw)


def mistake(exercise: str, hint: str) -> Callable[[T], T]:
    """Declare a known wrong answer. The grader reads this from the file's text."""
    return lambda definition: definition


def alternative(exercise: str) -> Callable[[T], T]:
    """Declare a right answer that is written differently. Read from the file's text, too."""
    return lambda definition: definition
