"""What is right in plain Python, or in Jupyter, is right here.

AUTOGRADER_MESSY=2000 tries that many submissions, and AUTOGRADER_MESSY=2000:4000 those seeds.
"""

import json
import os
import subprocess
import sys

import habits
import pytest
from desk import StudentFolder
from messy import ANYWHERE, messy, one_habit_each
from submissions import grade_class, write_class
from support import REPOSITORY, autograder

OUTSIDE_TRUTH = REPOSITORY / "tests/helpers/outside_truth.py"
SEEDS = range(*map(int, os.environ.get("AUTOGRADER_MESSY", "64").split(":")))
CLASS = {f"s{seed}": messy(seed) for seed in SEEDS}
ALONE = one_habit_each()

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="each submission runs in a fork")


@pytest.fixture(scope="module")
def course(module_course):
    settings = module_course / "course.yaml"
    settings.write_text(settings.read_text().replace("cpu_seconds: 0.5", "cpu_seconds: 2"))
    write_class(module_course.parent / "messy", {name: one.files for name, one in CLASS.items()})
    return module_course


def faults_in(how, course, place):
    command = [sys.executable, OUTSIDE_TRUTH, how, course.parent / "messy", place]
    settings = {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1", "IPYTHONDIR": course.parent}
    return json.loads(
        subprocess.check_output(command, env=os.environ | settings, stdin=subprocess.DEVNULL)
    )


def assert_none(faults):
    shown = (f"{name} {(CLASS | ALONE)[name].habits}:\n{fault}" for name, fault in faults.items())
    assert not faults, f"{len(faults)} went wrong\n" + "\n".join(shown)


def test_the_usual_seeds_try_every_habit():
    tried = {habit for seed in range(64) for habit in messy(seed).habits}
    assert tried >= {*ANYWHERE, *habits.IN_A_SCRIPT, *habits.IN_A_NOTEBOOK, *habits.DEFINITIONS}


def test_each_is_right_in_plain_python_or_ipython(course):
    assert_none(faults_in("python", course, course))


def test_grade_gives_each_full_marks(course):
    work = {name: one.files for name, one in (CLASS | ALONE).items()}
    cards = grade_class(course, work, "--jobs", 1, timeout=300 + 2 * len(work))
    assert cards.keys() == work.keys()
    lost = {name: card for name, card in cards.items() if card["score"] != card["max_score"]}
    assert_none(
        {n: [*c["notes"], *(e["feedback"] for e in c["exercises"])] for n, c in lost.items()}
    )


def test_check_passes_each(course, tmp_path):
    autograder("release", 1, "--out", tmp_path, "--jobs", 1, cwd=course)
    desk = StudentFolder(tmp_path / "workspace").unpack(tmp_path / "week01_basics.zip")
    assert_none(faults_in("check", course, desk.root))
