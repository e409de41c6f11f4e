"""Who gets in from the LMS, as whom, and who does not."""

import subprocess
import sys
import time

import jwt
from mock_moodle import ADA, BAO, CLIENT, DL, KIT, LTI, ROBIN, ROLE, fields_of

from autograder.server.app import create_app
from autograder.server.lti import client, launch
from autograder.server.site import Site


def refused(reply, words):
    signed_in = reply.browser.get("/api/me").status_code != 401
    return reply.status_code == 403 and words in reply.text and not signed_in


def altered(moodle, user, changes, key=None):
    """A launch whose claims are changed, or dropped with None, and signed again."""
    browser = moodle.served.app.test_client()
    form = moodle.signed_form(browser, user)
    claims = jwt.decode(form["id_token"], options={"verify_signature": False}) | changes
    token = moodle.sign({name: value for name, value in claims.items() if value is not None}, key)
    return moodle.deliver(browser, form | {"id_token": token})


def test_each_arrives_with_their_role_at_the_week(moodle):
    moodle.connect("week01")
    assert moodle.who(ADA) == ("ada", "student")
    # Both have namesakes with personal links, whose accounts they must not take.
    assert moodle.who(KIT) == ("Kit Ash (LMS)", "ta")
    assert moodle.who(ROBIN) == ("Robin Oak (LMS)", "instructor")
    assert moodle.launch(ADA, week="week01").request.path == "/weeks/week01"
    assert moodle.launch(KIT, week="week01").request.path == "/staff/weeks/week01"
    early = moodle.launch(ADA, week="week03")
    assert "not opened yet" in early.text and "CANARY" not in early.text


def test_a_launch_that_is_not_the_lmss_own_for_this_course_is_refused(moodle):
    moodle.connect()
    assert altered(moodle, ADA, {}).status_code == 200
    assert altered(moodle, ADA, {"aud": [CLIENT, "x"], "azp": CLIENT}).status_code == 200
    assert refused(altered(moodle, ADA, {"sub": ROBIN}, key="a forger's"), "not signed by")
    university = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"
    for changes, words in [
        ({"iss": "https://other.example.edu"}, "not signed by"),
        ({"aud": "another tool"}, "not signed by"),
        ({"aud": [CLIENT, "x"]}, "not signed by"),
        ({"aud": [CLIENT, "x"], "azp": "x"}, "not signed by"),
        ({"nonce": "another"}, "not signed by"),
        ({"exp": None}, "not signed by"),
        ({"sub": None}, "not signed by"),
        ({"exp": int(time.time()) - 100}, "expired"),
        ({"iat": int(time.time()) + 1000}, "clock"),
        ({f"{LTI}context": {"id": "11"}}, "another course"),
        ({f"{LTI}deployment_id": "2"}, "another course"),
        ({f"{LTI}context": None}, "other than a link"),
        ({f"{LTI}version": "1.1"}, "other than a link"),
        ({f"{LTI}message_type": "LtiDeepLinkingResponse"}, "other than a link"),
        ({f"{LTI}roles": 7}, "other than a link"),
        ({f"{LTI}roles": [university, f"{ROLE}Mentor"]}, "neither a student nor"),
    ]:
        assert refused(altered(moodle, ADA, changes), words), changes
    browser = moodle.served.app.test_client()
    form = moodle.signed_form(browser, ADA)
    claims = jwt.decode(form["id_token"], options={"verify_signature": False})
    unsigned = jwt.encode(claims, None, "none", {"kid": "first"})
    shared = jwt.encode(claims, jwt.PyJWK({"kty": "oct", "k": "A" * 44}), "HS256", {"kid": "first"})
    for token in (unsigned, shared, "a.b.c", "é"):
        assert refused(moodle.deliver(browser, form | {"id_token": token}), "not signed by")
    assert refused(moodle.deliver(browser, form | {"state": "made up"}), "did not start here")
    assert browser.post("/lti/login", data={"iss": "https://other.example.edu"}).status_code == 403


def test_a_launch_works_once_even_across_a_restart_and_not_for_long(moodle, served, monkeypatch):
    moodle.connect()
    browser = served.app.test_client()
    form, late = moodle.signed_form(browser, ADA), moodle.signed_form(browser, ADA)
    assert moodle.deliver(browser, form).status_code == 200
    restarted = Site(served.site.course, jobs=1)
    assert refused(moodle.deliver(create_app(restarted).test_client(), form), "used already")
    restarted.close()
    monkeypatch.setitem(launch.LIFETIMES, "state", -1)
    assert refused(moodle.deliver(served.app.test_client(), late), "expired")


def test_a_classmates_launch_signs_nobody_in_unasked(moodle, served):
    moodle.connect()
    victim = served.app.test_client()
    page = moodle.deliver(victim, moodle.signed_form(served.app.test_client(), BAO))
    assert "Continue as <bdi>Bao &lt;b&gt;" in page.text and "Set-Cookie" not in page.headers
    ticket = fields_of(page.text)
    assert victim.get("/lti/enter", query_string=ticket).status_code == 403
    slipped = victim.post("/lti/enter", data=ticket, headers={"Sec-Fetch-Site": "cross-site"})
    assert (slipped.status_code, victim.get("/api/me").status_code) == (403, 401)
    assert [victim.post("/lti/enter", data=ticket).status_code for _ in range(2)] == [303, 303]
    assert "used already" in served.app.test_client().post("/lti/enter", data=ticket).text


def test_the_lms_may_change_its_key(moodle, monkeypatch):
    moodle.connect()
    monkeypatch.setattr(client, "_KEYS_ASKED_AGAIN", 0)
    moodle.key = "a forger's"
    assert moodle.who(ADA) == ("ada", "student")


def test_only_an_instructor_here_sets_it_up_and_picks_the_course(moodle, served):
    for path in ("platform", "connect", "disconnect", "leavers"):
        assert served.client("ta").post(f"/staff/lti/{path}").status_code == 403
    instructor = served.client("instructor")
    for address in (
        "http://moodle.example.edu",
        "moodle.example.edu",
        "https://a;b",
        "ftp://[::1]",
    ):
        reply = instructor.post("/staff/lti/platform", address=address, client_id="kept")
        assert reply.status_code == 422 and "starts with https" in reply.text
        assert 'value="kept"' in reply.text
    moodle.register()
    assert refused(moodle.launch(ADA), "not connected")
    for course in ("11", "10"):
        assert moodle.launch(ROBIN, course=course).browser.get("/api/me").status_code == 401
    assert "Course &lt;11&gt;" in instructor.text("/staff/lti")
    instructor.post("/staff/lti/connect", course="1/10")
    assert refused(moodle.launch(ROBIN, course="11"), "another course")
    robin = moodle.launch(ROBIN).browser
    assert (
        "Disconnect the"
        in instructor.post("/staff/lti/platform", address=moodle.url, client_id="x").text
    )
    instructor.post("/staff/lti/disconnect")
    assert robin.get("/api/me").status_code == 401 and refused(moodle.launch(ADA), "not connected")


def test_only_an_instructor_links_weeks(moodle, served):
    moodle.connect("week01", "week02")
    assert [
        (c["title"], c["custom"], c["lineItem"]["scoreMaximum"]) for c in moodle.columns.values()
    ] == [
        ("Week 1: Sums", {"week": "week01"}, 10),
        ("Week 2: An essay", {"week": "week02"}, 15),
    ]
    choosing = {
        f"{LTI}message_type": "LtiDeepLinkingRequest",
        f"{DL}deep_linking_settings": {"deep_link_return_url": moodle.url},
    }
    for user in (ADA, KIT):
        assert refused(altered(moodle, user, choosing), "Only an instructor")
    browser = served.app.test_client()
    ticket = fields_of(moodle.deliver(browser, moodle.signed_form(browser, ADA), "iframe").text)
    assert browser.post("/lti/links", data={"choice": ticket["ticket"]}).status_code == 403


def test_without_the_extra_the_server_is_as_before(moodle, served):
    moodle.connect()
    token = served.tokens["instructor"]
    code = f"""
import pathlib, sys
sys.modules.update(dict.fromkeys(["pylti1p3", "jwt", "jwcrypto", "requests"]))
from autograder.course import load_course
from autograder.server import app, site
served = site.Site(load_course(pathlib.Path({str(served.root)!r})), jobs=1)
http = app.create_app(served).test_client()
page = http.get("/join/{token}", follow_redirects=True)
print(page.status_code, "LTI" in page.text, http.get("/lti/keys").status_code)
[chore(served) for area in app.all_areas() if area.blueprint.name == "lti" for chore in area.chores]
print(served.notices())
"""
    said = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert said.startswith("200 False 404") and "no longer installed" in said
