"""`check`: the public tests on a student's file. This process imports neither numpy nor pytest."""

import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from autograder.course import Limits
from autograder.errors import GraderError
from autograder.records import ExerciseResult, Failure, Files, Result, Status
from autograder.reports.terminal import result_text
from autograder.reports.wording import next_to_fix
from autograder.sandbox.faults import asleep_too_long, out_of_time
from autograder.sandbox.supervise import Finished, supervise
from autograder.sandbox.waiting import ASLEEP_EXIT_CODE, BUSY_EXIT_CODES
from autograder.student.job import CheckJob, CheckStep
from autograder.text import listed, printable
from autograder.workspace import work
from autograder.workspace.copies import hand_out
from autograder.workspace.layout import Assignment, refuse_whole_notebooks
from autograder.workspace.named_data import with_named_data

_SECONDS_BETWEEN_LOOKS = 0.1


class Checked(NamedTuple):
    result: Result
    printed: dict[str, list[str]]  # by exercise

    @property
    def passed(self) -> bool:
        return all(one.is_fine or one.is_skipped_bonus for one in self.result.exercises)

    def text(self, colour: bool, width: int) -> str:
        text = result_text(self.result, colour, width)
        first = next_to_fix(self.result.exercises)
        if first and (lines := self.printed.get(first.name)):
            shown = "".join(f"  {printable(line)}\n" for line in lines)
            text += f"\nIn the test above, your code printed:\n{shown}"
        return text


def check(assignment: Assignment, file: Path | None = None) -> Checked:
    """Without a `file`, the one that was edited last."""
    refuse_whole_notebooks(assignment.week, "check")
    notes = hand_out(assignment)
    chosen, *others = [work.located(assignment, file)] if file else work.edited(assignment)
    code = work.gathered(assignment.week, chosen.name, chosen.read_bytes(), chosen.parent)
    checked = run(assignment, with_named_data(assignment, code, chosen.parent))
    checked.result.file = checked.result.file or chosen.name
    checked.result.attention[:0] = notes
    if refused := checked.result.refused:
        checked.result.attention.append(f"When it is graded, your code may not {listed(refused)}.")
    if others:
        checked.result.notes.append(
            f"You have answers in {listed(path.name for path in others)} too. {chosen.name} was "
            "checked, since it was saved last. --file NAME checks another."
        )
    return checked


def run(assignment: Assignment, files: Files) -> Checked:
    """Code that ends its process costs one exercise: a new process takes up the rest."""
    week = assignment.week
    about, printed = Result([]), {}
    done: list[ExerciseResult] = []
    not_retried = ""
    while True:
        job = CheckJob(week, assignment.kit, files, done, not_retried=not_retried)
        # However that process ends, its scratch folder goes.
        with tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True) as home:
            job.temporary = home
            finished = supervise("autograder.student.runner", job, CheckStep, str(week.assignment))
        if not finished.items:
            cause = finished.last_words.strip().rpartition("\n")[2] or finished.exit_code
            raise GraderError(f"The check could not start ({cause}). Run `python start.py` again.")
        for step in (step for step in finished.items if step.result):
            about, printed[step.result.name] = step.about, step.printed
            done.append(step.result)
        remaining = finished.items[-1].remaining
        if finished.items[-1].retrying and not_retried != remaining[0]:
            not_retried = remaining[0]  # so that the first attempt's result counts
            continue
        if remaining:
            status, failure = _why_it_ended(finished, week.limits, files)
            done.append(ExerciseResult(remaining[0], status, 0.0, 0.0, failure.message, failure))
        if len(remaining) <= 1:
            about.exercises = done
            return Checked(about, printed)


def _why_it_ended(finished: Finished, limits: Limits, files: Files) -> tuple[Status, Failure]:
    """From what `faulthandler` wrote as the process died."""
    frames = re.findall(r'File "(.*?)", line (\d+)', finished.last_words)
    own = (f"{file}, line {line}" for file, line in frames if file.partition(", cell")[0] in files)
    location = next(own, "")
    if finished.exit_code in BUSY_EXIT_CODES or re.search(r"(?m)^Timeout \(", finished.last_words):
        return "timeout", out_of_time(limits.cpu_seconds, location).failure
    if finished.exit_code == ASLEEP_EXIT_CODE:
        return "timeout", asleep_too_long(limits.wall_seconds, location).failure
    if finished.exit_code < 0 or frames:
        return "error", Failure("Your code crashed the Python interpreter.", location=location)
    message = f"Your code ended the program (exit code {finished.exit_code}). Return a value."
    return "error", Failure(message)


def saves(assignment: Assignment, file: Path | None) -> Iterator[None]:
    """Yields at once, and then each time that a script or a notebook has been saved."""
    folder = work.located(assignment, file).parent if file else assignment.week.assignment

    def look() -> dict[Path, int]:
        week = assignment.week
        patterns = ("*.py", "*.ipynb", "*/*.py", *week.files, *week.hand_in)
        paths = (path for pattern in patterns for path in folder.glob(pattern))
        return {path: work.saved_at(path) for path in paths if not path.parent.name.startswith(".")}

    checked = look()
    yield
    last = checked
    while True:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        before, last = last, look()
        # An editor may save in several steps, so wait until nothing moves.
        if last == before != checked:
            checked = last
            yield
