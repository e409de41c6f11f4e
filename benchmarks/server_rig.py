"""A course server in a process of its own, on loopback, with invented students to call on it.

It is `autograder serve`, except that it builds no kits: a real one has done so before term.
"""

import http.client
import json
import shutil
import subprocess
import sys
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from measuring import REPOSITORY

from autograder.course import load_course
from autograder.formats import submit_archive
from autograder.formats.people import Person, Roster
from autograder.gradebook.stamps import now
from autograder.server import invitations, run
from autograder.server.site import Site


def course_on_day(root: Path, day: int, students: int) -> tuple[Site, dict[str, str]]:
    """A copy of the real course, with a roster, and each student's token. Close the site."""
    for folder in ("assignments", "solutions", "tests/hidden"):
        shutil.copytree(REPOSITORY / folder, root / folder)
    text = (REPOSITORY / "course.yaml").read_text()
    start = load_course(REPOSITORY).settings.term_start
    today = now().date() - timedelta(days=day - 1)
    (root / "course.yaml").write_text(text.replace(f"term_start: {start}", f"term_start: {today}"))
    site = Site(load_course(root))
    keys = [f"s{number:04}" for number in range(students)]
    site.service.enrol(Roster([Person(key, f"Student {key}", {"id": key}) for key in keys]))
    made = invitations.for_students(site.service, [])
    made.append(invitations.for_staff(site.service, "staff", "instructor"))
    invitations.activate(site.service, made)
    return site, {one.id: one.link.rpartition("/")[2] for one in made}


class Rig:
    def __init__(self, root: Path, tokens: dict[str, str]) -> None:
        self.root, self.tokens, self.port = root, tokens, None

    def __enter__(self):
        command = [sys.executable, __file__, str(self.root)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.port = int(self.process.stdout.readline())
        return self

    def __exit__(self, *_):
        self.port = None
        self.process.terminate()
        self.process.communicate()

    def kill(self) -> None:
        self.port = None
        self.process.kill()
        self.process.communicate()

    def call(self, who: str, path: str, body: bytes | None = None) -> bytes:
        if not (port := self.port):
            raise ConnectionError("The server is down.")
        headers = {"Authorization": f"Bearer {self.tokens[who]}"}
        if body:
            headers["Content-Type"] = "multipart/form-data; boundary=edge-of-the-part"
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            connection.request("POST" if body else "GET", path, body, headers)
            reply = connection.getresponse()
            content = reply.read()
        assert reply.status in (200, 201), (path, reply.status, content[:300])
        return content

    def upload(self, who: str, week: str, files: dict[str, bytes]) -> dict:
        start = (
            b'--edge-of-the-part\r\nContent-Disposition: form-data; name="file"; filename="a.zip"'
        )
        archive = submit_archive.pack(files, week=week, student=who)
        body = start + b"\r\n\r\n" + archive + b"\r\n--edge-of-the-part--"
        return json.loads(self.call(who, f"/api/weeks/{week}/submissions", body))

    def scorecard(self, who: str, upload: str) -> dict:
        """Waits as `autograder submit` does."""
        while True:
            reply = json.loads(self.call(who, f"/api/submissions/{upload}?wait=1"))
            if reply["state"] == "graded":
                return reply["scorecard"]
            time.sleep(0.5)


if __name__ == "__main__":
    with run.opened(load_course(Path(sys.argv[1])), None) as served:
        served.build_kits = lambda: None
        run.serve(
            served, "127.0.0.1", 0, lambda: print(served.address.rpartition(":")[2], flush=True)
        )
