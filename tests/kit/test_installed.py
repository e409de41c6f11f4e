"""The whole week, from real installations. These tests need pip to reach a package index."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import nbformat
import pytest
from desk import run_in_a_kernel
from support import REPOSITORY

PIP = sys.executable, "-m", "pip", "--disable-pip-version-check", "-q"
WRONG = "return np.sum(np.equal(y_true, y_pred))"
FIXED = f"{WRONG} / len(y_true)"
HINT = "You count the right predictions."


def run(*command, cwd=None, expect=0):
    # Compiling every installed module in advance would be half of these tests' time.
    env = {**os.environ, "PIP_NO_COMPILE": "0"}
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == expect, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(autouse=True)
def _only_what_is_installed(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)


def installed(folder, source):
    """The command, in a new environment that borrows the libraries of this one."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(*PIP, "--python", folder / "bin/python", "install", "--no-deps", source)
    [packages] = folder.glob("lib/python*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    home = run(folder / "bin/python", "-c", "import autograder as a; print(a.__file__)", cwd=folder)
    assert home.startswith(str(folder))
    return folder / "bin/autograder"


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    for name in ("autograder", "assignments", "solutions", "tests/hidden"):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(REPOSITORY / name, folder / name, ignore=ignore)
    for name in ("pyproject.toml", "README.md", "course.yaml", ".gitignore"):
        shutil.copy(REPOSITORY / name, folder)
    git = "git", "-c", "user.name=Test", "-c", "user.email=test@example.org"
    for command in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run(*git, *command, cwd=folder)
    return folder


def test_installed_from_a_git_url(clone, tmp_path):
    command = installed(tmp_path / "env", f"git+{clone.as_uri()}")
    output = run(command, "demo", "--students", 12, "--jobs", 1, cwd=tmp_path)
    assert "week00: 12 students graded" in output
    course = tmp_path / "course"
    run(command, "init", course)
    run(command, "release", 0, "--jobs", 1, cwd=course)
    assert (course / "kits/week00_warmup.zip").exists()
    run(command, "grade", 0, tmp_path / "demo/submissions", "--jobs", 1, cwd=course)
    assert len(list(course.glob("grades/week00/scorecards/*.html"))) == 12


def test_the_whole_week_from_a_wheel(clone, tmp_path):
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, clone)
    [wheel] = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert not [name for name in names if re.search(r"week(0[1-9]|1\d)", name)]
    staff = installed(tmp_path / "env", wheel)

    course, inbox, home = tmp_path / "course", tmp_path / "inbox", tmp_path / "a workspace"
    run(staff, "init", course)
    run(staff, "new", "week01_accuracy", cwd=course)
    assert "All is well" in run(staff, "verify", "--seeds", 1, "--jobs", 1, cwd=course)
    run(staff, "release", 1, "--out", "kits", "--jobs", 1, cwd=course)
    kit = course / "kits/week01_accuracy.zip"

    shutil.unpack_archive(kit, home)
    assert "Ready." in run(sys.executable, "-S", "start.py", cwd=home)
    student, python = home / ".venv/bin/autograder", home / ".venv/bin/python"
    assert not list(home.glob(".venv/lib/*/site-packages/pandas"))
    assert "for the course's staff" in run(student, "grade", 1, "--jobs", 2, cwd=home, expect=2)

    def submit(who, *options):
        output = run(student, "submit", 1, "--student", who, *options, cwd=home)
        assert "Every public test passes" in output
        shutil.copy(home / f"week01-{who}.zip", inbox)
        return re.search(r"Receipt: (\S+)", output)[1]

    inbox.mkdir()
    script = home / "assignments/week01_accuracy/week01.py"
    script.write_text(script.read_text().replace("    raise NotImplementedError", f"    {WRONG}"))
    assert HINT in run(student, "check", cwd=home, expect=1)
    script.write_text(script.read_text().replace(WRONG, FIXED))
    assert "1 passed" in run(python, "-m", "pytest", cwd=home)
    receipts = {"script": submit("script")}
    run(python, "start.py", kit, cwd=home)
    assert FIXED in script.read_text()

    # As on Colab: a kernel without the framework, and a folder that holds only the zip.
    notebook = nbformat.read(course / "kits/week01.ipynb", 4)
    [answer] = [c for c in notebook.cells if c.source.startswith("def accuracy")]
    answer.source = answer.source.replace("raise NotImplementedError", WRONG)
    second_try = answer.source.replace(WRONG, FIXED), "autograder.check()"
    notebook.cells += [nbformat.v4.new_code_cell(source) for source in second_try]
    cloud = tmp_path / "cloud"
    cloud.mkdir()
    shutil.copy(kit, cloud)
    run(python, "-m", "pip", "install", "ipykernel")
    run(python, "-m", "pip", "uninstall", "--yes", "ml-course-autograder")
    *_, wrong, _, right = run_in_a_kernel(notebook, cloud, python)
    assert HINT in wrong
    assert "Every public test passes" in right
    assert "would fail when graded" not in right
    nbformat.write(notebook, inbox / "downloaded.ipynb")
    nbformat.write(notebook, script.with_suffix(".ipynb"))
    receipts["notebook"] = submit("notebook", "--file", "week01.ipynb")

    run(staff, "grade", 1, inbox, "--jobs", 1, cwd=course)
    cards = [json.loads(path.read_text()) for path in course.glob("grades/*/scorecards/*.json")]
    assert {card["student"]: card["score"] for card in cards} == dict.fromkeys(
        ("script", "notebook", "downloaded"), 2
    )
    assert receipts.items() <= {card["student"]: card.get("receipt") for card in cards}.items()
