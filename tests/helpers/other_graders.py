"""Export a week, and drive the real nbgrader and Otter on it as an instructor would."""

import json
import multiprocessing
import os
import shutil
import sqlite3
import sys
import zipfile
from contextlib import closing
from importlib import metadata
from pathlib import Path

import pytest
from support import SAMPLE_COURSE, autograder

# Each tool takes seconds to import, so its commands are forked from one process that has.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["nbgrader.apps.nbgraderapp", "otter.cli"])


@pytest.fixture(scope="module", autouse=True)
def own_home(tmp_path_factory):
    """Jupyter, IPython and the grader all keep files in the home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        yield


def sample_with_a_helper(folder):
    """A copy of the sample course, whose hidden suite takes a scenario from a module beside it."""
    course = shutil.copytree(SAMPLE_COURSE, folder / "course")
    suite = course / "tests/hidden/week01_basics/test_week01.py"
    suite.with_name("helpers.py").write_text(
        "ONE = 1\ndef steps(answer, labels):\n    return answer.entropy(labels)\n"
    )
    text = suite.read_text().replace("[1]", "[ONE]")
    nine = "datasets.labels(rng, 9"
    text = text.replace(f"compare({nine}", f"compare.scenario(steps, {nine}")
    suite.write_text(f"from helpers import ONE, steps\n{text}")
    return course


def _as_child(function, arguments, folder, environment, log):
    os.chdir(folder)
    os.environ.update(environment)
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(os.open(log / name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), descriptor)
    function(*arguments)


def _command(*words):
    sys.argv = list(words)
    [script] = metadata.entry_points(group="console_scripts", name=words[0])
    script.load()()


def _mark_in_nbgrader(path, answers):
    import nbformat
    from nbgrader.preprocessors import Execute
    from nbgrader.utils import determine_grade

    notebook = nbformat.read(path, 4)
    tests = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in notebook.cells}
    notebook.cells = []
    for exercise, source in answers:
        test = tests[exercise.replace(".", "-")]
        notebook.cells.append(nbformat.v4.new_code_cell(source))
        notebook.cells.append(nbformat.v4.new_code_cell(test.source, metadata=test.metadata))
    Execute(timeout=300).preprocess(notebook, {})
    results = []
    for cell in notebook.cells[1::2]:
        said = "".join(out.get("text", "") + out.get("evalue", "") for out in cell.outputs)
        results.append((determine_grade(cell)[0], said))
    print(json.dumps(results))


def _mark_in_otter(answers):
    from otter.test_files import ExceptionTestFile

    results = []
    for exercise, source in answers:
        names = {}
        exec(source, names)
        tests = ExceptionTestFile.from_file(f"../tests/{exercise.replace('.', '-')}.py")
        tests.run(names)
        results.append((tests.score, tests.summary()))
    print(json.dumps(results))


class Tool:
    """`mark` takes (exercise, source) pairs, and gives (points, feedback) by the tool's API."""

    def __init__(self, course, week, top):
        self.week, self.top, self.out = week, top, top / "out"
        self.notebook = f"{week.id}.ipynb"
        self.source = self.out / "source" / week.name if self.name == "nbgrader" else self.out
        autograder("export", self.name, week.id, "--out", self.out, "--jobs", 1, cwd=course.root)

    def call(self, function, *arguments, cwd=None):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = {"HOME": os.environ["HOME"], "PATH": path, "OPENBLAS_NUM_THREADS": "1"}
        job = function, arguments, cwd or self.out, environment, self.top
        child = _FORKS.Process(target=_as_child, args=job)
        child.start()
        child.join(900)
        child.kill()
        out, err = ((self.top / name).read_text("utf-8") for name in ("stdout", "stderr"))
        assert child.exitcode == 0, out + err
        return out

    def command(self, *arguments, cwd=None):
        return self.call(_command, self.name, *map(str, arguments), cwd=cwd)

    def solved(self):
        """The released notebook, with the reference pasted over its first cell of code."""
        notebook = json.loads((self.released / self.notebook).read_bytes())
        code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        stubs = [cell for cell in code if "NotImplementedError" in "".join(cell["source"])]
        for cell in stubs:
            cell["source"] = ""
        stubs[0]["source"] = self.week.reference.read_text("utf-8")
        return json.dumps(notebook)


class Nbgrader(Tool):
    name = "nbgrader"

    def release(self):
        self.released = self.out / "release" / self.week.name
        self.command("generate_assignment", self.week.name)

    def grade(self, notebooks):
        """For each student, the points by cell. None waits for a marker."""
        for student, text in notebooks.items():
            folder = self.out / "submitted" / student / self.week.name
            folder.mkdir(parents=True)
            (folder / self.notebook).write_text(text, "utf-8")
        self.command("autograde", self.week.name, "--Execute.timeout=300")
        query = """
            select student_id, base_cell.name, auto_score from grade
            join base_cell on base_cell.id = cell_id
            join submitted_notebook on submitted_notebook.id = grade.notebook_id
            join submitted_assignment on submitted_assignment.id = submitted_notebook.assignment_id
        """
        scores = {student: {} for student in notebooks}
        with closing(sqlite3.connect(self.out / "gradebook.db")) as gradebook:
            for student, cell, score in gradebook.execute(query):
                scores[student][cell.replace("-", ".")] = score
        return scores

    def mark(self, answers):
        return json.loads(self.call(_mark_in_nbgrader, self.notebook, answers, cwd=self.source))


class Otter(Tool):
    name = "otter"

    def release(self):
        """`otter assign` fails unless the master's own solutions get full marks."""
        self.command("assign", self.notebook, "dist")
        self.released = self.out / "dist" / "student"
        [self.archive] = (self.out / "dist" / "autograder").glob("*.zip")
        with zipfile.ZipFile(self.archive) as archive:
            archive.extractall(self.top / "unzipped")

    def grade(self, notebooks):
        scores = {}
        for student, text in notebooks.items():
            folder = self.top / student
            folder.mkdir()
            (folder / self.notebook).write_text(text, "utf-8")
            self.command("run", "-a", self.archive, self.notebook, cwd=folder)
            tests = json.loads((folder / "results.json").read_bytes())["tests"]
            scores[student] = {
                test["name"].replace("-", "."): test["score"] for test in tests if "score" in test
            }
        return scores

    def check(self, text):
        folder = shutil.copytree(self.released, self.top / "at home", dirs_exist_ok=True)
        (folder / self.notebook).write_text(text, "utf-8")
        return self.command("check", self.notebook, cwd=folder)

    def mark(self, answers):
        files = self.top / "unzipped" / "files"
        return json.loads(self.call(_mark_in_otter, answers, cwd=files))
