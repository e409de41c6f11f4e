import os
import shutil
import sysconfig

import pytest
from hypothesis import settings
from support import SAMPLE_COURSE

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
