"""People who mark `why`, the written question of the served course's second week."""

from bs4 import BeautifulSoup
from classroom import essay
from msgspec.structs import replace

from autograder.formats.people import Person, Roster
from autograder.gradebook.entries import SuiteVersion
from autograder.marking.written import written_result
from autograder.records import ExerciseResult, Result

WHY = "/staff/weeks/week02/marking/why"


def hand_in_answers(served, how=None, /, **texts):
    """Stored as if graded, with 10 points for the code, so that no worker has to start."""
    service, week = served.site.service, served.week(2)
    with service.writing(durable=False) as book:
        if strangers := [Person(key) for key in texts if not book.person(key)]:
            run = replace(next(iter(book.runs("").values())), source="more")
            book.add_run("", run, roster=Roster([*book.roster().people, *strangers]))
        suite = book.suite(week.id) or _suite(service, book, week)
        for student, text in texts.items():
            files = {"week02.py": essay(text).encode()}
            exercises = [
                ExerciseResult(n, "passed", p, p, "") for n, p in (("double", 4), ("square", 6))
            ]
            exercises.append(written_result(week.written[0], text, None, files))
            work = service.submit(week, student, files, **how or {}).work
            book.add_result(week.id, suite.version, work, Result(exercises, "week02.py"))


def _suite(service, book, week):
    suite = SuiteVersion(service.version(week), {"double": 4, "square": 6, "why": 5})
    book.use_suite(week.id, suite)
    return suite


def points(served, *students):
    """For `why`, as the commands see it. None while it awaits a mark."""
    cards = (served.site.service.scorecard(served.week(2), key).card for key in students)
    return [card.exercises[-1].score for card in cards]


class Marker:
    """Sends the forms of the page that they last got, as a browser without script does."""

    def __init__(self, served, who):
        self.client = served.client(who)

    def _got(self, reply):
        self.status, self.page = reply.status_code, BeautifulSoup(reply.text, "html.parser")
        self.text = " ".join(self.page.main.get_text().split())
        return self

    def open(self, path=WHY):
        return self._got(self.client.get(path, follow_redirects=True))

    def find(self, words):
        """Open the answer that has these words."""
        rows = self.open(f"{WHY}/answers").page.select(".answers li")
        return self.open(next(row.a["href"] for row in rows if words in row.get_text()))

    def send(self, form="#judgement", **fields):
        found = self.page.select_one(form)
        hidden = {one["name"]: one.get("value", "") for one in found.select("[type=hidden]")}
        reply = self.client.post(found["action"], **hidden | fields)
        return self.open(reply.location) if reply.status_code == 303 else self._got(reply)

    @property
    def answer(self):
        shown = self.page.select_one(".answer .written")
        return shown and shown.get_text().strip()

    def add_items(self, **items):
        for text, worth in items.items():
            self.open(f"{WHY}/rubric").send(".items form:last-child", text=text, points=worth)
        return self
