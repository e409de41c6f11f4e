import os
import shutil
import sysconfig
from pathlib import Path

import pytest
from browser import chromium, visit  # noqa: F401
from classroom import ESSAYS, FOUR, SIX, TEN, Classroom
from desk import StudentFolder
from hypothesis import settings
from lms_downloads import ZONE
from support import SAMPLE_COURSE, autograder

from autograder.course import Week
from autograder.intake import Refused, collect

collect_ignore = ["sample_course"]

# nbgrader and Jupyter look for programs on the path, and the environment may not be activated.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def copy_of_sample(folder):
    leftovers = shutil.ignore_patterns(".autograder", "grades")
    return shutil.copytree(SAMPLE_COURSE, folder / "course", ignore=leftovers)


@pytest.fixture
def course(tmp_path):
    """A copy of the sample course: mse (3 points), entropy (3) and information_gain (4)."""
    return copy_of_sample(tmp_path)


@pytest.fixture(scope="module")
def module_course(tmp_path_factory):
    """The same, for a class that is graded once and read by many tests."""
    return copy_of_sample(tmp_path_factory.mktemp("module"))


@pytest.fixture
def fresh(tmp_path):
    """A course that has graded nothing."""
    return Classroom(tmp_path / "course").create()


@pytest.fixture(scope="session")
def _warmed(tmp_path_factory):
    ta = Classroom(tmp_path_factory.mktemp("warmed") / "course").create()
    for week, answers in ((1, [TEN, SIX, FOUR]), (2, ESSAYS)):
        source = ta.folder("usual", week, **{f"s{n}": code for n, code in enumerate(answers)})
        ta("grade", week, source, "--jobs", 1)
        ta.book("undo", week)
        shutil.rmtree(source)
    shutil.rmtree(ta.root / "grades")
    return ta.root


@pytest.fixture
def ta(_warmed, tmp_path):
    """A course with no students whose gradebook has met the usual answers, which saves time."""
    return Classroom(shutil.copytree(_warmed, tmp_path / "course"))


@pytest.fixture(scope="session")
def kits(tmp_path_factory):
    """Where the sample course's week was released to."""
    out = tmp_path_factory.mktemp("kits")
    autograder("release", 1, "--out", out, "--jobs", 1, cwd=SAMPLE_COURSE)
    return out


@pytest.fixture
def desk(kits, tmp_path):
    return StudentFolder(tmp_path / "my workspace").unpack(kits / "week01_basics.zip")


@pytest.fixture
def week():
    return Week("", "week01_mse", "Mean squared error", [])


@pytest.fixture
def take(week):
    """Collect a source and read it: `.work` maps each id to its files, or to why it was refused."""

    def take(source, roster=None, number=1, **options):
        this = week if number == 1 else Week("", f"week{number:02}_later", "Later", [])
        with collect(Path(source), this, ZONE, roster, **options) as intake:
            intake.work, intake.of, intake.submissions = {}, {}, list(intake.submissions)
            for submission in intake.submissions:
                try:
                    files = submission.read()
                except Refused as refusal:
                    files = str(refusal)
                for person in submission.people:
                    assert person.id not in intake.work
                    intake.work[person.id], intake.of[person.id] = files, submission
        intake.people = [person for s in intake.submissions for person in s.people]
        return intake

    return take
