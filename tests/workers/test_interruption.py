"""Ctrl-C, a machine whose cores are all busy, and a sandbox that fails part-way."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from submissions import grade_class, need_pytest_for_each_student, scores, with_mse, write_class
from support import autograder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def descendants(pid):
    found = []
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, (task / "children").read_text().split()):
                found += [child, *descendants(child)]
    return found


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def eventually(condition):
    deadline = time.monotonic() + 180
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_grade_leaves_nothing_behind(course, tmp_path, how):
    settings = course / "course.yaml"
    settings.write_text(settings.read_text().replace("cpu_seconds: 0.5", "cpu_seconds: 60"))
    need_pytest_for_each_student(course)
    sleeper = "open('asleep', 'w')\nimport time\ntime.sleep({})"
    source = write_class(
        tmp_path / "class", {f"s{n}": with_mse(sleeper.format(n)) for n in (90, 91)}
    )
    (temporary := tmp_path / "tmp").mkdir()
    grader = subprocess.Popen(
        [sys.executable, "-m", "autograder", "grade", "1", source, "--jobs", "2"],
        cwd=course,
        env={**os.environ, "TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        assert eventually(lambda: len(list(temporary.glob("*/work/asleep"))) == 2)
        family = descendants(grader.pid)
        assert len(family) == 8  # for each job: a worker, its fork, a warm process and its child
        grader.send_signal(how)
        assert b"Traceback" not in grader.communicate(timeout=180)[1]
    finally:
        grader.kill()
    assert eventually(lambda: not any(map(alive, family)))
    assert not list(temporary.iterdir())
    assert not [path for path in course.glob("grades/*/**/*") if path.is_file()]


def test_scores_do_not_change_when_every_core_is_busy(course):
    """The answer needs a third of its processor time, and waits far past the wall-clock limit."""
    settings = course / "course.yaml"
    settings.write_text(settings.read_text().replace("cpu_seconds: 0.5", "cpu_seconds: 0.3"))
    work = "import time\nend = time.thread_time() + 0.03\nwhile time.thread_time() < end: pass"
    spin = "import time\nend = time.time() + 60\nwhile time.time() < end: pass"
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    with contextlib.ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, cores)
        for _ in range(16):
            rival = stack.enter_context(subprocess.Popen([sys.executable, "-S", "-c", spin]))
            stack.callback(rival.kill)
        assert scores(grade_class(course, {"ada": with_mse(work)})["ada"]) == [3, 3, 4]


def test_a_library_that_breaks_part_way_through_a_class_is_named(course, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/fragile.py").write_text("raise OSError('half installed')")
    settings = course / "course.yaml"
    settings.write_text(f"{settings.read_text()}\nlibraries: [numpy, fragile]\n")
    source = write_class(tmp_path / "class", {"ada": with_mse("import fragile\nfragile.value")})
    said = autograder(
        "grade", 1, source, cwd=course, expect=1, env={"PYTHONPATH": str(tmp_path / "site")}
    )
    assert "The sandbox did not start. OSError: half installed" in said
