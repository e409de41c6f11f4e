"""An answer says whose data it is for. Its points count only if that is the student's own."""

from msgspec.structs import replace

from autograder.formats.people import Person
from autograder.gradebook.policy.decisions import Rulings
from autograder.records import ExerciseResult


def strangers(exercises: list[ExerciseResult], owners: list[Person]) -> list[str]:
    """The ids that these answers gave, and that none of the `owners` goes by."""
    known = (text for one in owners for text in (one.id, *one.ids.values()))
    own = {_plain(spelling) for text in known for spelling in (text, text.partition("@")[0])}
    return [text for one in exercises for text in one.data_of if _plain(text) not in own]


def held_unless_own(
    exercises: list[ExerciseResult], owners: list[Person], rulings: Rulings
) -> tuple[list[ExerciseResult], list[str]]:
    """With notes for staff. It may be a copy or only a slip, so a person decides."""
    held, notes = [], []
    for exercise in exercises:
        if exercise.score and (ids := strangers([exercise], owners)):
            whose = f"STUDENT_ID is {ids[0]!r}, which is not {owners[0].id}'s id."
            if not rulings.get("override", exercise.name) and not rulings.get("override"):
                notes.append(
                    f"{whose} On that id's data, {exercise.name} earns {exercise.score:g}. Set its "
                    "score with `gradebook override`, or give a roster that has the id."
                )
            feedback = f"{whose} This has no score until staff have looked at it."
            exercise = ExerciseResult(
                exercise.name, "needs_marking", None, exercise.max_score, feedback
            )
        held.append(replace(exercise, data_of=[]))
    return held, notes


def _plain(text: str) -> str:
    return text.strip().casefold().lstrip("0")
