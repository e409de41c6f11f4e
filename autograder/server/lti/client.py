"""What the server asks of the LMS, and signs for it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

import jwt
import requests
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.dynamic_registration import generate_key_pair
from pylti1p3.exception import LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector

from autograder.errors import InputError
from autograder.gradebook.stamps import now
from autograder.server.facts import recall, remember
from autograder.server.lti.hookup import LtiCourse, LtiPlatform, origin
from autograder.server.lti.members import LmsUser, lms_user
from autograder.staff.service import Service

_SECONDS = 5, 30  # to connect, and to wait for an answer
_MOST_PAGES = 1000
_KEYS_LAST, _KEYS_ASKED_AGAIN = 3600, 10  # seconds
_MEMBERS_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
_SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
_CAUSES = {
    400: "It takes grades only for its students. If this is a teacher, have them open a link.",
    401: "Check the tool's settings and services there.",
    403: "Check the tool's settings and services there.",
    404: "It may have been deleted there.",
    409: "It has a later change to this grade. If this lasts, check both machines' clocks.",
}


class LmsFailure(InputError):
    """`general` is whether other requests are likely to fail too."""

    def __init__(self, message: str, general: bool = True) -> None:
        super().__init__(message)
        self.general = general


class SentScore(NamedTuple):
    points: float | None  # None if they are excused
    out_of: float


def own_keys(service: Service) -> tuple[str, str]:
    """The tool's private and public keys, made when they are first needed."""
    with service.reading() as book:
        if pair := recall(book, "lti keys", tuple[str, str]):
            return pair
    made = generate_key_pair(2048)
    with service.writing() as book:
        pair = recall(book, "lti keys", tuple[str, str]) or made
        remember(book, "lti keys", pair)
    return pair


def own_keyset(service: Service) -> dict[str, object]:
    return {"keys": [Registration.get_jwk(own_keys(service)[1])]}


class _Session(requests.Session):
    """The library sets no timeout, and would take a token wherever it is sent."""

    def request(self, method: Any, url: Any, *args: Any, **options: Any) -> requests.Response:
        if not origin(url):
            raise LmsFailure("The LMS gave an address that does not start with https://.")
        options |= {"timeout": _SECONDS, "allow_redirects": False}
        reply = super().request(method, url, *args, **options)
        if reply.is_redirect:  # the library would count that as a grade delivered
            raise LmsFailure(f"{origin(url)} answered with a redirect, and not as an LMS does.")
        return reply


class _Connector(ServiceConnector):
    def __init__(self, registration: Registration, session: requests.Session) -> None:
        super().__init__(registration, session)
        self.tokens: dict[str, tuple[str, float]] = {}

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, until = self.tokens.get(scope_key, ("", 0))
        return token if time.monotonic() < until else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self.tokens[scope_key] = access_token, time.monotonic() + float(expires_in) - 60


class LmsClient:
    def __init__(self, platform: LtiPlatform, keys: tuple[str, str]) -> None:
        self.platform = platform
        self._registration = (
            Registration()
            .set_issuer(platform.issuer)
            .set_client_id(platform.client_id)
            .set_auth_token_url(platform.token_url)
            .set_auth_audience(platform.audience)
            .set_tool_private_key(keys[0])
            .set_tool_public_key(keys[1])
        )
        self._session = _Session()
        self._connector = _Connector(self._registration, self._session)
        self._keys: dict[str | None, jwt.PyJWK] = {}
        self._keys_at = float("-inf")

    def signing_key(self, name: str | None) -> jwt.PyJWK | None:
        """The LMS may change its keys at any time."""
        age = time.monotonic() - self._keys_at
        if age > (_KEYS_LAST if name in self._keys else _KEYS_ASKED_AGAIN):
            with self._asking("its keys"):
                found = jwt.PyJWKSet.from_dict(self._session.get(self.platform.keys_url).json())
            self._keys, self._keys_at = {key.key_id: key for key in found.keys}, time.monotonic()
        return self._keys.get(name)

    def class_list(self, course: LtiCourse) -> list[LmsUser]:
        kind = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        with self._asking("the class list"):
            pages = self._pages([_MEMBERS_SCOPE], course.members_url, kind)
            return [lms_user(entry) for page in pages for entry in page["members"]]

    def columns(self, course: LtiCourse) -> dict[str, tuple[str, float]]:
        """By address, each grade column's maximum, after the week that it was tagged with."""
        kind = "application/vnd.ims.lis.v2.lineitemcontainer+json"
        with self._asking("the grade columns"):
            pages = self._pages(course.scopes, course.columns_url, kind)
            tagged = (column for page in pages for column in page if column.get("tag"))
            return {str(c["id"]): (str(c["tag"]), float(c["scoreMaximum"])) for c in tagged}

    def send(self, column: str, user: str, score: SentScore) -> None:
        """Moodle wants the time of sending, and erases a grade that is not `FullyGraded`."""
        grade = Grade().set_user_id(user).set_timestamp(now().isoformat(timespec="milliseconds"))
        grade.set_activity_progress("Completed").set_grading_progress("FullyGraded")
        with self._asking("the grade"):
            if score.points is None:
                grade.set_comment("Excused")
            else:
                grade.set_score_given(score.points)
            grade.set_score_maximum(score.out_of)
            access: Any = {"scope": [_SCORE_SCOPE], "lineitem": column}
            AssignmentsGradesService(self._connector, access).put_grade(grade)

    def links(self, deployment: str, settings: Any, items: Sequence[DeepLinkResource]) -> str:
        """The signed answer to a deep linking request."""
        answer = DeepLink(self._registration, deployment, settings)
        message = {k: v for k, v in answer.get_message_jwt(items).items() if v is not None}
        return str(answer.encode_jwt(message))  # type: ignore[no-untyped-call]

    def _pages(self, scopes: Sequence[str], url: str, kind: str) -> list[Any]:
        pages = self._connector.get_paginated_data(scopes, url, accept=kind)
        bodies = [page["body"] for page in islice(pages, _MOST_PAGES + 1)]
        if len(bodies) > _MOST_PAGES:
            raise LmsFailure(f"The LMS's list has more than {_MOST_PAGES} pages.")
        return bodies

    @contextmanager
    def _asking(self, what: str) -> Iterator[None]:
        try:
            yield
        except LtiServiceException as error:
            status, scoring = error.response.status_code, what == "the grade"
            if status == 401:
                self._connector.tokens.clear()
            if status >= 500 or status == 429:
                fault = f"The LMS has a fault, or is busy (HTTP {status})."
                locked = " Moodle also says this of a locked column." * (status == 500 and scoring)
                raise LmsFailure(fault + locked) from None
            if error.response.url == self.platform.token_url:
                raise LmsFailure(
                    f"The LMS would not let this server in (HTTP {status}). Check the client ID, "
                    "that the tool's services are on, and that the LMS can read its keyset."
                ) from None
            cause = _CAUSES.get(status, "") if status != 400 or scoring else ""
            raise LmsFailure(
                f"The LMS refused the request for {what} (HTTP {status}). {cause}".strip(),
                general=status == 401,
            ) from None
        except (ValueError, LookupError, TypeError, AttributeError, jwt.PyJWTError):
            raise LmsFailure(f"The LMS's answer about {what} could not be read.") from None
        except requests.exceptions.SSLError:
            raise LmsFailure("The LMS's certificate is not trusted by this machine.") from None
        except requests.RequestException:
            raise LmsFailure("The LMS could not be reached.") from None


def week_link(url: str, week: str, title: str, out_of: float) -> DeepLinkResource:
    link = DeepLinkResource().set_url(url).set_title(title).set_custom_params({"week": week})
    column = LineItem().set_tag(week).set_resource_id(week).set_label(title)
    return link.set_lineitem(column.set_score_maximum(out_of)) if out_of else link
