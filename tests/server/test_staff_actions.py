"""The staff's smaller buttons, and the files that must follow what is done in a browser."""

import io
import re
import zipfile

import lms_downloads as lms
import pytest
from bs4 import BeautifulSoup
from classroom import FOUR, SIX, TEN
from served import day, send

from autograder.errors import GraderError
from autograder.server.office.reports import rewrite_reports

WEEK = "/staff/weeks/week01"
DECIDE = f"{WEEK}/decisions"

pytestmark = pytest.mark.usefixtures("no_waiting_for_quiet")


def test_each_remedy_reaches_the_released_grade_and_can_be_taken_back(served):
    ada, ta, instructor = map(served.client, ("ada", "ta", "instructor"))
    ada.hand_in(SIX)
    ada.hand_in(FOUR)
    served.settle()
    pending, week = served.site.service.pending, served.week()
    send(ta, f"{WEEK}/rerun", student="ada")
    assert pending(week)
    served.configure(due=-1.5)
    served.release()
    send(ta, f"{WEEK}/rerun", student="ada")  # the student has seen that result by now
    assert not pending(week)

    def grade():
        served.settle()
        return re.search(r"Grade: (\S+)|Excused|Extended", ada.text("/"))[0].removeprefix("Grade: ")

    assert grade() == "3"
    for what, kind, fields, then in [
        ("submitted", "time", {"time": day(-2).replace(" ", "T")}, "4"),
        ("excuse", "excusal", {}, "Excused"),
        ("extend", "extension", {"time": day(1).replace(" ", "T"), "reopen": "on"}, "Extended"),
        ("override", "override", {"points": "2,5", "exercise": "square", "reason": "Near"}, "5.5"),
    ]:
        send(ta, DECIDE, student="ada", what=what, **fields)
        assert grade() == then
        send(ta, DECIDE, student="ada", what=f"withdraw {kind}", exercise=fields.get("exercise"))
        assert grade() == "3"
    for what, then in (("use", "5"), ("remove", "0")):
        send(ta, f"{WEEK}/students/ada/{what}", attempt=1)
        assert grade() == then
        send(ta, *re.findall(r'action="([^"]*/undo)"', ta.get(f"{WEEK}/lms").text))
        assert grade() == "3"

    first = re.findall(r'href="([^"]*/files/\w+)"', ta.get(f"{WEEK}/students/ada").text)[-1]
    assert zipfile.ZipFile(io.BytesIO(ta.get(first).data)).read("week01.py") == SIX.encode()
    assert "ada@example.edu,3" in ta.get(f"{WEEK}/report/scores.csv").text

    send(instructor, "/staff/people/roster/ada/drop")
    send(instructor, "/staff/people/roster/add", id="stone", name="Ada Stone")
    send(instructor, "/staff/people/roster/ada/same", other="stone")
    page = send(instructor, "/staff/people/links", 200, student="stone")
    assert ada.get("/").status_code == 401
    ada.get(re.search(r"/join/\w+", page)[0])
    assert "Ada Stone" in ada.text("/") and grade() == "3"


def test_no_file_keeps_a_grade_that_was_changed_in_the_browser(served):
    ta = served.client("ta")
    served.configure(due=-3)
    served.ta.edit(
        "course.yaml", f"essay\n    due: {day(7)[:10]}", f"essay\n    due: {day(-2)[:10]}"
    )
    served.site.reload()
    work = served.ta.timed("in", 2, ada=(TEN, day(-1.5)))
    served.ta("grade", 2, work, "--jobs", 1)
    served.ta.book("override", 2, "ada", 5, "--exercise", "why", "--reason", "Said in class")
    page = "/staff/weeks/week02/lms"
    send(ta, f"{page}/grades")
    assert "ada@example.edu,15" in ta.get(f"{page}/made/grades").text

    served.client("ada").upload(SIX)  # late, so it takes the free day from week 2
    assert ta.get(f"{page}/made/grades").status_code == 404
    assert "changed since" in ta.text(page) and "Download week02" not in ta.text(page)
    rewrite_reports(served.site, at_once=True)
    assert served.ta.scores(2)["ada"] == 13.5
    send(ta, "/staff/weeks/week02/decisions", student="ada", what="override", points=9, reason="So")
    rewrite_reports(served.site, at_once=True)
    assert served.ta.scores(2)["ada"] == served.ta.card("ada", 2)["score"] == 9
    assert not served.ta.out(1).exists()  # nobody has asked for that week's files

    (served.ta.out(2) / "scores.csv").unlink()
    (served.ta.out(2) / "scores.csv").mkdir()
    rewrite_reports(served.site, at_once=True)
    assert not served.site.notices()  # nothing had changed, so nothing was written
    send(ta, "/staff/weeks/week02/decisions", student="ada", what="excuse")
    rewrite_reports(served.site, at_once=True)
    assert "out of date" in ta.text("/staff")


def test_extending_many_does_not_shorten_a_longer_extension(served):
    ta, cy = served.client("ta"), served.client("cy")
    send(ta, DECIDE, what="extend", student="cy", days=7)
    due = cy.get("/api/weeks/week01").json["due"]
    assert "extension of cy" in send(ta, DECIDE, 422, what="extend", student=["ada", "cy"], days=2)
    assert "extension of cy" in served.ta.book("extend", 1, "ada", "cy", "--days", 2, expect=2)
    send(ta, DECIDE, what="extend", student=["ada", "cy"], days=7)
    assert cy.get("/api/weeks/week01").json["due"] == due
    send(ta, DECIDE, what="extend", student="cy", days=2)
    assert cy.get("/api/weeks/week01").json["due"] < due


def test_a_download_that_is_not_used_says_so(served):
    ta = served.client("ta")
    for code in (TEN, " "):
        download = io.BytesIO(lms.zipped({"ada/notes.pdf" if code == " " else "ada/a.py": code}))
        send(ta, f"{WEEK}/lms", download=(download, "all.zip"))
    assert "Not used, being older, too late or empty (1)" in ta.text(f"{WEEK}/lms")
    send(ta, re.findall(r'action="([^"]*/undo)"', ta.get(f"{WEEK}/lms").text)[-1])
    assert "take it in again" in ta.text(f"{WEEK}/lms")


def test_staff_are_told_the_cause_of_a_fault_and_students_are_not(served, monkeypatch):
    def fail(*_, **__):
        raise GraderError("CANARY cause")

    monkeypatch.setattr(served.site.service, "suite", fail)
    monkeypatch.setattr(served.site.service, "submit", fail)
    as_a_script_sends_it = {"none": (io.BytesIO(), "")}
    said = send(served.client("instructor"), f"{WEEK}/release", 500, **as_a_script_sends_it)
    assert "CANARY cause" in said and "not received" not in said
    said = served.client("ada").upload(TEN).text
    assert "CANARY" not in said and "not received" in said


def test_a_fault_in_one_week_does_not_stop_the_others(module_served):
    turns = []
    with pytest.raises(ZeroDivisionError):
        module_served.site.for_sound_weeks(lambda week: turns.append(week.number) or 1 / 0)
    assert turns == [3, 2, 1]


def test_a_new_link_for_staff_keeps_their_role_and_a_misspelt_removal_is_refused(served):
    link = served.ta("invite", "--staff", "robin oak").strip().rpartition("/")[2]
    me = served.client().get("/api/me", headers={"Authorization": f"Bearer {link}"}).json
    assert (me["name"], me["role"]) == ("Robin Oak", "instructor")
    assert served.client().get(f"/join/{served.tokens['instructor']}").status_code == 401
    assert "Kit Ash" in served.ta("invite", "--staff", "Kit", "--revoke", expect=2)
    assert "Ended 1 link" in served.ta("invite", "--staff", "KIT ASH", "--revoke")


def test_a_group_is_warned_when_an_upload_is_late_for_any_of_them(served):
    served.configure(week1="group_work: true")
    ada = served.client("ada")
    ada.upload(SIX)
    served.configure(week1="group_work: true", due=-1.5)
    served.ta.book("extend", 1, "ada", "--days", 5)
    warning = "2 days late for someone in your group"
    assert warning in ada.text("/weeks/week01")
    assert warning in ada.get("/api/weeks/week01").json["late"]
    for told, status in ((0, 409), (2, 303)):
        send(ada, "/weeks/week01", status, file=(io.BytesIO(TEN.encode()), "a.py"), late_days=told)


def test_a_decision_goes_to_the_team_that_handed_in_and_an_excusal_to_one_student(served):
    served.configure(week1="group_work: true")
    ada, ta = served.client("ada"), served.client("ta")
    ada.hand_in(SIX)
    served.settle()
    served.configure(week1="group_work: true", due=-1.5)
    reshuffled = "id,team\nada,Blues\nbao,Greens\ncy,Blues\n"
    served.ta.book("roster", served.ta.write("later.csv", reshuffled))
    page = BeautifulSoup(ta.get(f"{WEEK}/students/ada").text, "html.parser")

    def ticked(what):
        form = page.select_one(f"[name=what][value={what!r}]").parent
        return {box["value"]: box.has_attr("checked") for box in form.select("[type=checkbox]")}

    assert ticked("override") == ticked("extend") == {"bao": True}
    assert ticked("excuse") == {"bao": False}
    send(ta, DECIDE, what="override", student=["ada", "bao"], points=1, reason="A slip")
    page = BeautifulSoup(ta.get(f"{WEEK}/students/ada").text, "html.parser")
    assert ticked("withdraw override") == {"bao": True}
    send(ta, DECIDE, what="withdraw override", student=["ada", "bao"])
    assert served.site.service.scorecard(served.week(), "bao").score == 5  # 6, less a late day
    served.ta.book("extend", 1, "ada", "cy", "--days", 5)
    text = ada.text("/weeks/week01")
    assert "for all of Reds" in text and "2 days late for someone in your group" in text
