"""Whole terms of ordinary events, through the commands, against a model. TERMS=500 plays more."""

import math
import os
import random
import shutil
from datetime import timedelta, timezone
from unittest import mock

import pytest
from classroom import AFTER_TERM, FOUR, SIX, SUITE, TEN, Classroom, answer, rows
from lms_downloads import Upload, download, make_class, roster, worksheet
from term_model import DUE, FREE_DAYS, Model, Student, Work

from autograder.course import load_course
from autograder.gradebook.connections import open_gradebook
from autograder.staff.term import history_table, term_table

COURSE = f"""\
title: Terms
seed: terms
libraries: []
late: {{percent_per_day: 10, free_days: {FREE_DAYS}}}
weeks:
  - {{name: week01, due: "{DUE[1]}"}}
  - {{name: week02}}
  - {{name: week03, due: "{DUE[3]}"}}
"""
KINDS = {TEN: 10, SIX: 6, FOUR: 4, "print('Only an experiment')\n": None}
CODES = {f"{code}# {n}\n": score for code, score in KINDS.items() for n in range(3)}
FIRST = ["Ada", "Bo", "Cy", "Di", "Ed", "Fay", "Gus", "Hal"]
STEPS = 30


@pytest.fixture(scope="module")
def met_every_answer(tmp_path_factory):
    ta = Classroom(tmp_path_factory.mktemp("terms") / "course")
    ta.write("course.yaml", COURSE)
    for week in (1, 2, 3):
        ta.write(f"assignments/week0{week}/week0{week}.py", answer("...", "..."))
        ta.write(f"solutions/week0{week}/week0{week}.py", TEN)
        ta.write(f"tests/hidden/week0{week}/test_week0{week}.py", SUITE)
    for week in (1, 2, 3):
        source = ta.folder("all", week, **{f"s{n}": code for n, code in enumerate(CODES)})
        ta("grade", week, source, "--jobs", 1)
        ta.book("undo", week)
        shutil.rmtree(source)
    return ta.root


class Term:
    """Each public method is an event. It does nothing if it cannot happen yet."""

    def __init__(self, ta, rng):
        self.ta, self.rng, self.model = ta, rng, Model()
        self.course = load_course(ta.root)
        self.students, self.has_roster, self.made = [], False, 0
        self.uploads = {1: {}, 2: {}, 3: {}}  # what the LMS holds, for a student or a team
        self.downloads, self.used, self.decisions = [], set(), set()
        self.clock = {week: due - timedelta(hours=30, minutes=20) for week, due in DUE.items()}
        for number in range(5):
            self._enrol(f"Team {'AB'[number % 2]}")

    def _fresh(self, stem):
        self.made += 1
        return f"{stem}{self.made}"

    def _enrol(self, team):
        first = FIRST[len(self.students)]
        self.students.append(Student(str(7001 + len(self.students)), first, "", team))
        self._name(self.students[-1])

    def _name(self, student):
        student.last = self._fresh("Lee")
        student.emails.append(f"{student.last.lower()}@example.edu")

    def _enrolled(self):
        return [student for student in self.students if student.enrolled]

    def _work(self, week, who):
        unused = [code for code in CODES if (week, who, code) not in self.used]
        if not unused:
            return None
        self.used.add((week, who, code := self.rng.choice(unused)))
        if week in DUE:
            self.clock[week] += timedelta(hours=self.rng.randint(1, 14))
        return Work(code, CODES[code], self.clock.get(week))

    def roster(self):
        rows = [f"{s.number},{s.name},{s.emails[-1]},{s.team}" for s in self._enrolled()]
        self.rng.shuffle(rows)
        self.ta.book("roster", self.ta.write("r.csv", "\n".join(["id,name,email,team", *rows])))
        self.has_roster = True

    def rename(self):
        if self.has_roster:
            self._name(self.rng.choice(self._enrolled()))
            self.roster()

    def swap_teams(self):
        one, other = self.rng.sample(self._enrolled(), 2)
        one.team, other.team = other.team, one.team
        self.roster()

    def join(self):
        if len(self.students) < len(FIRST):
            self._enrol("Team A")
            self.roster()

    def leave_or_return(self):
        student = self.students[4]
        staying = {s.team for s in self._enrolled() if s is not student}
        if self.has_roster and len(staying) == 2:
            student.enrolled = not student.enrolled
            self.roster()

    def download(self):
        week = self.rng.choice([1, 2, 3] if self.has_roster else [1, 3])
        held, name = self.uploads[week], self._fresh("download")
        for who in ["Team A", "Team B"] if week == 2 else self._enrolled():
            if not held or (week == 2 and who not in held) or self.rng.random() < 0.4:
                held[who] = self._work(week, who) or held[who]
        if week == 2:
            self.ta.folder(name, 2, **{team: work.code for team, work in held.items()})
        else:  # one LMS knows them by email, and the other by number
            names = {s: s.emails[-1] if week == 1 else s.number for s in held}
            entries = {names[s]: (w.code, f"{w.at:%Y-%m-%d %H:%M}") for s, w in held.items()}
            self.ta.timed(name, week, **entries)
        self.downloads.append((week, name, dict(held)))
        if week == 2 or self.rng.random() < 0.7:
            self._grade(*self.downloads[-1])

    def grade_an_old_download(self):
        if self.downloads:
            self._grade(*self.rng.choice(self.downloads))

    def _grade(self, week, name, works):
        again = ["--roster", self.ta.root / "r.csv"] * (self.has_roster and self.rng.random() < 0.3)
        self.ta("grade", week, self.ta.root / name, "--jobs", 1, *again)
        if week == 2:
            self.model.take_in_teams(name, works, self.students)
        else:
            self.model.take_in(week, name, works)

    def undo(self):
        taken = [(w, name) for w, name, _ in self.downloads if name in self.model.taken[w]]
        if taken:
            week, name = self.rng.choice(taken)
            for line in self.ta.book("runs", week).splitlines():
                if line.endswith(os.sep + name):
                    self.ta.book("undo", week, line.split()[0])
            self.model.undo(week, name)

    def email_a_file(self):
        week, student = self.rng.choice([1, 3]), self.rng.choice(self._enrolled())
        work = self._work(week, student) if self.has_roster else None
        if work and work.score:
            stray = self._fresh("final version ")
            self.ta("grade", week, self.ta.folder(stray, week, **{stray: work.code}), "--jobs", 1)
            self.ta.book("submitted", week, stray, work.at)
            self.ta.book("assign", week, stray, student.number)
            self.model.take_in(week, stray, {student: work})

    def decide(self):
        week, student = self.rng.choice([1, 2, 3]), self.rng.choice(self._enrolled())
        if self.has_roster:
            who = self.rng.choice([student.number, student.name, *student.emails])
        elif self.model.counts(week, student):
            who = student.emails[-1] if week == 1 else student.number
        else:
            return
        kind = self.rng.choice(["override", "excusal", *["extension"] * (week in DUE)])
        key, amount, reason = (week, student, kind), self.rng.randint(1, 3), self._fresh("reason")
        commands = {
            "override": ["override", week, who, amount],
            "excusal": ["excuse", week, who],
            "extension": ["extend", week, who, "--days", amount],
        }
        if key in self.model.decided and self.rng.random() < 0.7:
            self.ta.book("withdraw", week, who, kind, "--reason", reason)
            del self.model.decided[key]
        else:
            self.ta.book(*commands[kind], "--reason", reason)
            self.model.decided[key] = amount
        self.decisions.add((student, reason))

    def _check(self):
        if not self.has_roster or not any(self.model.taken.values()):
            return
        after_term = mock.patch("autograder.staff.term.now", lambda: AFTER_TERM)
        with after_term, open_gradebook(self.course) as book:
            headings, *table = term_table(book, self.course)
            history = history_table(book, self.course, None)
        keys = {}
        for student in self.students:
            expected, used = self.model.row(student)
            rows = [row for row in table if row[1].startswith(student.first)]
            if not student.enrolled and not rows:
                assert not any(self.model.counts(week, student) for week in expected)
                continue
            [row] = rows
            keys[student] = row[0]
            assert row[1] == student.name
            for heading, cell in zip(headings[2:-3], row[2:-3], strict=True):
                wanted = expected[int(heading[4:6])]
                assert cell in ([wanted] if wanted is not None else ["missing", "extended"]), row
            assert row[-1] == used
        assert len(table) == len(keys)
        kept = {(key, text.rpartition("(")[2][:-1]) for _, key, _, _, text in history}
        assert kept >= {(keys[who], reason) for who, reason in self.decisions if who in keys}


@pytest.mark.parametrize("seed", range(int(os.environ.get("TERMS", 3))))
def test_a_term(met_every_answer, tmp_path, seed):
    term = Term(Classroom(shutil.copytree(met_every_answer, tmp_path / "c")), random.Random(seed))
    events = [name for name in vars(Term) if name[0] != "_"] + ["download", "decide"] * 3
    opening = ["download", "download", "decide", "download", "decide"] * (seed % 2)
    for event in [*opening, "roster", *term.rng.choices(events, k=STEPS)]:
        print(event)
        getattr(term, event)()
        term._check()


@pytest.mark.parametrize("seed", range(int(os.environ.get("TERMS", 2))))
def test_a_moodle_week_with_emails_and_worksheets_in_any_order(met_every_answer, tmp_path, seed):
    ta, rng = Classroom(shutil.copytree(met_every_answer, tmp_path / "c")), random.Random(seed)
    ta.edit("course.yaml", f"free_days: {FREE_DAYS}", "free_days: 0")
    students, due = make_class(3), DUE[1].replace(tzinfo=timezone.utc)
    ta.book("roster", roster(students, ta.root / "r.csv"))
    unused = {s.sis: rng.sample([code for code in CODES if CODES[code]], 9) for s in students}
    at, uploads, truth, zips, sheets = due - timedelta(hours=30, minutes=20), [], {}, [], []

    def hand_in(student, by_email=False):
        nonlocal at
        at, code = at + timedelta(hours=rng.randint(1, 12)), unused[student.sis].pop()
        truth[student.sis] = max(0, CODES[code] - max(0, math.ceil((at - due) / timedelta(1))))
        if by_email:
            ta("grade", 1, ta.folder(f"{at:%d%H}", **{student.login: code}), "--jobs", 1)
            ta.book("submitted", 1, student.login, at)
        else:
            uploads.append(Upload(student, {"week01.py": code.encode()}, at))

    for student in students:
        hand_in(student)
    for step in range(4):
        for student in rng.sample(students, rng.randint(0, 3)) if step else ():
            hand_in(student, by_email=rng.random() < 0.3)
        zips.append(download("moodle", uploads, ta.root / f"{step}.zip"))
        sheets.append(worksheet(students, uploads, ta.root / f"{step}.csv", maximum=10))
        ta("grade", 1, rng.choice(zips), "--jobs", 1)
        ta.book("submitted", 1, "--from", rng.choice(sheets))
    ta("grade", 1, zips[-1], "--jobs", 1)
    ta.book("export", 1, sheets[-1])
    uploaded = [float(row["Grade"]) for row in rows(ta.out() / "upload.csv")]
    assert ta.scores() == ta.exported() == truth
    assert uploaded == list(truth.values())
