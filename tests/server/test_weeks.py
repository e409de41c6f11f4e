"""When a week opens, and a contest's boards."""

import re
from datetime import timedelta

from classroom import answer
from served import day

from autograder.gradebook.stamps import now

CONTEST = '''
@exercise("double", points=1)
def test_close(student, credit, rng):
    """How close it comes."""
    credit.metric("error", abs(student.double(3) - 6) + rng.random() / 2, zero=9, full=0)
'''


def test_a_week_opens_by_itself_but_only_if_it_verifies(served, monkeypatch):
    site, ada = served.site, served.client("ada")
    served.configure(week1=f"release: {day(1)}")
    assert ada.get("/weeks/week01/kit.zip").status_code == 404
    with monkeypatch.context() as tomorrow:
        tomorrow.setattr("autograder.server.site.now", lambda: now() + timedelta(days=2))
        assert ada.get("/weeks/week01/kit.zip").data[:2] == b"PK"
        assert "<math" in ada.get("/weeks/week01/handout").text
    served.ta.edit("solutions/week01_sums/mistakes.py", "return x + 1", "return x + x")
    site.build_kit(site.course, served.week())
    [notice] = site.notices()
    assert notice.startswith("Week 1 stays closed.") and "one_more" in notice
    assert "Week 1 stays closed" in served.client("ta").text("/")
    served.configure()
    assert ada.get("/weeks/week01").status_code == 404


def test_a_contest_has_a_public_and_a_final_board(served):
    suite = served.root / "tests/hidden/week01_sums/test_week01_sums.py"
    suite.write_text(suite.read_text() + CONTEST)
    served.ta.edit("course.yaml", f"Sums\n    due: {served.week().due:%Y-%m-%d %H:%M}", "Sums")
    served.ta.edit("course.yaml", "weeks:", "scorecards_per_day: 1\nweeks:")
    ada, bao = served.client("ada"), served.client("bao")
    ada.hand_in(answer(double="2 * x + 3"))
    bao.hand_in(answer(double="2 * x + 1"))
    ada.hand_in(answer())  # with no scorecard left, so the board must not give its value away

    def board():
        page = ada.get("/weeks/week01/board").text
        assert "bao" not in page.lower()
        found = re.findall(r"<td>(\d)</td><td>[\w ]+( \(you\))?</td><td[^>]*>([\d.]+)", page)
        return [(int(place), bool(own), float(value)) for place, own, value in found]

    public = board()
    assert [(place, own, int(value)) for place, own, value in public] == [
        (1, False, 1),
        (2, True, 3),
    ]
    assert "Board" in ada.text("/weeks/week01")
    served.release()
    final = board()
    assert [(place, own, int(value)) for place, own, value in final] == [
        (1, True, 0),
        (2, False, 1),
    ]
    assert final[1][2] != public[0][2]
