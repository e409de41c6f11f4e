"""Reading and writing the gradebook. There is no policy here."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from msgspec import json, msgpack

from autograder.course import Course
from autograder.errors import InputError
from autograder.formats.people import Roster
from autograder.gradebook.database import connect, make_private, transaction
from autograder.gradebook.entries import Attempt, Publication, Run, SuiteVersion
from autograder.gradebook.policy.decisions import Decision
from autograder.records import Files, Result

_BATCH_BYTES = 1 << 20
_ATTEMPT = json.Decoder(Attempt)
_RESULT = json.Decoder(Result)
_ATTEMPTS = (
    "SELECT student, attempts.record FROM attempts JOIN runs ON runs.id = run "
    "WHERE attempts.week = ? AND NOT undone"
)


@contextmanager
def open_gradebook(
    course: Course, path: Path | None = None, *, create: bool = False
) -> Iterator["Gradebook"]:
    """The course's own gradebook, or the one at `path`."""
    own = path is None
    path = path or course.state / "gradebook.sqlite"
    if not create and not path.exists():
        raise InputError(
            f"{course.root} has no gradebook yet. Start one with `autograder grade WEEK SOURCE` "
            "or `autograder gradebook roster FILE`."
        )
    if own:
        make_private(course.state)
    with connect(path) as db:
        yield Gradebook(db, path)


def _text(record: object) -> str:
    return json.encode(record).decode()


class Gradebook:
    """`week` is always an id such as `week01`."""

    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self.path = path
        self._db = db
        self._unsaved: dict[str, bytes] = {}
        self._unsaved_bytes = 0

    def keep(self, files: Files) -> str:
        """Return the files' hash. They are on disk once `add_run` has been called."""
        packed = msgpack.encode(files, order="sorted")
        work = hashlib.sha256(packed).hexdigest()
        if not self._db.execute("SELECT 1 FROM works WHERE hash = ?", (work,)).fetchone():
            self._unsaved[work] = packed
            self._unsaved_bytes += len(packed)
            if self._unsaved_bytes > _BATCH_BYTES:
                self._save_works()
        return work

    def _save_works(self) -> None:
        with transaction(self._db):
            self._db.executemany("INSERT OR IGNORE INTO works VALUES (?, ?)", self._unsaved.items())
        self._unsaved, self._unsaved_bytes = {}, 0

    def files(self, work: str) -> Files:
        (packed,) = self._db.execute("SELECT files FROM works WHERE hash = ?", (work,)).fetchone()
        return msgpack.decode(packed, type=Files)

    def add_run(
        self, week: str, run: Run, attempts: Iterable[Attempt], roster: Roster | None = None
    ) -> None:
        """All of it is recorded, or none."""
        self._save_works()
        with transaction(self._db):
            number = self._db.execute(
                "INSERT INTO runs (week, record, roster) VALUES (?, ?, ?)",
                (week, _text(run), _text(roster) if roster else None),
            ).lastrowid
            self._db.executemany(
                "INSERT INTO attempts (run, week, student, record) VALUES (?, ?, ?, ?)",
                ((number, week, attempt.person.id, _text(attempt)) for attempt in attempts),
            )

    def runs(self, week: str) -> dict[int, Run]:
        """By number, oldest first, without those that were undone."""
        rows = self._db.execute(
            "SELECT id, record FROM runs WHERE week = ? AND NOT undone ORDER BY id", (week,)
        )
        return {number: json.decode(record, type=Run) for number, record in rows}

    def run_sizes(self, week: str) -> dict[int, int]:
        query = "SELECT run, count(*) FROM attempts WHERE week = ? GROUP BY run"
        return dict(self._db.execute(query, (week,)))

    def undo(self, run: int) -> None:
        self._db.execute("UPDATE runs SET undone = 1 WHERE id = ?", (run,))

    def roster(self) -> Roster | None:
        row = self._db.execute(
            "SELECT roster FROM runs WHERE roster IS NOT NULL AND NOT undone ORDER BY id DESC"
        ).fetchone()
        return json.decode(row[0], type=Roster) if row else None

    def history(self, week: str, student: str) -> list[Attempt]:
        rows = self._db.execute(
            f"{_ATTEMPTS} AND student = ? ORDER BY attempts.id", (week, student)
        )
        return [_ATTEMPT.decode(record) for _, record in rows]

    def histories(self, week: str) -> Iterator[tuple[str, list[Attempt]]]:
        """Each student's attempts, in the order in which they were recorded."""
        rows = self._db.execute(f"{_ATTEMPTS} ORDER BY student, attempts.id", (week,))
        for student, own in groupby(rows, key=lambda row: str(row[0])):
            yield student, [_ATTEMPT.decode(record) for _, record in own]

    def suite(self, week: str, version: str | None = None) -> SuiteVersion | None:
        """That version, or else the one in use."""
        row = self._db.execute(
            "SELECT record FROM suites WHERE week = ? AND version = coalesce(?, version) "
            "ORDER BY rowid DESC",
            (week, version),
        ).fetchone()
        return json.decode(row[0], type=SuiteVersion) if row else None

    def use_suite(self, week: str, suite: SuiteVersion) -> None:
        self._db.execute(
            "REPLACE INTO suites VALUES (?, ?, ?)", (week, suite.version, _text(suite))
        )

    def add_result(self, week: str, version: str, work: str, result: Result) -> None:
        final = all(exercise.status != "grader_error" for exercise in result.exercises)
        self._db.execute(
            "REPLACE INTO results VALUES (?, ?, ?, ?, ?)",
            (week, version, work, final, _text(result)),
        )

    def result(self, week: str, suite: SuiteVersion, work: str) -> Result | None:
        query = "SELECT record FROM results WHERE week = ? AND version = ? AND work = ?"
        for version in (suite.version, suite.confined_version):
            if row := self._db.execute(query, (week, version, work)).fetchone():
                return _RESULT.decode(row[0])
        return None

    def finished(self, week: str, version: str) -> set[str]:
        """The works that need not be run again."""
        query = "SELECT work FROM results WHERE week = ? AND version = ? AND final"
        return {work for (work,) in self._db.execute(query, (week, version))}

    def reopen(self, week: str, works: Iterable[str]) -> None:
        """Have the next `grade` run these again."""
        with transaction(self._db):
            query = "UPDATE results SET final = 0 WHERE week = ? AND work = ?"
            self._db.executemany(query, ((week, work) for work in works))

    def add_decisions(self, decisions: Iterable[Decision]) -> None:
        with transaction(self._db):
            self._db.executemany(
                "INSERT INTO decisions (week, student, record) VALUES (?, ?, ?)",
                ((decision.week, decision.student, _text(decision)) for decision in decisions),
            )

    def decisions(self, week: str) -> dict[str, list[Decision]]:
        """By student, oldest first."""
        found = defaultdict(list)
        query = "SELECT student, record FROM decisions WHERE week = ? ORDER BY id"
        for student, record in self._db.execute(query, (week,)):
            found[student].append(json.decode(record, type=Decision))
        return dict(found)

    def publication(self, week: str) -> Publication | None:
        row = self._db.execute("SELECT record FROM publications WHERE week = ?", (week,)).fetchone()
        return json.decode(row[0], type=Publication) if row else None

    def set_publication(self, week: str, publication: Publication) -> None:
        self._db.execute("REPLACE INTO publications VALUES (?, ?)", (week, _text(publication)))
