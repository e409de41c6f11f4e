"""A running course server, and the people who use it. The fixtures are in tests/server/conftest.py.

The course is the tiny one of `classroom.py`: `week01` has `double` (4) and `square` (6), and
`week02` has the written `why` (5) too. Both are due in a week, and `week03` has not opened.
"""

import io
import re
import threading
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from classroom import SUITE, Classroom

from autograder.course import load_course
from autograder.server import invitations, run
from autograder.server.app import create_app
from autograder.server.site import Site

ROSTER = """\
id,name,email,team,section
ada,Ada Quill,ada@example.edu,Reds,Monday
bao,Bao <b>Alder</b>,bao@example.edu,Reds,Monday
cy,Cy Birch,cy@example.edu,Blues,Evening
"""
STAFF = {"ta": "Kit Ash", "instructor": "Robin Oak"}
MISTAKES = """\
from autograder import mistake


@mistake("double", "That adds one. Add the number to itself.")
def one_more(x):
    return x + 1


@mistake("square", "That adds one. Multiply.")
def one_more_again(x):
    return x + 1
"""


def day(days):
    """So many days from now, as course.yaml writes it."""
    return f"{datetime.now(ZoneInfo('Europe/London')) + timedelta(days=days):%Y-%m-%d %H:%M}"


def send(client, path, expect=303, **fields):
    reply = client.post(path, **fields)
    assert reply.status_code == expect, reply.text
    return reply.text


def write_settings(root, more="", week1="", due=7):
    """`more` is lines for the course, and `week1` one line for its first week."""
    (root / "course.yaml").write_text(
        f"title: Tiny\nseed: CANARY-SEED\ntime_zone: Europe/London\nlibraries: [numpy]\n{more}\n"
        "limits: {cpu_seconds: 0.5}\nlate: {grace_minutes: 15, percent_per_day: 10, free_days: 1}\n"
        f"weeks:\n  - name: week01_sums\n    title: Sums\n    due: {day(due)}\n    {week1}\n"
        f"  - name: week02_essay\n    title: An essay\n    due: {day(7)}\n"
        "    written: [{name: why, points: 5}]\n"
        f"  - name: week03_later\n    title: CANARY-LATER\n    release: {day(7)}\n"
    )


def make_course(root):
    """With the first week's kit built. To save time, the others are taken to pass `verify`."""
    ta = Classroom(root).create()
    for folder in ("assignments", "solutions"):
        ta.write(f"{folder}/week03_later/week03.py", "def double(x): ...\ndef square(x): ...\n")
    ta.write("tests/hidden/week03_later/test_later.py", SUITE)
    ta.write("assignments/week01_sums/README.md", "# Sums\n\nDouble $x$, and square it: $x^2$.\n")
    public = re.sub(r", points=\d|    compare\(5\)\n", "", SUITE).replace("(3)", "(7)")
    ta.write("assignments/week01_sums/test_public.py", public.replace("Small numbers", "Seven"))
    ta.write("solutions/week01_sums/mistakes.py", MISTAKES)
    write_settings(root)
    ta.book("roster", ta.write("roster.csv", ROSTER))
    site = Site(load_course(root), jobs=1)
    first, *others = site.course.weeks
    site.kits.refresh(site.course, first)
    assert not site.kits.problem(first), site.kits.problem(first)
    for week in (first, *others):
        site.declare_sound(week, site.kits.outline(first) | dict.fromkeys(week.written_names, 5.0))
    site.close()
    return root


class Served:
    """`ta` runs commands on the same course. Nothing is graded until `start` or `hand_in`."""

    def __init__(self, root):
        self.root, self.ta = root, Classroom(root)
        self.site = Site(load_course(root), jobs=1)
        self.app = create_app(self.site)
        self._started, self._listener = False, None
        made = invitations.for_students(self.site.service, [])
        made += [invitations.for_staff(self.site.service, STAFF[role], role) for role in STAFF]
        invitations.activate(self.site.service, made)
        names = ((one.id if one.role == "student" else one.role, one) for one in made)
        self.tokens = {name: one.link.rpartition("/")[2] for name, one in names}

    def start(self):
        if not self._started:
            self._started = True
            self.site.start(build_kits=False)
        return self

    def close(self):
        if self._listener:
            self._listener.trigger.pull_trigger(self._stop_listening)
            self._thread.join()
            self._listener.task_dispatcher.shutdown()
            self._listener = None
        self.site.close()

    def _stop_listening(self):
        for channel in list(self._listener._map.values()):
            channel.close()

    def link(self, who):
        """A personal link to a real socket on loopback, for a browser or a command."""
        if not self._listener:
            self._listener = run.listen(self.start().site, "127.0.0.1", 0)
            self._thread = threading.Thread(target=self._listener.run, daemon=True)
            self._thread.start()
        return f"{self.site.address}/join/{self.tokens[who]}"

    def configure(self, *more, **options):
        write_settings(self.root, *more, **options)
        self.site.reload()

    def client(self, who=None):
        """Signed in as `ada`, `bao`, `cy`, `ta` or `instructor`, or as nobody."""
        return Client(self, who)

    def week(self, number=1):
        return self.site.course.week(str(number))

    def settle(self, number=1):
        """Work out the week's grades now, as the server does when it is idle."""
        self.start().site.grading.settle(self.week(number))

    def release(self, number=1):
        self.settle(number)
        reply = self.client("instructor").post(f"/staff/weeks/week0{number}/release")
        assert reply.status_code == 303, reply.text


class Client:
    """A browser without a browser: it has a session, and sends the CSRF token with each form."""

    def __init__(self, served, who):
        self.served, self.http = served, served.app.test_client()
        if who:
            assert self.get(f"/join/{served.tokens[who]}").status_code == 303
        page = self.get("/", follow_redirects=True).text
        self.csrf = re.search(r'name="csrf_token" value="([^"]+)"', page)[1]

    def get(self, path, **options):
        return self.http.get(path, **options)

    def post(self, path, **fields):
        return self.http.post(path, data={"csrf_token": self.csrf, **fields})

    def text(self, path):
        """What the page says, without its markup."""
        reply = self.get(path, follow_redirects=True)
        assert reply.status_code == 200, reply.text
        return " ".join(re.sub(r"<[^>]*>", "", reply.text).split())

    def upload(self, files, week=1):
        """`files` is a script's text, or names and contents. Returns the API's reply."""
        files = {f"week0{week}.py": files} if isinstance(files, str) else files
        sent = [(io.BytesIO(c.encode() if isinstance(c, str) else c), n) for n, c in files.items()]
        return self.post(f"/api/weeks/week0{week}/submissions", file=sent)

    def hand_in(self, files, week=1):
        """Upload, wait for the practice result, and return both replies as one dictionary."""
        self.served.start()
        reply = self.upload(files, week)
        assert reply.status_code == 201, reply.text
        return reply.json | self.result(reply.json["id"])

    def result(self, upload):
        self.served.site.grading.line.wait_for(upload, 120)
        result = self.get(f"/api/submissions/{upload}").json
        assert result["state"] == "graded", self.served.site.notices()
        return result
