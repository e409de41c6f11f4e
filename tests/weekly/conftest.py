import pytest
from browser import chromium, visit  # noqa: F401
from support import SAMPLE_COURSE, autograder
from weekly.desk import Desk


@pytest.fixture(scope="session")
def kits(tmp_path_factory):
    """Where the sample course's week was released to."""
    out = tmp_path_factory.mktemp("kits")
    autograder("release", 1, "--out", out, "--jobs", 1, cwd=SAMPLE_COURSE)
    return out


@pytest.fixture
def desk(kits, tmp_path):
    return Desk(tmp_path / "my workspace").unpack(kits / "week01_basics.zip")
