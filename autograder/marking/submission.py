"""Mark one submission, exercise by exercise, each in a fresh place."""

import contextlib
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import msgspec

from autograder.child.loader.plan import DRAWING_LIBRARIES, Loaded, Loading
from autograder.child.loader.prepare import Prepared
from autograder.course import Question, Week
from autograder.errors import GraderError
from autograder.marking.collection import Exercise
from autograder.marking.data_files import find_data
from autograder.marking.exercise import Examiner, ExerciseRun
from autograder.marking.feedback import grader_fault, with_feedback
from autograder.marking.hints import Mistakes, add_hint
from autograder.marking.loading import ask_loader, code_only
from autograder.marking.retries import LoadedRun, Retries
from autograder.marking.substitution import StandIns
from autograder.marking.tasks import Task
from autograder.marking.transcripts import Transcript
from autograder.records import ExerciseResult, Failure, Result
from autograder.sandbox.connection import Connection, Substitute
from autograder.sandbox.faults import Stopped, StudentError
from autograder.sandbox.host import Host
from autograder.sandbox.scratch import data_files
from autograder.text import listed, printable, shorten
from autograder.wire import protocol


class Marked(NamedTuple):
    result: ExerciseResult
    about_submission: Result  # its file and notes so far, without exercises
    transcript: Transcript
    cpu_seconds: float = 0.0

    def explained(self, mistakes: Mistakes | None) -> ExerciseResult:
        """The result as its reader gets it. Without `mistakes`, no hint is looked for."""
        if mistakes:
            add_hint(self.result, self.transcript, mistakes)
        return with_feedback(self.result)


class Marker:
    def __init__(
        self, week: Week, examiner: Examiner, host: Host, task: Task, reference: Prepared | None
    ) -> None:
        """Without a `reference`, a failed exercise cannot be replaced in later ones."""
        self._week = week
        self._examiner = examiner
        self._host = host
        self._task = task
        self._reference = reference
        self._about = Result([])
        self._cpu_seconds = 0.0
        self._unused: Connection | None = None
        self._retries = Retries(task.not_retried)

    def mark(
        self, names: list[str], earlier: list[ExerciseResult], ready: Prepared | None = None
    ) -> Iterator[Marked]:
        """Mark `names`, given the results of the exercises before them."""
        results = list(earlier)
        points = outline(self._week, self._examiner.suite.exercises)
        questions = {question.name: question for question in self._week.written}
        prepared = ready or self._prepare(list(points))
        for name in names:
            transcript: Transcript = []
            try:
                if name in questions:
                    result = self._read_answer(prepared, questions[name])
                elif isinstance(prepared, Failure):
                    result = ExerciseResult(name, "error", 0.0, points[name], "", prepared)
                else:
                    exercise = self._examiner.suite.exercises[name]
                    result, transcript, _ = self._best_attempt(prepared, exercise, results)
            except GraderError as error:
                result = grader_fault(name, points[name], str(error))
            results.append(result)
            yield Marked(result, self._about, transcript, self._cpu_seconds)
        if self._unused:
            self._unused.link.close()

    def _prepare(self, names: list[str]) -> Prepared | Failure:
        """No student code runs in this step, so its child can go on to the first exercise."""
        files, connection = code_only(self._task.files), Connection(self._host.start())
        try:
            request = protocol.PREPARE, files, self._week.id, names, self._task.folder
            prepared = Prepared(*ask_loader(connection, *request, self._week.written_names))
        except Stopped as stopped:
            self._about.attention = [stopped.failure.message]
            return stopped.failure
        self._unused = connection
        self._about.file = prepared.file
        self._about.notes = [printable(note) for note in prepared.notes]
        self._about.attention = [printable(note) for note in prepared.attention]
        return prepared

    @contextlib.contextmanager
    def _loaded(
        self, prepared: Prepared, name: str, how: Loading, substitutes: Mapping[str, Substitute]
    ) -> Iterator[tuple[Connection, Loaded | None]]:
        uses = _uses(prepared, name, how)
        connection, self._unused = self._unused, None
        if connection and not self._host.suits_any_child(uses):
            connection.link.close()
            connection = None
        connection = connection or Connection(self._host.start(uses))
        try:
            seconds = self._week.limits.cpu_seconds * self._task.share_of_time
            files, asked_for = self._task.files, find_data(self._week, self._task.files)
            renamed = {name: found.content for name, found in asked_for.items() if found}
            connection.link.provide(data_files(files, prepared.file, how.whole) | renamed)
            request = prepared.plan, name, self._week.libraries, seconds, substitutes, how
            loaded = None
            # The first test will meet it again.
            with contextlib.suppress(Stopped, StudentError, msgspec.ValidationError):
                loaded = msgspec.convert(connection.load(*request), Loaded)
            yield connection, loaded
        finally:
            connection.link.close()
            _add(self._about.refused, connection.refused)

    def _best_attempt(
        self, prepared: Prepared, exercise: Exercise, earlier: list[ExerciseResult]
    ) -> ExerciseRun:
        best = self._retries.best(exercise, partial(self._with_any_help, prepared, earlier))
        if best.loaded:
            _add(self._about.notes, best.loaded.notes)
            _add(self._about.notes, best.loaded.late_changes if best.run.problem else [])
        return best.run

    def _with_any_help(
        self, prepared: Prepared, earlier: list[ExerciseResult], exercise: Exercise, how: Loading
    ) -> LoadedRun:
        owner = exercise.name.partition(".")[0]
        reached = {*_uses(prepared, exercise.name, how), owner}
        failed = [r for r in earlier if not r.is_fine]
        culprits = [r for r in failed if r.name.partition(".")[0] in reached and r.name != owner]
        names = [result.name for result in culprits]
        if not culprits or not self._reference:
            own = self._attempt(prepared, exercise, how, {})
            certain = [
                n for n in names if n.partition(".")[0] in (*prepared.uses[exercise.name], owner)
            ]
            if certain and own.run.problem and own.run.result.status != "not_implemented":
                own.run.result.hint = f"Fix {listed(certain)} first: this exercise builds on it."
            return own
        # Waiting for the same endless loop a second time teaches nothing.
        if any(result.status == "timeout" for result in culprits):
            helped = self._helped(prepared, exercise, how, names)
            if not helped.run.problem:
                return helped
            own = self._attempt(prepared, exercise, how, {})
        else:
            own = self._attempt(prepared, exercise, how, {})
            if not own.run.problem:
                return own
            helped = self._helped(prepared, exercise, how, names)
        return max(helped, own, key=lambda attempt: attempt.score)

    def _helped(
        self, prepared: Prepared, exercise: Exercise, how: Loading, names: list[str]
    ) -> LoadedRun:
        assert self._reference
        stand_ins = StandIns(names, self._week, self._host, self._reference)
        with contextlib.closing(stand_ins):
            attempt = self._attempt(prepared, exercise, how, stand_ins.substitutes)
        attempt.run.result.replaced = stand_ins.used
        return attempt

    def _attempt(
        self,
        prepared: Prepared,
        exercise: Exercise,
        how: Loading,
        substitutes: Mapping[str, Substitute],
    ) -> LoadedRun:
        with self._loaded(prepared, exercise.name, how, substitutes) as (student, loaded):
            attempt = self._examiner.attempt(exercise, student, self._task.thorough)
            if self._task.timed and not student.stopped:
                self._cpu_seconds = float(student.request(protocol.CPU_USED))
            if self._task.explain and attempt.result.status == "failed":
                attempt.result.pictures = self._examiner.pictures(exercise, student)
        return LoadedRun(attempt, how, loaded)

    def _read_answer(self, prepared: Prepared | Failure, question: Question) -> ExerciseResult:
        answer = None
        if isinstance(prepared, Prepared):
            with (
                self._loaded(prepared, question.name, Loading(draws=False), {}) as (student, _),
                contextlib.suppress(Stopped, StudentError),
            ):
                answer = getattr(student.module, question.name)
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
    for marked in Marker(week, examiner, host, task, None).mark(names, earlier):
        yield marked._replace(result=marked.explained(mistakes))


def outline(week: Week, exercises: Mapping[str, Exercise]) -> dict[str, float]:
    """Every exercise and written question, in order, with its points."""
    tested = {name: exercise.points for name, exercise in exercises.items()}
    return tested | {question.name: question.points for question in week.written}


def _uses(prepared: Prepared, name: str, how: Loading) -> list[str]:
    uses = prepared.uses[name] + (prepared.all_uses if how.whole else [])
    return uses if how.draws else [u for u in uses if u == "pylab" or u not in DRAWING_LIBRARIES]


def _add(known: list[str], new: list[str]) -> None:
    for text in new[:20]:
        if isinstance(text, str) and (text := printable(shorten(text, 500))) not in known:
            known.append(text)
