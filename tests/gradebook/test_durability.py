"""The gradebook under `kill -9`, and under two commands at once."""

import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from classroom import FOUR, SIX, TEN

ANSWERS = [(TEN, 10), (SIX, 6), (FOUR, 4)]


def start(ta, *arguments):
    command = [sys.executable, "-m", "autograder", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ta.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def stored(ta):
    with closing(sqlite3.connect(ta.root / ".autograder/gradebook.sqlite", timeout=60)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        works = "SELECT json_extract(record, '$.work') FROM attempts"
        assert db.execute(f"{works} EXCEPT SELECT hash FROM works").fetchall() == []
        tables = ("works", "attempts", "results", "decisions")
        return {(table, *row) for table in tables for row in db.execute(f"SELECT * FROM {table}")}


def count_results(ta):
    with closing(sqlite3.connect(ta.root / ".autograder/gradebook.sqlite", timeout=60)) as db:
        return db.execute("SELECT count(*) FROM results").fetchone()[0]


def killed(ta, seconds, after_a_result=False):
    """Run `grade`, kill it after so long, and say whether it was still going."""
    results, give_up = count_results(ta), time.monotonic() + 600
    with start(ta, "grade", 1, "in", "--jobs", 1) as process:
        while after_a_result and count_results(ta) == results and process.poll() is None:
            assert time.monotonic() < give_up
            time.sleep(0.02)
        try:
            said, _ = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            process.kill()
            return True
    assert process.returncode == 0, said
    return False


def test_fifty_kills_lose_nothing(ta):
    expected = {"first": 9}
    ta("grade", 1, ta.folder("in", first=SIX))
    ta.book("override", 1, "first", 9, "--reason", "Appeal")
    began = time.monotonic()
    killed(ta, 600)
    rng, before, kills, whole = random.Random(5), stored(ta), 0, time.monotonic() - began
    for _ in range(500):
        # Most kills fall while work is taken in or reports are written; ten while code runs.
        running = kills >= 40
        for number in range(len(expected), len(expected) + 6):
            code, expected[f"s{number}"] = ANSWERS[number % 3]
            ta.folder("in", **{f"s{number}": f"{code}# {number}\n" if running else code})
        hit = killed(ta, rng.uniform(0, 0.1) if running else whole * rng.uniform(0.5, 1), running)
        kills, whole = kills + hit, whole * (1.05 if hit else 0.85)  # keep to a run's length
        after = stored(ta)
        assert after >= before
        before = after
        assert ta.scores().items() <= expected.items()
        if kills == 50:
            break
    assert kills == 50

    results = count_results(ta)
    said = ta("grade", 1, ta.root / "in")
    assert f"({count_results(ta) - results} new or changed" in said  # nothing ran twice
    assert ta.scores() == ta.exported() == expected
    assert len(list((ta.out() / "scorecards").glob("*.html"))) == len(expected)


def test_two_at_once_from_an_empty_gradebook(fresh):
    expected = {}
    for source in "ab":
        for number in range(12):
            code, expected[f"{source}{number}"] = ANSWERS[number % 3]
            fresh.folder(source, **{f"{source}{number}": f"{code}# {number}\n"})
    both = [start(fresh, "grade", 1, source, "--jobs", 1) for source in "ab"]
    said = [process.communicate(timeout=600)[0].decode() for process in both]
    assert [process.returncode for process in both] == [0, 0], said
    assert fresh.scores() == fresh.exported() == expected
    assert sum(row[0] == "results" for row in stored(fresh)) == 12
