"""What the pool and its workers say to each other."""

import contextlib
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from autograder.course import Week
from autograder.files import write_files
from autograder.marking.feedback import grader_fault
from autograder.records import Files, Result

#: Students hold the public tests, so their data cannot depend on the course's seed.
PUBLIC_SEED = "public"
#: A known mistake or a mutant that hangs is not waited for in full.
HANGING_SHARE_OF_TIME = 0.2
_PRACTICE = "practice run "


def practice_seed(seed: str) -> str:
    """For feedback before grades are out. A contest is then scored on its public rows."""
    return _PRACTICE + hashlib.sha256(f"{_PRACTICE}{seed}".encode()).hexdigest()


def is_practice(seed: str) -> bool:
    return seed.startswith(_PRACTICE)


class Setup(Struct):
    week: Week
    confinement: str  # "landlock", "user" or "none"
    secrets: list[str]  # paths that the probe must fail to read
    public: bool  # run the public tests in place of the hidden ones
    parent: int
    state: str = ""  # the gradebook's folder, if what is worth remembering may be kept there


class Ready(Struct, tag=True):
    outline: dict[str, float]


class Fault(Struct, tag=True):
    """In place of any reply: why the worker cannot go on."""

    message: str


class Task(Struct):
    files: Files
    seed: str
    only: list[str] | None = None  # the exercises to mark, if not all
    thorough: bool = True  # run every test, even after one has failed
    first_test: int = 0  # the place of the test to begin with, if a failure is all that is sought
    explain: bool = True  # find hints and draw pictures
    not_retried: str = ""  # an exercise whose second attempt ended the process
    timed: bool = False
    learn_mistakes: bool = False  # mark nothing, but run now what a hint would need
    in_worker: bool = False  # only for the course's own code: it gets no process of its own
    killed_a_worker: bool = False  # so this time it must be kept away from it
    share_of_time: float = 1.0
    folder: str = ""  # where the files lie, if they run in this process


class Outcome(Struct, tag=True):
    result: Result
    cpu_seconds: dict[str, float] = {}  # by exercise, if the task was timed


def not_graded(task: Task, outline: dict[str, float], fault: str) -> Outcome:
    """For a task that no worker lived to finish."""
    names = task.only or outline
    return Outcome(Result([grader_fault(name, outline[name], fault) for name in names]))


def solution_files(week: Week) -> Files:
    """The reference, as a submission. A week of imported notebooks may have none."""
    paths = (week.solution / name for name in (*week.answer_files, *week.hand_in))
    own = {p.relative_to(week.solution).as_posix(): p.read_bytes() for p in paths if p.exists()}
    return own | earlier_solutions(week)


@contextlib.contextmanager
def beside_reference(week: Week) -> Iterator[None]:
    """Work where the reference finds its data: the week's files, and those that it hands in."""
    with contextlib.ExitStack() as stack:
        stack.callback(os.chdir, os.getcwd())
        folder = week.assignment
        if week.hand_in:
            temporary = tempfile.TemporaryDirectory(
                prefix="autograder-", ignore_cleanup_errors=True
            )
            folder = Path(stack.enter_context(temporary))
            shutil.copytree(week.assignment, folder, dirs_exist_ok=True)
            write_files(folder, reference_data(week))
        os.chdir(folder)
        yield


def reference_data(week: Week) -> Files:
    return {name: data for name, data in solution_files(week).items() if name in week.hand_in}


def earlier_solutions(week: Week) -> Files:
    """The references of the weeks that this one builds on."""
    solutions = week.solution.parent
    return {name: (solutions / origin / name).read_bytes() for name, origin in week.earlier.items()}
