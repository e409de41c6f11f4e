"""The process in which `check` runs a student's code, which may crash it or hang it."""

import builtins
import faulthandler
import io
import sys
import tempfile
from collections.abc import Collection
from typing import Any, NoReturn

from autograder.marking.collection import Test
from autograder.marking.tasks import PUBLIC_SEED, Task
from autograder.sandbox.local import LocalLink
from autograder.sandbox.supervise import Send, serve_supervised
from autograder.student.imitation import ImitatingHost
from autograder.student.job import CheckJob, CheckStep
from autograder.student.public import PublicTests, with_public_tests
from autograder.text import shorten
from autograder.workspace.layout import Assignment

MAX_PRINTED_LINES = 10


class Printed:
    """The first lines that each test printed. The rest is not even formatted, as in grading."""

    def __init__(self) -> None:
        self._by_test: dict[str, io.StringIO] = {}
        self._current = io.StringIO()

    @property
    def has_begun(self) -> bool:
        """Whether a test has run since the last `take`."""
        return bool(self._by_test)

    def begin(self, test: Test) -> None:
        self._current = self._by_test[test.title] = io.StringIO()

    def print(self, *values: object, file: Any = None, **options: Any) -> None:
        if (file or sys.stdout) not in (sys.__stdout__, sys.__stderr__):
            builtins.print(*values, file=file, **options)
        elif self._has_room():
            builtins.print(*values, file=self._current, **options)

    def take(self, test: str) -> list[str]:
        lines = self._by_test.get(test, io.StringIO()).getvalue().splitlines()
        self._by_test.clear()
        more = ["..."] * (len(lines) > MAX_PRINTED_LINES)
        return [shorten(line, 200) for line in lines[:MAX_PRINTED_LINES]] + more

    def _has_room(self) -> bool:
        if self._current.tell() > 200 * MAX_PRINTED_LINES:
            return False
        return self._current.getvalue().count("\n") <= MAX_PRINTED_LINES


def main() -> NoReturn:
    def work(job: CheckJob, send: Send) -> None:
        with_public_tests(Assignment(job.week, job.kit), lambda tests: _run(job, tests, send))

    serve_supervised(CheckJob, work)


def _run(job: CheckJob, tests: PublicTests, send: Send) -> None:
    printed = Printed()
    faulthandler.enable(2)
    tempfile.tempdir = job.temporary
    remaining = tests.names[len(job.done) :]

    class AnnouncingHost(ImitatingHost):
        def start(self, uses: Collection[str] = ()) -> LocalLink:
            if printed.has_begun:
                send(CheckStep(remaining, retrying=True))
            return super().start(uses)

    host = AnnouncingHost(Assignment(job.week, job.kit), {"print": printed.print})
    task = Task(job.files, PUBLIC_SEED, only=remaining, explain=False, not_retried=job.not_retried)
    send(CheckStep(remaining))
    for marked in tests.mark(host, task, job.done, printed.begin):
        result = marked.result
        lines = printed.take(result.failure.test if result.failure else "")
        remaining = remaining[1:]
        send(CheckStep(remaining, marked.about_submission, result, lines))
