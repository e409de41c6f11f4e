"""The decorators that a week's author uses."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

EXERCISE_MARK = "exercise"
RULES_MARK = "rules"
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


def rules(
    *, loops: bool = True, forbid: Iterable[str] = (), work: float | None = None, cost: float = 1
) -> Callable[[T], T]:
    """Rules for the whole exercise of the test below. Breaking one costs `cost` of its points."""
    import pytest

    names = [forbid] if isinstance(forbid, str) else list(forbid)
    if not all(isinstance(name, str) for name in names):
        raise TypeError('write forbidden names as text, like forbid=["numpy.linalg.lstsq"]')
    if work is not None and not 1 <= work < MAX_POINTS:
        raise ValueError("`work` is a multiple of the reference's steps: write 1 or more, like 10")
    if not 0 < cost <= 1:
        raise ValueError("`cost` is a share of the exercise's points: write over 0, and up to 1")
    if loops and not names and work is None:
        raise TypeError("give @rules a rule: loops=False, forbid=[...] or work=10")
    mark: Callable[[Any], Any] = getattr(pytest.mark, RULES_MARK)(
        loops=bool(loops), forbid=names, work=work and float(work), cost=float(cost)
    )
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
