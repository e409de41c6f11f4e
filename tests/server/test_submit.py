"""Handing in from a terminal and from a notebook, with the kit that the server gives out."""

import io
import zipfile

import nbformat
from classroom import SIX, TEN
from desk import StudentFolder, run_in_a_kernel
from support import autograder


def workspace(served, tmp_path):
    kit = served.client("ada").get("/weeks/week01/kit.zip").data
    return StudentFolder(tmp_path / "my workspace").unpack(io.BytesIO(kit))


def test_login_then_submit_prints_the_scorecard(served, tmp_path):
    desk, link = workspace(served, tmp_path), served.link("ada")
    week = desk.root / "assignments" / "week01_sums"
    [wheel] = week.glob(".kit/*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "/server/" in name]
    hidden = tmp_path / "no web libraries"
    hidden.mkdir()
    for name in ("flask", "werkzeug", "waitress", "requests"):
        (hidden / f"{name}.py").write_text("raise ImportError")
    zipfile.ZipFile(wheel).extractall(hidden)

    def student(*arguments, expect=0):
        return autograder(*arguments, cwd=desk.root, expect=expect, env={"PYTHONPATH": str(hidden)})

    assert "does not work" in student("login", link + "0", expect=2)
    assert "Signed in to Tiny as Ada Quill" in student("login", link)
    assert (desk.root / ".course-login" / "link").stat().st_mode & 0o077 == 0
    (week / "week01.py").write_text(SIX)
    said = student("submit", 1)
    assert "Practice score: 6 of 10. Next: double" in said and "That adds one." in said
    assert said.partition("Receipt: ")[2][:19] in served.client("ada").text("/weeks/week01")

    served.configure(due=-0.5)
    (week / "week01.py").write_text(TEN)
    said = student("submit", 1, expect=2)
    assert "uses 1 free late day" in said and "NOT handed in" in said
    assert "double from 0 to 4" in student("submit", 1, "--yes")
    served.close()
    assert "NOT handed in" in student("submit", 1, expect=1)


def test_a_link_is_not_sent_as_plain_http_to_another_machine(served, tmp_path, monkeypatch):
    monkeypatch.setattr("http.client.HTTPConnection", None)  # so nothing can be sent
    served.ta.root = workspace(served, tmp_path).root
    assert "plain HTTP" in served.ta("login", "http://ml.example.edu/join/abc", expect=2)
    assert "not a personal link" in served.ta("login", "ml.example.edu", expect=2)


def test_a_notebook_hands_in_the_cells_that_were_run(served, tmp_path):
    desk, link = workspace(served, tmp_path), served.link("ada")
    submit = "import autograder; autograder.submit(1)"
    story = {
        f"def double(x):\n    return x + 1\n{submit}": "run the cells that define square",
        f"def square(x):\n    return x * x\n{submit}": "autograder login",
        f"import getpass; getpass.getpass = lambda prompt: {link!r}\n{submit}": "Signed in",
        submit: "Practice score: 6 of 10",
        f"def double(x):\n    return 2 * x\n{submit}": "Practice score: 10 of 10",
    }
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, story)))
    shown = run_in_a_kernel(notebook, desk.root / "assignments" / "week01_sums")
    for wanted, text in zip(story.values(), shown, strict=True):
        assert wanted in text
    stored = served.client("ada").get("/weeks/week01/attempts/2/files").text
    nbformat.validate(nbformat.reads(stored, 4))
    assert served.tokens["ada"] not in stored
