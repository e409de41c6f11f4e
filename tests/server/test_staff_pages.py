"""What the staff's pages do, at their edges. test_staff_week.py has the usual path."""

import io
import re
import threading
from datetime import timedelta

import lms_downloads as lms
import pytest
from classroom import ESSAYS, SIX, TEN, answer
from served import day, send

from autograder.formats.people import Person, Roster
from autograder.gradebook.stamps import now
from autograder.server.areas.hints import run_examples
from autograder.server.areas.releasing import release_on_time
from autograder.server.office import glance, kept

WEEK = "/staff/weeks/week01"
SUITE = "tests/hidden/week01_sums/test_week01_sums.py"
RANDOM = '''
@exercise("square", points=1)
def test_any(compare, rng):
    """Any number."""
    compare(int(rng.integers(9, 99)))
'''

pytestmark = pytest.mark.usefixtures("no_waiting_for_quiet")


def hidden(client, path):
    """The hidden fields of the page's last form."""
    form = client.get(path).text.rpartition("<form")[2]
    return dict(re.findall(r'type="hidden" name="(?!csrf)(\w+)" value="([^"]*)"', form))


def sent(path):
    return io.BytesIO(path.read_bytes()), path.name


def test_a_hint_reaches_one_wrong_answer_under_either_seed_and_after_an_edit(served):
    served.ta.write(SUITE, (served.root / SUITE).read_text() + RANDOM)
    ada, bao, cy, ta = map(served.client, ("ada", "bao", "cy", "ta"))
    ada.hand_in(answer(square="x ** 3"))
    served.settle()
    about = hidden(ta, f"{WEEK}/hints")
    send(ta, f"{WEEK}/hints", text="A cube.", **about)
    clash = send(served.client("instructor"), f"{WEEK}/hints", 409, text="Mine.", **about)
    assert "Kit Ash has just written" in clash
    assert "A cube." in ada.text("/weeks/week01")
    assert "A cube." in str(bao.hand_in(answer(square="x * x * x")))
    assert "A cube." not in str(cy.hand_in(answer(square="x ** 4")))

    ada.hand_in(TEN)  # so the example no longer counts
    served.ta.edit(SUITE, "compare(5)\n\n@", "compare(6)\n\n@")
    cy.hand_in(answer(square="pow(x, 3)"))
    run_examples(served.site)
    assert "A cube." in cy.text("/weeks/week01")
    served.settle()
    served.ta.book("report", 1)
    assert "A cube." in served.ta.card("cy")["exercises"][1]["hint"]
    assert served.ta.scores() == {"ada": 11, "bao": 4, "cy": 4}
    send(ta, f"{WEEK}/hints", take_back=1, was="A cube.", **about)
    assert "A cube." not in cy.text("/weeks/week01")


def test_in_a_rush_practice_stands_in_and_a_mistake_is_still_one_group(served, monkeypatch):
    served.ta.write(SUITE, (served.root / SUITE).read_text() + RANDOM)
    served.client("bao").hand_in(answer(square="x ** 3"))
    served.settle()
    monkeypatch.setattr("autograder.server.grading._QUIET_SECONDS", 1e6)
    ada, ta = served.client("ada"), served.client("ta")
    ada.hand_in(answer(square="x * x * x"))
    assert "Mean 4. 0 with full marks. Being graded: 1" in ta.text(WEEK)
    assert "Give it to 2 students" in ta.text(f"{WEEK}/hints")
    ada.hand_in(ESSAYS[0], week=2)
    assert "to mark" not in ta.text("/staff")  # the marking page would not have it yet
    send(ta, f"{WEEK}/hints", text="A cube.", **hidden(ta, f"{WEEK}/hints"))
    assert "A cube." in ada.text("/weeks/week01")
    assert "A cube." in ta.text(f"{WEEK}/students/bao/released")


def test_two_crashes_of_one_type_are_not_one_wrong_answer(served):
    for student, code in (("ada", "len(x)"), ("bao", "len(x) + 0"), ("cy", "x + 'a'")):
        served.client(student).hand_in(answer(square=code))
    served.settle()
    text = served.client("ta").text(f"{WEEK}/hints")
    assert "Give it to 2 students" in text and "Give it to 1 student" in text


def test_a_planned_release_waits_for_its_time_and_for_work(served, monkeypatch):
    instructor, ada = served.client("instructor"), served.client("ada")
    served.configure(due=-1)
    assert "has passed" in send(instructor, f"{WEEK}/plan/release", 422, time=day(-1))
    send(instructor, f"{WEEK}/plan/release", time=day(1))
    later = now() + timedelta(days=2)

    def seen_at(moment):
        with monkeypatch.context() as patch:
            patch.setattr("autograder.server.releases.now", lambda: moment)
            release_on_time(served.site)
        return "Your grade" in ada.text("/weeks/week01").replace("Your grade comes", "")

    assert not seen_at(later)  # or the whole class would get 0
    ada.hand_in(SIX)
    served.settle()
    assert not seen_at(now())
    send(instructor, f"{WEEK}/withdraw")
    assert not seen_at(later)
    send(instructor, f"{WEEK}/plan/release", time=day(1))
    with monkeypatch.context() as patch:  # grading can finish before `verify` has its verdict
        patch.setattr(served.site.kits, "problem", lambda week: "The reference fails.")
        assert "The reference fails." in send(instructor, f"{WEEK}/release", 422)
        assert not seen_at(later)
    assert seen_at(later) and "By Robin Oak" in instructor.text(f"{WEEK}/grades")

    served.ta.edit(SUITE, "points=6", "points=7")
    served.release()
    assert "7 / 11" in ada.text("/")
    version = served.site.service.version(served.week())
    send(instructor, f"{WEEK}/regrade/withdraw", version=version)
    send(instructor, f"{WEEK}/regrade/withdraw", 422, version=version)
    assert "6 / 10" in ada.text("/")


def test_a_release_lists_what_it_holds_back_and_a_preview_shows_nobody_else(served):
    ada, ta = served.client("ada"), served.client("ta")
    ada.hand_in(ESSAYS[0], week=2)
    served.settle(2)
    text = ta.text("/staff/weeks/week02/grades")
    assert re.search("Held back: 1 .*To mark: 1 .*Ada Quill.*handed in, so 02", text)
    preview = "/staff/weeks/week02/students/ada/released"
    assert "Your grade is not ready" in ta.text(preview)
    served.ta.book("mark", 2, "ada", "why", 3.25)
    assert "13.25 / 15" in ta.text(preview)
    assert "13.25" not in ta.text(preview.replace("released", "now")) + ada.text("/weeks/week02")


def test_a_request_has_a_window_and_one_answer_which_can_be_taken_back(served, monkeypatch):
    ada, bao, ta, instructor = map(served.client, ("ada", "bao", "ta", "instructor"))
    ask, plea = "/weeks/week01/requests", {"exercise": "double", "text": "Please."}
    ada.hand_in(SIX)
    served.configure(due=-1)
    served.ta.book("submitted", 1, "ada", day(-2))
    send(ada, ask, 422, **plea)  # nothing is released
    served.release()
    served.ta.book("override", 1, "ada", 1, "--exercise", "double", "--reason", "Close")
    with monkeypatch.context() as patch:
        patch.setattr("autograder.server.student_view.now", lambda: now() + timedelta(days=7.1))
        send(ada, ask, 422, **plea)
    send(ada, ask, 422, exercise="square", text="It has full marks.")
    send(ada, ask, 422, exercise="double", text="long " * 500)
    send(ada, ask, **plea)
    send(ada, ask, 422, **plea)
    send(bao, f"{ask}/1/cancel", 404)
    send(ada, f"{ask}/1/cancel")
    send(ada, ask, **plea)
    assert "Please." not in bao.text("/weeks/week01")

    send(ta, "/staff/requests/2/reply", 422, text="Yes.", points="5")
    send(ta, "/staff/requests/2/reply", text="CANARY yes.", points="3")
    assert "Kit Ash has just answered" in send(
        instructor, "/staff/requests/2/reply", 409, text="No"
    )
    assert "9 / 10" in ada.text("/") and "Request answered" in ada.text("/")
    assert "Kit Ash" in served.ta.book("history", "ada")
    send(ta, "/staff/requests/2/reopen")
    assert "7 / 10" in ada.text("/") and "CANARY yes" not in ada.text("/weeks/week01")
    assert "taken back by Kit Ash" in ta.text("/staff/requests/2")
    served.ta.book("override", 1, "ada", 2, "--reason", "All of it")
    assert "would change nothing" in send(ta, "/staff/requests/2/reply", 422, text="Y", points="4")


def test_moodles_files_go_in_and_out_and_a_ta_cannot_change_the_roster(served, tmp_path):
    people, ta, instructor = lms.make_class(3), served.client("ta"), served.client("instructor")
    work = [lms.Upload(people[0], {"week01.py": SIX.encode()})]
    work.append(lms.Upload(people[1], {"week01.py": TEN.encode()}, draft=True))
    served.configure(due=30)
    download = lms.download("moodle", work, tmp_path / "ML-Week 1-7.zip")
    sheet = lms.worksheet(people, work, tmp_path / "Grades.csv", maximum=10)
    send(ta, f"{WEEK}/lms", 403, download=sent(download), roster=sent(sheet))
    refusal = send(ta, f"{WEEK}/lms", 422, download=(io.BytesIO(b"PK\3\4 cut"), "../cut.zip"))
    assert "cut.zip" in refusal and "incoming" not in refusal
    send(instructor, f"{WEEK}/lms", download=sent(download), roster=sent(sheet))
    [undo] = re.findall(r'action="([^"]*/undo)"', ta.get(f"{WEEK}/lms").text)
    send(ta, undo, 403)
    send(instructor, undo)
    assert "Robin Oak undid: ML-Week 1-7.zip" in ta.text(f"{WEEK}/history")
    assert "Ada Quill" in served.client("ada").text("/")

    send(instructor, "/staff/people/roster", roster=sent(lms.roster(people, tmp_path / "r.csv")))
    send(ta, f"{WEEK}/lms", download=sent(download), times=sent(sheet))
    served.settle()
    assert "Draft: 1 student" in ta.text("/staff")
    send(ta, f"{WEEK}/lms/grades", export=sent(sheet))
    assert "Held back 1: draft" in ta.text(f"{WEEK}/lms")
    served.ta.book("export", 1, sheet, "--out", tmp_path / "command.csv")
    assert ta.get(f"{WEEK}/lms/made/grades").data == (tmp_path / "command.csv").read_bytes()
    assert not (served.site.course.state / "incoming").exists()


def test_a_class_may_be_larger_than_one_upload_and_stray_work_finds_its_owner(served):
    ta, instructor = served.client("ta"), served.client("instructor")
    download = lms.zipped({"ada/week01.py": TEN, "whoever/week01.py": SIX})
    padding = io.BytesIO(bytes(26 << 20)), "padding"
    send(ta, f"{WEEK}/lms", download=(io.BytesIO(download), "all.zip"), padding=padding)
    served.settle()
    assert "1 submission matched nobody" in ta.text("/staff")
    assert "Held back: 2" in instructor.text(f"{WEEK}/grades")
    served.configure(due=-1)
    served.release()
    assert "Your grade is not ready" in served.client("cy").text("/weeks/week01")
    send(ta, f"{WEEK}/students/whoever/assign", owner="Cy Birch")
    assert "6 / 10" in ta.text(f"{WEEK}/students/cy") and "nobody" not in ta.text("/staff")
    assert "Your grade: 0 / 10" in served.client("bao").text("/weeks/week01")


def test_staff_and_the_roster_change_and_change_back(served):
    instructor, ta, cy = map(served.client, ("instructor", "ta", "cy"))
    staff, roster = "/staff/people/staff", "/staff/people/roster"
    send(instructor, staff, 422, name=" Robin  Oak", what="remove")
    send(instructor, staff, 422, name="Kit Ash", what="add")
    send(instructor, staff, name="Kit Ash", what="role", role="instructor")
    assert "Kit Ash is now an instructor" in ta.text("/staff/people")
    send(instructor, staff, name="Kit Ash", what="remove")
    assert ta.get("/staff").status_code == 401
    send(instructor, f"{roster}/add", 422, id="new", email="CY@example.edu")
    send(instructor, f"{roster}/add", id="dee", name="Dee Fenn", section="Evening")
    send(instructor, f"{roster}/cy/drop")
    assert cy.get("/").status_code == 401
    with served.site.service.reading() as book:
        assert book.enrolled() == ["ada", "bao", "dee"] and book.person("ada").group == "Reds"
        number, run = list(book.runs("").items())[-1]
    send(instructor, f"{roster}/runs/{number}/undo")
    assert run.author == "Robin Oak" and cy.get("/").status_code == 200


def test_any_id_finds_a_student_and_any_key_has_a_page(served):
    keys = ["..", "a/b", "50%~2F", "?x#y", "明 ü", "<b>"]
    people = [Person(key, f"Zoë {'abcdef'[n]}x", {"sis": f"00{n}"}) for n, key in enumerate(keys)]
    served.site.service.enrol(Roster(people))
    ta = served.client("ta")
    assert "6 students for" in ta.text("/staff/students?q=zoe")
    for number, person in enumerate(people):
        for more in ("", "&week=week01", "&week=week01&moment=now"):
            assert person.name in ta.text(f"/staff/students?q=00{number}{more}")
    assert "Not on the roster" in ta.text("/staff/students?q=ada@example.edu")


@pytest.mark.parametrize(
    "fields",
    [
        {"what": "extend"},
        {"what": "extend", "days": "0"},
        {"what": "extend", "days": "1.5"},
        {"what": "extend", "days": "nan"},
        {"what": "extend", "time": "soon"},
        {"what": "override", "points": "two", "reason": "A word"},
        {"what": "withdraw excusal"},
        {"what": "excuse", "student": ["ada", "nobody"]},
    ],
)
def test_a_bad_decision_is_refused_whole_and_names_no_option(module_served, fields):
    refusal = send(
        module_served.client("ta"), f"{WEEK}/decisions", 422, **{"student": "ada"} | fields
    )
    assert "--" not in refusal and "gradebook history" not in refusal
    with module_served.site.service.reading() as book:
        assert not book.decisions("week01")


def test_a_large_class_is_added_up_behind_the_page(served, monkeypatch):
    go, sum_up = threading.Event(), glance._sum_up
    monkeypatch.setattr(kept, "SMALL_CLASS", 0)
    monkeypatch.setattr(glance, "_sum_up", lambda *week: go.wait(60) and sum_up(*week))
    ta = served.client("ta")
    for tab in ("", "/students", "/hints", "/grades", "/similar", "/lms"):
        assert "data-refresh" in ta.get(WEEK + tab).text
    assert "Adding up the class" in ta.text(WEEK)

    def when_done():
        go.set()
        for thread in threading.enumerate():
            if "_behind" in thread.name:
                thread.join(60)
        go.clear()
        return ta.text(WEEK)

    assert "Silent3" in when_done()
    send(ta, f"{WEEK}/decisions", what="excuse", student="ada")
    assert "Silent3" in ta.text(WEEK) and "Silent2" in when_done()


@pytest.mark.parametrize(
    ("scores", "stuck"),
    [([4, 4, 4], False), ([4, 4, 4, 4], True), ([6, 2, 3, 4], True), ([4, 4, 4, 5], False)],
)
def test_stuck_is_three_attempts_with_no_progress(scores, stuck):
    assert glance.is_stuck(scores) == stuck
