"""How a week's known mistakes behave in its tests."""

import functools
from collections.abc import Iterator

from autograder.course import Week
from autograder.marking import variants
from autograder.marking.exercise import Examiner
from autograder.marking.hints import Known
from autograder.marking.in_process import mark_here
from autograder.marking.tasks import HANGING_SHARE_OF_TIME, Task
from autograder.marking.transcripts import Transcript, behaviour
from autograder.marking.watchdog import WatchedExaminer


def transcript_of(mistake: variants.Variant, week: Week, examiner: Examiner) -> Transcript:
    files = variants.files_with(week, mistake)
    task = Task(files, "", explain=False, share_of_time=HANGING_SHARE_OF_TIME)
    return mark_here(week, examiner, task, [mistake.exercise])[0].transcript


class KnownMistakes:
    """An exercise's mistakes are run when they are first asked for, and remembered."""

    def __init__(self, week: Week, examiner: WatchedExaminer) -> None:
        self._week = week
        self._examiner = examiner
        self._known: dict[str, dict[str, Known]] = {}

    def __call__(self, exercise: str) -> dict[str, Known]:
        if exercise not in self._known:
            mistakes = [mistake for mistake in self._all if mistake.exercise == exercise]
            self._known[exercise] = {
                mistake.name: Known(mistake.hint, behaviour(transcript))
                for mistake, transcript in zip(mistakes, self._run(mistakes), strict=False)
            }
        return self._known[exercise]

    @functools.cached_property
    def _all(self) -> list[variants.Variant]:
        return variants.mistakes(self._week)

    def _run(self, mistakes: list[variants.Variant]) -> list[Transcript]:
        """They are the course's own code, so one fork serves them all, unless one ends it."""

        def produce(examiner: Examiner, done: list[Transcript]) -> Iterator[Transcript]:
            for mistake in mistakes[len(done) :]:
                yield transcript_of(mistake, self._week, examiner)

        return self._examiner.gather(len(mistakes), produce, lambda place, error: [])
