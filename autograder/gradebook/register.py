"""Who is who. A person has one key for good; names and ids are things that runs showed of them.

The table `people` sums up the runs that stand, and can be made again from them.
"""

import sqlite3
from collections.abc import Iterable

from msgspec import json
from msgspec.structs import replace

from autograder.formats.people import Person, Roster
from autograder.gradebook.entries import Attempt, Run

_PERSON = json.Decoder(Person)
_ATTEMPT = json.Decoder(Attempt)


class Register:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def key(self, key: str) -> str:
        """The key of the record that this one has been merged into, or else itself."""
        row = self.db.execute("SELECT merged_into FROM people WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row and row[0] else key

    def person(self, key: str) -> Person | None:
        return self._row(self.key(key))[0]

    def is_enrolled(self, key: str) -> bool:
        return self._row(self.key(key))[1]

    def enrolled(self) -> list[str]:
        query = "SELECT key FROM people WHERE enrolled = 1 ORDER BY key"
        return [key for (key,) in self.db.execute(query)]

    def has_roster(self) -> bool:
        return bool(self.db.execute("SELECT 1 FROM people WHERE enrolled = 1").fetchone())

    def past_rosters(self) -> list[set[str]]:
        """The keys on each roster so far."""
        rows = self.db.execute("SELECT roster FROM runs WHERE roster IS NOT NULL AND NOT undone")
        return [{person.id for person in json.decode(row, type=Roster).people} for (row,) in rows]

    def people(self) -> dict[str, Person]:
        """Everyone who has been on a roster or in a source, by key."""
        return {person.id: person for person in self._select("1")}

    def roster(self) -> Roster | None:
        """Those on the latest roster, with all that is known of them."""
        people = self._select("enrolled = 1")
        return Roster(people) if people else None

    def off_roster(self) -> list[Person]:
        return self._select("enrolled = 0")

    def sections(self) -> list[str]:
        """Each different cell in the roster's section column."""
        query = "SELECT DISTINCT json_extract(record, '$.section') FROM people WHERE enrolled = 1"
        return [section for (section,) in self.db.execute(query) if section]

    def team(self, group: str) -> list[Person]:
        """The members that the latest roster gives a group."""
        return self._select("team = ? AND team != ''", group)

    def _select(self, where: str, *values: str) -> list[Person]:
        query = f"SELECT record FROM people WHERE merged_into IS NULL AND {where} ORDER BY key"
        return [_PERSON.decode(record) for (record,) in self.db.execute(query, values)]

    def _row(self, key: str) -> tuple[Person | None, bool]:
        query = "SELECT record, enrolled FROM people WHERE key = ?"
        row = self.db.execute(query, (key,)).fetchone()
        return (_PERSON.decode(row[0]), bool(row[1])) if row else (None, False)

    def _put(self, person: Person, enrolled: bool) -> None:
        self.db.execute(
            "REPLACE INTO people VALUES (?, ?, ?, NULL, ?)",
            (person.id, enrolled, person.group if enrolled else "", json.encode(person).decode()),
        )

    def _learn(self, run: Run, roster: Roster | None, shown: Iterable[Person]) -> None:
        """A roster has the last word on those whom it lists. On others, the latest source has."""
        if roster:
            self.db.execute("UPDATE people SET enrolled = 0, team = '' WHERE enrolled = 1")
            has_sections = any(listed.section for listed in roster.people)
            for listed in roster.people:
                known = self.person(listed.id) or listed
                person = known.learning(listed, prevails=True)
                section = listed.section if has_sections else known.section
                self._put(replace(person, group=listed.group, section=section), True)
        for seen in (*run.absent, *shown):
            old, enrolled = self._row(self.key(seen.id))
            new = old.learning(seen, prevails=not enrolled) if old else seen
            if new != old:
                self._put(new, enrolled)
        for gone, kept in run.merges.items():
            self._merge(self.key(gone), self.key(kept))

    def _merge(self, gone: str, kept: str) -> None:
        (old, was_enrolled), (person, enrolled) = self._row(gone), self._row(kept)
        if gone == kept or not person:
            return
        old = old or Person(gone)
        merged = person.learning(old, prevails=was_enrolled and not enrolled)
        if was_enrolled and not enrolled:
            merged = replace(merged, group=old.group, section=old.section)
        self._put(merged.remembering(old), enrolled or was_enrolled)
        self._put(old, False)
        self.db.execute(
            "UPDATE people SET merged_into = ? WHERE ? IN (key, merged_into)", (kept, gone)
        )
        self.db.execute("UPDATE decisions SET student = ? WHERE student = ?", (kept, gone))
        # Work that staff removed stays behind, or its removal would hide the other record's work.
        self.db.execute(
            "UPDATE attempts SET student = :kept WHERE student = :gone AND week NOT IN "
            "(SELECT week FROM (SELECT week, removal, max(id) FROM attempts "
            "WHERE student = :gone AND NOT undone GROUP BY week) WHERE removal)",
            {"kept": kept, "gone": gone},
        )

    def relearn(self) -> None:
        """From the runs that stand. Call it inside a transaction."""
        self.db.execute("DELETE FROM people")
        for table in ("attempts", "decisions"):
            self.db.execute(f"UPDATE {table} SET student = entered_as WHERE student != entered_as")
        runs = "SELECT id, record, roster, seen FROM runs WHERE NOT undone ORDER BY id"
        for number, record, roster, seen in self.db.execute(runs):
            rows = self.db.execute("SELECT record FROM attempts WHERE run = ?", (number,))
            self._learn(
                json.decode(record, type=Run),
                json.decode(roster, type=Roster) if roster else None,
                json.decode(seen or "[]", type=list[Person])
                + [_ATTEMPT.decode(attempt).person for (attempt,) in rows],
            )
        # An upload belongs to no run, so it outlasts the roster that its student came from.
        unlisted = (
            "SELECT record FROM attempts WHERE run IS NULL "
            "AND student NOT IN (SELECT key FROM people) GROUP BY student"
        )
        for (record,) in self.db.execute(unlisted).fetchall():
            self._put(_ATTEMPT.decode(record).person, False)
