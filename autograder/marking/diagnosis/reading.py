"""Which of the slips in an answer's code to mention. The child finds them: see child/reading/."""

import contextlib
import math
import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import msgspec

from autograder.marking.diagnosis.calls import AskReference, SeenCall, value_in
from autograder.records import ExerciseResult
from autograder.wire import protocol, values

_NUMBER = re.compile(r"(?<![\w.])(?<!rng\()(?:\d+\.?\d*(?:e[-+]?\d+)?|inf\b)")


class FoundSlip(NamedTuple):
    needs: str
    place: str
    words: str


def slips_in(
    exercise: str, put: Callable[[bytes], bytes], ask: AskReference | None
) -> list[FoundSlip]:
    """What the reference does too is no slip."""
    found = _read(exercise, put)
    harmless = {slip.words for slip in _read(exercise, ask)} if found and ask else set()
    return [slip for slip in found if slip.words not in harmless]


def _read(exercise: str, ask: Callable[[bytes], bytes]) -> list[FoundSlip]:
    with contextlib.suppress(msgspec.ValidationError):
        found = value_in(ask(values.encode((protocol.READ, exercise), list)))[1]
        return msgspec.convert(found, list[FoundSlip])
    return []


def mention(slips: list[FoundSlip], *evidence: str) -> str:
    """The first slip that needs no more than this."""
    return next((f"See {one.place}. {one.words}" for one in slips if one.needs in evidence), "")


def evidence_in(result: ExerciseResult, calls: list[SeenCall]) -> list[str]:
    """A limit is to blame only if most inputs are unharmed, and the one shown would meet it."""
    verdicts = [call.right for call in calls] or [check.passed for check in result.checks]
    if not result.failure or 2 * sum(verdicts) < len(verdicts) - 1 or not any(verdicts):
        return []
    shown = " ".join((result.failure.call, result.failure.message, result.failure.expected))
    sizes = sorted({float(number) for number in _NUMBER.findall(shown)})
    gaps = [(b - a) / max(a, 1) for a, b in pairwise(sizes)]
    tiny = min(gaps, default=1) <= 2e-3 and len(sizes) < 20
    tiny |= any(0 < size <= 1e-3 or size == math.inf for size in sizes)
    large = max(sizes, default=0) >= 30
    return ["few failures", *["tiny numbers"] * tiny, *["large numbers"] * large]
