"""A TA's marking, in Chromium."""

import pytest
from browser import chromium  # noqa: F401
from markers import WHY, Marker, hand_in_answers, points
from playwright.sync_api import expect

RICH = """# Why
It is **noise**: $\\frac{1}{n}\\sum_i e_i^2$ <script>alert(1)</script> ![x](/leave)

```python
best = min(errors)  # held back
```
"""


@pytest.fixture(autouse=True)
def _patient():
    expect.set_options(timeout=60_000)


def press(page, *keys):
    """The last key brings another page's worth, with no page load."""
    page.evaluate("window.before = document.getElementById('marking')")
    for key in keys:
        page.keyboard.press(key)
    page.wait_for_function("() => window.before && !window.before.isConnected", polling=5)


def test_a_tas_marking(served, browse):
    hand_in_answers(served, ada=RICH, bao=RICH, cy="Corn.")
    page = browse(served.link("ta"))
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Marking").click()
    page.audit()
    page.get_by_role("link", name="Write a rubric").click()
    page.get_by_label("A new item").fill("Names the noise")
    page.get_by_label("Points").fill("2")
    page.get_by_role("button", name="Add").click()
    page.get_by_role("link", name="Answers").click()
    page.audit()
    page.locator("li", has_text="identical").get_by_role("link").click()
    expect(page.locator(".written mfrac")).to_be_visible()
    expect(page.locator(".answer .written")).to_contain_text("<script>alert(1)</script>")

    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Tick an item")
    page.keyboard.type("1cSay 2 things.")
    page.get_by_text("Add a rubric item").click()
    page.get_by_label("What it is for").fill("Gives a remedy")
    page.get_by_label("Worth").fill("1.5")
    press(page, "Enter")
    page.get_by_role("link", name="Show names").click()
    expect(page.get_by_role("link", name="Hide names")).to_be_visible()
    expect(page.locator("output")).to_have_text("3.5")
    page.audit()

    page.route("**/marking/why?*", lambda route: route.abort(), times=1)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("still here")
    press(page, "Enter")
    assert points(served, "ada", "bao", "cy") == [3.5, 3.5, None]
    page.get_by_role("button", name="Say 2 things.").click()
    press(page, "Escape", "0", "Enter")
    expect(page.get_by_text("Every answer is marked")).to_be_visible()
    press(page, "u")
    assert points(served, "cy") == [None]

    Marker(served, "instructor").find("Corn").send(points=5)
    press(page, "2", "Enter")
    page.keyboard.press("Enter")
    expect(page.get_by_text("These marks clash")).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.audit()
    page.get_by_label("Use one-key shortcuts").uncheck()
    page.keyboard.press("1")
    page.get_by_role("button", name="Settle").click()
    page.get_by_role("link", name="Go back").click()
    expect(page.locator(".given")).to_contain_text("1.5 / 5 from Kit Ash")

    page.get_by_role("link", name="Their code").click()
    page.locator(".code-line [data-line='2']").click()
    page.keyboard.type("Why twice?")
    page.keyboard.press("Control+Enter")
    page.get_by_role("button", name="Reword").click()
    page.get_by_label("Comment on this line").fill("Neat.")
    page.audit()
    page.get_by_role("button", name="Save comment").click()
    expect(page.locator(".line-comment .prose")).to_have_text("Neat.")
    [comment] = served.site.service.scorecard(served.week(2), "cy").card.comments
    assert (comment.line, comment.text, comment.author) == (2, "Neat.", "Kit Ash")

    page.goto(f"{served.site.address}{WHY}/rubric")
    page.audit()
    page.get_by_label("A new item").fill("Half typed")
    page.get_by_label("Points").nth(1).fill("3")
    page.get_by_role("button", name="Save item 2").click()
    expect(page.get_by_role("heading", name="3 marks will move")).to_be_visible()
    page.audit()
    page.get_by_role("button", name="Make this change").click()
    expect(page.get_by_text("3 marks moved")).to_be_visible()
    expect(page.get_by_label("A new item")).to_have_value("Half typed")
    assert served.ta.exported(2) == {"ada": 15, "bao": 15, "cy": 13}


def test_a_hundred_answers_take_two_keys_each(served, browse):
    students = [f"s{number}" for number in range(100)]
    hand_in_answers(served, **{key: str(number) for number, key in enumerate(students)})
    Marker(served, "ta").add_items(One=1, Two=2, Three=3)
    page = browse(served.link("ta"))
    page.goto(served.site.address + WHY)
    for _ in students:
        number = int(page.evaluate("document.querySelector('.answer .written').textContent"))
        press(page, str(number % 3 + 1), "Enter")
    expect(page.get_by_text("Every answer is marked")).to_be_visible()
    assert points(served, *students) == [number % 3 + 1 for number in range(100)]
