"""Find the best hint for a failed exercise. A hint says only what was seen, and moves no score."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from autograder.marking.diagnosis.calls import AskReference, SeenCall, seen_calls
from autograder.marking.diagnosis.direct import direct_calls
from autograder.marking.diagnosis.exceptions import meaning
from autograder.marking.diagnosis.misreadings import misreading
from autograder.marking.diagnosis.nearby import nearby
from autograder.marking.diagnosis.patterns import direction, nothing, pattern, right_parts
from autograder.marking.diagnosis.settings import setting
from autograder.marking.exercise import ExerciseRun
from autograder.marking.stubs import Signature
from autograder.marking.transcripts import Behaviour, behaviour
from autograder.records import ExerciseResult
from autograder.text import printable, shorten


class Known(NamedTuple):
    hint: str
    behaviour: Behaviour


#: An exercise's known mistakes, by name. Finding them is slow, so it waits for a failure.
Mistakes = Callable[[str], Mapping[str, Known]]


class Enquiry(NamedTuple):
    """What only grading can offer, since it has the reference."""

    of_helpers: Mistakes  # how an exercise behaves when an earlier one has a known mistake
    ask_reference: AskReference
    ask_student: Callable[[bytes], bytes]


def add_hint(
    run: ExerciseRun, signature: Signature, mistakes: Mistakes, enquiry: Enquiry | None
) -> None:
    """A result that already has a hint keeps it: its fault may lie in an earlier exercise."""
    result = run.result
    _name_parts(result, signature)
    if not run.transcript or result.hint or result.status not in ("failed", "error", "timeout"):
        return
    seen, known = behaviour(run.transcript), mistakes(result.name)
    result.signature = seen.signature()
    if len(same := [name for name, one in known.items() if seen.matches(one.behaviour)]) == 1:
        result.mistake, result.hint = same[0], known[same[0]].hint
    elif result.status != "timeout":
        calls = seen_calls(run.asked, signature)
        calls += direct_calls(run, signature, enquiry.ask_reference) if enquiry else []
        found = _observations(result, seen, known, calls, signature, enquiry)
        result.hint = printable(shorten(next(filter(None, found), ""), 1000))


def _observations(
    result: ExerciseResult,
    seen: Behaviour,
    known: Mapping[str, Known],
    calls: list[SeenCall],
    signature: Signature,
    enquiry: Enquiry | None,
) -> Iterator[str]:
    """The most telling first. Each is worked out only if those before it found nothing."""
    crashed = any(not call.returned for call in calls)
    part = right_parts(calls, signature.parts)
    yield nothing(calls)
    if not crashed:
        yield _joined(pattern(calls, signature.parts), part.partition(" Look at")[0])
    if enquiry:
        inherited = enquiry.of_helpers(result.name).values()
        hints = {one.hint for one in inherited if seen.matches(one.behaviour)}
        yield hints.pop() if len(hints) == 1 else ""
    yield _nearly_known(seen, known, calls)
    if enquiry and not crashed:
        yield _joined(misreading(calls, enquiry.ask_reference), part)
    error = meaning(result.failure)
    if enquiry:
        yield _joined(nearby(calls, enquiry.ask_student, enquiry.ask_reference), error or part)
        yield _joined(setting(calls, enquiry.ask_student, enquiry.ask_reference), part)
    yield error or part
    yield "" if crashed else direction(calls)


def _joined(finding: str, more: str) -> str:
    return finding and f"{finding} {more}".rstrip()


def _nearly_known(seen: Behaviour, known: Mapping[str, Known], calls: list[SeenCall]) -> str:
    """A known mistake that accounts for most wrong results, where no other comes close."""
    wrong = {call.reply for call in calls if not call.right and call.returned}
    shares = [(seen.shared_errors(one.behaviour, wrong), one.hint) for one in known.values()]
    (most, hint), (second, _), *_ = sorted([*shares, (0, ""), (0, "")], reverse=True)
    if most < 3 or 3 * most < 2 * len(wrong) or most == second:
        return ""
    count = "All" if most == len(wrong) else f"{most} of"
    return f"{count} your {len(wrong)} wrong results are those of a known mistake. {hint}"


def _name_parts(result: ExerciseResult, signature: Signature) -> None:
    """`w[0]` in place of `result[0][0]`, if the call that is shown is of the exercise itself."""
    if not (failure := result.failure) or not signature.parts:
        return
    called = re.search(rf"\b{re.escape(result.name.rpartition('.')[2])}\(.*\Z", failure.call)
    found = re.match(r"Your result\[(\d+)\]", failure.message)
    if called and found and int(found[1]) < len(signature.parts):
        failure.message = f"Your {signature.parts[int(found[1])]}{failure.message[found.end() :]}"
