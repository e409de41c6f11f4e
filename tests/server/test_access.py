"""Every route, with every role. A new route needs no line here if it is under /staff."""

import logging
import re
import socket
from urllib.parse import urlsplit

import pytest
from classroom import SIX, TEN

from autograder.server.access import ROUTES
from autograder.server.app import create_app

ROLES = {"visitor": None, "student": "ada", "ta": "ta", "instructor": "instructor"}
STAFF = {"ta", "instructor"}
#: By the start of the path. The first that fits gives the most that may get in.
AT_MOST = {
    r"/(join|health|static|lti)\b": set(ROLES),
    r"/staff/(people\b|.*/(release|withdraw)$)": {"instructor"},
    r"/staff/lti/(?!retry)": {"instructor"},
    r"/staff\b": STAFF,
    r"/(leave|api/me)?$|/weeks/\w+/(handout|kit\.zip)$": {"student", *STAFF},
    r"/(weeks|api)/": {"student"},
}
SAMPLES = {"week_id": "week01", "kind": "zip", "name": "site.css"}
SAMPLES |= {"student": "cy", "moment": "released", "what": "use", "made": "grades"}


@pytest.fixture(scope="module")
def server(module_served):
    module_served.upload = module_served.client("ada").hand_in(SIX)["id"]
    return module_served


def routes(server):
    samples = SAMPLES | {"upload": server.upload, "token": server.tokens["bao"]}
    for rule in server.app.url_map.iter_rules():
        path = rule.build({name: samples.get(name, 1) for name in rule.arguments})[1]
        [method] = rule.methods - {"HEAD"}
        yield method, path, ROUTES[rule.endpoint]


@pytest.mark.parametrize("role", ROLES)
def test_every_route_admits_its_roles_and_no_other(server, role):
    usual = server.client(ROLES[role])
    for method, path, permit in routes(server):
        assert permit.roles <= next(r for start, r in AT_MOST.items() if re.match(start, path))
        for with_token in (False, True) if method == "POST" else (True,):
            client = server.client(ROLES[role]) if path.startswith(("/join", "/leave")) else usual
            fields = {"csrf_token": client.csrf} if with_token and method == "POST" else {}
            link = {"link": server.tokens["bao"]} if path == "/join" else {}
            reply = client.http.open(path, method=method, data=fields | link)
            where = method, path, role, with_token, reply.status_code
            turned_away = "not signed in" in reply.text or "not open to you" in reply.text
            assert turned_away == (role not in permit.roles), where
            if turned_away:
                assert reply.status_code == (401 if role == "visitor" else 403), where
            else:
                forged = permit.csrf and not with_token
                assert ("page was out of date" in reply.text) == forged, where
                assert reply.status_code == 400 if forged else reply.status_code < 500, where
            assert "default-src 'none'" in reply.headers["Content-Security-Policy"], where
            assert "frame-ancestors" in reply.headers["Content-Security-Policy"], where
            assert reply.headers["Referrer-Policy"] == "no-referrer", where
            assert reply.headers["X-Content-Type-Options"] == "nosniff", where


@pytest.fixture(autouse=True)
def _bytes_as_text(monkeypatch):
    """A download is not UTF-8."""
    text = property(lambda reply: reply.data.decode(errors="replace"))
    monkeypatch.setattr("werkzeug.test.TestResponse.text", text)


def test_a_route_that_names_no_roles_is_closed(server):
    app = create_app(server.site)
    app.add_url_rule("/forgotten", view_func=lambda: "secret")
    bearer = {"Authorization": f"Bearer {server.tokens['instructor']}"}
    assert app.test_client().get("/forgotten", headers=bearer).status_code == 403


def test_another_sessions_csrf_token_is_no_good(server):
    theirs = server.client("bao").csrf
    assert server.client("ada").post("/leave", csrf_token=theirs).status_code == 400


def test_a_student_reaches_nothing_of_a_classmates(served):
    ada, cy = served.client("ada"), served.client("cy")
    upload = ada.hand_in(SIX)["id"]
    for path in (f"/api/submissions/{upload}", "/weeks/week01/attempts/1/files"):
        assert cy.get(path).status_code == 404
        assert ada.get(path).status_code == 200


def test_a_week_that_has_not_opened_is_nowhere(server):
    ada = server.client("ada")
    assert "CANARY" not in ada.text("/")
    for method, path, permit in routes(server):
        if "week01" in path and "student" in permit.roles:
            send = ada.post if method == "POST" else ada.get
            later, never = (send(path.replace("week01", week)) for week in ("week03", "week09"))
            assert (later.status_code, later.text) == (404, never.text), path


def test_a_link_is_only_stored_as_a_hash_and_a_new_one_ends_the_last(served):
    old, ada = served.tokens["ada"], served.client("ada")
    new = served.ta("invite", "ada").strip().rpartition("/")[2]
    assert ada.get("/").status_code == ada.get(f"/join/{old}").status_code == 401
    assert ada.get("/api/me", headers={"Authorization": f"Bearer {new}"}).json["id"] == "ada"
    stored = b"".join(path.read_bytes() for path in served.site.course.state.glob("*.sqlite*"))
    assert b"ada@example.edu" in stored and new.encode() not in stored
    assert "Ended 1 link" in served.ta("invite", "ada", "--revoke")
    assert ada.get(f"/join/{new}").status_code == 401


def test_leaving_the_roster_ends_access(served):
    cy = served.client("cy")
    served.ta.book("roster", served.ta.write("new.csv", "id,name\nada,Ada Quill\n"))
    assert cy.upload(TEN).status_code == 401


def test_a_link_from_a_roster_that_was_undone_opens_nobody_elses_record(served):
    served.ta.book("roster", served.ta.write("wrong.csv", "id,name\n7,Dee Marsh\n"))
    link = re.search(r"/join/\w+", served.ta("invite", "7"))[0]
    served.ta.book("undo", 1, 2)
    served.ta.book("roster", served.ta.write("right.csv", "id,name\n7,Eli Thorn\n"))
    assert served.client().get(link).status_code == 401


@pytest.mark.parametrize(("who", "reply"), [("ta", b" 100 "), ("ada", b" 413 "), (None, b" 413 ")])
def test_only_staff_may_begin_to_send_a_whole_classs_work(served, who, reply):
    cookie = who and served.client(who).http.get_cookie(served.app.config["SESSION_COOKIE_NAME"])
    headers = [
        "POST /staff HTTP/1.1",
        "Host: localhost",
        f"Content-Length: {300 << 20}",
        "Expect: 100-continue",
        f"Cookie: {cookie.key}={cookie.value}" if cookie else "Cookie: none=0",
    ]
    with socket.create_connection(("127.0.0.1", urlsplit(served.link("ta")).port), 60) as wire:
        wire.sendall("\r\n".join([*headers, "", ""]).encode())
        assert reply in wire.recv(20)


def test_a_classmates_link_does_not_take_over_a_session_unasked(server):
    ada = server.client("ada")
    assert "Continue as Bao &lt;b&gt;Alder" in ada.text(f"/join/{server.tokens['bao']}")
    assert ada.get("/api/me").json["id"] == "ada"


def test_wrong_links_are_limited_but_lock_nobody_out(served):
    visitor = served.client()
    statuses = [visitor.get(f"/join/wrong{n}").status_code for n in range(22)]
    assert statuses == [401] * 20 + [429] * 2
    assert visitor.get(f"/join/{served.tokens['ada']}").status_code == 303


def test_a_fault_logs_no_token(served, monkeypatch, caplog):
    monkeypatch.setattr("autograder.server.accounts.viewer", lambda *_: 1 / 0)
    with caplog.at_level(logging.DEBUG):
        assert served.app.test_client().get(f"/join/{served.tokens['ada']}").status_code == 500
    assert "ZeroDivisionError" in caplog.text and served.tokens["ada"] not in caplog.text


def test_links_never_cross_the_network_as_plain_http(served, monkeypatch):
    monkeypatch.setattr("autograder.server.run.create_server", None)  # so nothing can listen
    assert "plain HTTP" in served.ta("serve", "--host", "0.0.0.0", "--port", 0, expect=2)
    served.configure("server: {url: 'http://ml.example.edu'}")
    assert "plain HTTP" in served.ta("invite", expect=2)
    served.configure("server: {url: 'https://ml.example.edu'}")
    cookie = served.app.test_client().get(f"/join/{served.tokens['ada']}").headers["Set-Cookie"]
    assert all(word in cookie for word in ("Secure", "HttpOnly", "SameSite=Lax"))


def test_it_does_not_start_where_code_cannot_be_confined(served, monkeypatch):
    monkeypatch.setenv("AUTOGRADER_PORTABLE", "1")
    monkeypatch.setattr("autograder.server.run.create_server", None)
    assert "cannot be run safely" in served.ta("serve", "--port", 0, expect=1)
