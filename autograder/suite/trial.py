"""One test against one answer: what the fixtures hand out."""

from typing import Any

from autograder.comparison import ATOL, RTOL, Mismatch, expect
from autograder.sandbox.connection import Connection
from autograder.sandbox.handles import SecretGenerator, seeded_generator
from autograder.suite.oracle import Oracle
from autograder.wire import protocol
from autograder.wire.references import read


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
        #: Each wrong value that `compare` saw, with the position of its call in the student's log.
        self.mismatches: list[tuple[Mismatch, int]] = []
        self._seed = seed
        self._test = test
        student.begin_test(number)
        oracle.begin_test(test, number)

    def generator(self) -> SecretGenerator:
        return seeded_generator(self._seed, self._test)


class Compare:
    """Call the exercise on the student and on the reference, and compare by value."""

    def __init__(self, trial: Trial, rtol: float = RTOL, atol: float = ATOL) -> None:
        self._trial = trial
        self._rtol = rtol
        self._atol = atol

    def within(self, rtol: float = RTOL, atol: float = ATOL) -> "Compare":
        return Compare(self._trial, rtol, atol)

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        __tracebackhide__ = True
        trial, student = self._trial, self._trial.student
        args = tuple(map(_for_both, args))
        request = protocol.CALL, trial.exercise, args, {k: _for_both(v) for k, v in kwargs.items()}
        sent, wanted = trial.oracle.case(request, student.encode(request))
        reply = student.exchange(sent.message)
        if reply == wanted and sent.plain:
            return
        actual = student.interpret(reply, sent)
        try:
            expect(actual, read(wanted)[1], rtol=self._rtol, atol=self._atol)
        except Mismatch as mismatch:
            trial.mismatches.append((mismatch, len(student.log) - 1))


def _for_both(argument: object) -> object:
    return argument.stand_in() if isinstance(argument, SecretGenerator) else argument
