"""Helpers that drive the real command."""

import os
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
SAMPLE_COURSE = REPOSITORY / "tests" / "sample_course"


def autograder(*arguments, cwd=REPOSITORY, expect=0, env=None, timeout=300):
    """Run the command, check its exit code, and return what it printed."""
    done = subprocess.run(
        [sys.executable, "-m", "autograder", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=timeout,
    )
    assert done.returncode == expect, done.stdout
    assert "Traceback (most recent call last)" not in done.stdout, done.stdout
    return done.stdout


def run_pytest(folder, *arguments, typed=""):
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    return subprocess.run(command, cwd=folder, input=typed, capture_output=True, text=True).stdout
