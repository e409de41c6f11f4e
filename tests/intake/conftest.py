from pathlib import Path

import pytest
from lms_downloads import ZONE

from autograder.course import Week
from autograder.intake import Refused, collect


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
