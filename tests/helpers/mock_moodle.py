"""An LTI platform on loopback that keeps Moodle 4.3's rules, and a course server hooked up to it.

Its address is 127.0.0.1 and the server's is localhost, so a browser sees two sites.
"""

import json
import logging
import re
import secrets
import threading
import time
from datetime import datetime
from functools import cache
from html import escape, unescape
from urllib.parse import urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, abort, jsonify, request
from werkzeug.serving import make_server

from autograder.server.lti.upkeep import upkeep

SPEC = "https://purl.imsglobal.org/spec/"
LTI, DL = f"{SPEC}lti/claim/", f"{SPEC}lti-dl/claim/"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
SCORE, COLUMNS = f"{SPEC}lti-ags/scope/score", f"{SPEC}lti-ags/scope/lineitem.readonly"
MEMBERS = f"{SPEC}lti-nrps/scope/contextmembership.readonly"
CLIENT = "client-7"
#: Their ids, names, emails and roles. A `teacher` is the non-editing kind.
USERS = {
    "2": ("Robin Oak", "robin@example.edu", "editingteacher"),
    "3": ("Kit Ash", "kit@example.edu", "teacher"),
    "4": ("Ada Quill", "Ada@Example.edu", "student"),
    "5": ("Bao <b>Alder</b>", "bao@example.edu", "student"),
    "6": ("Cy Birch", "cy@example.edu", "student"),
}
ROBIN, KIT, ADA, BAO, CY = USERS


@cache
def rsa_key(name):
    key = rsa.generate_private_key(65537, 2048)
    return jwt.PyJWK(jwt.algorithms.RSAAlgorithm.to_jwk(key, as_dict=True))


def fields_of(html):
    found = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', html)
    return {name: unescape(value) for name, value in found}


def _posting(address, fields):
    inputs = (f'<input type="hidden" name="{k}" value="{escape(v)}">' for k, v in fields.items())
    form = f'<form method="post" action="{address}">{"".join(inputs)}</form>'
    return f"{form}<script>document.forms[0].submit()</script>"


class MockMoodle:
    def __init__(self, served):
        self.served, self.users, self.key = served, dict(USERS), "first"
        self.columns = {}  # by number: the link's content item, and the grades by user
        self.scores = []  # every one that was accepted
        self.tokens, self.launches = {}, {}
        self.lists_class, self.shares_names, self.fault = True, True, None
        self.clock_lead = 0  # so that a test need not wait a second between two grades
        self.app = app = Flask(__name__)
        app.before_request(lambda: self.fault and self.fault())
        app.get("/mod/lti/certs.php")(self._certs)
        app.get("/mod/lti/auth.php")(self._auth)
        app.post("/mod/lti/token.php")(self._token)
        app.get("/mod/lti/launch.php")(self._launch)
        app.get("/mod/lti/view.php")(self._view)
        app.get("/posting")(lambda: _posting(f"{served.site.url}/lti/launch", request.args))
        app.post("/mod/lti/contentitem_return.php")(self._return)
        app.get("/services/memberships")(self._members)
        app.get("/services/lineitems")(self._columns)
        app.post("/services/lineitems/<int:number>/lineitem/scores")(self.take_score)
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    # What people do.

    def register(self):
        form = {"address": f"{self.url}/", "client_id": f" {CLIENT} "}
        assert (
            self.served.client("instructor").post("/staff/lti/platform", **form).status_code == 303
        )

    def connect(self, *weeks):
        self.register()
        assert "One step is left" in self.launch(ROBIN, choosing=True).text
        self.served.client("instructor").post("/staff/lti/connect", course="1/10")
        self.launch(KIT)
        if weeks:
            self.link(*weeks)
        return self

    def link(self, *weeks):
        picker = fields_of(self.launch(ROBIN, choosing=True).text)
        back = self.served.app.test_client().post("/lti/links", data=picker | {"week": list(weeks)})
        reply = self.app.test_client().post(
            "/mod/lti/contentitem_return.php", data=fields_of(back.text)
        )
        assert reply.status_code == 200

    def signed_form(self, browser, user, week="", choosing=False, course="10"):
        """All of a launch but its last step. Returns what the browser would then post."""
        hint = secrets.token_hex(4)
        self.launches[hint] = user, week, choosing, course
        sent = browser.post("/lti/login", data=self._login(hint))
        assert sent.status_code == 303, sent.text
        address = urlsplit(sent.location)
        return fields_of(self.app.test_client().get(f"{address.path}?{address.query}").text)

    def launch(self, user, browser=None, **options):
        """In a whole window. The reply's `browser` has any session that came of it."""
        browser = browser or self.served.app.test_client()
        return self.deliver(browser, self.signed_form(browser, user, **options))

    def deliver(self, browser, form, into="document"):
        headers = {"Sec-Fetch-Dest": into}
        reply = browser.post("/lti/launch", data=form, headers=headers, follow_redirects=True)
        reply.browser = browser
        return reply

    def who(self, user):
        """The key or name, and the role, that a launch signs them in with."""
        me = self.launch(user).browser.get("/api/me").json
        return me.get("id"), me.get("role")

    def round(self):
        """One of the server's rounds, a few seconds after the last."""
        self.clock_lead += 2
        upkeep(self.served.site).hurry()
        upkeep(self.served.site).round()

    def grades(self, number=1):
        return {user: grade for user, (grade, _) in self.columns[number]["grades"].items()}

    def sign(self, claims, key=None):
        return jwt.encode(claims, rsa_key(key or self.key), "RS256", {"kid": self.key})

    # What Moodle does.

    def _login(self, hint):
        user = self.launches[hint][0]
        return {"iss": self.url, "client_id": CLIENT, "login_hint": user, "lti_message_hint": hint}

    def _view(self):
        frame = f"/mod/lti/launch.php?{request.query_string.decode()}"
        return f'<iframe title="Tool" src="{escape(frame)}" width="900" height="500"></iframe>'

    def _launch(self):
        hint, asked = secrets.token_hex(4), request.args
        self.launches[hint] = asked["user"], asked.get("week", ""), "choosing" in asked, "10"
        return _posting(f"{self.served.site.url}/lti/login", self._login(hint))

    def _certs(self):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(rsa_key(self.key).key.public_key(), as_dict=True)
        return {"keys": [key | {"kid": self.key, "alg": "RS256", "use": "sig"}]}

    def _auth(self):
        asked, tool = request.args, f"{self.served.site.url}/lti/launch"
        user, week, choosing, course = self.launches.pop(asked["lti_message_hint"])
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
        fixed |= {"client_id": CLIENT, "login_hint": user, "redirect_uri": tool, "prompt": "none"}
        assert fixed.items() <= asked.to_dict().items()
        role = self.users[user][2]
        teaches = role == "editingteacher" or (role == "teacher" and not choosing)
        claims = {
            "iss": self.url,
            "aud": CLIENT,
            "sub": user,
            "nonce": asked["nonce"],
            "iat": int(time.time()),
            "exp": int(time.time()) + 60,
            **self._shared(user),
            f"{LTI}version": "1.3.0",
            f"{LTI}deployment_id": "1",
            f"{LTI}context": {"id": course, "title": f"Course <{course}>"},
            f"{LTI}roles": [ROLE + ("Instructor" if teaches else "Learner")],
            f"{SPEC}lti-ags/claim/endpoint": {
                "scope": [COLUMNS, SCORE],
                "lineitems": f"{self.url}/services/lineitems?type_id=1",
            },
        }
        if self.lists_class:
            service = {"context_memberships_url": f"{self.url}/services/memberships"}
            claims[f"{SPEC}lti-nrps/claim/namesroleservice"] = service
        if choosing:
            back = f"{self.url}/mod/lti/contentitem_return.php"
            settings = {"deep_link_return_url": back, "accept_multiple": True, "data": "kept"}
            claims[f"{LTI}message_type"] = "LtiDeepLinkingRequest"
            claims[f"{DL}deep_linking_settings"] = settings
        else:
            claims[f"{LTI}message_type"] = "LtiResourceLinkRequest"
            claims |= {f"{LTI}resource_link": {"id": "1"}, f"{LTI}custom": {"week": week}}
        return _posting(tool, {"id_token": self.sign(claims), "state": asked["state"]})

    def _shared(self, user):
        name, email, _ = self.users[user]
        return {"name": name, "email": email} if self.shares_names else {}

    def _from_tool(self, token, audience):
        keys = jwt.PyJWKSet.from_dict(self.served.app.test_client().get("/lti/keys").json)
        key = keys[jwt.get_unverified_header(token)["kid"]]
        return jwt.decode(token, key, ["RS256"], audience=audience, issuer=CLIENT)

    def _return(self):
        claims = self._from_tool(request.form["JWT"], self.url)
        assert claims[f"{LTI}message_type"] == "LtiDeepLinkingResponse"
        assert (claims[f"{LTI}deployment_id"], claims[f"{DL}data"]) == ("1", "kept")
        for item in claims[f"{DL}content_items"]:
            self.columns[max(self.columns, default=0) + 1] = item | {"grades": {}}
        return "Links added"

    def _token(self):
        assert request.form["grant_type"] == "client_credentials"
        assert self._from_tool(request.form["client_assertion"], request.url)["sub"] == CLIENT
        allowed = {SCORE, COLUMNS} | ({MEMBERS} if self.lists_class else set())
        token = secrets.token_hex(8)
        self.tokens[token] = allowed & set(request.form["scope"].split()) or abort(400)
        return {"access_token": token, "token_type": "Bearer", "expires_in": 3600}

    def _needs(self, scope):
        if scope not in self.tokens.get(request.authorization.token, ()):
            abort(401)

    def _members(self):
        """Teachers are listed too, and one who cannot edit is listed as a learner."""
        self._needs(MEMBERS)
        start = request.args.get("from", 0, type=int)
        entries = [
            {"status": "Active", "user_id": user, "lis_person_sourcedid": "", **self._shared(user)}
            | {"roles": ["Instructor" if role == "editingteacher" else "Learner"]}
            for user, (_, _, role) in self.users.items()
        ]
        more = {"Link": f'<{request.base_url}?from={start + 3}>; rel="next"'}
        return {"members": entries[start : start + 3]}, more if entries[start + 3 :] else {}

    def _columns(self):
        self._needs(COLUMNS)
        return jsonify(
            [
                item["lineItem"] | {"id": f"{request.base_url}/{number}/lineitem?type_id=1"}
                for number, item in self.columns.items()
            ]
        )

    def take_score(self, number):
        self._needs(SCORE)
        column, score = self.columns.get(number) or abort(404), json.loads(request.data)
        whole = {"userId", "timestamp", "gradingProgress", "activityProgress"} <= score.keys()
        if not whole or request.mimetype != "application/vnd.ims.lis.v1.score+json":
            abort(400)
        if self.users.get(score["userId"], "   ")[2] != "student":
            abort(400)
        at = int(datetime.fromisoformat(score["timestamp"]).timestamp()) + self.clock_lead
        if at <= column["grades"].get(score["userId"], (None, 0))[1]:
            abort(409)
        grade, most = None, column["lineItem"]["scoreMaximum"]
        if "scoreGiven" in score and score["gradingProgress"] == "FullyGraded":  # or it is erased
            grade = min(most, score["scoreGiven"] * most / score["scoreMaximum"])
        column["grades"][score["userId"]] = grade, at
        self.scores.append(score)
        return ""
