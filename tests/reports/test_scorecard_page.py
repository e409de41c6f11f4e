import pytest
from sample_cards import COURSE, WEEK, card, wrong

from autograder.authoring.sketch import Sketch, side_by_side
from autograder.records import Adjustment, Check, ExerciseResult, Failure, Result
from autograder.reports.notebook import result_html
from autograder.reports.scorecard import scorecard_html

MARKUP = "`<b>`</pre></title><img src=x id=injected>\"'&amp;{{7*7}}\x1b\u202e"
LONG_CALL = "X = np.array([" + "0.123456," * 2000 + "])\nif True:\n    mse(X, X)"

# The lowest contrast ratio, as WCAG defines it, between any visible text and what is behind it.
LOWEST_CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
    .map((v) => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (e) => {
    const colour = getComputedStyle(e).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll("main *")]
    .filter((e) => [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
    .map((e) => light(getComputedStyle(e).color) / light(behind(e)))
    .map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


def picture(label="cat"):
    yours, expected = (Sketch().points([[0, 0], [1, y]], [label, "dog"]) for y in (1, 2))
    return side_by_side(label, yours, expected)


def busy_card():
    failure = Failure("Wrong.", call=LONG_CALL, actual="9" * 500, expected="1")
    crash = Failure("It raised.", location="week01.py, line 12", source_line="return 1 / 0")
    return card(
        "s001",
        wrong("mae", failure=failure, hint="Take the absolute value.", pictures=[picture()]),
        wrong("predict", status="error", failure=crash, replaced=["mse", "mae"]),
        ExerciseResult("r_squared", "needs_marking", None, 2, "", answer="Because it overfits."),
        name="W" * 120,
        score=3.5,
        notes=["Line 40 was left out."],
        receipt="ab12-cd34",
        adjustments=[Adjustment("One day late", -0.5)],
    )


@pytest.fixture
def show(visit, tmp_path):
    def open_card(scorecard, attention=(), **options):
        path = tmp_path / "card.html"
        path.write_text(scorecard_html(scorecard, COURSE, WEEK, attention), encoding="utf-8")
        return visit(path, **options)

    return open_card


def test_the_score_comes_first_then_the_next_step_then_the_rest(show):
    page = show(busy_card())
    text = page.inner_text("body")
    in_order = [
        "3.5 / 10 so far", "Fix mae next", "Take the absolute value.", "Exercises", "Yours",
        "Expected", "week01.py, line 12", "return 1 / 0", "a correct mse and mae",
        "Because it overfits.", "One day late", "\u22120.5", "Line 40", "ab12-cd34",
    ]  # fmt: skip
    places = [text.index(part) for part in in_order]
    assert places == sorted(places)
    page.click(".next a")
    assert page.inner_text(":target h3") == "mae"
    assert page.locator("script").count() == 0


def test_one_click_selects_the_whole_call(show):
    page = show(busy_card())
    page.click(".call")
    assert page.evaluate("getSelection().toString()").rstrip("\n") == LONG_CALL


def test_it_fits_a_phone(show):
    page = show(busy_card(), width=320)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator(".total").bounding_box()["y"] < 500


def test_it_is_legible_in_light_dark_and_print(show):
    page = show(busy_card())
    backgrounds = []
    for media, scheme in (("screen", "light"), ("screen", "dark"), ("print", "dark")):
        page.emulate_media(media=media, color_scheme=scheme)
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5
        backgrounds.append(page.evaluate("getComputedStyle(document.body.parentNode).background"))
    assert len(set(backgrounds)) == 3 and backgrounds[2].startswith("rgb(255, 255, 255)")
    assert page.locator(".call").evaluate("e => e.scrollHeight - e.clientHeight") == 0


def test_a_students_text_stays_text(show):
    failure = Failure(*[MARKUP] * 7)
    exercise = wrong("mse", failure=failure, hint=MARKUP, answer=MARKUP, replaced=[MARKUP])
    exercise.checks, exercise.pictures = [Check(MARKUP, False, 1)], [picture(MARKUP)]
    fields = dict.fromkeys(("name", "file", "receipt"), MARKUP)
    page = show(
        card(MARKUP, exercise, notes=[MARKUP], adjustments=[Adjustment(MARKUP, 1)], **fields)
    )
    assert page.locator("img, #injected").count() == 0
    assert page.inner_text(".yours pre") == MARKUP[:-2] + "\\x1b\\u202e"
    assert not {"\x1b", "\u202e"} & set(page.content())


def test_our_fault_is_not_shown_as_a_zero_or_as_theirs(show):
    page = show(card("a", wrong("mse", status="grader_error", score=None, checks=[]), score=None))
    assert page.inner_text(".total") == "No score yet"
    assert "not your mistake" in page.inner_text("#e1") and "0 / 3" not in page.inner_text("#e1")
    assert page.locator(".next").count() == 0 and "Well done" not in page.inner_text("body")


def test_a_problem_with_the_submission_is_above_the_exercises(show):
    notes = ["This is a PDF.", "Line 3 was left out."]
    text = show(card("a", wrong("mse"), notes=notes), attention=notes[:1]).inner_text("body")
    assert text.index(notes[0]) < text.index("Fix mse next") < text.index(notes[1])


def test_the_notebook_fragment_has_no_points_and_styles_only_itself(visit, tmp_path):
    outside = "<h2>a</h2><pre>b</pre><ul class='card top'><li class='label c0'><code>c</code></ul>"
    styles = """[...document.querySelectorAll("html, body, #host, #host *")].map((e) => {
        const style = getComputedStyle(e);
        return [...style].filter((p) => !/height|size|origin/.test(p)).map((p) => style[p]).join();
    })"""
    seen = []
    for fragment in ("", result_html(Result(busy_card().exercises))):
        path = tmp_path / "notebook.html"
        path.write_text(f"<meta charset=utf-8><div id=host>{outside}</div>{fragment}", "utf-8")
        page = visit(path)
        seen.append(page.evaluate(styles))
    assert seen[0] == seen[1]
    text = page.inner_text(".autograder")
    assert text.startswith("Next: fix mae") and "3 of 3 tests" in text and " / 2" not in text
