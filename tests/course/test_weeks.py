"""Every week of the real course passes `verify`, and its experiment runs."""

import os
import shutil
import subprocess
import sys

import pytest
from support import REPOSITORY, autograder

from autograder.course import load_course

WEEKS = {week.id: week for week in load_course(REPOSITORY).weeks}


@pytest.mark.parametrize("week", WEEKS)
def test_the_week_verifies(week):
    assert "All is well" in autograder("verify", week, "--seeds", 1, "--jobs", 1)


@pytest.mark.parametrize("week", WEEKS.values(), ids=WEEKS)
def test_the_experiment_draws_its_picture(week, tmp_path):
    for file in (week.reference, week.assignment / "experiment.py", *week.assignment.glob("*.csv")):
        shutil.copy(file, tmp_path)
    environment = {**os.environ, "MPLBACKEND": "agg"}
    subprocess.run([sys.executable, "experiment.py"], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "experiment.png").read_bytes().startswith(b"\x89PNG")


def test_moving_the_terms_start_moves_every_date(tmp_path):
    for folder in ("assignments", "solutions", "tests"):
        (tmp_path / folder).symlink_to(REPOSITORY / folder)
    start = load_course(REPOSITORY).settings.term_start
    text = (REPOSITORY / "course.yaml").read_text()
    (tmp_path / "course.yaml").write_text(text.replace(str(start), "2031-09-17"))
    shift = (moved := load_course(tmp_path)).settings.term_start - start
    for old, new in zip(WEEKS.values(), moved.weeks, strict=True):
        assert (new.release - old.release, new.due - old.due) == (shift, shift)
