"""Give an answer the hint of the known mistake that it behaves like."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from autograder.marking.transcripts import Behaviour, Transcript, behaviour, matching
from autograder.records import ExerciseResult


class Known(NamedTuple):
    hint: str
    behaviour: Behaviour


#: An exercise's known mistakes, by name. Finding them is slow, so it waits for a failure.
Mistakes = Callable[[str], Mapping[str, Known]]


def add_hint(result: ExerciseResult, transcript: Transcript, mistakes: Mistakes) -> None:
    """A result that already has a hint keeps it: its fault may lie in an earlier exercise."""
    if transcript and not result.hint and result.status in ("failed", "error", "timeout"):
        seen, known = behaviour(transcript), mistakes(result.name)
        result.signature = seen.signature()
        result.mistake = matching(seen, {name: one.behaviour for name, one in known.items()})
        if result.mistake:
            result.hint = known[result.mistake].hint
