"""Decide whether a launch is the LMS's own, new, and meant for this tool, and read it."""

import secrets
import time
from typing import Any, NamedTuple
from urllib.parse import urlencode

import jwt
from itsdangerous import BadData, URLSafeTimedSerializer

from autograder.errors import InputError
from autograder.server.lti.client import LmsClient
from autograder.server.lti.hookup import LtiCourse, LtiPlatform, origin
from autograder.server.lti.members import LmsUser, lms_user
from autograder.server.site import Site
from autograder.text import printable, shorten

#: How long each kind of signed note lasts. A framed page may wait a while for its click.
LIFETIMES = {"state": 600, "ticket": 3600, "choice": 3600}
AGAIN = "Go back to the LMS, reload its page, and open the link again."
_CLOCK_SECONDS = 60
_HINTS = "login_hint", "lti_message_hint"
_SPEC = "https://purl.imsglobal.org/spec/"


class LaunchRefused(InputError):
    pass


class LtiLaunch(NamedTuple):
    nonce: str
    user: LmsUser
    course: LtiCourse
    week: str
    choosing: dict[str, Any] | None  # the settings of a deep linking request


def seal(site: Site, kind: str, content: object) -> str:
    return URLSafeTimedSerializer(site.secret, f"lti {kind}").dumps(content)


def unseal(site: Site, kind: str, text: str) -> Any:
    try:
        return URLSafeTimedSerializer(site.secret, f"lti {kind}").loads(text, LIFETIMES[kind])
    except BadData:
        raise LaunchRefused(f"This has expired, or did not start here. {AGAIN}") from None


def spend(site: Site, nonce: str) -> None:
    """Once only, even across a restart."""
    with site.service.writing(durable=False) as book:
        oldest = time.time() - 2 * max(LIFETIMES.values())
        book.db.execute("DELETE FROM lti_nonces WHERE at < ?", (oldest,))
        query = "INSERT OR IGNORE INTO lti_nonces VALUES (?, ?)"
        if not book.db.execute(query, (nonce, time.time())).rowcount:
            raise LaunchRefused(f"This has been used already. {AGAIN}")


def begin(site: Site, platform: LtiPlatform, asked: dict[str, str]) -> tuple[str, str]:
    """A new nonce, and where to send the browser so that the LMS says who it is."""
    client = asked.get("client_id") or platform.client_id
    if (asked.get("iss"), client) != (platform.issuer, platform.client_id):
        raise LaunchRefused(
            "This LMS, or its client ID, is not the one that is set up here. An instructor can "
            "compare them on the server's LTI page."
        )
    nonce = secrets.token_hex(16)
    hints = {name: text for name, text in asked.items() if name in _HINTS}
    query = hints | {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": f"{site.url}/lti/launch",
        "state": seal(site, "state", nonce),
        "nonce": nonce,
    }
    joiner = "&" if "?" in platform.login_url else "?"
    return nonce, platform.login_url + joiner + urlencode(query)


def verified(site: Site, client: LmsClient, state: str, token: str) -> LtiLaunch:
    """The library's own check needs a cookie, asks for no expiry, and never uses a nonce up."""
    nonce, platform = unseal(site, "state", state), client.platform
    if not token:
        raise LaunchRefused(f"The LMS did not say who you are. {AGAIN}")
    try:
        key = client.signing_key(jwt.get_unverified_header(token).get("kid"))
        if not key:
            raise jwt.InvalidSignatureError
        claims = jwt.decode(
            token,
            key,
            algorithms=["RS256"],
            audience=platform.client_id,
            issuer=platform.issuer,
            leeway=_CLOCK_SECONDS,
            options={"require": ["exp", "iat", "sub", "nonce"]},
        )
        shared = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
        if claims.get("azp", "" if shared else platform.client_id) != platform.client_id:
            raise jwt.InvalidAudienceError
        if claims["nonce"] != nonce:
            raise jwt.InvalidTokenError
    except (jwt.ExpiredSignatureError, jwt.ImmatureSignatureError):
        raise LaunchRefused(f"This has expired, or a server's clock is wrong. {AGAIN}") from None
    except (jwt.PyJWTError, UnicodeError):
        raise LaunchRefused(f"This was not signed by the LMS for this tool. {AGAIN}") from None
    spend(site, nonce)
    try:
        return _read(claims)
    except (LookupError, TypeError, AttributeError, ValueError):
        raise LaunchRefused("The LMS sent something other than a link in a course.") from None


def _read(claims: dict[str, Any]) -> LtiLaunch:
    def claim(name: str, spec: str = "lti") -> Any:
        return claims.get(f"{_SPEC}{spec}/claim/{name}") or {}

    choosing = None
    if claim("message_type") == "LtiDeepLinkingRequest":
        choosing = claim("deep_linking_settings", "lti-dl")
        valid = bool(origin(choosing["deep_link_return_url"]))
    else:
        valid = claim("message_type") == "LtiResourceLinkRequest" and claim("resource_link")["id"]
    if not (valid and claim("version") == "1.3.0" and claim("deployment_id") and claims["sub"]):
        raise ValueError
    as_listed = {
        "user_id": claims["sub"],
        "roles": claim("roles"),
        "lis_person_sourcedid": claim("lis").get("person_sourcedid"),
        "ext_user_username": claim("ext").get("user_username"),
    }
    user, context = lms_user(claims | as_listed), claim("context")
    grades = claim("endpoint", "lti-ags")
    course = LtiCourse(
        deployment=str(claim("deployment_id")),
        id=str(context["id"]),
        title=shorten(printable(str(context.get("title") or context.get("label") or "")), 200),
        members_url=str(claim("namesroleservice", "lti-nrps").get("context_memberships_url", "")),
        columns_url=str(grades.get("lineitems", "")),
        scopes=[str(scope) for scope in grades.get("scope", [])],
        offered_by=user.person.label,
    )
    return LtiLaunch(claims["nonce"], user, course, str(claim("custom").get("week", "")), choosing)
