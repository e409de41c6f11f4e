"""Grade assignments that compute a lot with nbgrader or Otter, and here once they are imported.

    python benchmarks/imported.py [ASSIGNMENT...]

Each class has two right answers and a wrong one. The figures are the processor time of the whole
command for each submission, start-up included, with numerical libraries on one thread.

It needs Linux and the extras `nbgrader` and `otter`. It exits 1 if any two scores disagree.
"""

import csv
import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from contextlib import suppress
from pathlib import Path

import nbformat
from measuring import ended_children_seconds
from nbformat.v4 import new_code_cell, new_notebook, new_raw_cell
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from otter.assign import main as assign
from side_by_side.assignments import ASSIGNMENTS, Assignment
from side_by_side.graders import ENVIRONMENT, KERNEL, nbgrader_cell

from autograder.course import load_course
from autograder.exchange.importing.import_week import import_week

STUDENTS = ("ada", "bob", "wrong")
PR_SET_CHILD_SUBREAPER = 36
OTTER = """
import glob, json, sys
from otter.api import grade_submission

[tests] = glob.glob("dist/autograder/*.zip")
results = [grade_submission(f"submitted/{s}/hw/hw.ipynb", tests, quiet=True) for s in sys.argv[1:]]
json.dump([[r.get_score(q) for q in sorted(r.results)] for r in results], open("scores.json", "w"))
"""


def seconds_of(folder: Path, *arguments: str) -> float:
    before, command = ended_children_seconds(), [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    with suppress(ChildProcessError):  # what it left behind counts too
        while True:
            os.wait()
    return ended_children_seconds() - before


def write(path: Path, cells: list[nbformat.NotebookNode]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), path)
    return path


def hand_in(folder: Path, released: Path, assignment: Assignment) -> None:
    cells = nbformat.read(released, 4).cells
    [answer] = [cell for cell in cells if cell.source.startswith("# Answer")]
    for student in STUDENTS:
        slip = assignment.mistake if student == "wrong" else ("", "")
        answer.source = f"# {student}\n{assignment.answer.replace(*slip)}"
        write(folder / "submitted" / student / "hw" / "hw.ipynb", cells)


def in_nbgrader(folder: Path, assignment: Assignment) -> tuple[Path, float, list[list[float]]]:
    """The source, the seconds, and each student's scores."""
    solution = f"# Answer\n### BEGIN SOLUTION\n{assignment.answer}\n### END SOLUTION"
    cells = [nbgrader_cell(assignment.given, "given"), nbgrader_cell(solution, "answer")]
    tests = [nbgrader_cell(test, f"q{n}", 1) for n, test in enumerate(assignment.tests)]
    source = write(folder / "source/hw/hw.ipynb", cells + tests)
    course = CourseDirectory(root=str(folder), assignment_id="hw")
    GenerateAssignment(coursedir=course).start()
    hand_in(folder, folder / "release/hw/hw.ipynb", assignment)
    seconds = seconds_of(folder, "-m", "nbgrader", "autograde", "hw")
    with Gradebook(course.db_url) as book:
        names = [test.metadata.nbgrader.grade_id for test in tests]
        scores = [[book.find_grade(q, "hw", "hw", s).score for q in names] for s in STUDENTS]
    return source.parent, seconds, scores


def in_otter(folder: Path, assignment: Assignment) -> tuple[Path, float, list[list[float]]]:
    def block(name: str, *inside: nbformat.NotebookNode, settings: str = "") -> list:
        return [new_raw_cell(f"# BEGIN {name}\n{settings}"), *inside, new_raw_cell(f"# END {name}")]

    solution = f"# Answer\n# BEGIN SOLUTION\n{assignment.answer}\n# END SOLUTION"
    config = "# ASSIGNMENT CONFIG\ngenerate: true\nexport_cell: false\ntests: {ok_format: false}"
    cells = [new_raw_cell(config), new_code_cell(assignment.given)]
    cells += block("QUESTION", *block("SOLUTION", new_code_cell(solution)), settings="name: answer")
    made = {*compile(assignment.given + assignment.answer, "", "exec").co_names}
    for number, test in enumerate(assignment.tests):
        used = [name for name in sorted(made) if re.search(rf"(?<![.'\w]){name}\b", test)]
        code = f"# HIDDEN\ndef test({', '.join(used)}):\n{textwrap.indent(test, '    ')}"
        tests = block("TESTS", new_code_cell(code))
        cells += block("QUESTION", *tests, settings=f"name: q{number}\npoints: 1")
    master = write(folder / "hw.ipynb", cells)
    assign(str(master), str(folder / "dist"), no_pdfs=True, no_run_tests=True)
    hand_in(folder, folder / "dist/student/hw.ipynb", assignment)
    seconds = seconds_of(folder, "-c", OTTER, *STUDENTS)
    return master, seconds, json.loads((folder / "scores.json").read_text())


def here(folder: Path, source: Path) -> tuple[float, list[list[float]]]:
    """The seconds for the class, and each student's scores."""
    course = folder / "course"
    course.mkdir()
    (course / "course.yaml").write_text("title: Benchmark\nseed: imported\n")
    tested = import_week(load_course(course), source, "week01_hw").tested
    seconds = seconds_of(course, "-m", "autograder", "grade", "1", "../submitted", "--jobs=1")
    table = (course / "grades/week01/scores.csv").read_text("utf-8-sig")
    rows = {row["student"]: row for row in csv.DictReader(table.splitlines())}
    return seconds, [[float(rows[s][q]) for q in sorted(tested)] for s in STUDENTS]


def main() -> None:
    if set(sys.argv[1:]) - ASSIGNMENTS.keys():
        sys.exit(f"{__doc__}\nThe assignments are: {', '.join(ASSIGNMENTS)}.")
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    print("| Assignment | Tool | There | Here | Times ours |")
    print("| --- | --- | --- | --- | --- |")
    for name in sys.argv[1:] or ASSIGNMENTS:
        assignment = ASSIGNMENTS[name]
        with tempfile.TemporaryDirectory() as folder:
            run = in_nbgrader if assignment.tool == "nbgrader" else in_otter
            source, theirs, expected = run(Path(folder), assignment)
            ours, scores = here(Path(folder), source)
        if scores != expected or [all(one) for one in scores] != [True, True, False]:
            sys.exit(f"{name}: {assignment.tool} gives {expected}, and this grader {scores}.")
        each = (f"{seconds / len(STUDENTS):.2f} s" for seconds in (theirs, ours))
        cells = name, assignment.tool, *each, f"{theirs / ours:.1f}"
        print("|", " | ".join(cells), "|", flush=True)
    print("\nThe scores agree, question by question.")


if __name__ == "__main__":
    main()
