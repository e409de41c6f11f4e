"""Marking on the server: rubrics, several markers, sheets, and comments on code."""

import base64
import csv
import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from classroom import essay, rows
from markers import WHY, Marker, hand_in_answers, points

from autograder.gradebook.marking_log import log
from autograder.gradebook.policy.rubrics import RubricEdit, RubricItem
from autograder.gradebook.stamps import now
from autograder.reports.text_scorecard import scorecard_text
from autograder.server.releases import release_grades
from autograder.staff.decide import Desk
from autograder.staff.marking import Judgement, MarkingRoom
from autograder.staff.written_answers import written_answers

ALL = ("ada", "bao", "cy")
PNG = b"\x89PNG\r\n\x1a\n"
CODE = "/staff/weeks/week02/code?student=ada"


@pytest.fixture
def kit(served):
    hand_in_answers(served, ada="Apples.", bao="Beans.", cy="Corn.")
    return Marker(served, "ta").add_items(Noise=2, Remedy="1,5")


@pytest.fixture
def robin(served):
    return Marker(served, "instructor")


def release(served):
    served.configure(due=-1)
    text = (served.root / "course.yaml").read_text()
    past, later = (line for line in text.splitlines() if "due:" in line)
    (served.root / "course.yaml").write_text(text.replace(later, past))
    served.site.reload()
    release_grades(served.site.service, served.week(2), "Robin Oak")


def test_names_are_hidden_until_asked_for(kit):
    code = kit.find("Apples").page.find("a", string="Their code")["href"]
    for path in (WHY, f"{WHY}/answers", code):
        page = kit.client.get(path).text
        assert not any(word in page for word in ("Ada", "Quill", "=ada", '"ada"', "Alder", "Birch"))
    assert "Bao <b>Alder</b>" in kit.open(f"{WHY}/answers?names=1").text


def test_editing_an_item_shows_what_will_move_and_then_marks_again(served, kit):
    kit.find("Apples").send(tick=[1, 2])
    kit.find("Beans").send(tick=[2])
    kit.find("Corn").send(tick=[1], points=1)
    assert points(served, *ALL) == [3.5, 1.5, 1]
    kit.open(f"{WHY}/rubric").send(".item", text="Noise", points=4)
    assert "1 mark will move" in kit.text and "1 mark set by hand" in kit.text
    assert points(served, *ALL) == [3.5, 1.5, 1]
    kit.send(".effect form", agreed=1)
    assert served.ta.exported(2) == {"ada": 15, "bao": 11.5, "cy": 11}  # never above its worth

    kit.send(".item:nth-of-type(3)", remove=1).send(".effect form", agreed=2)
    assert points(served, *ALL) == [4, 0, 1]
    kit.send(".changes-made form", undo=4).send(".effect form", agreed=2)
    assert points(served, *ALL) == [5, 1.5, 1]
    assert "Remove Remedy (+1.5) Kit Ash" in kit.text


def test_a_rubric_can_take_points_away(served, kit):
    kit.add_items(Wrong="\N{MINUS SIGN}4", Vague=-3).send(".items form", start="full")
    kit.find("Apples").send(none="on")
    kit.find("Beans").send(tick=[3])
    kit.find("Corn").send(tick=[3, 4])
    assert points(served, *ALL) == [5, 1, 0]


def test_an_edit_is_shown_again_if_its_effect_has_changed(served, kit, robin):
    kit.find("Apples").send(tick=[1])
    robin.open(f"{WHY}/rubric").send(".item", text="Noise", points=3)
    kit.find("Beans").send(tick=[1])
    assert "2 marks will move" in robin.send(".effect form", agreed=1).text
    kit.open(f"{WHY}/rubric").send(".item", text="Names the noise", points=2)
    assert "Kit Ash has changed the rubric" in robin.send(".effect form", agreed=2).text
    assert points(served, "ada", "bao") == [2, 2]


def test_a_mark_is_saved_although_the_rubric_changed_under_it(served, kit, robin):
    kit.find("Apples")
    robin.open(f"{WHY}/rubric").send(".item", text="Noise", points=3)
    assert "The rubric has changed" in kit.send(tick=[1]).text
    assert points(served, "ada") == [3]


@pytest.mark.parametrize(
    "given", [{}, {"points": "nan"}, {"points": 6}, {"points": "x"}, {"tick": 9}]
)
def test_a_bad_mark_records_nothing_and_keeps_the_comment(served, kit, given):
    kit.find("Apples").send(comment="A long </textarea> comment", **given)
    assert (kit.status, kit.answer, points(served, "ada")) == (422, "Apples.", [None])
    assert kit.page.textarea.get_text().strip() == "A long </textarea> comment"


def test_identical_answers_are_marked_once(served, kit):
    hand_in_answers(served, bao="Apples.", di="Apples.")
    assert "for 3 identical answers" in kit.find("Apples").send(tick=[1]).text
    served.ta.book("mark", 2, "di", "why", 5)
    kit.open(kit.page.select_one("[data-key=b]")["href"])
    assert "The same answer from another student" in kit.text
    assert points(served, "ada", "bao", "di", "cy") == [2, 2, 5, None]
    kit.find("1 identical").send(tick=[2])
    assert points(served, "ada", "bao", "di") == [1.5, 1.5, 5]
    kit.find("1 identical").send(points=0, alone="on")
    assert sorted(points(served, "ada", "bao")) == [0, 1.5]


def test_an_identical_answer_that_comes_later_has_the_mark_filled_in(served, kit, robin):
    kit.find("Apples").send(tick=[2])
    hand_in_answers(served, bao="Apples.", cy="Apples.")
    assert [box["value"] for box in kit.open().page.select("[name=tick][checked]")] == ["2"]
    robin.open(kit.page.select_one("#marking")["data-url"]).send(tick=[2])
    assert points(served, *ALL) == [1.5] * 3
    robin.send(".news form", do="undo")
    assert points(served, *ALL) == [1.5, None, None]


def test_the_same_words_around_a_pasted_picture_are_not_one_answer(served, kit):
    text = "![image.png](attachment:image.png)"
    hand_in_answers(served, ada=text, bao=text + " ")
    assert "identical" not in kit.find("image.png").text


def test_a_figure_is_shown_and_tells_answers_apart(served):
    settings = served.root / "course.yaml"
    settings.write_text(settings.read_text().replace("points: 5", "points: 5, figure: plot.png"))
    served.site.reload()
    for student in ("ada", "bao"):
        files = {"week02.py": essay("See.").encode(), "plot.png": PNG + student.encode()}
        served.site.service.submit(served.week(2), student, files)
    served.site.service.grade_pending(served.week(2))
    kit, shown = Marker(served, "ta").open(), set()
    for _ in range(2):
        assert kit.answer == "See."
        shown.add(base64.b64decode(kit.page.select_one(".written img")["src"].partition(",")[2]))
        kit.send(points=3)
    assert shown == {PNG + b"ada", PNG + b"bao"}


def test_a_clash_keeps_both_marks_and_holds_the_grade(served, kit, robin):
    kit.find("Apples")
    assert "Kit Ash has this open" in robin.find("Apples").text
    kit.send(tick=[1], comment="Good.")
    robin.send(points=5, comment="Superb.")
    assert all(words in robin.text for words in ("clash", "2 / 5 from Kit", "Good.", "Superb."))
    assert robin.send(points=5).status == 422
    assert "Kit Ash gave 2 and Robin Oak gave 5" in served.ta.book("sheets", 2, "Al", "--csv")
    robin.send(points=4, do="settle")
    assert points(served, "ada") == [4]
    robin.send(".news form", do="undo")
    assert points(served, "ada") == [None]
    served.ta.book("withdraw", 2, "ada", "mark", "--exercise", "why")
    assert points(served, "ada") == [2]


def test_undo_never_takes_back_a_later_mark(served, kit, robin):
    kit.find("Apples").send(tick=[1])
    robin.find("Apples").send(points=4)
    assert "nothing was taken back" in kit.send(".news form", do="undo").text
    assert points(served, "ada") == [4]


def test_a_mark_never_lands_on_a_later_answer(served, kit):
    kit.find("Apples")
    hand_in_answers(served, ada="Acorns.")
    assert "no longer counts" in kit.send(tick=[1], comment="Well put.").text
    assert "Your comment was: Well put." in kit.text and not kit.page.select("[name=tick][checked]")
    assert points(served, *ALL) == [None] * 3


def test_two_markers_at_once_share_the_answers_and_lose_nothing(served, kit, robin):
    texts = {f"s{n}": f"Answer {n}" for n in range(40)}
    hand_in_answers(served, **texts)

    def work(marker, tick):
        met = []
        for _ in range(50):
            if not (marker.send(tick=[tick]) if met else marker.open()).answer:
                break
            met.append(marker.answer)
        return met

    with ThreadPoolExecutor(2) as threads:
        kits, robins = threads.map(work, (kit, robin), (1, 2))
    assert sorted(kits + robins) == sorted([*texts.values(), "Apples.", "Beans.", "Corn."])
    assert points(served, *texts) == [2 if text in kits else 1.5 for text in texts.values()]


def test_an_answer_that_was_marked_a_moment_ago_is_not_handed_out(served, kit):
    room, week = MarkingRoom(served.site.service), served.week(2)
    with served.site.service.reading() as book:
        piles = room.piles(book, week, "why")
    first = piles.all[0]
    room.save(week, "why", "Al", first.answer.key, first.version, Judgement([1]))
    assert room.next(week, piles, "Bea") == piles.all[1]


@pytest.mark.parametrize("seed", range(3))
def test_the_answers_in_memory_stay_those_of_the_gradebook(served, kit, seed):
    rng, service, people = random.Random(seed), served.site.service, ["ada", "bao", "cy"]
    served.configure("late_until: +1 day")
    room, week = MarkingRoom(service), served.week(2)

    def hand_in():
        how = {"group": rng.random() < 0.4, "at": now() + timedelta(days=rng.choice((0, 9)))}
        hand_in_answers(served, how, **{rng.choice(people): f"Answer {rng.randrange(9)}."})

    def extend():
        key, days = rng.choice(people), rng.choice((1, 5))
        service.decide(week, "Al", lambda desk: desk.extend([key], days, None, ""))

    def mark():
        pile = rng.choice(piles.all)
        room.save(week, "why", "Al", pile.answer.key, pile.version, Judgement([1]), settle=True)

    def reprice():
        with service.writing(durable=False) as book:
            item = RubricItem(1, "Noise", rng.randrange(5))
            log(book, week.id, "why", RubricEdit("Al", now(), item))

    for _ in range(40):
        with service.reading() as book:
            piles = room.piles(book, week, "why")
            fresh = written_answers(Desk(book, service.course, week, ""))
        assert piles.answers == sorted(fresh.values())
        rng.choice((hand_in, hand_in, extend, mark, reprice))()


def test_the_time_to_ask_runs_from_any_change_to_the_grade(served, kit, monkeypatch):
    kit.find("Apples").send(tick=[1])
    served.ta.book("override", 2, "ada", 1, "--exercise", "double", "--reason", "So")
    release(served)
    ada, later = served.client("ada"), now()

    def may_ask():
        return "Ask for a regrade" in ada.text("/weeks/week02")

    for module in ("server.student_view", "staff.rubrics", "staff.decide"):
        monkeypatch.setattr(f"autograder.{module}.now", lambda: later)
    later += timedelta(days=8)
    assert not may_ask()
    later -= timedelta(days=8)
    assert "<option>double" in ada.get("/weeks/week02").text  # it lost points to an override
    later += timedelta(days=8)
    kit.open(f"{WHY}/rubric").send(".items .item", text="Noise", points=1, agreed=1)
    assert may_ask()
    later += timedelta(days=8)
    assert not may_ask()
    back = {"student": "ada", "what": "withdraw override", "exercise": "double"}
    kit.client.post("/staff/weeks/week02/decisions", **back)
    assert may_ask()


def test_an_answer_that_was_left_open_is_handed_out_again(served, kit, robin, monkeypatch):
    left = kit.open().answer
    assert "Kit Ash has an answer open" in robin.open().send(none="on").send(none="on").text
    monkeypatch.setattr("autograder.staff.leases.LEASE_SECONDS", -1)
    kit.open()
    assert robin.open().answer == left


def test_sheets_work_beside_it(served, kit):
    kit.find("Apples").send(tick=[1])
    served.ta.book("sheets", 2, "Al", "--csv")
    assert "sheets given to Al" in kit.open().text
    kit.send(".empty form", do="recall").find("Beans").send(tick=[2])
    sheet = served.ta.out(2) / "marking" / "week02-Al.csv"
    filled = [row | {"points": 3} for row in rows(sheet)]
    with sheet.open("w", newline="") as file:
        csv.writer(file).writerows([filled[0], *(row.values() for row in filled)])
    assert "bao, why: Kit Ash gave 1.5 and Al gave 3" in served.ta.book("merge", 2, sheet, expect=1)
    assert points(served, *ALL) == [2, None, 3]
    assert "These marks clash" in kit.open().text


def test_marks_and_comments_reach_the_student_only_with_the_grade(served, kit, robin):
    kit.find("Apples").send(tick=[1], comment="SAID")
    kit.open(CODE).send(".new-comment", place="week02.py", line=2, comment="<i>WROTE</i>")
    kit.send(".new-comment", place="week02.py", line=6, comment="GONE")
    gone = kit.page.select("[name=remove]")[1]["value"]
    assert robin.open(CODE).send(".new-comment", reword=gone, comment="Mine").status == 422
    robin.open(CODE).send(".line-comment", remove=gone)
    ada = served.client("ada")
    upload = served.site.service.scorecard(served.week(2), "ada").attempt.upload
    for path in ("/", "/weeks/week02", f"/api/submissions/{upload}"):
        assert not any(word in ada.get(path).text for word in ("SAID", "WROTE", "Noise"))
    release(served)
    said = ada.text("/weeks/week02")
    assert "Marked by Kit Ash: SAID • Noise (+2)" in said and "GONE" not in said
    assert "week02.py, line 2 return 2 * x Kit Ash: &lt;i&gt;WROTE&lt;/i&gt;" in said
    card = served.site.service.scorecard(served.week(2), "ada").card
    plain = scorecard_text(card, served.site.course, served.week(2))
    assert "line 2: return 2 * x\n  Kit Ash: <i>WROTE</i>" in plain
    robin.send(".line-comment", restore=gone)
    assert "GONE" in ada.text("/weeks/week02")
    assert "comment on week02.py, line 6 withdrawn" in served.ta.book("history", "ada")


def test_a_comment_is_on_one_students_line_even_if_another_has_the_same_file(served, kit):
    hand_in_answers(served, bao="Apples.")
    kit.open(CODE).send(".new-comment", place="week02.py", line=1, comment="WROTE")
    assert not kit.open(CODE.replace("ada", "bao")).page.select(".line-comment")
    for place, line in (("week02.py", 0), ("week02.py", 99), ("other.py", 1)):
        assert (
            kit.open(CODE).send(".new-comment", place=place, line=line, comment="x").status == 422
        )


def test_a_group_gets_one_mark_and_the_comments_on_its_notebook(served, kit):
    cells = [{"cell_type": "markdown", "source": "# Ours"}]
    cells.append({"cell_type": "code", "source": essay("Together.")})
    files, week = {"week02.ipynb": json.dumps({"cells": cells}).encode()}, served.week(2)
    served.site.service.submit(week, "ada", files, group=True)
    served.site.service.grade_pending(week)
    kit.find("Together").send(tick=[1])
    kit.open(CODE).send(".new-comment", place="week02.ipynb, cell 2", line=2, comment="Neat")
    assert points(served, *ALL) == [2, 2, None]
    [comment] = served.site.service.scorecard(week, "bao").card.comments
    assert (comment.source_line, comment.text) == ("return 2 * x", "Neat")
