"""What an answer gave in an exercise's tests, and whether two answers gave the same."""

import contextlib
import hashlib
from typing import Any, NamedTuple

import numpy as np

from autograder.authoring.comparison import ATOL, RTOL, agree
from autograder.authoring.display import brief
from autograder.sandbox.faults import Stopped, StudentError
from autograder.text import printable
from autograder.wire import WireError, protocol, values

#: For each test that ran: whether it passed, the messages that the answer sent, and any complaint.
Transcript = list[tuple[bool, list[bytes]]]

_AN_OBJECT = "<object>"
_FEW = 200
_COMPLAINT = "complaint"


class Output(NamedTuple):
    raw: bytes
    kind: str
    value: Any
    message: str = ""  # of an exception


class Behaviour(NamedTuple):
    verdicts: list[bool]
    outputs: list[list[Output]]
    complaints: list[Output | None]

    def matches(self, other: "Behaviour") -> bool:
        """Two crashes of one type say little: they need one message, or another failure alike."""
        shapes = ([len(test) for test in behaviour.outputs] for behaviour in (self, other))
        if self.verdicts != other.verdicts or next(shapes) != next(shapes):
            return False
        evidence = False
        for ours, theirs in zip(self.outputs, other.outputs, strict=True):
            for one, two in zip(ours, theirs, strict=True):
                if not _same(one, two):
                    return False
                has_value = one.kind == protocol.RETURNED and one.value is not _AN_OBJECT
                same_words = one.kind == protocol.RAISED and one.message == two.message
                evidence = evidence or has_value or same_words or one.kind == protocol.CALL
        tests = zip(self.verdicts, self.outputs, other.outputs, strict=True)
        ends = [(ours[-1], theirs[-1]) for passed, ours, theirs in tests if ours and not passed]
        unlike = [one.kind == protocol.RAISED and one.message != two.message for one, two in ends]
        return evidence and not (unlike and all(unlike))

    def fails_like(self, other: "Behaviour") -> bool:
        """Whether both fail the same tests alike, however they get there.

        Two answers with one mistake may call a test's functions in another order, or draw other
        random numbers. So a `compare` counts by its results, and any other test by its complaint.
        """
        if self.verdicts != other.verdicts:
            return False
        evidence = False
        for place in (place for place, passed in enumerate(self.verdicts) if not passed):
            one, two = self.complaints[place], other.complaints[place]
            if one and two:
                if one.raw != two.raw:
                    return False
                evidence = True
                continue
            ours, theirs = (
                [output for output in side.outputs[place] if output.kind != protocol.CALL]
                for side in (self, other)
            )
            if one or two or not ours or not theirs:
                return False
            if protocol.RAISED in (ours[-1].kind, theirs[-1].kind):  # the other may give nan
                last = min(len(ours), len(theirs)) - 1
                ours, theirs = ours[:last], theirs[:last]
            else:
                evidence = True
            if len(ours) != len(theirs) or not all(map(_same, ours, theirs)):
                return False
        return evidence

    def shared_errors(self, mistake: "Behaviour", wrong: set[bytes]) -> int:
        """How many of our `wrong` replies a mistake gives too.

        None, unless we fail all that it fails, and seldom differ from it: results that take few
        values, such as labels, are often wrong alike by luck.
        """
        verdicts = zip(self.verdicts, mistake.verdicts, strict=False)
        if any(ours and not theirs for ours, theirs in verdicts):
            return 0
        shared, apart = set(), 0
        for ours, theirs, passed in zip(
            self.outputs, mistake.outputs, mistake.verdicts, strict=False
        ):
            for one, two in zip(ours, theirs, strict=False):
                if not _same(one, two):
                    if 2 * (apart := apart + 1) > len(wrong):
                        return 0
                elif not passed and one.raw in wrong and one.kind == protocol.RETURNED:
                    shared.add(one.raw)
        return len(shared) if 2 * apart <= len(shared) else 0

    def signature(self) -> str:
        outputs = [[(o.kind, _rounded(o.value)) for o in test] for test in self.outputs]
        return hashlib.sha256(repr((self.verdicts, outputs)).encode()).hexdigest()[:16]


def complaint(requests: int, error: BaseException) -> bytes:
    """How far a test got, and what it then said."""
    text = str(error)
    if isinstance(error, StudentError | Stopped):  # without its line, or a hint of its own making
        text = error.failure.message.partition("\n")[0]
    return values.encode((_COMPLAINT, requests, printable(text[:2000])), list)


def behaviour(transcript: Transcript) -> Behaviour:
    outputs = [[_output(message) for message in messages] for _, messages in transcript]
    complaints = [test.pop() if test and test[-1].kind == _COMPLAINT else None for test in outputs]
    for test in outputs:
        # How many calls a loop made before it was stopped depends on the machine.
        while len(test) > 1 and (test[-1].kind, test[-2].kind) == (protocol.TIME_UP, protocol.CALL):
            del test[-2]
    return Behaviour([passed for passed, _ in transcript], outputs, complaints)


def _output(message: bytes) -> Output:
    with contextlib.suppress(WireError):
        match values.decode(message, lambda _: _AN_OBJECT):
            case (str(protocol.CALL), _, args, kwargs):
                return Output(message, protocol.CALL, (args, kwargs))
            case (str(protocol.RETURNED), value, _):
                return Output(message, protocol.RETURNED, value)
            case ("complaint", requests, str(text)):
                return Output(message, _COMPLAINT, requests, text)
            case (str(kind), str(base), str(text), _, _):
                return Output(message, kind, base, text)
    return Output(message, "garbled", None)


def far_apart(one: Any, other: Any, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """Most wrong numbers, without the cost of wording a message. False proves nothing."""
    if type(one) is type(other) is tuple:
        return any(far_apart(a, b, rtol, atol) for a, b in zip(one, other, strict=False))
    if type(one) is type(other) is np.ndarray and {one.dtype.kind, other.dtype.kind} <= {"f", "i"}:
        if one.shape != other.shape or not 0 < one.size <= _FEW:
            return False
        pairs = zip(one.ravel().tolist(), other.ravel().tolist(), strict=True)
    elif isinstance(one, float) and isinstance(other, float):
        pairs = zip([float(one)], [float(other)], strict=True)
    else:
        return False
    return any(abs(a - b) > atol + rtol * max(abs(a), abs(b)) for a, b in pairs)


def _same(one: Output, two: Output) -> bool:
    if one.raw == two.raw:
        return True
    if one.kind != two.kind or far_apart(one.value, two.value):
        return False
    for pair in ((one.value, two.value), (two.value, one.value)):
        # A student's value may be nothing that a reference would return.
        with contextlib.suppress(Exception):
            if agree(*pair):
                return True
    return False


def _rounded(value: Any) -> str:
    """Blind to containers, and to the last digits."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"[{' '.join(map(_rounded, value[:50]))}]"
    if isinstance(value, dict):
        return str(sorted(map(_rounded, value.items())))
    small = isinstance(value, float) or (isinstance(value, int) and value.bit_length() < 64)
    return f"{round(value, 6) + 0.0:.4g}" if small else brief(value)
