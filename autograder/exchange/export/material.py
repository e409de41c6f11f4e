"""What an export to nbgrader and one to Otter have in common."""

import io
import re
import zipfile
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from autograder.course import Course, Week
from autograder.errors import GraderError
from autograder.exchange.export.answers import script
from autograder.exchange.export.packs import CHECKER, PUBLIC_PACK, Pack, stamp_of
from autograder.files import zipped
from autograder.kit.contents import files_in
from autograder.kit.handout import readme
from autograder.kit.imports import needed_packages
from autograder.kit.leaks import leaks
from autograder.kit.notebook import KitCell, document, lesson, reworded
from autograder.kit.wheel import requirements, student_wheel
from autograder.marking.collection import Suite, with_suite
from autograder.marking.recorder import record
from autograder.marking.recording import Recording
from autograder.marking.tasks import PUBLIC_SEED
from autograder.records import Files
from autograder.sandbox.availability import can_confine_freely
from autograder.sandbox.libraries import providers
from autograder.workers.pool import Pool

REQUIREMENTS = "checker-requirements.txt"
LOAD_CHECKER = f'import runpy\n\nchecker = runpy.run_path("{CHECKER}")["checker"]'
SET_UP = KitCell(
    "code",
    f"# Run this cell first. If a package is missing: %pip install -r {REQUIREMENTS}\n"
    + LOAD_CHECKER,
)

_PARTS = (
    "exchange/__init__.py exchange/export/__init__.py exchange/export/checker.py "
    "exchange/export/live_marking.py exchange/export/packs.py"
)
_NEEDS = ("jinja2", "msgspec", "numpy", "packaging", "pytest")
#: The notebook takes the place of these.
_IN_THE_NOTEBOOK = ("README.md", "experiment.py", "figure.*")
_ONLY_FOR_TESTS = ("test_public.py", "conftest.py")


class Material(NamedTuple):
    week: Week
    points: dict[str, list[float]]  # of each exercise's hidden tests, in order
    requirements: list[str]
    given: Files  # beside the notebook, for students to have
    hidden: bytes  # the pack that no student may get

    @property
    def stamp(self) -> str:
        return stamp_of(self.hidden)


def gather(course: Course, week: Week, seed: str) -> Material:
    own = files_in(week.assignment)
    needs = {*_NEEDS, *needed_packages(week, own), *packages_for_grading(week)}
    left_out = (*_IN_THE_NOTEBOOK, week.stub.name)
    own = {n: data for n, data in own.items() if not any(fnmatch(n, p) for p in left_out)}
    given = {name: data for name, data in own.items() if name not in _ONLY_FOR_TESTS}
    public = _pack(week, week.public_tests, PUBLIC_SEED, placed(week, week.assignment, own))
    files = placed(week, week.assignment, given) | placed(week, week.hidden, files_in(week.hidden))
    hidden = _pack(week, week.hidden, seed, files)
    points = with_suite(week.hidden, _points)
    _prove_solution(week, seed, list(points))
    stubs = KitCell("code", script(week, points, lambda solution, stub: stub))
    released = {f"{week.id}.ipynb": document(lesson(week, readme(week), [stubs]))}
    found = leaks(course, week, released | _opened(public))
    found += leaks(course, week, _opened(hidden), tests=False)
    if found:
        lines = ["Students could read these, so nothing was exported. Remove or rewrite them."]
        raise GraderError("\n".join(lines + [f"- {line}." for line in dict.fromkeys(found)]))
    needed = requirements(sorted(needs))
    given |= {CHECKER: _checker(public), REQUIREMENTS: "\n".join([*needed, ""]).encode()}
    return Material(week, points, needed, given, hidden.to_bytes())


def packages_for_grading(week: Week) -> set[str]:
    """The libraries that an answer may use, and whatever the hidden tests import."""
    allowed = {name for library in week.libraries for name in providers(library) or [library]}
    tests = {str(week.hidden / name): data for name, data in files_in(week.hidden).items()}
    return allowed | {*needed_packages(week, tests)}


def placed(week: Week, folder: Path, files: Files) -> Files:
    """A folder's files, by their paths in the course."""
    return {f"{folder.relative_to(week.root).as_posix()}/{n}": data for n, data in files.items()}


def around(week: Week, answers: list[KitCell], check: str) -> list[KitCell]:
    """The whole lesson. `check` stands where the handout gives our own command."""
    handout = reworded(readme(week), week, check)
    for question in week.written:
        place = rf"in the string `{re.escape(question.name)}`[^.]*"
        handout = re.sub(place, "in the cell that follows the exercises", handout)
    cells = [cell._replace(text=_without_our_command(cell.text)) for cell in answers]
    # Neither tool runs a cell with this tag, so a slow experiment cannot cost points.
    skipped: dict[str, Any] = {"tags": ["skip-execution"]}
    return [SET_UP, *lesson(week, handout, cells, **skipped)]


def cell_name(exercise: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "-", exercise)


def _without_our_command(text: str) -> str:
    return re.sub(r"`autograder check \w+`", "the cell below it", text)


def _points(suite: Suite) -> dict[str, list[float]]:
    return {name: [test.points for test in one.tests] for name, one in suite.exercises.items()}


def _pack(week: Week, tests: Path, seed: str, files: Files) -> Pack:
    recording = Recording.from_bytes(record(week, tests, seed))
    for mistakes in recording.mistakes.values():  # a hint needs only their outputs
        for number, mistake in enumerate(mistakes):
            mistake.name = str(number)
    rootless = msgspec.structs.replace(week, root="", release=None, due=None)
    return Pack(
        rootless, seed, tests.relative_to(week.root).as_posix(), files, recording.to_bytes()
    )


def _opened(pack: Pack) -> Files:
    return pack.files | {f"{pack.tests}'s answers": Recording.from_bytes(pack.recording).unpacked()}


def _prove_solution(week: Week, seed: str, exercises: list[str]) -> None:
    """The reference has been cut up to fit the stub, so what came of it is graded."""
    files = {week.stub.name: script(week, exercises, lambda solution, stub: solution).encode()}
    with Pool(week, 1, can_confine_freely()) as pool:
        result = pool.grade(files, seed)
    for one in result.exercises:
        if one.name in exercises and one.status != "passed":
            raise GraderError(
                f"{week.reference}: {one.name} fails once its body is put into the stub, so "
                "nothing was exported. Give the reference the stub's layout, and keep its state "
                f"inside its functions.\n{one.fault or one.feedback}"
            )


def _checker(public: Pack) -> bytes:
    with zipfile.ZipFile(io.BytesIO(student_wheel(_PARTS, _NEEDS)[1])) as wheel:
        files = {n: wheel.read(n) for n in wheel.namelist() if n.startswith("autograder/")}
    files["__main__.py"] = Path(__file__).with_name("checker_main.py").read_bytes()
    return zipped(files | {PUBLIC_PACK: public.to_bytes()})
