"""Reading and writing the gradebook. There is no policy here."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import groupby
from pathlib import Path

from msgspec import json, msgpack
from msgspec.structs import replace

from autograder.formats.assignment_names import week_numbers
from autograder.formats.people import Person, Roster
from autograder.formats.worksheets import Worksheet
from autograder.gradebook import database
from autograder.gradebook.entries import Attempt, Publication, Run, SuiteVersion
from autograder.gradebook.policy.decisions import Decision, Rulings
from autograder.gradebook.register import Register
from autograder.records import Files, Result

_BATCH_BYTES = 1 << 20
_ATTEMPT = json.Decoder(Attempt)
_RESULT = json.Decoder(Result)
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


def is_blank(result: Result, week: str = "") -> bool:
    """It tries nothing. Or it is another week's file, and merely shares an exercise with `week`."""
    untried = ("not_implemented", "needs_marking", *(() if result.file else ("error",)))
    empty = [e.status in untried and not (e.answer or e.figure) for e in result.exercises]
    named = week_numbers(result.file) if "week" in result.file.lower() else set()
    elsewhere = week and named and int(week.removeprefix("week")) not in named
    return sum(empty) > len(empty) / 2 if elsewhere else all(empty)


class Gradebook(Register):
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

    def suite(self, week: str, version: str | None = None) -> SuiteVersion | None:
        """That version, or else the one in use."""
        query = "SELECT record FROM suites WHERE week = ? AND coalesce(version = ?, in_use)"
        row = self.db.execute(query, (week, version)).fetchone()
        return json.decode(row[0], type=SuiteVersion) if row else None

    def add_suite(self, week: str, suite: SuiteVersion) -> None:
        query = "INSERT OR IGNORE INTO suites VALUES (?, ?, 0, ?)"
        self.db.execute(query, (week, suite.version, _text(suite)))

    def use_suite(self, week: str, suite: SuiteVersion) -> None:
        with self.transaction():
            self.db.execute("UPDATE suites SET in_use = 0 WHERE week = ?", (week,))
            query = "REPLACE INTO suites VALUES (?, ?, 1, ?)"
            self.db.execute(query, (week, suite.version, _text(suite)))

    def add_result(self, week: str, version: str, work: str, result: Result) -> None:
        final = all(exercise.status != "grader_error" for exercise in result.exercises)
        self.db.execute(
            "REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)",
            (week, version, work, final, is_blank(result, week), _text(result)),
        )

    def result(self, week: str, suite: SuiteVersion, work: str) -> Result | None:
        query = "SELECT record FROM results WHERE week = ? AND version = ? AND work = ?"
        for version in (suite.version, suite.confined_version):
            if row := self.db.execute(query, (week, version, work)).fetchone():
                return _RESULT.decode(row[0])
        return None

    def finished(self, week: str, version: str) -> set[str]:
        """The works that need not be run again."""
        query = "SELECT work FROM results WHERE week = ? AND version = ? AND final"
        return {work for (work,) in self.db.execute(query, (week, version))}

    def earns_nothing(self, week: str, attempt: Attempt) -> bool:
        if attempt.has_answers or not attempt.readable:
            return not attempt.readable
        query = "SELECT record FROM results WHERE week = ? AND work = ? AND blank"
        results = (_RESULT.decode(row[0]) for row in self.db.execute(query, (week, attempt.work)))
        return not any(exercise.score for result in results for exercise in result.exercises)

    def is_finished(self, week: str, version: str, work: str) -> bool:
        query = "SELECT 1 FROM results WHERE week = ? AND version = ? AND work = ? AND final"
        return bool(self.db.execute(query, (week, version, work)).fetchone())

    def reopen(self, week: str, works: Iterable[str]) -> None:
        """Have the next `grade` run these again."""
        with self.transaction():
            query = "UPDATE results SET final = 0 WHERE week = ? AND work = ?"
            self.db.executemany(query, ((week, work) for work in works))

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

    def last_edit(self) -> object:
        """Another value once staff have decided, taken in or undone anything."""
        query = "SELECT (SELECT max(id) FROM decisions), max(id), total(undone) FROM runs"
        return self.db.execute(query).fetchone()

    def publication(self, week: str) -> Publication | None:
        row = self.db.execute("SELECT record FROM publications WHERE week = ?", (week,)).fetchone()
        return json.decode(row[0], type=Publication) if row else None

    def set_publication(self, week: str, publication: Publication) -> None:
        self.db.execute("REPLACE INTO publications VALUES (?, ?)", (week, _text(publication)))
