"""Each version of a week's tests, and what each work gave under it."""

import sqlite3
from collections.abc import Iterable

from msgspec import json

from autograder.formats.assignment_names import week_numbers
from autograder.gradebook.database import transaction
from autograder.gradebook.entries import Attempt, SuiteVersion
from autograder.records import Result

_RESULT = json.Decoder(Result)


def is_blank(result: Result, week: str = "") -> bool:
    """It tries nothing. Or it is another week's file, and merely shares an exercise with `week`."""
    untried = ("not_implemented", "needs_marking", *(() if result.file else ("error",)))
    empty = [e.status in untried and not (e.answer or e.figure) for e in result.exercises]
    named = week_numbers(result.file) if "week" in result.file.lower() else set()
    elsewhere = week and named and int(week.removeprefix("week")) not in named
    return result.untouched or (sum(empty) > len(empty) / 2 if elsewhere else all(empty))


class StoredResults:
    db: sqlite3.Connection

    def suite(self, week: str, version: str | None = None) -> SuiteVersion | None:
        """That version, or else the one in use."""
        query = "SELECT record FROM suites WHERE week = ? AND coalesce(version = ?, in_use)"
        row = self.db.execute(query, (week, version)).fetchone()
        return json.decode(row[0], type=SuiteVersion) if row else None

    def released_suite(self, week: str) -> SuiteVersion | None:
        """The one whose grades the server shows, if it has released them."""
        query = "SELECT json_extract(record, '$.version') FROM releases WHERE week = ?"
        row = self.db.execute(f"{query} ORDER BY id DESC LIMIT 1", (week,)).fetchone()
        return self.suite(week, row[0]) if row and row[0] else None

    def add_suite(self, week: str, suite: SuiteVersion) -> None:
        query = "INSERT OR IGNORE INTO suites VALUES (?, ?, 0, ?)"
        self.db.execute(query, (week, suite.version, json.encode(suite).decode()))

    def use_suite(self, week: str, suite: SuiteVersion) -> None:
        with transaction(self.db):
            self.db.execute("UPDATE suites SET in_use = 0 WHERE week = ?", (week,))
            query = "REPLACE INTO suites VALUES (?, ?, 1, ?)"
            self.db.execute(query, (week, suite.version, json.encode(suite).decode()))

    def add_result(self, week: str, version: str, work: str, result: Result) -> None:
        final = all(exercise.status != "grader_error" for exercise in result.exercises)
        self.db.execute(
            "REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)",
            (week, version, work, final, is_blank(result, week), json.encode(result).decode()),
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
        with transaction(self.db):
            query = "UPDATE results SET final = 0 WHERE week = ? AND work = ?"
            self.db.executemany(query, ((week, work) for work in works))
