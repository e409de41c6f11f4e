"""The public tests, with their expected values and hints: recorded in a kit, live in the course."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from autograder.errors import GraderError, InputError
from autograder.marking.collection import Suite, with_suite
from autograder.marking.exercise import BeforeTest, Examiner
from autograder.marking.hints import Known
from autograder.marking.oracle import LiveOracle
from autograder.marking.recording import Recording, ReplayingOracle, known
from autograder.marking.rules import Rules, hidden_rules
from autograder.marking.submission import Marked, mark_submission, outline
from autograder.marking.tasks import PUBLIC_SEED, Task
from autograder.marking.watching import for_public_tests
from autograder.records import ExerciseResult
from autograder.sandbox.host import Host
from autograder.workspace.layout import UNPACK_AGAIN, Assignment

T = TypeVar("T")


class PublicTests:
    def __init__(
        self,
        assignment: Assignment,
        suite: Suite,
        recording: Recording | None,
        rules: dict[str, Rules],
    ) -> None:
        self._week = week = assignment.week
        self._recording = recording
        self.names = list(outline(week, suite.exercises))
        oracle = ReplayingOracle(recording) if recording else LiveOracle(week, self.names)
        self._examiner = Examiner(suite, oracle, f"{PUBLIC_SEED} {week.id}")
        if isinstance(oracle, LiveOracle):
            rules = for_public_tests(week, self._examiner, oracle, rules)
        self._examiner = self._examiner._replace(rules=rules)

    def mark(
        self,
        host: Host,
        task: Task,
        earlier: list[ExerciseResult],
        before_test: BeforeTest | None = None,
    ) -> Iterator[Marked]:
        examiner = self._examiner._replace(before_test=before_test)
        drawn = {question.name for question in self._week.written if question.figure}
        for marked in mark_submission(self._week, examiner, host, task, earlier, self._mistakes):
            result = marked.result
            sent = result.figure if result.name in drawn else result.answer
            if result.status == "needs_marking" and not sent:
                result.status = "not_implemented"
            elif result.status == "grader_error":
                result.feedback = f"This is a fault of the tests, not yours: {result.fault}"
            yield marked

    def _mistakes(self, exercise: str) -> dict[str, Known]:
        if self._recording:
            return self._recording.known_mistakes(exercise)
        from autograder.marking.recorder import run_mistakes

        return known(run_mistakes(self._week, self._examiner, exercise))


def with_public_tests(assignment: Assignment, use: Callable[[PublicTests], T]) -> T:
    try:
        recording = Recording.from_bytes(assignment.recording()) if assignment.kit else None
        tests = assignment.week.public_tests
        if not recording and assignment.week.hand_in:
            from autograder.marking.recorder import record

            # Here the reference would share a folder with the answer, and read its data files.
            recording = Recording.from_bytes(record(assignment.week, tests, PUBLIC_SEED))
        rules = recording.rules if recording else hidden_rules(assignment.week)
        return with_suite(
            tests, lambda suite: use(PublicTests(assignment, suite, recording, rules))
        )
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. {UNPACK_AGAIN}") from None
    except GraderError as error:
        raise GraderError(f"{error} {UNPACK_AGAIN}" if assignment.kit else str(error)) from None
