"""Gradebooks that release 0.1.0 wrote. Never write them again: they stand for those in use.

term-v1.json is what that release printed and wrote for term-v1.sqlite.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
#: Opens the gradebook in one child after another, each killed one statement later than the last.
KILLS = """
import os, signal, sqlite3, sys
from pathlib import Path
from autograder.gradebook.database import connect

def contents():
    db = sqlite3.connect(sys.argv[1])
    found = db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())
    db.close()
    return found

def doomed(*arguments, real=sqlite3.connect, **options):
    db = real(*arguments, **options)
    db.execute("PRAGMA cache_size = 1")  # so that unfinished pages reach the disk
    db.set_trace_callback(lambda _: next(left, None) or os.kill(os.getpid(), signal.SIGKILL))
    return db

before = contents()
for kills in range(1000):
    if not os.fork():
        left, sqlite3.connect = iter(range(1, 3 * kills)), doomed
        connect(Path(sys.argv[1]))
        os._exit(0)
    os.wait()
    if contents() != before:
        break
print(kills, *contents()[0])
"""


def install(ta, name):
    (ta.root / ".autograder").mkdir()
    return shutil.copy(HERE / name, ta.root / ".autograder/gradebook.sqlite")


def test_a_version_1_gradebook_opens(fresh):
    install(fresh, "gradebook-v1.sqlite")
    assert "moved" not in fresh.book("report")
    assert fresh.exported(1) == {"ada": 9, "bo": 8, "cy": "excused", "di": "missing"}
    assert fresh.exported(2)["ada"] == 13.5
    assert "Kit  override of double: 2 points (Near)" in fresh.book("history")
    assert "moved" not in fresh("grade", 1, "--jobs", 1)


@pytest.mark.parametrize("opened_first", [False, True])
def test_an_edit_to_the_tests_is_noticed_before_the_upgrade_or_after(fresh, opened_first):
    gradebook = install(fresh, "gradebook-v1.sqlite")
    if opened_first:
        fresh.book("history")
    suite = "tests/hidden/week01_sums/test_week01_sums.py"
    fresh.edit(suite, "compare(5)", "compare(6)")
    os.utime(fresh.root / suite, (os.path.getmtime(gradebook) + 1,) * 2)
    assert (fresh.exported(1)["ada"], fresh.exported(2)["ada"]) == ("stale", 13.5)
    fresh("grade", 1, "--jobs", 1)
    assert fresh.exported(1)["ada"] == 9


def test_a_term_is_unchanged_however_often_its_migration_is_killed(fresh):
    fresh.edit("course.yaml", "free_days: 0", "free_days: 1")
    command = [sys.executable, "-c", KILLS, install(fresh, "term-v1.sqlite")]
    kills, version = map(int, subprocess.check_output(command, timeout=600).split())
    assert (kills > 40, version) == (True, 2)
    assert "moved" not in fresh.book("report")
    found = {table: fresh.book(table).splitlines() for table in ("history", "ledger", "term")}
    for week in (1, 2):
        found[f"week {week}"] = (fresh.out(week) / "scores.csv").read_text("utf-8-sig").splitlines()
    assert found == json.loads((HERE / "term-v1.json").read_bytes())
