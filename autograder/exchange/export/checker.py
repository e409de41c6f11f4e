"""What an exported notebook's test cells call. It runs in the student's own kernel."""

import functools
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

from autograder.errors import GraderError
from autograder.exchange.export.live_marking import mark
from autograder.exchange.export.packs import PUBLIC_PACK, Pack, hidden_pack
from autograder.records import ExerciseResult
from autograder.reports.wording import points, tests_passed

Namespace = dict[str, Any]


class NotPassed(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback through our code."""
        return str(self).split("\n")


class Score(NamedTuple):
    """nbgrader reads a cell's points from its printed value, which `%precision` must not round."""

    value: float

    def __repr__(self) -> str:
        return repr(self.value)


class Checker:
    def __init__(self, archive: Path) -> None:
        self._folder = archive.parent
        with zipfile.ZipFile(archive) as opened:
            self._public = Pack.from_bytes(opened.read(PUBLIC_PACK))
        self._stamp = ""
        self._latest: dict[tuple[str, str], ExerciseResult] = {}  # by stamp and exercise

    def use_hidden(self, stamp: str) -> None:
        """The next `check` runs the hidden tests in place of the public ones."""
        self._stamp = stamp

    def check(self, exercise: str, namespace: Namespace) -> Score | None:
        """One nbgrader cell. An error there is no points, and a number is part of them."""
        stamp, self._stamp = self._stamp, ""
        if not stamp:
            self.public(exercise, namespace)
            print(f"{exercise} passes the public tests. The hidden tests try more cases.")
            return None
        result = self._mark(stamp, exercise, namespace)
        earned = f"{points(result.score)} of {points(result.max_score)} points"
        report = f"{exercise}: {earned}. {_account(result)}"
        if not result.score and result.status != "passed":
            raise NotPassed(report)
        print(report)
        return Score(min(result.score or 0.0, result.max_score))

    def public(self, exercise: str, namespace: Namespace) -> None:
        result = self._mark("", exercise, namespace)
        if result.status != "passed":
            raise NotPassed(_account(result))

    def hidden(self, exercise: str, test: int, stamp: str, namespace: Namespace) -> None:
        """One Otter case. The tests share one time limit, so the first case runs them all."""
        if test == 1 or (stamp, exercise) not in self._latest:
            self._mark(stamp, exercise, namespace)
        result = self._latest[stamp, exercise]
        if not result.checks:  # the notebook could not be read
            raise NotPassed(result.feedback)
        check = result.checks[test - 1]
        if not check.passed:
            first = all(earlier.passed for earlier in result.checks[: test - 1])
            raise NotPassed(_account(result) if first else f"Not passed: {check.title}")

    def _mark(self, stamp: str, exercise: str, namespace: Namespace) -> ExerciseResult:
        self._latest.pop((stamp, exercise), None)
        earlier = [result for (its_stamp, _), result in self._latest.items() if its_stamp == stamp]
        try:
            week = self._public.week.name
            pack = hidden_pack(self._folder, week, stamp) if stamp else self._public
            result = self._latest[stamp, exercise] = mark(pack, exercise, namespace, earlier)
        except (GraderError, OSError) as error:
            raise NotPassed(
                f"GRADER ERROR: {exercise} was not marked. This is a fault of the tests, not "
                f"yours, so please tell the staff. {error}"
            ) from None
        return result


@functools.cache
def checker_in(archive: str) -> Checker:
    return Checker(Path(archive))


def _account(result: ExerciseResult) -> str:
    tally = f"{tests_passed(result)} passed." if result.checks else ""
    return "\n".join(filter(None, (tally, result.feedback)))
