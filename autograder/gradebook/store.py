"""What was handed in and decided. With its people and its results, that is the gradebook."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import groupby
from pathlib import Path

from msgspec import json, msgpack
from msgspec.structs import replace

from autograder.formats.people import Person, Roster
from autograder.formats.worksheets import Worksheet
from autograder.gradebook import database
from autograder.gradebook.entries import Attempt, Publication, Run
from autograder.gradebook.policy.decisions import Decision, Rulings
from autograder.gradebook.register import Register
from autograder.gradebook.results import StoredResults
from autograder.records import Files

_BATCH_BYTES = 1 << 20
_ATTEMPT = json.Decoder(Attempt)
# Whether a work holds no answers: by the result of this version or, until it has one, of any.
_BLANK = """
EXISTS (SELECT 1 FROM results WHERE week = :week AND work = attempts.work AND blank)
AND NOT EXISTS (SELECT 1 FROM results WHERE week = :week AND work = attempts.work AND NOT blank
    AND version = coalesce(:version, (SELECT version FROM suites WHERE week = :week AND in_use)))
"""


def _text(record: object) -> str:
    return json.encode(record).decode()


def _attempt(student: str, record: str, blank: bool = False) -> Attempt:
    attempt = _ATTEMPT.decode(record)
    if attempt.person.id != student:
        attempt = replace(attempt, person=replace(attempt.person, id=student))
    return replace(attempt, blank=True) if blank else attempt


class Gradebook(Register, StoredResults):
    """`week` is always an id such as `week01`, and `student` a key.

    `review` is given each history of several attempts, to add what only the course's dates show.
    """

    def __init__(
        self,
        db: sqlite3.Connection,
        path: Path,
        review: Callable[["Gradebook", str, list[Attempt]], list[Attempt]],
    ) -> None:
        super().__init__(db)
        self.path, self._review = path, review
        self._unsaved: dict[str, bytes] = {}
        self._unsaved_bytes = 0

    def transaction(self, durable: bool = False) -> AbstractContextManager[None]:
        return database.transaction(self.db, durable)

    def snapshot(self) -> AbstractContextManager[None]:
        return database.snapshot(self.db)

    def keep(self, files: Files) -> str:
        """Return the files' hash. They are on disk once an attempt has been added."""
        packed = msgpack.encode(files, order="sorted")
        work = hashlib.sha256(packed).hexdigest()
        if not self.db.execute("SELECT 1 FROM works WHERE hash = ?", (work,)).fetchone():
            self._unsaved[work] = packed
            self._unsaved_bytes += len(packed)
            if self._unsaved_bytes > _BATCH_BYTES:
                self._save_works()
        return work

    def _save_works(self) -> None:
        with self.transaction():
            self.db.executemany("INSERT OR IGNORE INTO works VALUES (?, ?)", self._unsaved.items())
        self._unsaved, self._unsaved_bytes = {}, 0

    def files(self, work: str) -> Files:
        query = "SELECT files FROM works WHERE hash = ?"
        packed = self._unsaved.get(work) or self.db.execute(query, (work,)).fetchone()[0]
        return msgpack.decode(packed, type=Files)

    def add_run(
        self,
        week: str,
        run: Run,
        attempts: Sequence[Attempt] = (),
        roster: Roster | None = None,
        seen: Sequence[Person] = (),
        decisions: Iterable[Decision] = (),
        worksheet: Worksheet | None = None,
    ) -> int:
        """All of it is recorded, or none, and `undo` takes all of it back. Returns its number.

        `seen` is whom it showed, besides the owners of its attempts.
        """
        with self.transaction():
            number = self.db.execute(
                "INSERT INTO runs (week, record, roster, seen) VALUES (?, ?, ?, ?)",
                (week, _text(run), roster and _text(roster), _text(seen) if seen else None),
            ).lastrowid
            assert number
            if worksheet:
                self.db.execute("INSERT INTO worksheets VALUES (?, ?)", (number, _text(worksheet)))
            self.add_attempts(week, attempts, number)
            self.add_decisions(decisions, number)
            self._learn(run, roster, [*seen, *(a.as_stored().person for a in attempts)])
        return number

    def add_attempts(self, week: str, attempts: Iterable[Attempt], run: int | None = None) -> None:
        """Those of no run are uploads, which no `undo` takes back."""
        with self.transaction():
            self._save_works()
            self.db.executemany(
                "INSERT INTO attempts (run, upload, week, student, entered_as, work, team, "
                "removal, record) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    (
                        *(run, None if run else a.upload, week, self.key(a.person.id), a.person.id),
                        *(a.work, a.group, a.action == "removed", _text(a.as_stored())),
                    )
                    for a in attempts
                ),
            )

    def runs(self, week: str) -> dict[int, Run]:
        """By number, oldest first, without those that were undone."""
        rows = self.db.execute(
            "SELECT id, record FROM runs WHERE week = ? AND NOT undone ORDER BY id", (week,)
        )
        return {number: json.decode(record, type=Run) for number, record in rows}

    def worksheets(self, week: str) -> Iterator[Worksheet]:
        """Moodle's, newest first: the week's own, and those that were given for no week."""
        query = (
            "SELECT worksheets.record FROM worksheets JOIN runs ON runs.id = run "
            "WHERE week IN (?, '') AND NOT undone ORDER BY run DESC"
        )
        for (record,) in self.db.execute(query, (week,)).fetchall():
            yield json.decode(record, type=Worksheet)

    def has_seen_drafts(self) -> bool:
        """Whether any week's worksheet has shown that this Moodle keeps drafts."""
        query = (
            "SELECT 1 FROM worksheets JOIN runs ON runs.id = run "
            """WHERE NOT undone AND instr(worksheets.record, '"status":"draft"')"""
        )
        return bool(self.db.execute(query).fetchone())

    def run_sizes(self, week: str) -> dict[int, int]:
        query = "SELECT run, count(*) FROM attempts WHERE week = ? GROUP BY run"
        return dict(self.db.execute(query, (week,)))

    def run_weeks(self) -> list[str]:
        return [week for (week,) in self.db.execute("SELECT DISTINCT week FROM runs")]

    def undo(self, run: int) -> None:
        with self.transaction():
            for table, column in (("runs", "id"), ("attempts", "run"), ("decisions", "run")):
                self.db.execute(f"UPDATE {table} SET undone = 1 WHERE {column} = ?", (run,))
            self.relearn()
            # A key that is free again may go to somebody else, and its link must not.
            self.db.execute(
                "DELETE FROM accounts WHERE NOT staff AND name NOT IN (SELECT key FROM people)"
            )

    def history(self, week: str, student: str, version: str | None = None) -> list[Attempt]:
        return dict(self.histories(week, student, version)).get(student, [])

    def histories(
        self, week: str, student: str | None = None, version: str | None = None
    ) -> Iterator[tuple[str, list[Attempt]]]:
        """Each student's attempts, or one's, in the order in which they were recorded."""
        rows = self.db.execute(
            f"SELECT student, record, {_BLANK} FROM attempts WHERE week = :week AND NOT undone "
            f"{'' if student is None else 'AND student = :student'} ORDER BY student, id",
            {"week": week, "student": student, "version": version},
        )
        for key, own in groupby(rows, key=lambda row: str(row[0])):
            history = [_attempt(*row) for row in own]
            yield key, self._review(self, week, history) if len(history) > 1 else history

    def upload(self, upload: str) -> list[tuple[str, Attempt]]:
        """Its week and its attempt, once for each student who shares it."""
        query = "SELECT week, student, record FROM attempts WHERE upload = ? ORDER BY id"
        return [(week, _attempt(*row)) for week, *row in self.db.execute(query, (upload,))]

    def seen_in(self, week: str) -> dict[str, Person]:
        """Everyone as the week's own runs showed them, so with its participant numbers."""
        seen: dict[str, Person] = {}
        query = "SELECT seen FROM runs WHERE week = ? AND NOT undone AND seen IS NOT NULL"
        shown = [(key, a.person) for key, history in self.histories(week) for a in history]
        for (people,) in self.db.execute(query, (week,)).fetchall():
            shown += [(self.key(p.id), p) for p in json.decode(people, type=list[Person])]
        for key, person in shown:
            seen[key] = seen.get(key, replace(person, id=key)).learning(person, prevails=True)
        return seen

    def team_members(self, week: str, group: str | None = None) -> list[str]:
        """All who have had an attempt with this group, or with any."""
        one = ("AND team = ?", (group,)) if group else ("", ())
        return self._distinct("student", f"week = ? AND team != '' {one[0]}", week, *one[1])

    def with_removals(self) -> list[str]:
        return self._distinct("student", "removal")

    def weeks_of(self, student: str) -> list[str]:
        return self._distinct("week", "student = ?", student)

    def _distinct(self, column: str, where: str, *values: str) -> list[str]:
        query = f"SELECT {column} FROM attempts WHERE {where} AND NOT undone"
        return sorted({value for (value,) in self.db.execute(query, values)})

    def add_decisions(self, decisions: Iterable[Decision], run: int | None = None) -> None:
        with self.transaction():
            self.db.executemany(
                "INSERT INTO decisions (run, week, student, entered_as, record) "
                "VALUES (?, ?, ?, ?, ?)",
                ((run, d.week, self.key(d.student), d.student, _text(d)) for d in decisions),
            )

    def decisions(self, week: str, student: str | None = None) -> dict[str, list[Decision]]:
        """Everyone's or one student's, by key, oldest first."""
        found = defaultdict(list)
        rows = self.db.execute(
            "SELECT student, record FROM decisions WHERE week = :week AND NOT undone "
            f"{'' if student is None else 'AND student = :student'} ORDER BY student, id",
            {"week": week, "student": student},
        )
        for key, record in rows:
            found[key].append(replace(json.decode(record, type=Decision), student=key))
        return dict(found)

    def rulings(self, week: str, student: str) -> Rulings:
        return Rulings(self.decisions(week, student).get(student, ()))

    def last_run(self) -> object:
        """Another value once staff have taken in, moved or undone anything, a roster included."""
        return self.db.execute("SELECT max(id), total(undone) FROM runs").fetchone()

    def last_edit(self) -> object:
        """Another value once staff have decided, taken in or undone anything."""
        return self.last_run(), self.db.execute("SELECT max(id) FROM decisions").fetchone()

    def publication(self, week: str) -> Publication | None:
        row = self.db.execute("SELECT record FROM publications WHERE week = ?", (week,)).fetchone()
        return json.decode(row[0], type=Publication) if row else None

    def set_publication(self, week: str, publication: Publication) -> None:
        self.db.execute("REPLACE INTO publications VALUES (?, ?)", (week, _text(publication)))
