"""The roster follows the LMS's class list, onto the same people as before."""

from classroom import SIX
from flask import abort, request
from mock_moodle import ADA, BAO, CY, KIT, ROBIN


def roster(served):
    with served.site.service.reading() as book:
        return {person.id: person for person in book.roster().people}


def runs(served):
    with served.site.service.reading() as book:
        return len(book.runs(""))


def test_people_keep_their_records_whatever_changes(moodle, served):
    receipt = served.client("ada").upload(SIX).json["receipt"]
    moodle.connect()
    assert list(roster(served)) == ["ada", "bao", "cy"]
    before = runs(served)
    moodle.round()
    assert runs(served) == before
    moodle.users[ADA] = "Ada Stone", "stone@example.edu", "student"
    moodle.users["7"] = "Ada Quill", "ada@example.edu", "student"  # her old name and address
    moodle.round()
    ada = roster(served)["ada"]
    assert (ada.name, ada.group, ada.section) == ("Ada Stone", "Reds", "Monday")
    assert receipt in moodle.launch(ADA, week="week01").text
    assert moodle.who("7") == ("ada@example.edu", "student")
    assert receipt not in moodle.launch("7", week="week01").text


def test_joining_and_leaving(moodle, served):
    moodle.connect()
    cy, account = moodle.launch(CY).browser, moodle.users.pop(CY)
    moodle.users["7"] = "Dee Fir", "dee@example.edu", "student"
    assert moodle.who("7") == ("dee@example.edu", "student")  # with no wait for a round
    assert list(roster(served)) == ["ada", "bao", "dee@example.edu"]
    assert cy.get("/api/me").status_code == 401
    moodle.round()
    assert f"link at {moodle.url}" in cy.get("/").text
    assert "Add and remove them there" in served.client("instructor").text("/staff/people")
    moodle.users["8"] = account  # the LMS has made them a new account
    assert moodle.who("8") == ("cy", "student")
    moodle.users[CY] = account
    assert moodle.who(CY) == ("cy@example.edu", "student") and moodle.who("8")[0] == "cy"


def test_staff_roles_follow_the_lms_into_open_sessions(moodle, served):
    moodle.connect()
    kit, robin = moodle.launch(KIT).browser, moodle.launch(ROBIN).browser
    served.client("instructor").post(
        "/staff/people/staff", what="role", name="Kit Ash (LMS)", role="instructor"
    )
    moodle.round()
    assert kit.get("/api/me").json["role"] == moodle.who(KIT)[1] == "instructor"
    del moodle.users[KIT]
    moodle.users[ROBIN] = "Robin Oak", "robin@example.edu", "teacher"
    moodle.round()
    assert kit.get("/api/me").status_code == robin.get("/api/me").status_code == 401
    assert moodle.who(ROBIN)[1] == "ta" and list(roster(served)) == ["ada", "bao", "cy"]
    assert served.client("ta").get("/api/me").status_code == 200  # their namesake


def test_a_list_that_drops_many_waits_for_an_instructor(moodle, served):
    moodle.connect()
    for user in (ADA, BAO, CY):
        del moodle.users[user]
    moodle.users["7"] = "Dee Fir", "dee@example.edu", "student"
    moodle.round()
    assert list(roster(served)) == ["ada", "bao", "cy"]
    assert "take 3 students off" in served.site.notices()[0]
    assert "Cy Birch (cy)" in served.client("ta").text("/staff/lti")
    served.client("instructor").post("/staff/lti/leavers", count=3)
    assert list(roster(served)) == ["dee@example.edu"] and not served.site.notices()


def test_a_list_that_is_cut_short_or_nameless_changes_nothing(moodle, served):
    moodle.connect()
    moodle.fault = lambda: abort(503) if "from" in request.args else None
    moodle.round()
    assert "has a fault" in served.site.notices()[0]
    moodle.fault, moodle.shares_names = None, False
    moodle.round()
    assert "share names and emails" in served.site.notices()[0]
    assert list(roster(served)) == ["ada", "bao", "cy"] and moodle.who(CY)[0] == "cy"


def test_with_no_class_list_only_an_id_finds_a_record(moodle, served):
    served.ta.book("roster", served.ta.write("more.csv", "id,name\nada,Ada Quill\ndee,Dee Fir\n"))
    moodle.lists_class = False
    moodle.users["7"] = "Dee Fir", "someone@example.edu", "student"
    moodle.connect()
    assert moodle.who(ADA) == ("ada", "student") and moodle.who(ROBIN)[1] == "ta"
    assert "not on this course" in moodle.launch("7").text
    page = served.client("ta").text("/staff/lti")
    assert "no class list" in page and "No grade can be sent for Dee Fir" in page
