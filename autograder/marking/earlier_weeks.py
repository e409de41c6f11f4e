"""Last week's mistake does not cost again: its files are mended, and the exercise tried again.

The earlier references then run beside the student's code, which could read them. So no text that
came out of that attempt is shown.
"""

from collections.abc import Container

from msgspec.structs import replace

from autograder.child.loader.sources import decoded
from autograder.course import Week
from autograder.marking.project import assemble
from autograder.marking.tasks import earlier_solutions
from autograder.records import ExerciseResult, Failure, Files
from autograder.text import listed


def mended(week: Week, sent: Files) -> Files:
    """The last definition counts, so what the student added to those files is kept."""
    files = assemble(week, sent).files
    return files | {
        name: f"{decoded(files.get(name, b''))}\n\n{decoded(reference)}".encode()
        for name, reference in earlier_solutions(week).items()
    }


def better(
    week: Week, own: ExerciseResult, helped: ExerciseResult, scripted: Container[str]
) -> ExerciseResult:
    """`scripted` has the titles of the tests whose calls owe nothing to the answer."""
    earlier = list(week.earlier)
    fell_there = bool(own.failure and own.failure.location.partition(",")[0] in earlier)
    hint = helped.hint if helped.mistake else ""  # any other may quote the answer
    gained = ((helped.score or 0.0), fell_there) > ((own.score or 0.0), False)
    if not gained or helped.data_of != own.data_of:
        return replace(own, hint=hint, mistake=helped.mistake) if hint else own
    result = replace(helped, feedback="", hint=hint, pictures=[])
    result.replaced = [*earlier, *helped.replaced]
    if failure := helped.failure:
        what = "breaks a rule" if helped.broke_rule else "fails this test"
        message = (
            f"With a correct {listed(earlier)}, your answer still {what}. Mend the earlier "
            "work in this week's folder, and `check` will say more."
        )
        result.failure = Failure(message, failure.test)
        if failure.test in scripted:
            result.failure.call, result.failure.expected = failure.call, failure.expected
    return result
