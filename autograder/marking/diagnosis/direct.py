"""Calls that a test made itself, and checked with `expect`, as if they had been a `compare`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from autograder.authoring.comparison import ATOL, RTOL
from autograder.marking.diagnosis.calls import MOST_BYTES, AskReference, SeenCall, value_in
from autograder.marking.exercise import ExerciseRun
from autograder.marking.stubs import Signature
from autograder.marking.trial import Case
from autograder.sandbox.connection import Step
from autograder.wire import WireError, protocol, values
from autograder.wire.references import Encoded, Reference, read

_MOST_CALLS = 30
#: A method's call, with the making of its object, as one request that can be put again.
_ON_A_NEW_OBJECT = """def steps(answer, *given):
    return answer.{owner}(*given[:{count}]).{method}(*given[{count}:])
"""


class _Found(NamedTuple):
    """What a handle stands for: `Network`, or `Network(weights).forward`."""

    name: str
    made_from: tuple[Any, ...] | None = None


def direct_calls(run: ExerciseRun, signature: Signature, ask: AskReference) -> list[SeenCall]:
    """None unless `expect` refused one: elsewhere, a result unlike the reference's may be right."""
    found, refused = [], False
    for log, mismatched in run.uncompared:
        for step, request, names in _calls_in(log, run.result.name, signature):
            found.append((step.reply, request, signature._replace(parameters=names)))
            refused = refused or (mismatched and step is log[-1])
    calls = []
    for reply, request, named in found[:_MOST_CALLS] if refused else ():
        if value_in(wanted := ask(request))[0]:
            case = Case(Encoded(request, [], True), wanted, RTOL, ATOL, False)
            calls.append(SeenCall(case, reply, named, stands_for_a_call=True))
    return calls


def _calls_in(
    log: list[Step], exercise: str, signature: Signature
) -> Iterator[tuple[Step, bytes, tuple[str, ...]]]:
    """Those of the exercise on plain data. An object counts only while nothing else has used it."""
    owner, _, method = exercise.partition(".")
    handles: dict[int, _Found] = {}
    for step in log:
        if len(step.request) + len(step.reply) > MOST_BYTES:
            return
        operation, target, *details = read(step.request)
        found = (
            handles.get(target.number) if isinstance(target, Reference) else _Found(target or "")
        )
        result = value_in(step.reply)[1]
        made = None
        if found and found.made_from is not None:
            del handles[target.number]
        if found and operation == protocol.GET:
            made = found._replace(name=f"{found.name}.{details[0]}".lstrip("."))
        elif found and operation == protocol.CALL:
            args, kwargs = details
            if found.name == exercise and not method:
                if request := _plain(protocol.CALL, exercise, args, kwargs):
                    yield step, request, signature.parameters
            elif found.name == owner and not kwargs:
                made = _Found(owner, args)
            elif found.name == exercise and found.made_from is not None and not kwargs:
                count = len(found.made_from)
                source = _ON_A_NEW_OBJECT.format(owner=owner, method=method, count=count)
                given = (*found.made_from, *args)
                if request := _plain(protocol.SCENARIO, None, source, "steps", given, {}):
                    yield step, request, (*signature.made_from[:count], *signature.parameters)
        if made and isinstance(result, Reference):
            handles[result.number] = made


def _plain(*request: object) -> bytes:
    """Nothing if it holds a function, an object or a generator."""
    try:
        return values.encode(request, values.only_data)
    except WireError:
        return b""
