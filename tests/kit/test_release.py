import json
import re
import shutil
import textwrap

import pytest
from desk import RIGHT, SUMMED, unpacked
from support import REPOSITORY, autograder, run_pytest

from autograder.cli import staff
from autograder.course import load_course
from autograder.errors import InputError
from autograder.files import zipped
from autograder.kit import start
from autograder.kit.contents import sources
from autograder.kit.handout import handout_html
from autograder.kit.leaks import leaks
from autograder.marking.recording import Recording

REAL = load_course(REPOSITORY)
WEEK = "assignments/week01_basics"
ENTROPY = RIGHT[RIGHT.index("def entropy") : RIGHT.index("def information_gain")]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_release_repeats_from_another_place(course, kits, tmp_path):
    (course / WEEK / "__pycache__").mkdir(exist_ok=True)
    (course / WEEK / "__pycache__" / "week01.pyc").write_text(RIGHT)
    out = shutil.copytree(kits, tmp_path / "out")
    autograder("release", 1, "--out", out, "--jobs", 1, cwd=course, env={"PYTHONHASHSEED": "7"})
    archive = (out / "week01_basics.zip").read_bytes()
    assert archive == (kits / "week01_basics.zip").read_bytes()
    folder = out / "week01_basics"
    found = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
    assert {name: path.read_bytes() for name, path in found.items()} == unpacked(archive)


def test_no_secret_travels(kits):
    files = unpacked((kits / "week01_basics.zip").read_bytes())
    [wheel] = [data for name, data in files.items() if name.endswith(".whl")]
    recording = Recording.from_bytes(files[f"{WEEK}/.kit/recording.bin"]).unpacked()
    assert b"Which base" in recording
    for data in (*files.values(), *unpacked(wheel).values(), recording):
        assert b"CANARY" not in data
        assert b"log2(shares)" not in data
    assert not [name for name in unpacked(wheel) if "starter" in name]


def test_a_kit_answers_every_staff_command():
    listed = re.findall(r"(?m)^  (\w+)  ", autograder("--help").partition("Commands:")[2])
    assert {*listed} - {*staff.NAMES.split()} == {"check", "login", "submit"}


def test_a_week_of_whole_notebooks_has_no_kit(course):
    (course / WEEK / "hw1.ipynb").write_text('{"cells": []}')
    edit(course / "course.yaml", "    title: Basics", "    notebooks: [hw1.ipynb]")
    for command in (["release", 1], ["check", 1], ["demo"]):
        assert "hand out the files in" in autograder(*command, cwd=course, expect=2)


def test_refusals(course, kits, tmp_path):
    def refused(expect, *more, out=tmp_path / "out"):
        output = autograder(
            "release", 1, "--out", out, "--jobs", 1, *more, cwd=course, expect=expect
        )
        assert not (tmp_path / "out").exists()
        return output

    assert "course's own files" in refused(2, out=course / "assignments")
    used = shutil.copytree(kits, tmp_path / "used")
    (used / "week01_basics" / WEEK / "week01.py").write_text(RIGHT)
    assert "someone's work" in refused(2, out=used)
    (used / "week01_basics.zip").write_bytes(zipped({"ada/week01.py": RIGHT.encode()}))
    assert "is not a kit that `release` built" in refused(2, out=used)
    edit(course / "course.yaml", "2020", "2999")
    assert "--early" in refused(2)
    (course / WEEK / "notes.txt").write_text(ENTROPY)
    assert "notes.txt holds the code of entropy (solutions/" in refused(1, "--early")
    (course / WEEK / "notes.txt").unlink()
    edit(course / "solutions/week01_basics/mistakes.py", "np.sum((y_true", "np.mean((y_true")
    assert "does not pass `verify`" in refused(1, "--early")


@pytest.mark.parametrize(
    ("name", "content", "secret"),
    [
        ("week01.py", ENTROPY, "entropy"),
        ("week01.py", textwrap.indent(ENTROPY, "# "), "entropy"),
        ("figure.py", ENTROPY.replace("shares", "p").replace("labels", "ys"), "entropy"),
        ("README.md", "Try `return np.mean( (y_true-y_pred)**2 )`.", "mse"),
        ("a.ipynb", json.dumps({"cells": [{"source": ENTROPY.splitlines(True)}]}), "entropy"),
        ("old.txt", ENTROPY.replace("\n", "\r\n").encode("utf-16"), "entropy"),
        ("data.zip", zipped({"x.py": ENTROPY.encode()}), "entropy"),
        ("test_public.py", "tests/hidden/week01_basics/test_week01.py", "test_floats"),
        ("wrong.py", "solutions/week01_basics/mistakes.py", "unweighted"),
        ("course.yaml", "course.yaml", "seed"),
        ("across_two_pieces.csv", "7, " * 199_985 + ENTROPY, "entropy"),
    ],
    ids=range(11),
)
def test_a_planted_secret_is_found(course, name, content, secret):
    if isinstance(content, str):
        content = (course / content).read_bytes() if " " not in content else content.encode()
    loaded = load_course(course)
    assert any(secret in line for line in leaks(loaded, loaded.week("1"), {name: content}))


def test_only_what_the_stub_writes_out_is_given(course):
    method = "    def predict(self, X):\n        {}\n"
    given = "class Model:\n    def __init__(self, w):\n        self.w = np.array(w) * 1.0\n"
    solved = given + method.format("return np.sign(X @ self.w + 1)")
    (course / WEEK / "week01.py").write_text(given + method.format("raise NotImplementedError"))
    (course / "solutions/week01_basics/week01.py").write_text(solved)
    edit(course / "tests/hidden/week01_basics/test_week01.py", '"entropy"', '"Model"')
    loaded = load_course(course)
    [found] = leaks(loaded, loaded.week("1"), {"figure.py": solved.encode()})
    assert "the code of predict" in found


@pytest.mark.parametrize("week", REAL.weeks, ids=lambda week: week.id)
def test_the_real_weeks_leak_nothing(week):
    files = sources(REAL, week) | {"planted.py": week.reference.read_bytes()}
    assert {line.split()[0] for line in leaks(REAL, week, files)} == {"planted.py"}
    page = handout_html(week, "A course")
    assert "$" not in page
    assert 'src="data:image/png' in page


def test_a_handout_needs_no_network(visit, tmp_path):
    (tmp_path / "handout.html").write_text(handout_html(REAL.week("1"), "A course"), "utf-8")
    page = visit(tmp_path / "handout.html", width=380)
    assert page.evaluate("document.querySelector('img').naturalWidth") > 100
    above, below = (part.bounding_box()["y"] for part in page.locator("mfrac > *").all()[:2])
    assert above < below
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


@pytest.mark.parametrize("line", ["![A plot](lost.png)", r"So $\farc{1}{2}$."])
def test_a_faulty_handout_is_reported_by_line(course, line):
    (course / WEEK / "README.md").write_text(f"# Title\n\n{line}\n")
    with pytest.raises(InputError, match=r"README\.md, line 3"):
        handout_html(load_course(course).week("1"), "")


def test_start_takes_a_kit_that_was_unpacked_but_never_a_workspace(desk, kits, monkeypatch):
    monkeypatch.setattr(start, "HERE", desk.root.with_name("other"))
    start.unpack(str(kits / "week01_basics"))
    assert (start.HERE / WEEK / ".kit/week01.py").exists()
    desk.script.write_text(RIGHT)
    for workspace in (desk.root, shutil.make_archive(desk.root, "zip", desk.root)):
        with pytest.raises(SystemExit, match="someone's workspace"):
            start.unpack(str(workspace))
    assert not (start.HERE / WEEK / "week01.py").exists()


def test_later_and_corrected_weeks_keep_a_students_work(desk, course, tmp_path):
    desk("check", expect=1)
    desk.script.write_text(SUMMED)
    edit(course / WEEK / "week01.py", "In bits.", "In bits, not nats.")
    autograder("new", "week02_next", cwd=course)
    for week in ("week01_basics", "week02_next"):
        autograder("release", week, "--out", tmp_path, "--jobs", 1, cwd=course)
        desk.unpack(tmp_path / f"{week}.zip")
    assert "has been corrected" in desk("check", 1, expect=1)
    assert desk.script.read_text() == SUMMED
    assert '+    """In bits, not nats."""' in (desk.week / "CORRECTIONS.txt").read_text()
    assert "not nats" in desk.notebook.read_text()  # it was untouched, so it is replaced
    assert "2 failed, 2 passed" in run_pytest(desk.root)
