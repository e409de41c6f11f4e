"""A tiny course, and a TA who runs commands on it."""

import contextlib
import csv
import io
import json
import sys
from datetime import datetime, timezone
from unittest import mock

from autograder.cli import main

AFTER_TERM = datetime(2028, 1, 1, tzinfo=timezone.utc)
COURSE = """\
title: Tiny
seed: tiny
time_zone: Europe/London
libraries: [numpy]
late:
  grace_minutes: 15
  percent_per_day: 10
  free_days: 0
weeks:
  - name: week01_sums
    due: 2027-01-18 23:59
  - name: week02_essay
    due: 2027-01-25 23:59
    written:
      - name: why
        points: 5
"""

SUITE = '''\
from autograder import exercise


@exercise("double", points=4)
def test_double(compare):
    """Small numbers."""
    compare(3)
    compare(5)


@exercise("square", points=6)
def test_square(compare):
    """Small numbers."""
    compare(3)
    compare(5)
'''


def answer(double="2 * x", square="x * x", more=""):
    return f"def double(x):\n    return {double}\n\n\ndef square(x):\n    return {square}\n{more}"


def essay(text):
    return answer(more=f"\n\nwhy = {text!r}\n")


TEN, SIX, FOUR = answer(), answer(double="x + 1"), answer(square="x + 1")
ESSAYS = [essay(text) for text in ("Because.", "=1+1, then\nmore", "It is <b>so</b>.", "Changed.")]


class Classroom:
    """A course in `root`. Calling it runs a command there and returns what that printed."""

    def __init__(self, root):
        self.root = root

    def create(self):
        self.write("course.yaml", COURSE)
        for name in ("week01_sums", "week02_essay"):
            module, more = f"{name[:6]}.py", '\n\nwhy = ""\n' if "essay" in name else ""
            stub = answer("?", "?", more).replace("return ?", "raise NotImplementedError")
            self.write(f"assignments/{name}/{module}", stub)
            self.write(f"solutions/{name}/{module}", answer("x + x", "x**2"))
            self.write(f"tests/hidden/{name}/test_{name}.py", SUITE)
        return self

    def __call__(self, *arguments, expect=0):
        """The real entry point, in this process: starting hundreds would take minutes."""
        printed = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
        argv = ["autograder", *map(str, arguments), "--course", str(self.root)]
        with (
            mock.patch.object(sys, "argv", argv),
            contextlib.redirect_stdout(printed),
            contextlib.redirect_stderr(printed),
        ):
            try:
                main()
            except SystemExit as stop:
                code = stop.code
        text = printed.buffer.getvalue().decode()
        assert code == expect, text
        return text

    def book(self, *arguments, expect=0):
        """The term is summed up after its deadlines, whatever today is."""
        with mock.patch("autograder.staff.term.now", lambda: AFTER_TERM):
            return self("gradebook", *arguments, expect=expect)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def edit(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def folder(self, name, week=1, **students):
        for student, code in students.items():
            self.write(f"{name}/{student}/week0{week}.py", code)
        return self.root / name

    def timed(self, name, week=1, **students):
        """nbgrader's layout, from each student's (code, time in UTC)."""
        for student, (code, when) in students.items():
            self.write(f"{name}/submitted/{student}/hw{week}/week0{week}.py", code)
            self.write(
                f"{name}/submitted/{student}/hw{week}/timestamp.txt", f"{when}:00.000000 UTC"
            )
        return self.root / name

    def out(self, week=1):
        return self.root / "grades" / f"week0{week}"

    def scores(self, week=1):
        table = rows(self.out(week) / "scores.csv")
        return {row["student"]: float(row["score"]) if row["score"] else None for row in table}

    def card(self, student, week=1):
        return json.loads((self.out(week) / "scorecards" / f"{student}.json").read_bytes())

    def exported(self, week=1, *options, expect=0):
        self.book("export", week, *options, expect=expect)
        table = rows(self.out(week) / "grades.csv")
        return {
            row["student"]: float(row["score"]) if row["score"] else row["status"] for row in table
        }


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
