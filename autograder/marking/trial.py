"""One test against one answer: what the fixtures hand out."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from autograder.authoring.comparison import ATOL, RTOL, expect
from autograder.authoring.scenario_source import scenario_of
from autograder.marking.credit import Credit
from autograder.marking.data_files import DataFile
from autograder.marking.oracle import Oracle
from autograder.sandbox.connection import Connection
from autograder.sandbox.faults import Stopped
from autograder.sandbox.handles import SecretGenerator, seeded_generator
from autograder.wire import protocol, values
from autograder.wire.references import Encoded, read

_MOST_REMEMBERED_BYTES = 1 << 20
_MOST_JUDGED_BYTES = 4096
_READABLE_BYTES = 200


def call_size(request: bytes) -> int:
    """The smallest failing call is shown, or the first of equals.

    All short calls are equal. Suites put ordinary cases before extreme ones, which may be shorter.
    """
    return max(len(request), _READABLE_BYTES)


class Case(NamedTuple):
    """One `compare`."""

    sent: Encoded
    wanted: bytes  # the reference's reply
    rtol: float
    atol: float
    ordered: bool


class Trial:
    def __init__(
        self,
        student: Connection,
        oracle: Oracle,
        seed: str,
        exercise: str,
        test: str,
        number: int,
    ) -> None:
        """`seed` names the course's seed and the week. `number` is the test's place, from 1."""
        self.student = student
        self.oracle = oracle
        self.exercise = exercise
        #: The smallest case that `compare` found wrong, and its place in the student's log.
        self.mismatch: tuple[Exception, int] | None = None
        self.cases: list[Case] = []
        self.credit = Credit(seed)
        self.data: Mapping[str, DataFile | None] = {}  # what was handed in besides code
        self.data_of: list[str] = []  # see ExerciseResult
        #: Whether the test has asked for a fixture that a script could not stand in for.
        self.needs_pytest = False
        #: Whether it is likely to fail, and nothing more is wanted. A script then stops there.
        self.is_a_look = False
        self._seed = seed
        self._test = test
        student.begin_test(number)
        oracle.begin_test(test, number)

    def generator(self) -> SecretGenerator:
        return seeded_generator(self._seed, self._test)

    def put(self, case: Case) -> None:
        __tracebackhide__ = True
        self.cases.append(case)
        reply = self.student.exchange(case.sent.message)
        if case.sent.plain and (reply == case.wanted or _is_short_and_right(reply, case)):
            return
        actual = self.student.interpret(reply, case.sent)
        log = self.student.log
        if self.mismatch and call_size(log[self.mismatch[1]].request) <= call_size(
            case.sent.message
        ):
            return  # the test has failed already, on a case that is no larger
        try:
            large = len(case.wanted) > _MOST_REMEMBERED_BYTES
            expected = (_expected.__wrapped__ if large else _expected)(case.wanted)
            expect(actual, expected, rtol=case.rtol, atol=case.atol, ordered=case.ordered)
        except Exception as mismatch:  # of any kind: the answer has gone on to the next case
            self.mismatch = mismatch, len(log) - 1

    def script(self) -> list[Case] | None:
        """The test's cases, if it did nothing with the answer but compare it on plain data.

        Such a test learns nothing from the answer, so it puts the same cases to every student.
        """
        only_compared = len(self.cases) == len(self.student.log) > 0 and not self.needs_pytest
        return self.cases if only_compared and all(c.sent.plain for c in self.cases) else None

    def follow(self, script: list[Case]) -> BaseException | None:
        """Do what the test would do. Returns what it would raise."""
        self.student.link.announce([] if self.is_a_look else [c.sent.message for c in script])
        try:
            for case in script:
                self.put(case)
                if self.is_a_look and self.mismatch:
                    break
        except (Exception, Stopped) as error:
            return error
        finally:
            self.student.link.announce([])
        return None


class Compare:
    """Call the exercise on the student and on the reference, and compare by value."""

    def __init__(
        self, trial: Trial, rtol: float = RTOL, atol: float = ATOL, ordered: bool = False
    ) -> None:
        self._trial = trial
        self._rtol = rtol
        self._atol = atol
        self._ordered = ordered

    def within(self, rtol: float = RTOL, atol: float = ATOL) -> "Compare":
        return Compare(self._trial, rtol, atol, self._ordered)

    @property
    def in_order(self) -> "Compare":
        """For an exercise that is about the order of a table's rows or columns."""
        return Compare(self._trial, self._rtol, self._atol, ordered=True)

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        __tracebackhide__ = True
        self._put((protocol.CALL, self._trial.exercise), args, kwargs)

    def scenario(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
        """Compare what `function(answer, *args)` returns beside the student and the reference."""
        __tracebackhide__ = True
        self._put((protocol.SCENARIO, None, *scenario_of(function)), args, kwargs)

    def _put(self, what: tuple[Any, ...], args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        __tracebackhide__ = True
        trial = self._trial
        args = tuple(map(_for_both, args))
        request = *what, args, {k: _for_both(v) for k, v in kwargs.items()}
        sent, wanted = trial.oracle.case(request, trial.student.encode(request))
        trial.put(Case(sent, wanted, self._rtol, self._atol, self._ordered))


def _is_short_and_right(reply: bytes, case: Case) -> bool:
    is_short = len(reply) + len(case.wanted) <= _MOST_JUDGED_BYTES
    return is_short and _is_right(reply, case.wanted, case.rtol, case.atol, case.ordered)


@functools.lru_cache(8192)
def _is_right(reply: bytes, wanted: bytes, rtol: float, atol: float, ordered: bool) -> bool:
    """A class rounds its results in only a few ways, so most replies have been judged before."""
    try:
        outcome, value, states = values.decode(reply, values.only_data)
        expect(value, _expected(wanted), rtol=rtol, atol=atol, ordered=ordered)
        return bool(outcome == protocol.RETURNED and states == ())
    except Exception:  # `Trial.put` will meet it again, and say what it is
        return False


@functools.lru_cache(1024)
def _expected(reply: bytes) -> Any:
    return read(reply)[1]


def _for_both(argument: object) -> object:
    return argument.stand_in() if isinstance(argument, SecretGenerator) else argument
