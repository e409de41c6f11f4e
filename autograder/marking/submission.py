"""Mark one submission, exercise by exercise, each in a fresh place."""

import contextlib
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import msgspec

from autograder.child.loader.plan import Loading
from autograder.child.loader.prepare import Prepared
from autograder.course import Question, Week
from autograder.errors import GraderError
from autograder.marking.answer import Answer
from autograder.marking.blame import Attempts
from autograder.marking.collection import Exercise
from autograder.marking.exercise import Examiner, ExerciseRun
from autograder.marking.explaining import Catalogue, explain
from autograder.marking.feedback import grader_fault, with_feedback
from autograder.marking.hints import Mistakes
from autograder.marking.loading import ask_loader, code_only
from autograder.marking.retries import Retries
from autograder.marking.tasks import Task
from autograder.marking.transcripts import Transcript
from autograder.records import ExerciseResult, Failure, Result
from autograder.sandbox.connection import Connection
from autograder.sandbox.faults import Stopped, StudentError
from autograder.sandbox.host import Host
from autograder.text import printable, shorten
from autograder.wire import protocol


class Marked(NamedTuple):
    result: ExerciseResult
    about_submission: Result  # its file and notes so far, without exercises
    transcript: Transcript
    cpu_seconds: float = 0.0


class Marker:
    def __init__(
        self,
        week: Week,
        examiner: Examiner,
        host: Host,
        task: Task,
        reference: Prepared | None,
        catalogue: Catalogue | None = None,
    ) -> None:
        """Stand-ins for helpers need a `reference`, and hints need a `catalogue`."""
        self._week = week
        self._examiner = examiner
        self._host = host
        self._task = task
        self._reference = reference
        self._catalogue = catalogue
        self._about = Result([])
        self._retries = Retries(task.not_retried)

    def mark(
        self, names: list[str], earlier: list[ExerciseResult], ready: Prepared | None = None
    ) -> Iterator[Marked]:
        """Mark `names`, given the results of the exercises before them."""
        results = list(earlier)
        points = outline(self._week, self._examiner.suite.exercises)
        questions = {question.name: question for question in self._week.written}
        answer = self._read(list(points), ready)
        attempts = None if isinstance(answer, Failure) else Attempts(answer, self._examiner)
        for name in names:
            transcript: Transcript = []
            try:
                if name in questions:
                    result = self._read_answer(answer, questions[name])
                elif isinstance(answer, Failure):
                    result = ExerciseResult(name, "error", 0.0, points[name], "", answer)
                else:
                    assert attempts
                    exercise = self._examiner.suite.exercises[name]
                    run = self._best_run(answer, attempts, exercise, results)
                    result, transcript = run.result, run.transcript
            except GraderError as error:
                result = grader_fault(name, points[name], str(error))
            results.append(result := with_feedback(result))
            yield Marked(result, self._about, transcript, attempts.cpu_seconds if attempts else 0.0)
        if isinstance(answer, Answer):
            answer.close()

    def _read(self, names: list[str], prepared: Prepared | None) -> Answer | Failure:
        """No student code runs in this step, so its child can go on to the first exercise."""
        week, task, connection = self._week, self._task, None
        if not prepared:
            connection = Connection(self._host.start())
            try:
                request = protocol.PREPARE, code_only(task.files), week.id, names, task.folder
                prepared = Prepared(*ask_loader(connection, *request, week.written_names))
            except Stopped as stopped:
                self._about.attention = [stopped.failure.message]
                return stopped.failure
            self._about.file = prepared.file
            self._about.notes = [printable(note) for note in prepared.notes]
            self._about.attention = [printable(note) for note in prepared.attention]
        return Answer(week, self._host, task, prepared, self._reference, connection)

    def _best_run(
        self, answer: Answer, attempts: Attempts, exercise: Exercise, earlier: list[ExerciseResult]
    ) -> ExerciseRun:
        best = self._retries.best(exercise, partial(attempts.with_failed_helpers_replaced, earlier))
        if best.run.problem:
            best = attempts.with_all_helpers_replaced(earlier, exercise, best)
        _add(self._about.refused, answer.refused)
        _add(self._about.attention, attempts.gaps, 2000)
        if best.loaded:
            _add(self._about.notes, best.loaded.notes)
            _add(self._about.notes, best.loaded.late_changes if best.run.problem else [])
        if best.run.problem and self._catalogue:
            explain(answer, self._examiner, exercise, best, self._catalogue)
        return best.run

    def _read_answer(self, code: Answer | Failure, question: Question) -> ExerciseResult:
        answer = None
        if isinstance(code, Answer):
            with (
                code.running(question.name, Loading(draws=False)) as running,
                contextlib.suppress(Stopped, StudentError),
            ):
                answer = getattr(running.connection.module, question.name)
        text = answer.strip() if isinstance(answer, str) else ""
        feedback = "A person will mark this." if text else f"No text was found in {question.name}."
        result = ExerciseResult(question.name, "needs_marking", None, question.points, feedback)
        return msgspec.structs.replace(
            result, answer=printable(shorten(text, protocol.MAX_ANSWER_CHARACTERS))
        )


def mark_submission(
    week: Week,
    examiner: Examiner,
    host: Host,
    task: Task,
    earlier: list[ExerciseResult],
    mistakes: Mistakes,
) -> Iterator[Marked]:
    """Mark and explain in one process, with no reference to stand in: for `check` and exports."""
    names = list(outline(week, examiner.suite.exercises)) if task.only is None else task.only
    return Marker(week, examiner, host, task, None, Catalogue(mistakes, {})).mark(names, earlier)


def outline(week: Week, exercises: Mapping[str, Exercise]) -> dict[str, float]:
    """Every exercise and written question, in order, with its points."""
    tested = {name: exercise.points for name, exercise in exercises.items()}
    return tested | {question.name: question.points for question in week.written}


def _add(known: list[str], new: list[str], longest: int = 500) -> None:
    for text in list(dict.fromkeys(new))[:20]:
        if isinstance(text, str) and (text := printable(shorten(text, longest))) not in known:
            known.append(text)
