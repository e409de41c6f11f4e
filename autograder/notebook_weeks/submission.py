"""Mark one submission to a week of whole notebooks."""

import re
from collections.abc import Collection, Iterator

from autograder.course import Question, Week
from autograder.errors import GraderError
from autograder.marking.collection import Suite
from autograder.marking.exercise import Examiner
from autograder.marking.feedback import finished, grader_fault
from autograder.marking.submission import Marked, outline
from autograder.marking.tasks import Task
from autograder.notebook_weeks.authoring import Notebook, declared
from autograder.notebook_weeks.bridge import Bridge
from autograder.notebook_weeks.session import Session, homes
from autograder.notebook_weeks.snippets import PartialCredit
from autograder.records import ExerciseResult, Failure, Result
from autograder.sandbox.faults import Stopped, with_refusals
from autograder.sandbox.host import Host
from autograder.text import listed, printable, shorten
from autograder.wire import protocol

#: For each exercise, what the reference needed in its tests, beyond giving data.
Habits = dict[str, set[str]]

_MOST_NOTES = 10
#: An error that the sandbox may have caused. A child tells of each kind of refusal only once.
_BARRED = re.compile(r"PermissionError|\[Errno (?!2\])")


def notebooks_of(week: Week, suite: Suite) -> list[Notebook]:
    tests = (test for exercise in suite.exercises.values() for test in exercise.tests)
    modules = [getattr(test.item, "module", None) for test in tests]
    return [declared(name, modules) for name in week.notebooks]


class NotebookMarker:
    """Does the work of `Marker`, but with one child for each notebook."""

    def __init__(
        self,
        week: Week,
        examiner: Examiner,
        host: Host,
        task: Task,
        habits: Habits | None,
        moved_inside: Collection[str] = (),
    ) -> None:
        """With no `habits`, this is the rehearsal that finds them."""
        self.needed: Habits = {}
        self._week = week
        self._examiner = examiner
        self._rehearsing = habits is None
        self._moved_inside = moved_inside
        self._attention: list[str] = []
        self._timed = task.timed
        self._cpu_seconds: dict[str, float] = {}
        self._habits = habits or {}
        self._points = outline(week, examiner.suite.exercises)
        self._homes = homes(week)
        self._sessions = {
            notebook.name: Session(week, notebook, host, task, examiner.seed)
            for notebook in notebooks_of(week, examiner.suite)
        }
        self._results: dict[str, ExerciseResult] = {}
        self._rearranged: set[str] = set()

    def mark(self, names: list[str], earlier: list[ExerciseResult]) -> Iterator[Marked]:
        """Tests share the notebook's state, so those that are not wanted still run."""
        hung = {result.name for result in earlier if result.status == "timeout"}
        questions = {question.name: question for question in self._week.written}
        runs = {notebook: self._run(notebook, hung) for notebook in self._sessions}
        for name in names:
            run = runs[self._homes[name]]
            while name not in self._results and next(run, False):
                pass
            if name == names[-1]:  # so that every note is in
                for run in runs.values():
                    list(run)
            result = self._results.get(name) or self._written(questions[name])
            seconds = self._cpu_seconds.get(name, 0.0)
            yield Marked(finished(result, self._week), self._about(), [], seconds)

    def _run(self, notebook: str, hung: set[str]) -> Iterator[bool]:
        """Fills in the notebook's results, and pauses whenever one is final."""
        session, exercises = self._sessions[notebook], self._examiner.suite.exercises
        names = [n for n in exercises if self._homes[n] == notebook and n not in hung]
        best: dict[str, ExerciseResult] = {}
        for rearranged in (False, True):
            for name, result in self._pass(session, names, rearranged):
                if name not in best or (result.score or 0) > (best[name].score or 0):
                    self._rearranged |= {notebook} if name in best else set()
                    best[name] = result
                if result.status == "passed" or not session.contents.irregular:
                    self._results[name] = best[name]
                    yield True
            if all(name in self._results for name in names):
                break
        self._results |= best

    def _pass(
        self, session: Session, names: list[str], rearranged: bool
    ) -> Iterator[tuple[str, ExerciseResult]]:
        waiting = list(names)
        try:
            for name, student in session.stops(names, rearranged):
                result = self._attempt(name, student)
                if name in waiting:
                    waiting.remove(name)
                    yield name, result
            absent = Failure("".join(map(printable, session.contents.attention[:1])))
            stopped = Stopped("not_implemented", absent)
        except Stopped as error:
            stopped = error
        except GraderError as error:
            yield from ((n, grader_fault(n, self._points[n], str(error))) for n in waiting)
            return
        for name in waiting:
            points = self._points[name]
            yield name, ExerciseResult(name, stopped.status, 0.0, points, "", stopped.failure)

    def _attempt(self, name: str, student: Bridge) -> ExerciseResult:
        student.points = self._points[name]
        student.rehearsing = self._rehearsing
        student.allowed, student.needed = self._habits.get(name), set()
        student.moved_inside = "the solution fails it outside" * (name in self._moved_inside)
        before = self._cpu_used(student)
        earlier, student.refused = student.refused, student.refused * self._rehearsing
        attempt = self._examiner.attempt(self._examiner.suite.exercises[name], student)
        refused, student.refused = student.refused, [*dict.fromkeys(earlier + student.refused)]
        self._cpu_seconds[name] = max(self._cpu_used(student) - before, 0.0)
        self.needed[name] = student.needed
        result, error = attempt.result, attempt.problem and attempt.problem.error
        if isinstance(error, PartialCredit):
            result.score = round(error.points, 6)
        if result.failure and error:  # see Snippet.explained
            result.failure.call = printable(shorten(vars(error).get("call", ""), 2_000))
            result.hint = vars(error).get("hint", "")
            if self._rehearsing and not student.refused:  # a refusal is the likelier cause
                result.fault = vars(error).get("for_staff", "").strip()
        if result.failure:
            if earlier and not refused and _BARRED.search(result.failure.message):
                refused = earlier
                result.failure.message = with_refusals(result.failure.message, refused)
            if doubt := _doubt(student, refused, result.failure.message):
                student.attention = student.attention or f"{doubt}. Staff can check it"
        result.forgeable = student.forgeable
        if student.attention:
            self._attention.append(f"The test of {name} {student.attention}.")
        return result

    def _cpu_used(self, student: Bridge) -> float:
        wanted = self._timed and not student.stopped
        return float(student.request(protocol.CPU_USED)) if wanted else 0.0

    def _written(self, question: Question) -> ExerciseResult:
        contents = self._sessions[self._homes[question.name]].contents
        answer = printable(contents.answers.get(question.name, ""))
        feedback = "A person will mark this."
        if question.name not in contents.answers:
            feedback = "The cell for this answer is missing. A person will look at your notebook."
        elif not answer:
            feedback = "This cell is as it was handed out. A person will confirm that."
        name, points = question.name, question.points
        return ExerciseResult(name, "needs_marking", None, points, feedback, answer=answer)

    def _about(self) -> Result:
        about = Result([], attention=[*self._attention])
        for name, session in self._sessions.items():
            contents, failed = session.contents, session.failed_cells
            about.file = about.file or contents.file
            notes = [*contents.notes[:_MOST_NOTES], *failed[:_MOST_NOTES]]
            if name in self._rearranged:
                notes.append(
                    f"Cells of {contents.file} were moved or deleted. It scored more in the "
                    "handout's order, so that was counted."
                )
            about.notes = [*about.notes, *(printable(shorten(note, 500)) for note in notes)]
            lacking = [note for note in failed if "nor a library that this course allows" in note]
            attention = [*contents.attention, *lacking[:3]]
            about.attention = [*about.attention, *map(printable, attention)]
            about.refused = [*dict.fromkeys([*about.refused, *session.refused])][:10]
        about.notes = [note for note in about.notes if note not in about.attention]
        return about


def _doubt(student: Bridge, refused: list[str], message: str) -> str:
    """Why a test that failed here may pass in the tool that it came from."""
    if refused:
        return f"failed after the sandbox refused to {listed(refused[:3], 'or')}"
    lacking = re.match(r"NameError: name '(\w+)'", message)
    if lacking and student.scope is not None and dict.__contains__(student.scope, lacking[1]):
        return f"failed for lack of `{lacking[1]}`, which an earlier test made and kept to itself"
    if kind := student.unlike_the_solution:
        return f"failed on an answer's {kind}, where the solution gives none"
    return ""
