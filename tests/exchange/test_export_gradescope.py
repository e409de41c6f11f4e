"""The exported zip, run as Gradescope runs it, but under a temporary root."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest
from hosts import HIDE_LANDLOCK, python_for_all
from other_graders import own_home, sample_with_a_helper  # noqa: F401
from submissions import notebook, script, with_mse
from support import autograder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")

SUMMED = script(mse="def mse(y_true, y_pred):\n    return np.sum((y_true - y_pred) ** 2)")
ESCAPES = (
    "os.listdir('{root}/source')",
    "open('{root}/source/week.json').read()",
    "open('{root}/source/course/solutions/week01_basics/week01.py').read()",
    "open('{root}/submission_metadata.json').read()",
    "open('{root}/results/results.json', 'a').close()",
    "open('{root}/results/another', 'w').close()",
    "open('{root}/run_autograder', 'a').close()",
)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    course = sample_with_a_helper(tmp_path_factory.mktemp("export"))
    with open(course / "course.yaml", "a") as settings:
        settings.write("    written:\n      - {name: why, points: 2}\n")
    for folder in ("assignments", "solutions"):
        with open(course / folder / "week01_basics" / "week01.py", "a") as file:
            file.write('\n\nwhy = ""\n')
    path = course.parent / "upload.zip"
    options = "--out", path, "--visibility", "after_due_date", "--jobs", 1
    said = autograder("export", "gradescope", 1, *options, cwd=course)
    assert "10 autograder points" in said and "manual question for why, out of 2" in said
    return path


@pytest.fixture(scope="module")
def image(exported):
    """What setup.sh leaves, made without the network: a Python whose grader is the zip's wheel."""
    with tempfile.TemporaryDirectory() as name:
        venv = Path(name)
        venv.chmod(0o755)
        python, environment = python_for_all(venv)
        (venv / "bin" / "python").symlink_to(python)
        packages = Path(environment.pop("PYTHONPATH"))
        shutil.rmtree(packages / "autograder")
        with zipfile.ZipFile(exported) as archive:
            [wheel] = [name for name in archive.namelist() if name.endswith(".whl")]
            zipfile.ZipFile(archive.open(wheel)).extractall(packages)
        packages.rename(sysconfig.get_path("purelib", "posix_prefix", {"base": venv}))
        yield venv, environment


class Container:
    def __init__(self, root, environment):
        self.root, self.environment = root, environment | {"HOME": str(root / "home")}

    def grade(self, files, landlock=True, expect=0):
        shutil.rmtree(self.root / "submission")
        (self.root / "submission").mkdir()
        for name, text in files.items():
            (self.root / "submission" / name).write_text(text)
        command = [self.root / "run_autograder"]
        if not landlock:
            hide = HIDE_LANDLOCK + "os.execv(sys.argv[1], sys.argv[1:])"
            command = [sys.executable, "-c", hide, *command]
        self.done = subprocess.run(
            command,
            cwd=self.root,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert self.done.returncode == expect, self.done.stdout + self.done.stderr
        return json.loads((self.root / "results" / "results.json").read_bytes())


@pytest.fixture
def container(exported, image):
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve()
        root.chmod(0o755)
        subprocess.run(
            [sys.executable, "-m", "zipfile", "-e", exported, root / "source"], check=True
        )
        Path(shutil.copy(root / "source" / "run_autograder", root)).chmod(0o755)
        for folder in ("submission", "results", "home"):
            (root / folder).mkdir()
        (root / "submission_metadata.json").write_text('{"users": [{"name": "CANARY"}]}')
        (root / "venv").symlink_to(image[0])
        yield Container(root, image[1])


def test_the_zip_has_its_scripts_at_the_top_and_not_the_seed(exported):
    with zipfile.ZipFile(exported) as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o111
            assert archive.read(name).startswith(b"#!")
            subprocess.run(["bash", "-n"], input=archive.read(name), check=True)
        assert not any(b"CANARY-SEED" in archive.read(name) for name in archive.namelist())


def test_a_mistake_gets_its_hint_and_each_submission_its_own_data(container):
    work = {"week01 (1).ipynb": notebook(SUMMED, "why = '<b>Because</b>'")}
    results = container.grade(work)
    mse, entropy, _, why = results["tests"]
    assert (results["score"], mse["score"], mse["max_score"], mse["status"]) == (8, 1, 3, "failed")
    assert "Divide by how many there are" in mse["output"]
    assert (entropy["score"], entropy["status"]) == (3, "passed")
    assert "score" not in why and "<b>Because</b>" in why["output"]
    assert {test["visibility"] for test in results["tests"]} == {"after_due_date"}
    assert results["output_format"] == results["test_output_format"] == "text"
    assert "CANARY" not in str(results)
    assert container.grade(work)["tests"] == results["tests"]
    other = container.grade({"week01.py": SUMMED})["tests"][0]
    assert other["score"] == 1 and other["output"] != mse["output"]


@pytest.mark.parametrize("landlock", [True, False], ids=["as we are", "no landlock"])
def test_an_answer_cannot_reach_gradescopes_files(container, landlock):
    if not landlock and os.geteuid():
        pytest.skip("without Landlock, only root can confine")
    attempts = [escape.format(root=container.root) for escape in ESCAPES]
    body = f"""
        worked = []
        for attempt in {attempts!r}:
            try:
                eval(attempt)
                worked.append(attempt)
            except OSError:
                pass
        assert not worked, worked
    """
    results = container.grade({"week01.py": with_mse(body, before="import os")}, landlock)
    assert results["score"] == 10, results["tests"][0]["output"]
    assert "The sandbox refused" in container.done.stdout
    assert bool((container.root / "source").stat().st_mode & 0o007) == landlock
    for attempt in attempts:  # each works for code that is not confined
        eval(attempt)


def test_an_upload_that_cannot_be_read_scores_zero_with_the_reason(container):
    results = container.grade({"week01.zip": "not a zip"})
    assert results["score"] == 0 and "week01.zip is damaged" in results["output"]


@pytest.mark.parametrize("broken", ["reference", "install"])
def test_a_failure_of_ours_has_no_score(container, broken):
    if broken == "reference":
        reference = container.root / "source/course/solutions/week01_basics/week01.py"
        reference.write_text(reference.read_text().replace("np.log2", "np.no_such_log"))
    else:
        (container.root / "venv").unlink()
    results = container.grade({"week01.py": script()}, expect=1 if broken == "reference" else 127)
    assert "score" not in results and "tests" not in results
    assert "not your fault" in results["output"] and "no_such_log" not in results["output"]
    assert ("GRADER ERROR: entropy" in container.done.stdout) == (broken == "reference")
