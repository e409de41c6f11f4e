"""Four graders. Only `grade` is timed: setting up and reading the scores are not."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook

from autograder.course import Week
from autograder.sandbox.launch import STEADY_ENVIRONMENT
from side_by_side.checks import Check
from side_by_side.classes import Class

#: By student and exercise.
Scores = dict[tuple[str, str], float]

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"},
    **STEADY_ENVIRONMENT,
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    # nbgrader and the kernels look for `alembic` and `python` there.
    "PATH": os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]),
}


class Grader(ABC):
    def __init__(
        self, folder: Path, week: Week, checks: list[Check], students: Class, cores: Collection[int]
    ) -> None:
        self.folder = folder
        self.week = week
        self.checks = checks
        self.students = students
        self.cores = cores
        self.exercises = list(dict.fromkeys(check.exercise for check in checks))
        self.preamble = checks[0].preamble
        for student, source in students.items():
            self.write(f"class/{student}/{week.stub.name}", source)
        self.set_up()

    @abstractmethod
    def set_up(self) -> None: ...

    def forget(self) -> None:  # noqa: B027
        """Remove the results that the last run stored, if it stores any."""

    @abstractmethod
    def grade(self) -> None: ...

    @abstractmethod
    def scores(self) -> Scores: ...

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def python(self, *arguments: str, cwd: str = "", codes: Collection[int] = (0,)) -> str:
        everywhere = os.sched_getaffinity(0)
        os.sched_setaffinity(0, self.cores)  # the child inherits it
        try:
            done = subprocess.run(
                [sys.executable, *arguments],
                cwd=self.folder / cwd,
                env=ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                timeout=120 + 60 * len(self.students),
            )
        finally:
            os.sched_setaffinity(0, everywhere)
        if done.returncode not in codes:
            sys.exit(f"{type(self).__name__} exited {done.returncode}.\n{done.stdout}{done.stderr}")
        return done.stdout


class Ours(Grader):
    """`autograder grade`, confined, from an empty gradebook to scorecards. One job a core."""

    def set_up(self) -> None:
        shutil.copytree(self.week.root, self.folder / "course")

    def forget(self) -> None:
        for name in (".autograder", "grades"):
            shutil.rmtree(self.folder / "course" / name, ignore_errors=True)

    def grade(self) -> None:
        jobs = f"--jobs={len(self.cores)}"
        self.python("-m", "autograder", "grade", self.week.id, "../class", jobs, cwd="course")

    def scores(self) -> Scores:
        table = self.folder / "course" / "grades" / self.week.id / "scores.csv"
        rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
        return {(row["student"], e): float(row[e]) for row in rows for e in self.exercises}


class Pytest(Grader):
    """A process for each submission, with no third-party plugin and no tracebacks."""

    def set_up(self) -> None:
        imports = f"from {self.week.id} import {', '.join({c.root for c in self.checks})}\n"
        functions = (check.function() for check in self.checks)
        self.write("tests/test_week.py", "\n\n".join([imports, self.preamble, *functions]))
        self.write("tests/pytest.ini", "[pytest]\naddopts = -q -rp --tb=no -p no:cacheprovider\n")

    def grade(self) -> None:
        self._printed = {
            student: self.python(
                "-m", "pytest", "../../tests/test_week.py", cwd=f"class/{student}", codes=(0, 1)
            )
            for student in self.students
        }

    def scores(self) -> Scores:
        scores = {(student, e): 0.0 for student in self.students for e in self.exercises}
        for student, printed in self._printed.items():
            passed = re.findall(r"^PASSED .*::(\w+)$", printed, re.MULTILINE)
            for check in self.checks:
                scores[student, check.exercise] += check.points * (check.name in passed)
        return scores


class Nbgrader(Grader):
    """One `nbgrader autograde` for the whole class. It is not asked for feedback pages."""

    def set_up(self) -> None:
        name = self.week.id
        self.write("nbgrader_config.py", "c.CourseDirectory.course_id = 'course'\n")
        cells = [nbgrader_cell("### BEGIN SOLUTION\n### END SOLUTION", "answers")]
        cells += [nbgrader_cell(self.preamble, "preamble")]
        cells += [nbgrader_cell("\n".join(c.asserts), c.name, c.points) for c in self.checks]
        source = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
        self.write(f"source/{name}/{name}.ipynb", nbformat.writes(source))
        self.python("-m", "nbgrader", "generate_assignment", name)
        shutil.copy(self.folder / "gradebook.db", self.folder / "empty.db")
        notebook = nbformat.read(self.folder / "release" / name / f"{name}.ipynb", 4)
        for student, text in self.students.items():
            notebook.cells[0].source = text
            self.write(f"submitted/{student}/{name}/{name}.ipynb", nbformat.writes(notebook))

    def forget(self) -> None:
        shutil.rmtree(self.folder / "autograded", ignore_errors=True)
        shutil.copy(self.folder / "empty.db", self.folder / "gradebook.db")

    def grade(self) -> None:
        self.python("-m", "nbgrader", "autograde", self.week.id)

    def scores(self) -> Scores:
        scores = {(student, e): 0.0 for student in self.students for e in self.exercises}
        with Gradebook(f"sqlite:///{self.folder / 'gradebook.db'}") as book:
            for student in self.students:
                for check in self.checks:
                    grade = book.find_grade(check.name, self.week.id, self.week.id, student)
                    scores[student, check.exercise] += grade.score
        return scores


def nbgrader_cell(source: str, name: str, points: float | None = None) -> nbformat.NotebookNode:
    solution = "BEGIN SOLUTION" in source
    role = {"grade": points is not None, "solution": solution, "locked": not solution}
    role |= {"schema_version": 3, "grade_id": name} | ({} if points is None else {"points": points})
    return nbformat.v4.new_code_cell(source, metadata={"nbgrader": role})


class Otter(Grader):
    """Its Python API, on scripts, in one process for the whole class. No container is started."""

    _DRIVER = """
import json, sys
from otter.api import grade_submission

results = [grade_submission(path, "autograder.zip", quiet=True) for path in sys.argv[1:]]
print(json.dumps([{name: r.get_score(name) for name in r.results} for r in results]))
"""

    def set_up(self) -> None:
        for exercise in self.exercises:
            parts = ["from otter.test_files import test_case", self.preamble]
            parts += ["OK_FORMAT = False", f"name = {exercise!r}"]
            parts += [
                f"@test_case(points={check.points}, hidden=True)\n{check.function(check.root)}"
                for check in self.checks
                if check.exercise == exercise
            ]
            self.write(f"tests/{exercise}.py", "\n\n".join(parts))
        self.python("-m", "otter", "generate")

    def grade(self) -> None:
        paths = (f"class/{student}/{self.week.stub.name}" for student in self.students)
        self._printed = self.python("-c", self._DRIVER, *paths)

    def scores(self) -> Scores:
        results = zip(self.students, json.loads(self._printed), strict=True)
        return {(student, e): result[e] for student, result in results for e in self.exercises}
