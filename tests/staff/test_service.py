"""The service from many threads, beside other processes, and beside a long `grade`."""

import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, timezone

import pytest
from classroom import FOUR, SIX, TEN, answer
from lms_downloads import Student, Upload, moodle_download

from autograder.course import load_course
from autograder.errors import InputError
from autograder.formats.people import Person, Roster
from autograder.gradebook.marks import plain_card
from autograder.reports.writer import ClassWriter
from autograder.staff import service as service_module
from autograder.staff.grade import grade
from autograder.staff.service import Service

ON_TIME, LATE = (datetime(2027, 1, day, 12, tzinfo=timezone.utc) for day in (18, 20))
#: Hands in a wrong answer of its own for each student that it is given, and prints their cards.
OTHER_PROCESS = """
import sys
from autograder.course import load_course
from autograder.staff.service import Service
with Service(load_course(), jobs=1) as service:
    week = service.course.weeks[0]
    for student in sys.argv[2:]:
        code = sys.argv[1].replace("WHO", student).encode()
        service.run(week, service.submit(week, student, {"week01.py": code}).work)
        print(service.scorecard(week, student).card.exercises[0].failure.actual)
"""


def files(code):
    return {"week01.py": code.encode()}


@pytest.fixture
def service(ta):
    with Service(load_course(ta.root), jobs=1) as service:
        service.enrol(Roster([Person("ada", group="G"), Person("bo", group="G"), Person("cy")]))
        yield service


@pytest.fixture
def week(service):
    return service.course.weeks[0]


def test_sixteen_threads_and_a_second_process_each_get_their_own_result(ta):
    ours, theirs = list(map(str, range(100, 132))), list(map(str, range(200, 208)))
    code = answer(double="WHO")
    with Service(load_course(ta.root), jobs=2) as service:
        week = service.course.weeks[0]
        service.enrol(Roster([Person(student) for student in ours + theirs]))

        def hand_in(student):
            attempt = service.submit(week, student, files(code.replace("WHO", student)), at=ON_TIME)
            service.decide(week, "Kit", lambda desk: desk.extend([student], 1, None, student))
            result = service.run(week, attempt.work)
            mark = service.scorecard(week, student)
            assert (mark.score, mark.attempt, len(mark.card.adjustments)) == (6, attempt, 1)
            assert mark.card.exercises == result.exercises
            return result.exercises[0].failure.actual

        command = [sys.executable, "-c", OTHER_PROCESS, code, *theirs]
        with (
            subprocess.Popen(command, cwd=ta.root, stdout=subprocess.PIPE, text=True) as other,
            ThreadPoolExecutor(16) as threads,
        ):
            assert list(threads.map(hand_in, ours)) == ours
            assert other.communicate(timeout=600)[0].split() == theirs
        assert service.pending(week) == []
    assert not ta.out().exists()
    assert "(0 new or changed" in ta("grade", 1)
    assert ta.scores() == dict.fromkeys(ours + theirs, 6)


def test_a_decision_and_an_upload_do_not_wait_for_grade(ta, service, week):
    """Both are made while `grade` is held still, so if either waited it would never return."""
    said = []

    def meanwhile(done, total):
        if done == 1:
            command = [sys.executable, "-m", "autograder", "gradebook", "excuse", "1", "ada"]
            said.append(subprocess.check_output(command, cwd=ta.root, text=True, timeout=300))
            service.submit(week, "cy", files(f"{FOUR}# new"), at=ON_TIME)

    source = ta.folder("in", ada=f"{TEN}# new", bo=f"{SIX}# new")
    grade(service.course, week, source, jobs=1, progress=meanwhile)
    assert "week01 is being graded" in said[0]
    assert ta.scores() == {"ada": None, "bo": 6, "cy": 4}


@pytest.mark.parametrize("step", [(service_module, "receive"), (ClassWriter, "finish")])
def test_nor_for_taking_in_or_for_reports(ta, service, week, step, monkeypatch):
    real = getattr(*step)

    def held_still(*arguments, **options):
        monkeypatch.undo()
        command = [sys.executable, "-m", "autograder", "gradebook", "excuse", "1", "ada"]
        subprocess.check_output(command, cwd=ta.root, timeout=120)
        service.submit(week, "cy", files(FOUR), at=ON_TIME)
        return real(*arguments, **options)

    monkeypatch.setattr(*step, held_still)
    grade(service.course, week, ta.folder("in", ada=TEN, bo=SIX), jobs=1)
    assert ta.scores() == {"ada": None, "bo": 6, "cy": 4}


def test_an_upload_counts_even_if_its_files_were_seen_before(ta, service, week):
    def hands_in(code):
        service.submit(week, "cy", files(code), at=next(hours))
        return service.scorecard(week, "cy").score

    hours = (ON_TIME.replace(hour=hour) for hour in range(24))
    assert hands_in(TEN) == 10
    ta.book("remove", 1, "cy")
    assert [hands_in(TEN), hands_in(SIX)] == [10, 6]
    ta.book("use", 1, "cy", 1)
    assert hands_in(SIX) == 6
    ta("grade", 1, ta.folder("mailed", cy=FOUR))
    assert (ta.scores()["cy"], hands_in(SIX)) == (4, 6)


def test_a_download_does_not_replace_a_later_upload(ta, service, week):
    cy = Student(0, "Cy", "Birch")
    service.enrol(Roster([Person("cy", cy.name)]))
    service.submit(week, "cy", files(TEN), at=ON_TIME)
    saved = ON_TIME.replace(year=2020)
    source = moodle_download([Upload(cy, files(SIX), saved)], ta.root / "in.zip")
    os.utime(source, (saved.timestamp(),) * 2)
    assert "Not used, being older" in ta("grade", 1, source)
    assert ta.scores() == {"cy": 10}


def test_the_same_files_again_reach_a_partner_who_has_joined(service, week):
    service.submit(week, "ada", files(SIX), group=True, at=ON_TIME)
    service.enrol(Roster([Person(key, group="G") for key in ("ada", "bo", "cy")]))
    service.submit(week, "ada", files(SIX), group=True, at=ON_TIME)
    assert service.scorecard(week, "cy").score == 6


def test_a_week_that_is_open_on_the_server_is_not_in_the_term(ta, service, week):
    ta.edit("course.yaml", "2027-01-25", "2999-01-25")
    ta("grade", 1, ta.folder("in", ada=TEN, bo=SIX, cy=FOUR))
    service.submit(service.course.weeks[1], "cy", {"week02.py": TEN.encode()})
    table = ta.book("term")
    assert "week02" not in table and table.splitlines()[1].split() == ["ada", "10", "100", "0"]


def test_a_repeat_is_the_same_attempt_and_no_undo_takes_an_upload_back(ta, service, week):
    first = service.submit(week, "cy", files(TEN), at=ON_TIME)
    assert service.submit(week, "cy", files(TEN), at=LATE) == first
    assert service.scorecard(week, "cy").score == 10
    service.submit(week, "cy", files(SIX), at=ON_TIME.replace(hour=13))
    assert service.submit(week, "cy", files(TEN), at=LATE).upload != first.upload
    assert service.scorecard(week, "cy").score == 8
    assert "nothing to undo" in ta.book("undo", 1, expect=2)
    ta.book("undo", 1, ta.book("runs", 1).splitlines()[1].split()[0])  # the roster
    assert ta.exported() == {"cy": 8}
    with pytest.raises(InputError, match="no student 'nobody'"):
        service.submit(week, "nobody", files(TEN))


def test_an_upload_waits_for_the_disk_and_is_stored_whole_or_not_at_all(service, week):
    with pytest.raises(ZeroDivisionError), service.writing() as book:
        assert book.db.execute("PRAGMA synchronous").fetchone() == (2,)
        service.submit(week, "cy", files(f"{TEN}# new"))
        raise ZeroDivisionError
    with closing(sqlite3.connect(service.path)) as db:
        assert db.execute("SELECT * FROM attempts WHERE NOT undone").fetchall() == []


def test_a_groups_upload_is_its_members_and_late_work_stays_with_the_old_team(service, week):
    upload = service.submit(week, "ada", files(SIX), group=True, at=ON_TIME).upload
    service.enrol(Roster([Person("ada", group="G"), Person("bo"), Person("cy", group="G")]))
    service.submit(week, "bo", files(TEN), group=True, at=LATE)
    assert [service.scorecard(week, key).score for key in ("ada", "bo", "cy")] == [8, 8, None]
    with service.reading() as book:
        assert [attempt.person.id for _, attempt in book.upload(upload)] == ["ada", "bo"]


def test_practice_and_a_mended_suite_move_no_grade_until_it_is_applied(ta, service, week):
    work = service.submit(week, "cy", files(FOUR), at=LATE).work
    assert service.result(week, work, practice=True) is None
    assert service.run(week, work, practice=True) == service.result(week, work, practice=True)
    assert plain_card(Person("cy"), week, service.result(week, work, practice=True)).score == 4
    assert service.seed(practice=True) != service.seed()
    ta.edit("tests/hidden/week01_sums/test_week01_sums.py", "points=4", "points=14")
    assert service.grade_pending(week, apply=False) == 1
    assert service.moves(week) == [("cy", 2, 10)]
    assert service.scorecard(week, "cy").score == 2
    assert service.grade_pending(week) == 0
    assert service.scorecard(week, "cy").score == 10


def test_one_students_scorecard_does_not_read_the_class(ta, service, week):
    def steps():
        count = []
        with service.reading() as book:
            book.db.set_progress_handler(lambda: count.append(1), 1)
            marks = [service.scorecard(week, student) for student in ("ada", "cy")]
            service.decide(week, "Kit", lambda desk: desk.override("ada", 1, "", "Why") and [])
            book.db.set_progress_handler(None, 1)
        assert [(mark.state, mark.score) for mark in marks] == [("graded", 8), ("missing", None)]
        return len(count)

    service.submit(week, "ada", files(TEN), at=LATE)
    alone, others = steps(), [f"s{number}" for number in range(200)]
    service.enrol(Roster(list(map(Person, ["ada", "bo", "cy", *others]))))
    with service.writing():
        for student in others:
            service.submit(week, student, files(TEN), at=LATE)
        service.decide(week, "Kit", lambda desk: desk.extend(others, 1, None, ""))
    assert steps() < alone + 100
