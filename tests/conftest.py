import shutil

import pytest
from hypothesis import settings
from support import SAMPLE_COURSE

collect_ignore = ["sample_course"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def course(tmp_path):
    """A copy of the sample course: mse (3 points), entropy (3) and information_gain (4)."""
    return shutil.copytree(SAMPLE_COURSE, tmp_path / "course")


@pytest.fixture(scope="module")
def module_course(tmp_path_factory):
    """The same, for a class that is graded once and read by many tests."""
    return shutil.copytree(SAMPLE_COURSE, tmp_path_factory.mktemp("module") / "course")
