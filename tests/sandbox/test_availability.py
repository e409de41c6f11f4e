"""Where the sandbox cannot be had, or needs file modes."""

import os
import shlex
import subprocess
import sys
from importlib.metadata import version

import pytest
from hosts import NOBODY
from submissions import script, write_class
from support import REPOSITORY, autograder

from autograder.child.confinement import landlock

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they imitate other systems")


def test_the_printed_commands_fit_the_course(course, tmp_path):
    settings = course / "course.yaml"
    settings.write_text(f"{settings.read_text()}    libraries: [sklearn, absent]\n")
    source = write_class(tmp_path / "class", {"ada": script()})
    portable = {"AUTOGRADER_PORTABLE": "1"}
    said = autograder("grade", 1, source, cwd=course, expect=1, env=portable)
    build, run = (shlex.split(line) for line in said.splitlines() if line.startswith("  docker"))
    assert f"scikit-learn=={version('scikit-learn')}" in build[build.index("--build-arg") + 1]
    assert "the package for absent" in said
    assert (f"{os.getuid()}:{os.getgid()}" in run) == ("--user" in run) == landlock.available()
    assert run[-3:] == ["grade", "1", "/staff/2/class"]


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="it needs root")
def test_the_containers_command_leaves_files_that_their_owner_can_use(course, tmp_path):
    os.chown(course, NOBODY, NOBODY)
    source = write_class(tmp_path / "class", {"ada": script()})
    environment = os.environ | {"AUTOGRADER_STAFF": str(tmp_path), "AUTOGRADER_SHARED_DISK": "1"}
    command = ["sh", REPOSITORY / "autograder/sandbox/entry.sh", "grade", "1", source]
    subprocess.run(command, cwd=course, env=environment, check=True)
    [book] = (course / ".autograder").glob("*.sqlite")
    assert {path.stat().st_uid for path in (book, *course.glob("grades/**/*"))} == {NOBODY}
    assert (course / "course.yaml").stat().st_uid == 0
    assert book.read_bytes()[18] == 1  # SQLite's mark for a file with no write-ahead log
    assert not (course / "grades").stat().st_mode & 0o007
