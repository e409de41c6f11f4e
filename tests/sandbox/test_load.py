"""A busy machine changes no score."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from submissions import script, with_mse

from autograder.course import load_course
from autograder.workers.pool import Pool

IN_THREADS = """
import threading, time
while time.process_time() < 0.3:
    thread = threading.Thread(target=sum, args=(range(200_000),))
    thread.start()
    thread.join()
"""
BUSY = "import time\nend = time.time() + 4\nwhile time.time() < end: pass"


def children_of(pid):
    listings = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for listing in listings for child in listing.read_text().split()]


@pytest.mark.skipif(sys.platform != "linux", reason="it sets the zygote's processor")
def test_work_in_threads_is_not_taken_for_sleep(course):
    """For longer than the 2.5 s that an answer may wait, it gets next to no processor."""
    others = children_of(os.getpid())
    with Pool(load_course(course).week("1"), jobs=1) as pool:
        pool.grade({"week01.py": script().encode()}, "seed")
        [worker] = set(children_of(os.getpid())) - set(others)
        [zygote] = children_of(worker)
        processor = {min(os.sched_getaffinity(0))}
        os.sched_setaffinity(zygote, processor)
        os.setpriority(os.PRIO_PROCESS, zygote, min(os.nice(0) + 13, 19))
        with subprocess.Popen([sys.executable, "-c", BUSY]) as busy:
            os.sched_setaffinity(busy.pid, processor)
            result = pool.grade({"week01.py": with_mse(IN_THREADS).encode()}, "seed")
    assert [one.score for one in result.exercises] == [3, 3, 4], result.exercises[0].feedback
