"""How a week's known mistakes behave in its tests."""

import functools
from collections.abc import Iterator

from autograder.child.loader.prepare import Prepared
from autograder.course import Week
from autograder.marking import recording, variants
from autograder.marking.exercise import Examiner
from autograder.marking.hints import Known
from autograder.marking.in_process import mark_here
from autograder.marking.memory import Memory
from autograder.marking.recording import RecordedMistake
from autograder.marking.tasks import HANGING_SHARE_OF_TIME, Task
from autograder.marking.transcripts import Transcript
from autograder.marking.watchdog import WatchedExaminer


def transcript_of(
    mistake: variants.Variant, week: Week, examiner: Examiner, exercise: str = ""
) -> Transcript:
    """In the tests of its own exercise, unless another is named."""
    files = variants.files_with(week, mistake)
    task = Task(files, "", explain=False, share_of_time=HANGING_SHARE_OF_TIME)
    return mark_here(week, examiner, task, [exercise or mistake.exercise])[0].transcript


class KnownMistakes:
    """An exercise's mistakes are run when they are first asked for, and remembered."""

    def __init__(
        self, week: Week, examiner: WatchedExaminer, reference: Prepared, memory: Memory | None
    ) -> None:
        self._memory = memory
        self._learnt = examiner.learnt
        self._week = week
        self._examiner = examiner
        self._reference = reference

    def __call__(self, exercise: str) -> dict[str, Known]:
        return self._behaviours(exercise, (exercise,))

    def of_helpers(self, exercise: str) -> dict[str, Known]:
        """For an answer that does an earlier exercise's work itself, and does it wrong."""
        names = list(self._examiner.bare.suite.exercises)
        reached = self._reference.uses[exercise]
        helpers = tuple(name for name in names[: names.index(exercise)] if name in reached)
        return self._behaviours(exercise, helpers)

    @functools.cached_property
    def _all(self) -> list[variants.Variant]:
        return variants.mistakes(self._week)

    def _behaviours(self, exercise: str, faulty: tuple[str, ...]) -> dict[str, Known]:
        if faulty and (exercise, faulty) not in self._learnt:
            recorded = self._recalled_or_run(exercise, faulty)
            self._learnt[exercise, faulty] = recording.known(recorded)
        known: dict[str, Known] = self._learnt.get((exercise, faulty), {})
        return known

    def _recalled_or_run(self, exercise: str, faulty: tuple[str, ...]) -> list[RecordedMistake]:
        memory, key = self._memory, f"mistakes in {faulty}, seen in {exercise}"
        recorded: list[RecordedMistake] | None = None
        if memory:
            recorded = memory.recall(key, list[RecordedMistake])
        if recorded is None:
            mistakes = [mistake for mistake in self._all if mistake.exercise in faulty]
            pairs = zip(mistakes, self._run(mistakes, exercise), strict=True)
            recorded = [_recorded(mistake, exercise, transcript) for mistake, transcript in pairs]
            if memory and all(one.transcript for one in recorded):
                memory.keep(key, recorded)
        return recorded

    def _run(self, mistakes: list[variants.Variant], exercise: str) -> list[Transcript]:
        """They are the course's own code, so one fork serves them all, unless one ends it."""

        def produce(examiner: Examiner, done: list[Transcript]) -> Iterator[Transcript]:
            for mistake in mistakes[len(done) :]:
                yield transcript_of(mistake, self._week, examiner, exercise)

        return self._examiner.gather(len(mistakes), produce, lambda place, error: [])


def _recorded(mistake: variants.Variant, exercise: str, transcript: Transcript) -> RecordedMistake:
    if mistake.exercise == exercise:
        return RecordedMistake(mistake.name, mistake.hint, transcript)
    hint = (
        f"Your results are those that a mistake in the work of `{mistake.exercise}` would give. "
        f"If you wrote that step out again here, look at it. {mistake.hint}"
    )
    return RecordedMistake(f"{mistake.exercise} {mistake.name}", hint, transcript)
