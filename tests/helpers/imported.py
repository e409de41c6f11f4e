"""Write notebooks for nbgrader and Otter, run the real tools on them, and run ours."""

import copy
import json
import textwrap
from importlib.util import find_spec
from pathlib import Path

from support import autograder

from autograder.course import load_course
from autograder.exchange.importing.import_week import import_week

KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}


def sample_course():
    return Path(find_spec("nbgrader").origin).parent / "docs" / "source" / "user_guide"


def cell(source, kind="code", output=None, **metadata):
    made = {"cell_type": kind, "metadata": metadata, "source": textwrap.dedent(source).strip()}
    if kind == "code":
        shown = {"output_type": "stream", "name": "stdout", "text": output}
        made |= {"execution_count": None, "outputs": [shown] if output else []}
    return made


def graded(name, source, kind="code", **details):
    flags = {"grade": False, "solution": False, "locked": False, "task": False} | details
    return cell(source, kind, nbgrader={"schema_version": 3, "grade_id": name, **flags})


def answer(name, source):
    return graded(name, source, solution=True)


def locked(name, source):
    return graded(name, source, locked=True)


def check(name, source, points=1):
    return graded(name, source, grade=True, locked=True, points=points)


def manual(name, source, points=1, kind="code"):
    return graded(name, source, kind, grade=True, solution=True, points=points)


def save(path, cells, metadata=KERNEL):
    cells = [{"id": f"cell-{number}", **one} for number, one in enumerate(cells)]
    path.parent.mkdir(parents=True, exist_ok=True)
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    path.write_text(json.dumps(notebook))
    return path


def cells_of(path):
    return [{**c, "source": "".join(c["source"])} for c in json.loads(path.read_text())["cells"]]


def name_of(one):
    return one["metadata"].get("nbgrader", {}).get("grade_id")


def filled_in(cells, answers):
    """The cells, with new text in those that have an id, or a first line, among `answers`."""
    cells = copy.deepcopy(cells)
    for key, text in answers.items():
        [found] = [c for c in cells if key in (name_of(c), c["source"].partition("\n")[0])]
        found["source"] = textwrap.dedent(text).strip()
    return cells


def new_course(folder):
    folder.mkdir(exist_ok=True)
    (folder / "course.yaml").write_text("title: Imported\nseed: not-a-secret\nlibraries: [numpy]\n")
    return folder


def bring(course, source, name):
    """Import in this process, where each tool is loaded only once. Returns the notes."""
    return "\n".join(import_week(load_course(course), source, name).notes)


def grade(course, source, **options):
    """Each student's scorecard, with its exercises by name."""
    out = course / "out"
    autograder("grade", 1, source, "--out", out, "--jobs", "1", cwd=course, **options)
    cards = {}
    for path in (out / "scorecards").glob("*.json"):
        card = json.loads(path.read_text())
        card["exercises"] = {one["name"]: one for one in card["exercises"]}
        card["text"] = path.read_text() + path.with_suffix(".html").read_text()
        cards[card["student"]] = card
    return cards


def scores(card):
    return {n: e["score"] for n, e in card["exercises"].items() if e["status"] != "needs_marking"}


def nbgrader_scores(root, assignment):
    """By student: the total, and each question's automatic score and maximum."""
    from nbgrader.api import Gradebook
    from nbgrader.converters import Autograde, GenerateAssignment
    from nbgrader.coursedir import CourseDirectory

    folders = CourseDirectory(root=str(root), assignment_id=assignment)
    for step in (GenerateAssignment, Autograde):
        step(coursedir=folders).start()
    found = {}
    with Gradebook(folders.db_url) as book:
        for work in book.assignment_submissions(assignment):
            grades = [grade for notebook in work.notebooks for grade in notebook.grades]
            found[work.student.id] = {
                "total": work.score,
                "scores": {grade.name: grade.auto_score for grade in grades},
                "out_of": {grade.name: grade.max_score for grade in grades},
            }
    return found
