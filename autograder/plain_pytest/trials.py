"""Suites under plain `pytest`: hidden ones run on the reference, public ones on the week's file."""

import contextlib
import functools
from pathlib import Path

import pytest

from autograder.child import server
from autograder.child.loader.plan import Loaded
from autograder.child.loader.prepare import prepare
from autograder.course import load_course
from autograder.errors import GraderError, InputError
from autograder.marking.collection import exercise_of
from autograder.marking.data_files import find_data
from autograder.marking.feedback import failure_text
from autograder.marking.oracle import LiveOracle, Oracle
from autograder.marking.project import assemble
from autograder.marking.recording import Recording, ReplayingOracle
from autograder.marking.tasks import PUBLIC_SEED, beside_reference, solution_files
from autograder.marking.trial import Trial
from autograder.marking.verdict import judge
from autograder.sandbox import connection, handles, local
from autograder.sandbox.connection import Connection
from autograder.workspace.copies import hand_out
from autograder.workspace.layout import find_assignments, named
from autograder.workspace.work import edited, gathered

# A traceback then goes straight from the test to the answer.
for _module in (server, connection, handles, local):
    vars(_module)["__tracebackhide__"] = True

_PART_OF_THE_FILE = (
    "pytest runs only the lines that this answer seems to need. If a test fails, "
    "`autograder check` and the grader try your whole file too."
)
_weeks_around = functools.cache(find_assignments)
_read_recording = functools.cache(Recording.from_bytes)


class _DebuggingServer(local.LocalServer):
    """An answer's exception keeps its traceback, so that `--pdb` stops on the line that raised."""

    def lets_through(self, error: BaseException) -> bool:
        program = self.program
        if program and isinstance(error, Exception) and program.locate(error):
            return not program.why_undefined(getattr(error, "name", None) or "?")
        return super().lets_through(error)


def start_trial(item: pytest.Item) -> Trial:
    try:
        return _start(item)
    except (InputError, GraderError) as error:
        problem = str(error)
    pytest.fail(problem, pytrace=False)


def _start(item: pytest.Item) -> Trial:
    folder = Path(item.path).resolve().parent
    assignment = named(_weeks_around(folder), folder.name)
    week, (exercise, _) = assignment.week, exercise_of(item)
    for note in hand_out(assignment):
        item.warn(UserWarning(note))
    public = folder == week.assignment
    if week.notebooks:
        from autograder.plain_pytest.notebook_trials import notebook_trial

        return notebook_trial(item, week, public)
    file = edited(assignment)[0] if public else week.reference
    if public:
        files = gathered(week, file.name, file.read_bytes(), file.parent)
    else:
        files = solution_files(week)
    names = assignment.kit.exercises if assignment.kit else [exercise]
    folder_shown = (week.assignment if public else week.solution) if week.files else file.parent
    plan = prepare(assemble(week, files).files, week.id, names, f"{folder_shown}/").plan
    patch = pytest.MonkeyPatch()
    item.addfinalizer(patch.undo)
    patch.chdir(week.assignment)  # where an answer finds the week's data files
    if not public:
        (stack := contextlib.ExitStack()).enter_context(beside_reference(week))
        item.addfinalizer(stack.close)
    student = Connection(local.LocalLink(server=_DebuggingServer))
    item.addfinalizer(student.link.close)
    if Loaded(*student.load(plan, exercise, week.libraries)).left_out and public:
        item.add_report_section("call", "note", _PART_OF_THE_FILE)
    oracle: Oracle
    if assignment.kit:
        recording = _read_recording(assignment.recording())
        oracle, number = ReplayingOracle(recording), recording.number_of(item.name)
    else:
        oracle, number = LiveOracle(week, [exercise]), 1
    seed = PUBLIC_SEED if public else load_course(Path(week.root)).settings.seed
    trial = Trial(student, oracle, f"{seed} {week.id}", exercise, item.name, number)
    trial.data = find_data(week, files)
    return trial


def fail_if_wrong(trial: Trial) -> None:
    __tracebackhide__ = True
    if trial.credit.fault:
        pytest.fail(trial.credit.fault, pytrace=False)
    if problem := judge(trial, None, ""):
        pytest.fail(failure_text(problem.failure()), pytrace=False)
