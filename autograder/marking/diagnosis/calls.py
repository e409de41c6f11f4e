"""The calls that a failed exercise was put to, read back from their messages."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any

from autograder.authoring.comparison import Mismatch, expect
from autograder.marking.exercise import Asked
from autograder.marking.stubs import Signature
from autograder.marking.transcripts import far_apart
from autograder.marking.trial import Case
from autograder.wire import WireError, protocol, values
from autograder.wire.references import SEEDED, Reference, read

#: Larger calls, and further ones, are not read: a hint must be cheap.
MOST_BYTES = 64 << 10
_MOST_CALLS = 100

#: The reference's reply to a request, or nothing if it gives none.
AskReference = Callable[[bytes], bytes]


class SeenCall:
    """One `compare`, with what the answer made of it."""

    def __init__(
        self, case: Case, reply: bytes, signature: Signature, stands_for_a_call: bool = False
    ) -> None:
        self.case, self.reply = case, reply
        references: list[Reference] = []

        def refer(fields: list[Any]) -> Reference:
            references.append(Reference(*fields))
            return references[-1]

        *self._what, args, kwargs = values.decode(case.sent.message, refer)
        self.is_scenario = self._what[0] == protocol.SCENARIO and not stands_for_a_call
        #: Whether it can be put again after its test, when the test's own functions are gone.
        self.repeats = not self.is_scenario and all(one.tag == SEEDED for one in references)
        known = () if self.is_scenario else signature.parameters
        self._positional = [*known, *(f"argument {n + 1}" for n in range(len(known), len(args)))]
        del self._positional[len(args) :]
        self.arguments: dict[str, Any] = dict(zip(self._positional, args, strict=True)) | kwargs
        self.expected = read(case.wanted)[1]
        self.returned, self.actual = value_in(reply)
        self.right = reply == case.wanted or self.same(reply, case.wanted)

    def same(self, reply: bytes, wanted: bytes) -> bool:
        """Whether two replies agree, as closely as this call's test asks."""
        (returned, actual), (answered, expected) = value_in(reply), value_in(wanted)
        with contextlib.suppress(Exception):  # a value may be nothing that can be compared
            return returned and answered and self.accepts(actual, expected)
        return False

    def accepts(self, actual: Any, expected: Any) -> bool:
        case = self.case
        if far_apart(actual, expected, case.rtol, case.atol):
            return False
        try:
            expect(actual, expected, rtol=case.rtol, atol=case.atol, ordered=case.ordered)
        except Mismatch:
            return False
        return True

    def request_with(self, changed: Mapping[str, Any]) -> bytes:
        named = self.arguments | dict(changed)
        args = tuple(named.pop(name) for name in self._positional)
        request = *self._what, args, named
        return values.encode(request, lambda one: [one.tag, one.number, *one.details])


def seen_calls(asked: Asked, signature: Signature) -> list[SeenCall]:
    """Smallest first. Calls of the exercise itself say more than scenarios around it."""
    found = []
    for cases, log in asked:
        replies = {id(step.request): step.reply for step in log}
        found += [(case, replies.get(id(case.sent.message), b"")) for case in cases]
    small = [(c, reply) for c, reply in found if len(c.sent.message) + len(reply) < MOST_BYTES]
    small.sort(key=lambda pair: len(pair[0].sent.message))
    calls = [SeenCall(case, reply, signature) for case, reply in small[:_MOST_CALLS]]
    own = [call for call in calls if not call.is_scenario]
    return calls if all(call.right for call in own) else own


def value_in(reply: bytes) -> tuple[bool, Any]:
    """Whether the call returned, and what."""
    with contextlib.suppress(WireError):
        match read(reply):
            case (str(protocol.RETURNED), value, _):
                return True, value
    return False, None


def spread(calls: list[SeenCall], most: int) -> list[SeenCall]:
    """A few of the calls, from the smallest to the largest."""
    if len(calls) <= most:
        return calls
    return [calls[place * (len(calls) - 1) // (most - 1)] for place in range(most)]
