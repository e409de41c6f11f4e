"""Find the best hint for a failed exercise. A hint says only what was seen, and moves no score."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from autograder.marking.diagnosis.calls import AskReference, SeenCall, seen_calls
from autograder.marking.diagnosis.conditions import condition
from autograder.marking.diagnosis.direct import direct_calls
from autograder.marking.diagnosis.exceptions import meaning
from autograder.marking.diagnosis.misreadings import misreading
from autograder.marking.diagnosis.nearby import nearby
from autograder.marking.diagnosis.patterns import direction, nothing, pattern, right_parts
from autograder.marking.diagnosis.reading import evidence_in, mention, slips_in
from autograder.marking.diagnosis.settings import setting
from autograder.marking.exercise import ExerciseRun
from autograder.marking.stubs import Signature
from autograder.marking.transcripts import Behaviour, behaviour
from autograder.properties import HINT
from autograder.records import ExerciseResult
from autograder.text import printable, shorten


class Known(NamedTuple):
    hint: str
    behaviour: Behaviour


#: An exercise's known mistakes, by name. Finding them is slow, so it waits for a failure.
Mistakes = Callable[[str], Mapping[str, Known]]


class Enquiry(NamedTuple):
    """Whom a hint may ask. Only grading has the reference."""

    ask_student: Callable[[bytes], bytes]
    ask_reference: AskReference | None = None
    of_helpers: Mistakes | None = None  # how an exercise behaves when an earlier one is wrong


def add_hint(run: ExerciseRun, signature: Signature, mistakes: Mistakes, enquiry: Enquiry) -> None:
    """A result that already has a hint keeps it: its fault may lie in an earlier exercise."""
    result = run.result
    if result.failure and not result.failure.location:
        result.failure.message = result.failure.message.partition(HINT)[0]
    _name_parts(result, signature)
    if not run.transcript or result.hint or result.status not in ("failed", "error", "timeout"):
        return
    seen, known = behaviour(run.transcript), mistakes(result.name)
    result.signature = seen.signature()
    if len(same := [name for name, one in known.items() if seen.matches(one.behaviour)]) == 1:
        result.mistake, result.hint = same[0], known[same[0]].hint
    elif result.status != "timeout":
        found = _observations(run, seen, known, signature, enquiry)
        result.hint = printable(shorten(next(filter(None, found), ""), 1000))


def _observations(
    run: ExerciseRun,
    seen: Behaviour,
    known: Mapping[str, Known],
    signature: Signature,
    enquiry: Enquiry,
) -> Iterator[str]:
    """The most telling first. Each is worked out only if those before it found nothing."""
    result, (put, ask, of_helpers) = run.result, enquiry
    error = meaning(result.failure)
    slips = [] if error else slips_in(result.name, put, ask)
    yield mention(slips, "nothing")
    yield _from_a_test(result, seen)
    alike = [one.hint for one in known.values() if seen.fails_like(one.behaviour)]
    yield f"Your code fails just as a known mistake does. {alike[0]}" if len(alike) == 1 else ""
    calls = seen_calls(run.asked, signature) + (direct_calls(run, signature, ask) if ask else [])
    yield nothing(calls)
    part = right_parts(calls, signature.parts)
    yield "" if error else _joined(pattern(calls, signature.parts), part.partition(" Look at")[0])
    yield _nearly_known(seen, known, calls)
    yield mention(slips, *evidence_in(result, calls))
    crashed = any(not call.returned for call in calls)
    if ask:
        yield "" if crashed else _joined(misreading(calls, ask), part)
        yield _joined(nearby(calls, put, ask), error or part)
    yield error
    if of_helpers:
        inherited = of_helpers(result.name).values()
        hints = {one.hint for one in inherited if seen.matches(one.behaviour)}
        yield hints.pop() if len(hints) == 1 else ""
    yield _joined(mention(slips, "no better hint"), part)
    yield _joined(setting(calls, put, ask), part) if ask else ""
    yield _joined(condition(calls), part)
    yield part
    yield "" if crashed else direction(calls)


def _joined(finding: str, more: str) -> str:
    return finding and f"{finding} {more}".rstrip()


def _from_a_test(result: ExerciseResult, seen: Behaviour) -> str:
    """Only the first that fails: a later one may blame its special case for a general fault."""
    if all(seen.verdicts) or not (first := seen.complaints[place := seen.verdicts.index(False)]):
        return ""
    hint, title = first.message.partition(HINT)[2], result.checks[place].title
    is_shown = result.failure and result.failure.test == title
    return hint if is_shown or not hint else f'In the test "{title.rstrip(".")}": {hint}'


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
