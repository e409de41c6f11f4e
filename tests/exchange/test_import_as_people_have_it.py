"""Assignments in the forms that real courses keep them in."""

import pytest
from imported import KERNEL, answer, bring, cell, check, grade, graded, new_course, save, scores

from autograder.course import load_course
from autograder.errors import InputError
from autograder.files import write_files

pytest.importorskip("nbgrader")
pytest.importorskip("otter")


def test_an_untidy_nbgrader_source(tmp_path, monkeypatch):
    hidden = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
    stub = "# YOUR CODE HERE\nrate = 0.5\n# raise NotImplementedError()"
    cells = [
        cell("import os, sheets\n%run set_up.py"),
        graded("rate", stub, solution=True, checksum="0" * 32),
        check("checksum", "assert rate == 0.5"),
        answer("total", "total = int(open(os.path.join('..', '..', 'shared', 'n.txt')).read())"),
        check("above", hidden.format("assert total == int(open('../key.txt').read())")),
        cell("import sys\nsys.path.append('./code')\nsys.path.insert(0, os.path.abspath('..'))"),
        answer("size", "import near, far\nsize = TWO * near.ONE * far.ONE"),
        check("own_module", "from aid import is_even\nassert is_even(size)"),
        answer("sheet", "sheet = sheets.Sheet(x=[1], y=[2])"),
        check("wrapper", "assert list(sheet.columns) == ['x', 'y']"),
    ]
    source = save(tmp_path / "old/source/hw/hw.ipynb", cells).parent
    files = {
        "site/aid.py": b"",
        "old/shared/n.txt": b"12",
        "old/shared/marks.csv": b"private",
        "old/source/far.py": b"ONE = 1",
        "old/source/answers.py": b"",
        "old/source/hw/code/near.py": b"ONE = 1",
        "old/source/key.txt": b"12",
        "old/source/hw/aid.py": b"def is_even(n): return n % 2 == 0",
        "old/source/hw/set_up.py": b"TWO = 2",
        "old/source/hw/sheets.py": b"import pandas\nclass Sheet:\n"
        b"    def __init__(self, **data): self.columns = pandas.DataFrame(data).columns",
    }
    write_files(tmp_path, files)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    course = new_course(tmp_path / "course")
    said = bring(course, source, "1")
    assert "forgeable" not in said and "../key.txt was copied into the week, for the tests" in said
    assert {path.name for path in course.glob("assignments/**/*.txt")} == {"n.txt"}
    assert not [*course.rglob("marks.csv"), *course.rglob("answers.py")]
    save(tmp_path / "class/ada/hw.ipynb", cells)
    save(tmp_path / "class/eve/hw.ipynb", [cell("total = int(open('../key.txt').read())")])
    cards = grade(course, tmp_path / "class")
    assert (cards["ada"]["score"], cards["eve"]["score"]) == (4, 0)
    assert "read ../../shared" not in (course / "out/report.html").read_text()


def test_a_file_that_the_solution_reads_and_then_writes_is_kept(tmp_path):
    code = "text = open('in.txt').read()\nopen('in.txt', 'w').write(text)"
    source = save(tmp_path / "hw/hw.ipynb", [answer("a", code), check("t", "assert text")]).parent
    (source / "in.txt").write_text("data")
    course = new_course(tmp_path / "course")
    assert "both reads and writes in.txt" in bring(course, source, "1")
    assert (course / "assignments/week01/in.txt").exists()


def test_a_master_whose_output_has_several_lines(tmp_path):
    shown = cell("print(*rows, sep='\\n')", output=["1\n", "2\n"])
    solution, end = cell("rows = [1, 2] # SOLUTION"), "# END "
    raw = [cell(f"# BEGIN {name}", "raw") for name in ("QUESTION\nname: q1", "SOLUTION", "TESTS")]
    ends = [cell(end + name, "raw") for name in ("SOLUTION", "TESTS", "QUESTION")]
    cells = [*raw[:2], solution, ends[0], raw[2], shown, *ends[1:]]
    course = new_course(tmp_path / "course")
    assert not bring(course, save(tmp_path / "old/hw.ipynb", cells), "1")
    assert "        1\n        2\n" in (course / "tests/hidden/week01/test_week01.py").read_text()


def released(path, body, hidden=False):
    def tests(name, code):
        cases = [{"code": code, "hidden": hidden, "locked": False}]
        return {"name": name, "points": 1, "suites": [{"cases": cases, "type": "doctest"}]}

    both = {
        "q1": tests("q1", ">>> double(4)\n8"),
        "q2": tests("q2", ">>> open('saved.txt').read()\n'8'"),
    }
    cells = [
        cell("import otter, yaml\ngrader = otter.Notebook()\nopen('given.txt').read()"),
        cell(f"def double(x):\n    {body}\nprint(double(4), end='', file=open('saved.txt', 'w'))"),
        cell('grader.check("q1")'),
    ]
    return save(path, cells, KERNEL | {"otter": {"OK_FORMAT": True, "tests": both}})


def test_a_released_otter_notebook_with_no_solution(tmp_path):
    course, source = new_course(tmp_path / "course"), released(tmp_path / "old/hw.ipynb", "...")
    write_files(source.parent, {"given.txt": b"", "other.txt": b""})
    said = bring(course, source, "1")
    assert "q2 (it uses `saved.txt`)" in said and "q1 (" not in said
    usual = {"numpy", "pandas", "matplotlib", "scipy", "sklearn", "seaborn", "jinja2"}
    assert set(load_course(course).weeks[0].libraries) - usual == {"yaml"}
    assert [path.name for path in course.glob("assignments/*/*.txt")] == ["given.txt"]
    released(tmp_path / "class/ada/hw.ipynb", "return 2 * x")
    released(tmp_path / "class/bo/hw.ipynb", "return x")
    cards = grade(course, tmp_path / "class")
    assert (scores(cards["ada"]), cards["bo"]["score"]) == ({"q1": 1, "q2": 1}, 0)
    with pytest.raises(InputError, match="holds hidden tests"):
        bring(course, released(tmp_path / "staff/hw.ipynb", "...", hidden=True), "2")
