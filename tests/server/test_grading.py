"""Whose turn it is, and what happens when code hangs, a worker dies or a suite is broken."""

import os
import signal
import threading

from classroom import SIX, TEN, answer

from autograder.gradebook.stamps import now
from autograder.server.line import WaitingLine
from autograder.server.uploads import StoredUpload

SUITE = "tests/hidden/week01_sums/test_week01_sums.py"
SPINS = """
import time

def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
    return 0
"""


def test_one_student_has_one_job_at_a_time():
    line = WaitingLine()
    jobs = [StoredUpload(name, "week01", "", name[0], 0, now()) for name in ("a1", "a2", "b1")]
    for job in (*jobs, jobs[0], jobs[2]._replace(id="withheld", shown_at=None)):
        line.join(job)
    assert [line.take("quick").id for _ in range(2)] == ["a1", "b1"]
    assert [line.place(name) for name in ("a1", "a2", "nobody")] == [0, 1, None]
    line.finish(jobs[0])
    assert line.take("quick").id == "a2" and not line.is_quiet(0)
    line.finish(jobs[1])
    line.finish(jobs[2], "slow")
    assert line.take("slow").id == "b1"  # before the one with no scorecard to show


def test_a_loop_holds_nobody_up_and_slow_work_gets_its_full_time(served, monkeypatch):
    served.ta.edit("course.yaml", "cpu_seconds: 0.5", "cpu_seconds: 1")
    take, let_in = served.site.grading.line.take, threading.Event()

    def slow_lane_is_busy(duty):
        return take(duty) if duty == "quick" or let_in.wait(120) else None

    monkeypatch.setattr(served.site.grading.line, "take", slow_lane_is_busy)
    ada, bao = served.client("ada"), served.client("bao")
    loop = ada.upload(answer(double="spin(30)", more=SPINS)).json["id"]
    slow = bao.upload(answer(double="2 * x + spin(0.2)", more=SPINS)).json["id"]
    try:
        assert served.client("cy").hand_in(TEN)["scorecard"]["score"] == 10
        assert ada.get(f"/api/submissions/{loop}").json["state"] == "queued"
    finally:
        let_in.set()
    assert ada.result(loop)["scorecard"]["exercises"][0]["status"] == "timeout"
    assert bao.result(slow)["scorecard"]["score"] == 10


def test_a_dead_worker_and_a_broken_suite_cost_students_nothing(served):
    ada, grading = served.client("ada"), served.site.grading
    ada.hand_in(SIX)
    with grading._lanes.lease(served.week(), "quick") as lane:
        [worker] = lane.pool._workers
        os.kill(worker._process.pid, signal.SIGKILL)
    assert ada.hand_in(TEN)["scorecard"]["score"] == 10

    served.ta.edit(SUITE, "import exercise", "import exercize")
    upload = ada.upload(SIX + "# again").json["id"]
    while "week01" not in grading.faults:
        grading.line.wait_for(upload, 0.1)
    assert "the staff have been told" in ada.text("/weeks/week01")
    assert "exercize" in " ".join(served.site.notices())
    assert ada.get("/health").json["problems"] == ["cannot grade"]
    served.ta.edit(SUITE, "import exercize", "import exercise")
    grading.wanted.set()
    assert ada.result(upload)["scorecard"]["score"] == 6
    assert ada.get("/health").status_code == 200


def test_students_code_reaches_neither_the_server_nor_its_secrets(served, monkeypatch):
    monkeypatch.setenv("AUTOGRADER_SMTP_PASSWORD", "CANARY")
    port = int(served.link("ada").split("/")[2].rpartition(":")[2])
    tries = [
        f"open({str(served.site.service.path)!r}, 'rb').read(1)",
        f"open({str(served.root / 'course.yaml')!r}).read(1)",
        f"__import__('socket').create_connection(('127.0.0.1', {port}), 5).close()",
        "__import__('os').environ['AUTOGRADER_SMTP_PASSWORD']",
    ]
    code = "def reached():\n    count = 0\n"
    for line in tries:
        code += (
            f"    try:\n        {line}\n        count += 1\n    except Exception:\n        pass\n"
        )
    code += "    return count\n"
    exec(code, unconfined := {})
    assert unconfined["reached"]() == len(tries)
    card = served.client("ada").hand_in(answer(double="2 * x + reached()", more=code))["scorecard"]
    assert card["score"] == 10
