"""What a term's grades should be, worked out from the events alone. It shares no code with ours.

Weeks 1 and 3 are each student's own, with times. Week 2 is by teams, with none.
"""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta

DUE = {1: datetime(2027, 1, 18, 23, 59), 3: datetime(2027, 2, 1, 23, 59)}
FREE_DAYS = 2


@dataclass(eq=False)
class Student:
    number: str
    first: str
    last: str
    team: str
    enrolled: bool = True
    emails: list = field(default_factory=list)  # the one in use is the last

    @property
    def name(self):
        return f"{self.first} {self.last}"


@dataclass(frozen=True)
class Work:
    code: str
    score: int | None  # None if it holds no answers
    at: datetime | None = None


class Model:
    def __init__(self):
        self.taken = {1: {}, 2: {}, 3: {}}  # by week, then source, in order: {student: work}
        self.teams = {}  # by source: each student's team when it was taken in
        self.decided = {}  # by (week, student, kind)

    def take_in(self, week, source, works):
        self.taken[week].setdefault(source, works)

    def take_in_teams(self, source, works, students):
        first = next(iter(self.teams.values()), {s: s.team for s in students if s.enrolled})
        self.teams.setdefault(source, first)
        self.take_in(2, source, {student: works[team] for student, team in first.items()})

    def undo(self, week, source):
        del self.taken[week][source]
        self.teams.pop(source, None)

    def counts(self, week, student):
        works = dict.fromkeys(
            each[student] for each in self.taken[week].values() if student in each
        )
        works = sorted(works, key=lambda work: work.at or datetime.min)
        answered = [work for work in works if work.score is not None]
        return (answered or works or [None])[-1]

    def row(self, student):
        """Each week's score or state, and the free days used."""
        row, free = {}, FREE_DAYS
        for week in self.taken:
            work = self.counts(week, student)
            score = (work.score or 0) if work else None
            if (week, student, "excusal") in self.decided:
                row[week] = "excused"
                continue
            if work and work.at and work.score is not None:
                due = DUE[week] + timedelta(days=self.decided.get((week, student, "extension"), 0))
                days = max(0, math.ceil((work.at - due) / timedelta(days=1)))
                score = max(0, score - max(0, days - free))
                free = max(0, free - days)
            row[week] = self.decided.get((week, student, "override"), score)
        return row, FREE_DAYS - free
