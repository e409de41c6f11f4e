"""The server's grades: the same as `grade` gives, and seen only as staff released them."""

import shutil
from datetime import timedelta

from classroom import ESSAYS, FOUR, SIX, TEN, Classroom, answer, rows
from served import day, send

from autograder.gradebook.stamps import now
from autograder.server.student_view import StudentView

RANDOM = '''
@exercise("double", points=2)
def test_any(compare, rng):
    """Any number."""
    compare(int(rng.integers(10**9)))
'''
SUITE = "tests/hidden/week01_sums/test_week01_sums.py"
WEEK = "/staff/weeks/week01"


def seen(served, student, week="week01"):
    with served.site.service.reading() as book:
        return StudentView(served.site, book, book.person(student)).week(week).grade


def test_the_server_and_grade_agree_on_a_class(served, tmp_path, monkeypatch):
    served.configure("section_due: {Evening: +1 day}", due=-4)
    other = Classroom(
        shutil.copytree(served.root, tmp_path / "other", ignore=lambda *_: [".autograder"])
    )
    due, work = served.week().due, {}
    # Ada is on time, and Bao two days late. So is Cy, but Cy's section has a day more.
    for student, code, hours in [
        ("ada", FOUR, -9),
        ("ada", SIX, -1),
        ("bao", TEN, 30),
        ("cy", TEN, 30),
    ]:
        at = (due + timedelta(hours=hours)).astimezone(now().tzinfo)
        with monkeypatch.context() as patch:
            patch.setattr("autograder.server.student_view.now", lambda at=at: at)
            served.client(student).hand_in(code)
        work[student] = code, f"{at:%Y-%m-%d %H:%M}"
    served.release()
    other("grade", 1, other.timed("in", **work), "--roster", other.root / "roster.csv", "--jobs", 1)
    assert other.scores() == {"ada": 6, "bao": 9, "cy": 10}
    assert {student: seen(served, student).score for student in work} == other.scores()
    served.ta("grade", 1, "--jobs", 1)  # while the server runs, on its gradebook
    for student in work:
        assert served.ta.card(student) | {"receipt": ""} == other.card(student)


def test_what_practice_shows_cannot_be_hard_coded(served):
    suite = served.root / "tests/hidden/week01_sums/test_week01_sums.py"
    suite.write_text(suite.read_text().replace('"double", points=4', '"square", points=2') + RANDOM)
    ada = served.client("ada")
    failure = next(e for e in ada.hand_in(SIX)["scorecard"]["exercises"] if e["name"] == "double")
    cheat = ada.hand_in(answer(double=failure["failure"]["expected"]))
    assert cheat["scorecard"]["score"] == 10
    served.configure(due=-0.001)
    served.release()
    assert seen(served, "ada") is None  # their own deadline, with its grace, has not passed
    served.configure(week1=f"release: {day(-9)}", due=-1)
    assert seen(served, "ada").shown.card.exercises[1].score == 0


def test_nothing_of_a_grade_shows_before_its_release(served):
    ada, bao = served.client("ada"), served.client("bao")
    upload = ada.hand_in(ESSAYS[0], week=2)["id"]
    bao.hand_in(ESSAYS[2], week=2)
    served.settle(2)
    served.ta.book("mark", 2, "ada", "why", 3.25, "--comment", "CANARY comment")
    served.ta.edit("course.yaml", f"essay\n    due: {served.week(2).due:%Y-%m-%d %H:%M}", "essay")

    def everything():
        return " ".join(
            map(
                ada.text,
                ("/", "/weeks/week02", "/weeks/week02?attempt=1", f"/api/submissions/{upload}"),
            )
        )

    assert "CANARY" not in everything() and "3.25" not in everything()
    assert "Practice" in ada.text("/") and "Term so far" not in ada.text("/")
    served.release(2)
    assert "CANARY comment" in everything() and "13.25 / 15" in ada.text("/")
    assert "Term so far88.33%" in ada.text("/")
    assert "Your grade is not ready" in bao.text("/weeks/week02")  # nobody has marked it
    assert "Your grade: 0 / 15" in served.client("cy").text("/weeks/week02")
    assert "Grades have been released" in ada.upload(ESSAYS[1], week=2).json["error"]
    served.client("instructor").post("/staff/weeks/week02/withdraw")
    assert "CANARY" not in everything() and "3.25" not in everything()


def test_a_released_grade_moves_only_when_staff_say_so(served, no_waiting_for_quiet):
    ta, suite = served.client("ta"), SUITE

    def exported():
        served.ta.book("export", 1)
        path = served.ta.out() / "grades.csv"
        assert ta.get("/staff/weeks/week01/report/scores.csv").data == path.read_bytes()
        return {r["student"]: r["score"] or r["status"] for r in rows(path) if r["student"] != "cy"}

    served.client("ada").hand_in(SIX)
    served.client("bao").hand_in(answer(double="abs(2 * x)", square="0"))
    served.ta.edit("course.yaml", "percent_per_day: 10", "percent_per_day: 0")
    served.ta.edit("course.yaml", f"Sums\n    due: {served.week().due:%Y-%m-%d %H:%M}", "Sums")
    served.site.reload()
    served.release()
    served.ta.edit(suite, "points=6", "points=7")
    served.settle()
    assert seen(served, "ada").score == 6
    assert "apply the regrade" in served.ta("grade", 1, "--jobs", 1)
    assert (served.ta.scores()["ada"], seen(served, "ada").score) == (7, 6)
    assert "Every grade would be out of 11 instead of 10" in ta.text("/staff/weeks/week01/grades")
    assert "out of 11" in ta.text("/staff")
    assert exported() == {"ada": "stale", "bao": "stale"}
    assert "stale" in served.ta.book("term")
    served.ta.edit(suite, "points=7", "points=6")  # the edit is taken back
    served.settle()
    assert exported() == {"ada": "6.0", "bao": "4.0"}
    served.ta.edit(suite, "compare(5)\n\n\n@", "compare(-5)\n\n\n@")
    served.ta("grade", 1, "--jobs", 1)
    assert exported() == {"ada": "6.0", "bao": "stale"}
    served.ta.edit(suite, "points=6", "points=7")
    served.release()
    assert exported()["ada"] == "7.0"
    assert seen(served, "ada").score == 7
    served.ta.book("override", 1, "ada", 8, "--reason", "Effort")
    assert seen(served, "ada").score == 8


def test_points_that_staff_gave_do_not_cap_a_regrade(served, no_waiting_for_quiet):
    ta, instructor = served.client("ta"), served.client("instructor")
    students = "ada", "bao", "cy"
    served.configure(due=-0.5)  # late, which a free day pays for
    for student in students:
        served.client(student).upload(answer(double="6", square="x * x"))
    served.release()
    for ticket, (student, points) in enumerate((("ada", 1), ("bao", 0)), 1):
        send(served.client(student), "/weeks/week01/requests", exercise="double", text="Why?")
        send(ta, f"/staff/requests/{ticket}/reply", text="So.", points=points)
    served.ta.book("override", 1, "cy", 2, "--exercise", "double", "--reason", "Near")
    served.ta.book("override", 1, "cy", 1, "--exercise", "square", "--reason", "Copied")

    def grades():
        return [seen(served, student).score for student in students]

    assert grades() == [7, 6, 3]
    served.ta.edit(SUITE, "    compare(5)\n\n\n@", "\n\n@")
    served.settle()
    assert "3 grades would move" in ta.text(f"{WEEK}/grades")
    served.release()
    assert grades() == [10, 10, 5]
    assert "the tests now give more" in served.client("ada").text("/weeks/week01")
    assert "Ask for a regrade" in served.client("cy").text("/weeks/week01")
    assert "<option>double" not in served.client("cy").get("/weeks/week01").text
    send(instructor, f"{WEEK}/regrade/withdraw")
    assert grades() == [7, 6, 3]

    served.settle()
    send(instructor, f"{WEEK}/withdraw")  # with no release, the latest tests are in use
    served.settle()
    assert "ada@example.edu,10" in ta.get(f"{WEEK}/report/scores.csv").text

    served.release()
    decide, extend = f"{WEEK}/decisions", {"what": "extend", "student": "ada", "days": 3}
    assert "hard-code" in send(ta, decide, 422, **extend)
    assert "--reopen" in served.ta.book("extend", 1, "ada", "--days", 3, expect=2)
    send(ta, decide, what="extend", student="ada", time=day(-0.25))  # it only forgives lateness
    assert served.client("ada").upload(TEN).status_code == 403
    send(ta, decide, **extend, reopen="on")
    served.ta.book("extend", 1, "ada", "--days", 4)  # it is open already
    assert served.client("ada").upload(TEN).status_code == 201
