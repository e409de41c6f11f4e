from urllib.parse import unquote

from sample_cards import COURSE, OUTLINE, WEEK, card, cohort, write_class, wrong
from submissions import grade_class, script
from support import autograder

from autograder.reports.writer import ClassWriter

MARKUP = "</script><img src=x id=injected>#?%"


def column(page, index):
    return page.locator(f"#students tbody tr > :nth-child({index})").all_inner_texts()


def test_the_figures_and_groups_are_right(visit, tmp_path):
    summed = {"mistake": "sum_not_mean", "hint": "Divide by n.", "signature": "k"}
    cards = [
        card("a"),
        card("b", wrong("mse", **summed), wrong("mae", signature="x")),
        card("c", wrong("mse", **summed), wrong("mae", signature="x")),
        card("d", wrong("mse", mistake="a_root"), wrong("mae", signature="y")),
        card("e", wrong("predict", signature="x", score=1.5)),
        card("f", wrong("mse", status="grader_error", score=None, fault="It broke."), score=None),
    ]
    page = visit(write_class(tmp_path, cards, missing=["g"]) / "report.html")
    assert page.locator(".figures dd").all_inner_texts() == [
        "6 of 7",
        "1 20%",
        "5 / 10",
        "6.9 / 10",
    ]
    bars = page.locator(".histogram li").evaluate_all("all => all.map((e) => parseInt(e.title))")
    assert bars == [0, 0, 0, 0, 0, 3, 0, 0, 0, 1, 1]
    rates = page.locator("#rates td:nth-child(2)").all_inner_texts()
    assert rates == ["40%", "50%", "83%", "100%", "100%"]
    assert page.locator("#mistakes h3").all_inner_texts() == ["mse: sum not mean", "mse: a root"]
    assert page.locator("#unknown .who").all_text_contents() == ["b, c"]
    assert "It broke." in page.inner_text("#attention")
    assert "unconfined" not in page.inner_text("body")

    page.click("#students th:has-text('Score')")
    assert column(page, 2) == ["5", "5", "5", "9.5", "10", "", ""]
    page.click("#students th:has-text('Score')")
    assert column(page, 2) == ["10", "9.5", "5", "5", "5", "", ""]


def test_a_large_class_can_be_searched_in_full(visit, tmp_path):
    write_class(tmp_path, [*cohort(250), card("zz", wrong("mse"), name="Zoë Ng")])
    page = visit(tmp_path / "report.html", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert len(column(page, 1)) == 100
    page.click("#more")
    assert len(column(page, 1)) == 251
    page.fill("#search", "ng ZOE")
    assert page.inner_text("#shown") == "Showing 1 of 251"
    page.click("#students tbody a")
    assert "7 / 10" in page.inner_text(".total")

    plain = visit(tmp_path / "report.html", java_script_enabled=False)
    assert plain.locator("#students tbody tr").last.is_visible()


def test_everything_that_needs_a_person_is_listed_as_text(visit, tmp_path):
    writer = ClassWriter(tmp_path, COURSE, WEEK, OUTLINE, confined=False)
    unmarked = wrong("mse", status="needs_marking", score=None)
    writer.add(card(MARKUP, unmarked, name=MARKUP), [f"pdf {MARKUP}"], [f"socket {MARKUP}"])
    writer.add_absent(f"absent {MARKUP}")
    writer.finish([f"stray {MARKUP}"], [f"notice {MARKUP}"])
    page = visit(tmp_path / "report.html")
    text = page.inner_text("#attention")
    assert all(
        f"{word} {MARKUP}" in text for word in ("pdf", "socket", "absent", "stray", "notice")
    )
    assert "Written answers to mark" in text and "Graded unconfined" in page.inner_text("body")
    assert page.locator("#injected").count() == 0
    assert (tmp_path / unquote(page.get_attribute("#students tbody a", "href"))).is_file()


def test_an_excusal_is_not_a_submission(visit, course):
    roster = course / "roster.csv"
    roster.write_text("id,name\nada,Ada\nbo,Bo\n")
    grade_class(course, {"ada": script()}, "--roster", roster)
    autograder("gradebook", "excuse", 1, "bo", cwd=course)
    page = visit(course.parent / "out" / "report.html")
    assert page.locator(".figures dd").first.inner_text() == "1 of 2"


def test_an_empty_class_still_has_a_report(visit, tmp_path):
    page = visit(write_class(tmp_path, []) / "report.html")
    assert page.locator(".figures dd").first.inner_text() == "0"
