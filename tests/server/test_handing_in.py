import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from classroom import FOUR, SIX, TEN, answer
from served import Served

from autograder.files import zipped
from autograder.gradebook.stamps import now
from autograder.server import handing_in

STUB = answer("?", "?").replace("return ?", "raise NotImplementedError")


def attempts(served, student, week="week01"):
    with served.site.service.reading() as book:
        return book.history(week, student)


def test_bad_uploads_say_what_to_do_and_displace_nothing(served):
    ada = served.client("ada")
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": TEN}]})
    ways = [
        {"Untitled.ipynb": notebook, "week02.py": "x = 1"},
        {"week01.py": "from helper import *", "helper.py": TEN},
        {"work.zip": zipped({"me/week01.py": TEN.encode(), ".course-login/link": b"secret"})},
        {"../../week01.py": TEN + "# the last\n"},
    ]
    assert [ada.hand_in(files)["scorecard"]["score"] for files in ways] == [10] * 4
    assert ada.get("/weeks/week01/attempts/3/files").text == TEN
    download = ada.get("/weeks/week01/attempts/4/files")
    assert download.headers["Content-Disposition"] == "attachment; filename=week01.py"
    both = zipfile.ZipFile(io.BytesIO(ada.get("/weeks/week01/attempts/2/files").data))
    assert both.namelist() == ["helper.py", "week01.py"]
    too_much = b" " * (handing_in.UPLOAD_BYTES + 100_000)
    for files, status, words in [
        ({}, 422, "No file"),
        ({"week01.py": " \n"}, 422, "empty"),
        ({"work.zip": zipped({})}, 422, "empty"),
        ({"week01.pdf": b"%PDF double"}, 422, "no Python code in week01.pdf"),
        ({"week02.py": SIX}, 422, "is for week 2"),
        ({"week02.py": SIX, "test_public.py": "double(1)"}, 422, "week02.py is for week 2"),
        ({"other.py": "def mse(): ..."}, 422, "wrong week"),
        ({"work.zip": b"PK\3\4 cut short"}, 422, "damaged"),
        ({"work.zip": zipped({"week01.py": too_much})}, 422, "more than 25 MB"),
        ({"week01.py": too_much}, 413, "more than 25 MB"),
    ]:
        reply = ada.upload(files)
        assert (reply.status_code, words in reply.json["error"]) == (status, True), reply.json
    assert len(attempts(served, "ada")) == 4
    said = " ".join(ada.hand_in(STUB)["remarks"])
    assert "no answers" in said and "Attempt 4 counts" in said and "1 of 5 scorecards" in said


def test_feedback_is_limited_but_uploads_are_not(served, monkeypatch):
    served.configure("scorecards_per_day: 2")
    ada = served.client("ada")
    first = ada.hand_in(SIX)
    assert ada.hand_in(SIX)["id"] == first["id"]
    second = ada.hand_in(FOUR)
    assert "Since attempt 1: double from 0 to 4 and square from 6 to 0." in second["remarks"]
    third = ada.hand_in(TEN)
    assert third["scorecard"] is None and "Attempt 3 counts" in third["remarks"][-1]
    ada.post("/weeks/week01/attempts/3/scorecard")
    assert "10 / 10" not in ada.text("/weeks/week01") + ada.text("/")
    assert ada.hand_in(SIX)["scorecard"]["score"] == 6  # seen before, so it costs nothing
    later = now() + timedelta(hours=24, seconds=1)
    monkeypatch.setattr("autograder.server.student_view.now", lambda: later)
    ada.post("/weeks/week01/attempts/3/scorecard")
    page = ada.text("/weeks/week01?attempt=3")
    assert "Score: 10 / 10" in page and "1 of 2 scorecards left" in page

    for shown, tests in (("tests", True), ("scores", False)):
        served.configure(week1=f"scorecards_show: {shown}")
        double = ada.result(first["id"])["scorecard"]["exercises"][0]
        assert set(double) - {"checks"} == {"name", "status", "score", "max_score", "feedback"}
        page = ada.text("/weeks/week01?attempt=1")
        assert ("checks" in double, "Small numbers" in page) == (tests, tests)
        assert "adds one" not in page + str(double) and "double(3)" not in page + str(double)


def test_a_group_shares_its_attempts_and_its_allowance(served):
    served.configure("scorecards_per_day: 1", week1="group_work: true")
    ada, bao, cy = map(served.client, ("ada", "bao", "cy"))
    ours = ada.hand_in(SIX)
    assert bao.result(ours["id"])["scorecard"]["student"] == "bao"
    assert bao.hand_in(TEN)["scorecard"] is None
    assert "Attempt 2 counts" in ada.text("/weeks/week01")
    assert cy.hand_in(TEN)["scorecard"]["score"] == 10
    ada.upload(TEN, week=2)
    assert not attempts(served, "bao", "week02")


def test_double_clicks_make_one_attempt_and_a_restart_grades_it(served):
    clients = [served.client("ada") for _ in range(4)]
    with ThreadPoolExecutor(4) as threads:
        [upload] = {r.json["id"] for r in threads.map(lambda one: one.upload(SIX), clients)}
    served.client("bao").upload(TEN)
    assert len(attempts(served, "ada")) == 1
    assert served.client("ada").get(f"/api/submissions/{upload}").json["state"] == "queued"
    assert "number 2 in the queue" in served.client("bao").text("/weeks/week01")
    assert served.client().get("/health").status_code == 503
    again = Served(served.root).start()
    try:
        assert again.client("ada").result(upload)["scorecard"]["score"] == 6
        assert again.client().get("/health").status_code == 200
    finally:
        again.close()


def test_a_full_disk_says_not_received(served):
    ada = served.client("ada")
    with served.site.service.reading() as book:  # the one connection, since nothing else runs
        book.db.execute("PRAGMA max_page_count = 1")
    reply = ada.upload(TEN + "# padding\n" * 5000)
    assert reply.status_code == 503 and "not received" in reply.json["error"]
    assert not attempts(served, "ada")
    book.db.execute("PRAGMA query_only = ON")
    assert "cannot write" in ada.get("/health").json["problems"]
    book.db.executescript("PRAGMA query_only = OFF; PRAGMA max_page_count = 1000000")
    assert ada.upload(TEN + "# padding\n" * 5000).status_code == 201
    assert ada.get("/weeks/week01/attempts/1/files").text.startswith(TEN)


@pytest.mark.parametrize(("limit", "value"), [("WEEK_ATTEMPTS", 1), ("WEEK_BYTES", len(TEN) + 1)])
def test_what_one_student_can_store_is_limited(served, monkeypatch, limit, value):
    monkeypatch.setattr(handing_in, limit, value)
    ada = served.client("ada")
    assert [ada.upload(code).status_code for code in (TEN, TEN, SIX)] == [201, 201, 422]
    assert len(attempts(served, "ada")) == 1


def test_a_late_upload_is_priced_first_and_the_last_date_closes_the_week(served):
    ada = served.client("ada")
    ada.upload(SIX)
    served.configure(due=-1.5)
    warning = "2 days late. That uses 1 free late day and costs 10% of the week"
    assert warning in ada.text("/weeks/week01")

    def send(late_days):
        return ada.post(
            "/weeks/week01", file=(io.BytesIO(TEN.encode()), "a.py"), late_days=late_days
        )

    unwarned = send(0)  # from a page that was opened before the deadline
    assert unwarned.status_code == 409 and warning in unwarned.text
    assert send(2).status_code == 303 and len(attempts(served, "ada")) == 2
    assert "Late days left0 of 1" in ada.text("/")
    served.configure("late_until: +1 day", due=-1.5)
    assert "last date for late work" in ada.upload(FOUR).json["error"]
    served.ta.book("extend", 1, "ada", "--days", 3)
    assert "Extended to" in ada.text("/") and ada.upload(FOUR).status_code == 201


def test_half_of_a_weeks_files_do_not_replace_the_whole(served):
    served.configure(week1="hand_in: [guesses.csv]")
    ada = served.client("ada")
    assert ada.upload(SIX).status_code == 201
    assert ada.upload({"mine.py": SIX, "Guesses (1).csv": "1"}).status_code == 201
    assert "lacks guesses.csv" in ada.upload(TEN).json["error"]
    assert "lacks week01.py" in ada.upload({"guesses.csv": "2"}).json["error"]
    assert len(attempts(served, "ada")) == 2
