import shutil

import pytest
from grading.classroom import ESSAYS, FOUR, SIX, TEN, Classroom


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
