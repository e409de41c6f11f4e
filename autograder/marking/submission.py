"""Mark one submission, exercise by exercise."""

import contextlib
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from autograder.child.loader.plan import Loading
from autograder.child.loader.prepare import Prepared
from autograder.course import Question, Week
from autograder.errors import GraderError
from autograder.marking import mending
from autograder.marking.answer import Answer, Running
from autograder.marking.blame import Attempts
from autograder.marking.collection import Exercise
from autograder.marking.data_files import file_of, find_data
from autograder.marking.exercise import Examiner, ExerciseRun
from autograder.marking.explaining import Catalogue, explain
from autograder.marking.feedback import finished, grader_fault
from autograder.marking.hints import Mistakes
from autograder.marking.loading import ask_loader, code_only
from autograder.marking.project import assemble
from autograder.marking.retries import Retries
from autograder.marking.substitution import Learnt, may_draw
from autograder.marking.tasks import Task
from autograder.marking.transcripts import Transcript
from autograder.marking.written import written_result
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
        self._examiner = examiner._replace(data=find_data(week, task.files))
        self._host = host
        self._task = task
        self._reference = reference
        self._catalogue = catalogue
        self._about = Result([])
        self._retries = Retries(task.not_retried)

    def mark(
        self,
        names: list[str],
        earlier: list[ExerciseResult],
        ready: Prepared | None = None,
        may_mend: bool = True,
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
                    if (first := self._task.first_test) and name not in self._examiner.stateful:
                        tests = exercise.tests
                        exercise = exercise._replace(tests=tests[first:] + tests[:first])
                    run = self._best_run(answer, attempts, exercise, results)
                    result, transcript = run.result, run.transcript
                    if run.problem and may_mend and self._reference:
                        result = self._with_mended_files(answer, attempts, result, results)
                    # With the whole of its time, that attempt might have counted.
                    hurried = self._task.share_of_time < 1 and name in attempts.ran_out
                    if hurried and self._reference and not result.is_fine:
                        result.status = "timeout"
            except GraderError as error:
                result = grader_fault(name, points[name], str(error))
            results.append(result := finished(result, self._week))
            yield Marked(result, self._about, transcript, attempts.cpu_seconds if attempts else 0.0)
        if isinstance(answer, Answer):
            answer.close()

    def _read(self, names: list[str], prepared: Prepared | None) -> Answer | Failure:
        """No student code runs in this step, so its child can go on to the first exercise."""
        week, task, connection = self._week, self._task, None
        code = assemble(week, task.files)
        if not prepared:
            connection = Connection(self._host.start())
            try:
                request = protocol.PREPARE, code_only(code.files), week.id, names, task.folder
                how = week.written_names, bool(self._examiner.rules)
                prepared = Prepared(*ask_loader(connection, *request, *how))
            except Stopped as stopped:
                self._about.attention = [stopped.failure.message]
                return stopped.failure
            data = [file.path for file in self._examiner.data.values() if file]
            self._about.file = (code.graded if week.files else prepared.file) or "".join(data[:1])
            self._about.notes = [printable(note) for note in (*code.notes, *prepared.notes)]
            if not all(file_of(week, name) for name in names):  # or else no code was asked for
                self._about.attention = [*map(printable, (*code.attention, *prepared.attention))]
        if week.files:  # the student's data files are found from here
            prepared = prepared._replace(file=code.beside)
        return Answer(
            week, self._host, task, prepared, self._reference, connection, self._replies_of
        )

    def _replies_of(self, helper: str) -> Learnt | None:
        """Where to remember the reference's, if it is sure to give one result for each call."""
        if not (self._catalogue and self._reference and self._examiner.has_scripts_for([helper])):
            return None
        return None if may_draw(self._week, self._reference) else self._catalogue.learnt

    def _best_run(
        self, answer: Answer, attempts: Attempts, exercise: Exercise, earlier: list[ExerciseResult]
    ) -> ExerciseRun:
        best = self._retries.best(exercise, partial(attempts.with_failed_helpers_replaced, earlier))
        if best.run.problem and not best.run.result.broke_rule:
            best = attempts.with_all_helpers_replaced(earlier, exercise, best)
        _add(self._about.refused, answer.refused)
        _add(self._about.attention, attempts.gaps, 2000)
        if best.loaded:
            _add(self._about.notes, best.loaded.notes)
            _add(self._about.notes, best.loaded.if_failed if best.run.problem else [])
        by_outputs = not (best.run.result.broke_rule or file_of(self._week, exercise.name))
        if best.run.problem and self._catalogue and by_outputs:
            explain(answer, self._examiner, exercise, best, self._catalogue)
        return best.run

    def _with_mended_files(
        self, answer: Answer, attempts: Attempts, own: ExerciseResult, earlier: list[ExerciseResult]
    ) -> ExerciseResult:
        week, examiner = self._week, self._examiner
        if file_of(week, own.name):
            return own
        failed = attempts.failed_helpers(earlier, own.name)
        failed = [name for name in failed if mending.must_be_beside(week, name, own.name)]
        if not failed and not week.earlier:
            return own
        answer.close()  # the next children are given some of the reference
        files = mending.mended(week, self._task.files, failed, self._about.file)
        task = replace(self._task, files=files)
        marker = Marker(week, examiner, self._host, task, self._reference, self._catalogue)
        others = [result for result in earlier if result.name not in failed]
        [helped] = marker.mark([own.name], others, may_mend=False)
        tests = examiner.suite.exercises[own.name].tests
        scripted = [test.title for test in tests if test.number in (examiner.scripts or ())]
        return mending.better(week, self._task.files, own, helped.result, failed, scripted)

    def _read_answer(self, code: Answer | Failure, question: Question) -> ExerciseResult:
        def read(running: Running) -> object:
            with contextlib.suppress(Stopped, StudentError):
                return getattr(running.connection.module, question.name)
            return None

        answer, how = None, Loading(draws=False)
        if isinstance(code, Answer) and (answer := code.on_trial(question.name, how, read)) is None:
            with code.running(question.name, how) as running:
                answer = read(running)
        figure = self._examiner.data.get(question.figure)
        return written_result(question, answer, figure, self._task.files)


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
