"""From setting up to handing in, in a Chromium that blocks third-party cookies."""

from urllib.parse import urlencode

from classroom import TEN
from flask import abort, request
from mock_moodle import ADA, BAO, CLIENT, KIT, ROBIN
from playwright.sync_api import expect

from autograder.server.releases import release_grades


def blocking_cookies(page):
    controls = {"enableThirdPartyCookieRestriction": True}
    controls |= {"disableThirdPartyCookieMetadata": True, "disableThirdPartyCookieHeuristics": True}
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.setCookieControls", controls)
    return page


def test_setting_up_linking_and_arriving(moodle, served, browse, tmp_path):
    link = served.link("instructor").replace("127.0.0.1", "localhost")
    served.configure(f"server: {{url: '{link.partition('/join')[0]}'}}")
    here = browse(link)
    here.get_by_role("link", name="LTI").click()
    here.get_by_label("The LMS's address").fill(moodle.url)
    here.get_by_label("Client ID").fill(CLIENT)
    here.get_by_role("button", name="Save").click()
    here.get_by_text("Saved.").wait_for()

    there = blocking_cookies(browse("about:blank"))
    frame = there.frame_locator("iframe")
    there.goto(f"{moodle.url}/mod/lti/view.php?user={ROBIN}&choosing")
    frame.get_by_text("One step is left").wait_for()
    here.reload()
    here.audit()
    here.get_by_role("button", name="Connect").click()
    here.get_by_text("Connected to").wait_for()

    there.reload()
    frame.get_by_label("Week 1").check()
    frame.get_by_role("button", name="Add to the course").click()
    frame.get_by_text("Links added").wait_for()
    assert moodle.columns[1]["custom"] == {"week": "week01"}

    there.goto(f"{moodle.url}/mod/lti/view.php?user={ADA}&week=week01")
    with there.context.expect_page() as opened:
        frame.get_by_role("button", name="Continue as Ada Quill").click()
    ada = opened.value
    (tmp_path / "week01.py").write_text(TEN)
    ada.locator("input[type=file]").set_input_files(tmp_path / "week01.py")
    assert not [one for one in there.context.cookies() if "lti" in one["name"]]  # they were blocked
    # In a whole window there is no click, and the tab that is already open keeps working.
    there.goto(f"{moodle.url}/mod/lti/launch.php?user={ADA}&week=week01")
    there.wait_for_url("**/weeks/week01")
    ada.locator("form.hand-in button").click()
    expect(ada.get_by_text("Your receipt is")).to_be_visible(timeout=60_000)

    # The pages that are otherwise seen in a frame.
    there.goto(f"{moodle.url}/mod/lti/launch.php?user={ROBIN}&choosing")
    there.get_by_label("Week 1").wait_for()
    there.audit()
    form = moodle.signed_form(served.app.test_client(), BAO)
    for words in ("Continue as Bao", "used already"):
        there.goto(f"{moodle.url}/posting?{urlencode(form)}")
        there.get_by_text(words).wait_for()
        there.audit()

    moodle.launch(KIT)
    served.configure(f"server: {{url: '{served.site.url}'}}", due=-1)
    served.settle()
    release_grades(served.site.service, served.week(), "Robin Oak")
    moodle.fault = lambda: abort(503) if request.path.endswith("/scores") else None
    moodle.round()
    here.set_viewport_size({"width": 380, "height": 800})
    here.reload()
    here.get_by_text("Show the settings").click()
    assert here.get_by_text("Not delivered: 3").is_visible()
    here.audit()
