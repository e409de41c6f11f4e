"""What the LMS is sent is what the student can see, and it gets there in the end."""

from classroom import ESSAYS, SIX, TEN
from flask import abort, redirect, request
from mock_moodle import ADA, BAO, CY

from autograder.server.lti import scores
from autograder.server.lti.upkeep import upkeep
from autograder.server.releases import release_grades, withdraw_grades
from autograder.server.site import Site


def release(served, number=1):
    """With no deadline, so that the grades show at once."""
    week = served.week(number)
    if week.due:
        served.ta.edit(
            "course.yaml", f"{week.title}\n    due: {week.due:%Y-%m-%d %H:%M}", week.title
        )
        served.site.reload()
    served.settle(number)
    release_grades(served.site.service, served.week(number), "Robin Oak")


def override(served, student, points, week=1):
    served.ta.book("override", week, student, points, "--reason", "Looked again")


def on_scores(answer):
    return lambda: answer() if request.path.endswith("/scores") else None


def test_released_grades_are_sent_and_again_when_they_change(moodle, served):
    moodle.connect("week01")
    served.client("ada").upload(SIX)
    served.client("bao").upload(TEN)
    served.settle()
    moodle.round()
    assert moodle.scores == []
    release(served)
    upkeep(served.site).round()  # a release waits for no timer
    assert moodle.grades() == {ADA: 6, BAO: 10, CY: 0}
    moodle.round()
    assert len(moodle.scores) == 3
    override(served, "ada", 7.5)
    served.ta.book("excuse", 1, "cy", "--reason", "Ill")
    moodle.round()
    assert moodle.grades() == {ADA: 7.5, BAO: 10, CY: None} and len(moodle.scores) == 5
    assert "Ill" not in str(moodle.scores)
    moodle.columns[2] = moodle.columns.pop(1) | {"grades": {}}  # deleted, and linked again
    moodle.round()
    assert moodle.grades(2) == {ADA: 7.5, BAO: 10, CY: None}
    moodle.columns[2]["lineItem"]["scoreMaximum"] = 100
    moodle.round()
    assert moodle.grades(2) == {ADA: 75, BAO: 100, CY: None}


def test_a_held_back_grade_is_never_sent_and_never_erases_one(moodle, served):
    moodle.connect("week02")
    moodle.columns[1]["grades"][BAO] = 12, 0  # entered by hand in the LMS
    served.client("ada").upload(ESSAYS[0], week=2)
    served.client("bao").upload(ESSAYS[2], week=2)
    served.settle(2)
    served.ta.book("mark", 2, "ada", "why", 3)
    release(served, 2)
    moodle.round()
    assert moodle.grades() == {ADA: 13, BAO: 12, CY: 0}  # nobody has marked Bao's
    withdraw_grades(served.site.service, served.week(2), "Robin Oak")
    served.ta.book("mark", 2, "ada", "why", 1)
    moodle.round()
    assert len(moodle.scores) == 2
    assert "still in the LMS: 2" in served.client("ta").text("/staff/lti")
    release(served, 2)
    moodle.round()
    assert moodle.grades() == {ADA: 11, BAO: 12, CY: 0} and len(moodle.scores) == 3


def test_a_grade_that_is_withdrawn_while_others_go_out_stays_in(moodle, served):
    moodle.connect("week01")
    release(served)
    moodle.fault = on_scores(lambda: withdraw_grades(served.site.service, served.week(), "Robin"))
    moodle.round()
    assert len(moodle.scores) == 1


def test_the_queue_outlasts_an_outage_and_a_restart(moodle, served, monkeypatch):
    moodle.connect("week01")
    moodle.round()
    served.client("ada").upload(SIX)
    release(served)
    monkeypatch.setattr(scores, "_FIRST_PAUSE", 0)
    for fault, words in [
        (lambda: abort(503), "has a fault"),
        (lambda: redirect("/login"), "answered with a redirect"),
        (lambda: "Down for maintenance", "could not be read"),
    ]:
        moodle.fault = fault
        moodle.round()
        page = served.client("ta").text("/staff/lti")
        assert (
            "Not delivered: 3" in page
            and "Ada Quillweek016&nbsp;/&nbsp;10" in page
            and words in page
        )
    assert "Some grades have not reached" in served.site.notices()[0]
    moodle.fault = None
    restarted = Site(served.site.course, jobs=1)
    upkeep(restarted).round()
    assert moodle.grades() == {ADA: 6, BAO: 0, CY: 0} and not restarted.notices()
    restarted.close()
    moodle.tokens.clear()  # the LMS has forgotten the token that the first server holds
    override(served, "ada", 7)
    moodle.round()
    assert moodle.grades()[ADA] == 7


def test_a_locked_column_is_left_alone_and_holds_up_no_other(moodle, served):
    moodle.users |= {f"9{n}": (f"New {n}", f"new{n}@example.edu", "student") for n in range(4)}
    moodle.connect("week01", "week02")
    release(served, 2)
    moodle.round()
    release(served, 1)
    override(served, "new3@example.edu", 5, week=2)
    moodle.fault = lambda: abort(500) if "/1/lineitem" in request.path else None
    moodle.round()
    page = served.client("ta").text("/staff/lti")
    assert moodle.grades(2)["93"] == 5 and "Not delivered: 3" in page and "locked column" in page


def test_a_grade_that_may_have_arrived_is_put_right(moodle, served):
    moodle.connect("week01")
    release(served)
    moodle.round()
    for points, fault in [(8, on_scores(lambda: (moodle.take_score(1), abort(504)))), (0, None)]:
        override(served, "ada", points)
        moodle.fault = fault
        moodle.round()
        assert moodle.grades()[ADA] == points


def test_one_refusal_holds_up_nobody_else_and_is_not_hammered(moodle, served):
    moodle.users = {"1": ("Lee Elm", "lee@example.edu", "teacher")} | moodle.users
    moodle.connect("week01")  # Lee has never launched, and so passes for a student
    moodle.columns[1]["grades"][ADA] = 3, 2**40  # changed there later than now
    release(served)
    moodle.round()
    assert moodle.grades() == {ADA: 3, BAO: 0, CY: 0}
    page = served.client("ta").text("/staff/lti")
    assert "only for its students" in page and "a later change" in page
    moodle.launch("1")
    moodle.columns[1]["grades"][ADA] = 3, 0
    with served.site.service.writing() as book:  # however slowly this test runs
        book.db.execute("UPDATE lti_scores SET record = json_replace(record, '$.retry_at', 1e12)")
    moodle.round()
    assert moodle.grades()[ADA] == 3
    served.client("ta").post("/staff/lti/retry")
    moodle.round()
    assert moodle.grades()[ADA] == 0 and "Not delivered" not in served.client("ta").text(
        "/staff/lti"
    )
