import ast
from types import SimpleNamespace

import nbformat
import pytest
from desk import RIGHT, SUM_HINT, SUMMED, run_in_a_kernel, with_mse
from msgspec.structs import replace
from support import REPOSITORY

from autograder.child.loader.prepare import prepare
from autograder.course import load_course
from autograder.errors import InputError
from autograder.kit.notebook import notebook
from autograder.marking.variants import functions
from autograder.student import course_server, live
from autograder.workspace.layout import Assignment, find_assignments

CHECK = "import autograder; autograder.check()"
WARNING = "passes here, but would fail when graded"


def test_live_definitions_are_checked_with_no_file(desk):
    (desk.week / "tools.py").write_text(RIGHT.partition("def entropy")[0])
    story = {
        CHECK: "Run the cell that defines it",
        f"{SUMMED}\n{CHECK}": SUM_HINT,
        with_mse("print('noise'); return y_true[9]") + CHECK: "return y_true[9]",
        with_mse("for _ in range(10**9): pass") + CHECK: "processor time",
        f"{RIGHT}\n{CHECK}": "Every public test passes",
        "get_ipython().user_ns['POWER'] = 2": "",
        with_mse("return np.mean((y_true - y_pred) ** POWER)") + CHECK: WARNING,
        f"POWER = 2\n{CHECK}": "Every public test passes",
        f"SIZE = 1\nfrom tools import mse\n{CHECK}": "Every public test passes",
        f"open('week01.py', 'w').write({RIGHT!r})\nfrom week01 import *\n{CHECK}": "test passes",
        "print('print' in globals())": "False",
    }
    cells = [nbformat.v4.new_code_cell(source) for source in story]
    shown = run_in_a_kernel(nbformat.v4.new_notebook(cells=cells), desk.week)
    for wanted, text in zip(story.values(), shown, strict=True):
        assert wanted in text
        assert (WARNING in text) == (wanted == WARNING)
        assert "noise\n" not in text
    assert not desk.notebook.exists()


def test_a_data_file_needs_no_cell_before_it_is_handed_in(desk, monkeypatch):
    [(week, kit)] = find_assignments(desk.root)
    contest = Assignment(replace(week, hand_in=["guess.csv"]), replace(kit, exercises=["guess"]))
    (desk.week / "guess.csv").write_text("id,label")
    monkeypatch.chdir(desk.week)
    sent = {}
    login = SimpleNamespace(token="secret", hand_in=lambda week, files: sent.update(files))
    monkeypatch.setattr(course_server, "saved_login", lambda workspace: login)
    live._submit(contest, {}, ["x = 1"])
    assert sent["guess.csv"] == b"id,label"


def test_an_experiment_runs_in_the_notebook_or_is_refused(course, monkeypatch, capsys):
    week = load_course(course).week("1")
    experiment = week.assignment / "experiment.py"
    experiment.write_text("import os\nprint('table.csv' in os.listdir(os.path.dirname(__file__)))")
    monkeypatch.chdir(week.assignment)
    exec(nbformat.reads(notebook(week).decode(), 4).cells[-1].source, {})
    assert capsys.readouterr().out == "True\n"
    experiment.write_text("from math import *")
    with pytest.raises(InputError, match=r"import \* only allowed"):
        notebook(week)


@pytest.mark.parametrize("week", load_course(REPOSITORY).weeks, ids=lambda week: week.id)
def test_a_notebook_holds_the_whole_stub_and_nothing_that_could_replace_an_answer(week):
    content = notebook(week)
    document = nbformat.reads(content.decode(), 4)
    nbformat.validate(document)
    code = ast.parse("\n".join(c.source for c in document.cells if c.cell_type == "code"))
    stub = ast.parse(week.stub.read_text())
    ours = ["set_up_the_checker", "run_the_experiment"]
    assert [ast.dump(f) for f in functions(code) if f.name not in ours] == [
        ast.dump(f) for f in functions(stub)
    ]
    assert f"from {week.id} import" not in ast.unparse(code)
    names = [node.name for node in stub.body if hasattr(node, "name")]
    uses = prepare({"week.ipynb": content}, week.id, names).uses
    assert not {*ours, "autograder", "matplotlib"} & {
        name for used in uses.values() for name in used
    }
