"""A TA's and an instructor's whole week, in Chromium."""

import zipfile

import lms_downloads as lms
from classroom import ESSAYS, FOUR, SIX, TEN, answer, rows
from playwright.sync_api import expect
from served import day

MARKUP = "<img src=x onerror=alert(1)>"
SUITE = "tests/hidden/week01_sums/test_week01_sums.py"

expect.set_options(timeout=60_000)


def follow(page, name, **options):
    with page.expect_navigation():
        page.get_by_role("link", name=name, **options).first.click()


def press(page, name, sure=False):
    """With `sure`, it must ask before it acts."""
    button = page.get_by_role("button", name=name).first
    if sure:
        button.click()
        expect(page.get_by_role("alert")).to_contain_text("Press again")
        expect(button.locator("xpath=ancestor::form[@data-ask]")).to_have_count(0)
    with page.expect_navigation():
        button.click()


def fetch(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return download.value.path()


def test_a_tas_whole_week(served, browse):
    served.configure(due=1)
    ada, bao = served.client("ada"), served.client("bao")
    for attempt in range(4):
        ada.hand_in(answer(square="x ** 3", more=f"# {MARKUP} {attempt}\n"))
    served.settle()
    page = browse(served.link("ta"), width=360)
    main = page.locator("main")
    expect(main).to_contain_text("1 student stuck")
    expect(main).to_contain_text("2 students handed in nothing")
    page.audit()
    follow(page, "Sums")
    page.audit()
    bao.hand_in(answer(square="x * x * x"))
    expect(main).to_contain_text("1 shared wrong answer with no hint")  # with no reload

    follow(page, "Write a hint")
    page.get_by_label("Your hint").fill(f"That is a cube. {MARKUP}")
    page.audit()
    press(page, "Give it to 2 students")
    expect(main).to_contain_text("Reaches 2 students")
    assert "From the staff: That is a cube. &lt;img" in bao.text("/weeks/week01")

    follow(page, "Overview")
    follow(page, "Follow up")
    expect(page.get_by_label("Their addresses")).to_have_value("cy@example.edu")
    page.get_by_role("button", name="Extend").click()
    expect(page.get_by_role("alert")).to_have_text("Tick at least one student.")
    page.get_by_label("Tick all").check()
    page.audit()
    press(page, "Extend")
    expect(main).to_contain_text("cy: extension of 2 days")
    assert "Extended to" in served.client("cy").text("/")

    page.set_viewport_size({"width": 1280, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.get_by_label("Find a student").fill("ADA@example.edu")
    press(page, "Find")
    expect(page.locator(".diff ins")).to_have_text(f"+ # {MARKUP} 3")
    expect(page.locator("#code")).to_contain_text("x ** 3")
    page.get_by_text("Override", exact=True).first.click()
    page.get_by_label("Points").fill("11")
    page.get_by_label("Reason, which the student sees").fill("For effort")
    page.get_by_role("button", name="Override").click()
    expect(page.get_by_role("alert")).to_contain_text("worth 0 to 10 points")
    page.audit()
    page.get_by_label("Points").fill("9")
    press(page, "Override")
    expect(main).to_contain_text("Kit Ash set the week's score to 9: For effort")
    press(page, "Take back")
    expect(page.locator(".total")).to_contain_text("4 / 10")
    follow(page, "All their weeks")
    page.audit()
    follow(page, "Sums")
    follow(page, "Week 1")
    for tab, words in (("Similar", "2 submissions compared"), ("History", "override withdrawn")):
        follow(page, tab)
        expect(main).to_contain_text(words)
        page.audit()
    follow(page, "Release", exact=True)
    expect(main).to_contain_text("An instructor releases grades.")

    ada.hand_in(ESSAYS[0], week=2)
    follow(page, "Weeks")
    follow(page, "1 written answer to mark")
    page.audit()
    follow(page, "Write a rubric")
    page.get_by_label("A new item").fill("Says why")
    page.get_by_label("Points").fill("2")
    press(page, "Add")
    follow(page, "Answers")
    with page.expect_navigation():
        page.locator("li", has_text="Because.").get_by_role("link").click()
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    expect(main).to_contain_text("Every answer is marked")
    assert "12 / 15" in served.client("ta").text("/staff/students/ada")

    served.configure(due=-1)
    served.ta.book("submitted", 1, "bao", day(-2))
    served.release()
    student = browse(served.link("bao"), width=360)
    follow(student, "Sums")
    student.get_by_text("Ask for a regrade").click()
    student.get_by_label("What do you think").fill(f"The handout says cube. {MARKUP}")
    student.audit()
    press(student, "Send the request")
    follow(page, "Weeks")
    follow(page, "1 regrade request")
    page.audit()
    follow(page, "Bao <b>Alder</b>")
    for words in (f"The handout says cube. {MARKUP}", "square(3)", "return x * x * x"):
        expect(main).to_contain_text(words)
    page.get_by_label("Your answer").fill("So it did. Half marks.")
    page.get_by_label("New points").fill("3")
    page.audit()
    press(page, "Send the answer")
    expect(main).to_contain_text("No request is waiting")
    student.reload()
    expect(student.locator("#requests")).to_contain_text("Kit Ash: So it did. Half marks.")
    expect(student.locator(".total")).to_contain_text("7 / 10")


def test_an_instructors_whole_week(served, browse, tmp_path):
    served.configure(due=-1)
    people = lms.make_class(4)
    work = [lms.Upload(s, {"week01.py": c.encode()}) for s, c in zip(people, (TEN, SIX, FOUR))]  # noqa: B905
    page = browse(served.link("instructor"))
    main = page.locator("main")
    follow(page, "People")
    page.get_by_label("Name", exact=True).fill("Jo Elm")
    press(page, "Invite")
    token = page.locator("pre").inner_text().rpartition("/")[2]
    page.audit()
    served.tokens["jo"] = token
    assert served.client("jo").get("/api/me").json["role"] == "ta"
    follow(page, "People")
    export = lms.gradebook("canvas", people, tmp_path / "export.csv", maximum=10)
    page.get_by_label("The whole class").set_input_files(export)
    press(page, "Replace the roster")
    expect(main).to_contain_text("The roster now has 4 students. It replaces the last")
    with page.expect_download() as links:
        page.get_by_role("button", name="Download their links").click()
    [link] = (row["link"] for row in rows(links.value.path()) if row["id"] == people[1].canvas)
    served.tokens["bo"] = link.rpartition("/")[2]
    page.audit()

    follow(page, "Weeks")
    follow(page, "Sums")
    follow(page, "LMS")
    page.get_by_label("as it came").set_input_files(
        lms.download("canvas", work, tmp_path / "submissions.zip")
    )
    press(page, "Take in and grade")
    expect(main).to_contain_text("Took in the work of 3 students.")
    expect(main).to_contain_text("Robin Oak")
    follow(page, "Release", exact=True)
    expect(page.get_by_role("button", name="Release grades now")).to_be_visible()
    page.get_by_label("Name, id or email").fill(people[1].login)
    press(page, "See their page")
    expect(page.locator(".total")).to_contain_text("6 / 10")
    page.audit()
    bo = served.client("bo")
    assert "6 / 10" not in bo.text("/weeks/week01")
    page.go_back()
    page.get_by_label("On a date").fill(day(2).replace(" ", "T"))
    press(page, "Plan the release")
    expect(main).to_contain_text("To be released")
    page.set_viewport_size({"width": 360, "height": 800})
    page.audit()
    press(page, "Release grades now", sure=True)
    assert "6 / 10" in bo.text("/weeks/week01")

    served.ta.edit(SUITE, "points=4", "points=3")
    served.ta.edit(SUITE, "points=6", "points=7")
    page.reload()
    expect(main).to_contain_text("2 grades would move, 1 of them down")
    assert "6 / 10" in bo.text("/weeks/week01")
    page.audit()
    press(page, "Apply the regrade")
    assert "7 / 10" in bo.text("/weeks/week01")

    follow(page, "LMS")
    page.get_by_label("grades file").set_input_files(export)
    page.get_by_label("Give 0").check()
    press(page, "Make the grade sheet")
    sheet = fetch(page, "Download week01-upload.csv")
    assert list(map(float, lms.grades_in("canvas", sheet, people).values())) == [10, 7, 3, 0]
    press(page, "Make the feedback zip")
    assert len(zipfile.ZipFile(fetch(page, "Download week01-feedback.zip")).namelist()) == 3
    page.audit()
    follow(page, "Overview")
    follow(page, "The class report")
    page.get_by_label("Search the students").fill(people[1].name)
    with page.expect_navigation():
        page.locator("#students a").click()
    expect(page.locator("h1")).to_contain_text(people[1].last)
