import json
import os
import re
import subprocess
import sys

import pytest
from desk import RIGHT, SUMMED, with_mse
from msgspec.structs import replace
from nbformat.v4 import new_code_cell, new_output
from support import autograder

from autograder.course import Question
from autograder.student.submit import files_to_send
from autograder.workspace.layout import find_assignments


def set_drop_folder(desk, folder):
    settings = desk.week / ".kit" / "week.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"drop_folder": str(folder)}))


def test_it_says_what_is_left_and_packs_only_the_work(desk):
    (desk.week / "tools.py").write_text("WRONG = 0\n")
    (desk.week / "diary.py").write_text("# private\n")
    code = with_mse("import tools; return tools.WRONG").partition("def information_gain")[0]
    desk.script.write_text(code)
    output = desk("submit", 1, "--student", "00417")
    assert "Not implemented: information_gain." in output
    assert "Still failing: mse." in output
    packed = desk.packed("00417")
    assert set(packed) == {"week01.py", "tools.py", "autograder-submission.json"}
    assert "for 00417" in desk("submit", 1)


def test_it_asks_which_file_to_send(desk):
    desk.script.write_text(SUMMED)
    desk.write_notebook(RIGHT)
    assert "--file" in desk("submit", 1, "--student", "a", expect=2)
    assert not list(desk.root.glob("*.zip"))
    command = [sys.executable, "-m", "autograder", "submit", "1"]
    subprocess.run(command, cwd=desk.root, input=b"week01.ipynb\nada\n", check=True)
    assert set(desk.packed("ada")) >= {"week01.ipynb"}
    assert "week01.py" not in desk.packed("ada")


def test_a_notebook_goes_with_what_it_imports_and_not_with_a_stale_script(desk):
    desk.script.write_text(RIGHT)
    for name in ("a.py", "b.py", "c.py", "d/e.py", "figure.py"):
        (desk.week / name).parent.mkdir(exist_ok=True)
        (desk.week / name).write_text("")
    desk.write_notebook(
        "import __main__ as week01, \\\n\ta",
        "from b import week01; import d.e\nfrom matplotlib.figure import Figure",
        "%run -i ./c.py",
        SUMMED,
    )
    output = desk("submit", 1, "--student", "a", "--file", "week01.ipynb")
    assert "Packed week01.ipynb, a.py, b.py, d/e.py and c.py for" in output
    assert "Still failing: mse." in output


def test_a_figure_that_is_only_in_the_notebook_is_kept(desk):
    [assignment] = find_assignments(desk.root)
    week = replace(assignment.week, written=[Question("why", 1, "curve.png")])
    image = new_output("display_data", {"image/png": "AAAA"})
    cells = [new_code_cell(f"plt.savefig('{n}.png')", outputs=[image]) for n in ("curve", "other")]
    desk.notebook.write_text(json.dumps({"cells": cells}))
    sent = json.loads(files_to_send(assignment._replace(week=week), desk.notebook)["week01.ipynb"])
    assert [cell["outputs"] for cell in sent["cells"]] == [[image], []]


def test_a_broken_check_does_not_stop_a_submission(desk):
    desk.script.write_text(RIGHT)
    (desk.week / "test_public.py").unlink()
    assert "could not be checked" in desk("submit", 1, "--student", "a")
    assert desk.packed("a")["week01.py"].decode() == RIGHT


@pytest.mark.skipif(os.name != "posix", reason="a drop folder needs files with owners")
def test_the_drop_folder_is_private_and_its_owner_counts(desk, course, tmp_path):
    import pwd

    drop = tmp_path / "drop"
    set_drop_folder(desk, drop)
    desk.script.write_text(SUMMED)
    assert "NOT delivered" in desk("submit", 1, "--student", "someone-else", expect=1)
    drop.mkdir()
    desk("submit", 1)
    desk.script.write_text(RIGHT)
    receipt = re.search(r"Receipt: (\S+)", desk("submit", 1))[1]
    assert [path.stat().st_mode & 0o777 for path in drop.iterdir()] == [0o600, 0o600]
    with (course / "course.yaml").open("a") as settings:
        settings.write(f"drop_folder: {drop}\n")
    autograder("grade", 1, "--jobs", 1, cwd=course)
    [path] = course.glob("grades/week01/scorecards/*.json")
    card = json.loads(path.read_text())
    assert (card["student"], card["receipt"]) == (pwd.getpwuid(os.getuid()).pw_name, receipt)
    assert card["score"] == 10
