"""Assignments built by the real `otter assign` give the scores that the real Otter gives."""

import os
import shutil
import zipfile

import pytest
from imported import bring, cell, cells_of, filled_in, grade, new_course, save, scores
from support import autograder

pytest.importorskip("otter")
pytestmark = pytest.mark.filterwarnings("ignore:The inplace keyword")  # in Otter's own code

#: Each question: settings, solution, a wrong answer, and tests as (header, code, output, function).
QUESTIONS = {
    "q1": (
        "points: 3",
        "def double(x):\n    return 2 * x # SOLUTION",
        "def double(x):\n    return 2 * abs(x)",
        [
            ("", "double(2)", "4", "(double):\n    assert double(2) == 4"),
            ("points: 0.5", "double(0) == 0", "True", "(env):\n    assert env['double'](0) == 0"),
            (
                "hidden: true\nfailure_message: Try a negative number.",
                "double(-31337)",
                "-62674",
                "(double):\n    assert double(-31337) == -62674",
            ),
        ],
    ),
    "q2": (
        "points: 2\nall_or_nothing: true",
        "result = pd.read_csv('heights.csv').height.cumsum() # SOLUTION",
        "result = pd.read_csv('heights.csv').height",
        [
            ("", "result.shape", "(3,)", "(result):\n    assert result.shape == (3,)"),
            (
                "hidden: true",
                "print(result.tolist() == pd.read_csv('sums.csv').sums.tolist())",
                "True",
                "(result, pd):\n    assert [*result] == [*pd.read_csv('sums.csv').sums]",
            ),
        ],
    ),
    # The name `result` is used again, so each question must be tested at its own place.
    "q3": (
        "",
        "result = round(np.random.rand(), 3) # SOLUTION",
        "result = 0.375",
        [("", "result", "0.375", "(result):\n    assert result == 0.375")],
    ),
    "q4": (
        "points: 2",
        "def shout(words):\n    words.append('!') # SOLUTION\n    print(*words) # SOLUTION",
        "def shout(words):\n    print(*words, '!')",
        [
            ("", "shout(['hi'])", "hi !", "(shout):\n    assert shout(['hi']) is None"),
            (
                "hidden: true",
                "words = []\nprint(shout(words), words)",
                "!\nNone ['!']",
                "(shout):\n    words = []\n    shout(words)\n    assert words == ['!']",
            ),
        ],
    ),
    "q5": (
        "",
        "size = 3 # SOLUTION",
        "size = np.int64(3)",
        [("", "size > 2", "True", "(size):\n    assert size > 2")],
    ),
}


def master(folder, ok_format):
    config = f"""
        # ASSIGNMENT CONFIG
        name: hw
        files: [heights.csv]
        autograder_files: [sums.csv]
        generate: {{seed: 42}}
        export_cell: false
        tests: {{ok_format: {ok_format}, files: {not ok_format}}}
    """
    cells = [cell(config, "raw"), cell("import numpy as np\nimport pandas as pd")]

    def block(name, inside, settings=""):
        return [cell(f"# BEGIN {name}\n{settings}", "raw"), *inside, cell(f"# END {name}", "raw")]

    for name, (settings, solution, _, tests) in QUESTIONS.items():
        checks = []
        for number, (header, code, output, function) in enumerate(tests):
            header = header and f'""" # BEGIN TEST CONFIG\n{header}\n""" # END TEST CONFIG\n'
            body = code if ok_format else f"def test_{number}{function}"
            checks.append(cell(header + body, output=output if ok_format else None))
        inside = block("SOLUTION", [cell(f"# {name}\n{solution}")]) + block("TESTS", checks)
        cells += block("QUESTION", inside, f"name: {name}\n{settings}")
    essay = [cell("Why?", "markdown"), *block("SOLUTION", [cell("Because.", "markdown")])]
    cells += block("QUESTION", essay, "name: why\nmanual: true\npoints: 4")
    save(folder / "hw.ipynb", cells)
    (folder / "heights.csv").write_text("height\n1\n2\n3\n")
    (folder / "sums.csv").write_text("sums\n1\n3\n6\n")
    return folder / "hw.ipynb"


@pytest.fixture(scope="module", params=[True, False], ids=["ok format", "exception format"])
def built(request, tmp_path_factory):
    """A folder with the master, `otter assign`'s output and a class; and Otter's scores."""
    from otter.api import grade_submission
    from otter.assign import main as assign

    folder = tmp_path_factory.mktemp("otter")
    master(folder, request.param)
    assign(str(folder / "hw.ipynb"), str(folder / "dist"), no_run_tests=True, no_pdfs=True)
    handout = cells_of(folder / "dist/student/hw.ipynb")
    (folder / "class").mkdir()
    for student, column in (("right", 1), ("wrong", 2)):
        answers = {f"# {name}": parts[column] for name, parts in QUESTIONS.items()}
        answers["_Type your answer here, replacing this text._"] = f"I am {student}."
        metadata = {"otter": {"assignment_name": "hw"}}
        notebook = save(folder / student / "hw.ipynb", filled_in(handout, answers), metadata)
        with zipfile.ZipFile(folder / "class" / f"{student}.zip", "w") as archive:
            archive.write(notebook, "hw.ipynb")
            archive.writestr("__zip_filename__", "hw_2027_01_09T23_41_07_120455.zip")
    [tests] = folder.glob("dist/autograder/*.zip")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.environ["PATH"])  # Otter adds to it
        real = grade_submission(str(folder / "class/wrong.zip"), str(tests), quiet=True).results
    return folder, request.param, real


def same_as_otter(cards, built):
    _, ok_format, real = built
    theirs = {name: test.score for name, test in real.items()}
    # Otter's doctest takes np.True_ for a wrong answer.
    assert theirs == {"q1": 1.75, "q2": 0, "q3": 1, "q4": 1, "q5": 0 if ok_format else 1}
    assert scores(cards["wrong"]) == theirs | {"q5": 1}
    assert scores(cards["right"]) == {name: test.possible for name, test in real.items()}
    assert {cards["right"]["exercises"][name]["status"] for name in real} == {"passed"}


def test_a_master_notebook_scores_as_in_otter(built, tmp_path):
    folder, course = built[0], new_course(tmp_path)
    said = bring(course, folder / "hw.ipynb", "week01_hw")
    assert "cannot be run" not in said, said
    assert "(q3) is graded, but is not in test_public.py" in said  # it needs the secret seed
    cards = grade(course, folder / "class")
    same_as_otter(cards, built)
    why = cards["wrong"]["exercises"]["why"]
    assert (why["status"], why["max_score"], why["answer"]) == ("needs_marking", 4, "I am wrong.")
    assert "Try a negative number." in cards["wrong"]["exercises"]["q1"]["feedback"]
    handed_out = "".join(p.read_text() for p in course.glob("assignments/**/*.*"))
    for secret in ("31337", "62674", "sums", "Because.", "2 * x"):
        assert secret not in cards["wrong"]["text"] + handed_out


def test_a_bare_zip_or_the_test_files_do_too(built, tmp_path):
    """The OK format comes as a zip with nothing beside it, and the other as files."""
    (folder, ok_format, _), course = built, new_course(tmp_path / "course")
    source = folder / "dist/autograder/tests"
    if ok_format:
        source = tmp_path / "autograder.zip"
        shutil.copy(next(folder.glob("dist/autograder/*.zip")), source)
    said = bring(course, source, "week01_hw")
    assert ("No solution was found" in said) == ok_format
    assert "All is well" in autograder("verify", "--seeds", "1", "--jobs", "1", cwd=course)
    same_as_otter(grade(course, folder / "class"), built)
    assert bool([*course.glob("assignments/*/sums.csv")]) == ("are secret" in said) == ok_format
    assert not any(b"31337" in path.read_bytes() for path in course.glob("assignments/**/*.*"))


def test_no_test_file_is_passed_over_in_silence(tmp_path):
    course, tests = new_course(tmp_path / "course"), tmp_path / "hw/tests"
    tests.mkdir(parents=True)
    code = """OK_FORMAT = False
from otter.test_files import test_case
name = "q1"
@test_case(points=2)
def test_x(x):
    assert x == 1
"""
    (tests / "q1.py").write_text(code, "utf-8-sig")  # as Notepad saves it
    (tests / "q2.py").write_text(code.partition("\n")[2])
    assert "q2.py was left out" in bring(course, tests, "1")
    assert (
        '@exercise("q1", points=2)' in (course / "tests/hidden/week01/test_week01.py").read_text()
    )
