"""A student's whole week, in Chromium."""

import re
import zipfile

from classroom import SIX, TEN, answer
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""

expect.set_options(timeout=60_000)


def hand_in(page, code, name="week01.py"):
    file = {"name": name, "mimeType": "text/plain", "buffer": code.encode()}
    page.get_by_label("Drop your").set_input_files(file)
    page.get_by_role("button", name="Hand in").click()


def test_a_students_whole_week(served, browse):
    page = browse(served.link("ada"), width=360)
    main = page.locator("main")
    assert served.tokens["ada"] not in page.url
    expect(main).to_contain_text("Europe/London, UTC+0")
    expect(main).to_contain_text(re.compile(r"[67] days.* left"))
    page.audit()
    page.get_by_role("link", name="Sums").click()
    page.get_by_role("link", name="Handout").click()
    expect(page.locator("math")).to_have_count(2)
    page.audit()
    page.go_back()
    with page.expect_download() as kit:
        page.get_by_role("link", name="Kit", exact=True).click()
    assert "start.py" in zipfile.ZipFile(kit.value.path()).namelist()

    page.evaluate("window.samePage = true")
    hand_in(page, "%PDF", f"{MARKUP}.pdf")
    expect(page.get_by_role("alert")).to_contain_text(f"no Python code in {MARKUP}.pdf")
    hand_in(page, answer(double="x + 1", square=repr(MARKUP)))
    expect(main).to_contain_text("Your receipt is")
    expect(main).to_contain_text("That adds one. Add the number to itself.")
    expect(page.locator(".yours").last).to_contain_text(MARKUP)
    page.audit()
    page.evaluate(DROP, ["week01.py", SIX])
    page.keyboard.press("Enter")
    expect(page.locator(".changes")).to_contain_text("square from 0 to 6")
    expect(main).to_contain_text("3 of 5 scorecards left")

    served.configure(due=-0.5)  # the deadline passes while the page is open
    hand_in(page, TEN)
    expect(page.get_by_role("alert")).to_contain_text("Not handed in yet")
    expect(page.locator("#terms")).to_contain_text("uses 1 free late day")
    page.set_viewport_size({"width": 1280, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.audit()
    page.get_by_role("button", name="Hand in").click()
    expect(main).to_contain_text("Attempt 3 counts. It is 1 day late.")
    expect(main).to_contain_text("There is nothing to fix")
    assert page.evaluate("window.samePage")
    with page.expect_download() as earlier:
        page.get_by_role("link", name="Download attempt 2").click()
    assert earlier.value.path().read_text() == SIX

    served.release()
    page.get_by_role("link", name="Your weeks").click()
    expect(main).to_contain_text("Term so far100%")
    page.audit()
    page.get_by_role("link", name="Sums").click()
    expect(main).to_contain_text("Your grade")
    expect(page.get_by_role("button", name="Hand in")).to_have_count(0)
    page.audit()
    page.get_by_role("button", name="Sign out").click()
    page.audit()
    page.get_by_label("paste your link").fill(served.link("ada"))
    page.keyboard.press("Enter")
    expect(main).to_contain_text("Your weeks")

    plain = browse(served.link("cy"), java_script_enabled=False)
    plain.get_by_role("link", name="An essay").click()
    hand_in(plain, TEN, "week02.py")
    expect(plain.locator("main")).to_contain_text("Practice score for attempt 1")
