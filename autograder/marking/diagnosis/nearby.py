"""A few more calls near the wrong ones, each with one thing changed, to see what matters."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from autograder.authoring.comparison import Mismatch, expect
from autograder.marking.diagnosis.calls import AskReference, SeenCall, spread, value_in
from autograder.marking.diagnosis.misreadings import same_length

_Arguments = dict[str, Any]
_LARGE = 30
_NUDGE = 1e-3


class _Probe(NamedTuple):
    text: str
    change: Callable[[_Arguments], _Arguments]  # empty if the call lacks what it would change
    kind: Literal["condition", "edge", "nudge", "same numbers", "smaller"] = "condition"


def nearby(calls: list[SeenCall], put: Callable[[bytes], bytes], ask: AskReference) -> str:
    """The first change that every wrong call admits, and that mends those which are tried."""
    wrong, right = [c for c in calls if not c.right], [c for c in calls if c.right]
    if not wrong or not right or not all(call.repeats for call in wrong):
        return ""
    for probe in _probes(wrong[0].arguments):
        with contextlib.suppress(LookupError, TypeError, ValueError), np.errstate(all="ignore"):
            if (
                all(probe.change(call.arguments) for call in wrong)
                and _is_telling(probe, right, ask)
                and all(_mends(probe, call, put, ask) for call in spread(wrong, 4))
            ):
                return probe.text
    return ""


def _is_telling(probe: _Probe, right: list[SeenCall], ask: AskReference) -> bool:
    """Any change can mend a call by luck, or by making nonsense of it."""
    if probe.kind in ("condition", "smaller", "edge"):  # the right calls must mostly lack it
        having = sum(bool(probe.change(call.arguments)) for call in right)
        return 4 * having <= len(right) and not (having and probe.kind == "edge")
    if probe.kind == "nudge":  # as it would not, on numbers that stand for categories
        tried = spread([call for call in right if call.repeats], 4)
        return 2 * sum(_barely_moves(probe, call, ask) for call in tried) > len(tried)
    return True


def _barely_moves(probe: _Probe, call: SeenCall, ask: AskReference) -> bool:
    answered, value = value_in(ask(call.request_with(probe.change(call.arguments))))
    with contextlib.suppress(Mismatch):
        expect(value, call.expected, rtol=0.1, atol=0.1)
        return answered
    return False


def _mends(probe: _Probe, call: SeenCall, put: Callable[[bytes], bytes], ask: AskReference) -> bool:
    request = call.request_with(probe.change(call.arguments))
    wanted = call.case.wanted if probe.kind == "same numbers" else ask(request)
    answered, value = value_in(wanted)
    trivial = probe.kind not in ("nudge", "same numbers") and isinstance(value, float) and not value
    if not answered or trivial or not call.same(reply := put(request), wanted):
        return False
    if probe.kind == "smaller":  # an error that shrank with the numbers is still there
        with contextlib.suppress(Mismatch):
            expect(value_in(reply)[1], value, rtol=call.case.rtol, atol=1e-12)
            return True
        return False
    return True


def _probes(arguments: _Arguments) -> Iterator[_Probe]:
    arrays = [name for name, v in arguments.items() if isinstance(v, np.ndarray) and v.ndim]
    integers = "Look for where the type matters: an array of integers holds no fraction."
    for name in arrays:
        text = f"Your code is right when `{name}` holds the same numbers as floats. {integers}"
        yield _Probe(text, _each([name], _as_floats), "same numbers")
    text = f"Your code is right when the arrays hold the same numbers as floats. {integers}"
    yield _Probe(text, _each(arrays, _as_floats), "same numbers")
    yield _Probe(
        "Your code is right when the same numbers are made smaller. Look for what overflows, "
        "underflows or outgrows a starting value.",
        _smaller,
        "smaller",
    )
    for name in arrays:
        lead = f"Your code is wrong only when `{name}`"
        text = f"{lead} holds text: it is right when each label is replaced by a number."
        yield _Probe(text, _each([name], _numbered("UO")))
        text = f"{lead} holds a negative number: it is right when all of them are raised."
        yield _Probe(text, _each([name], _raised))
        text = f"{lead} is not numbered 0, 1, 2, ...: it is right when it is renumbered so."
        yield _Probe(text, _each([name], _numbered("iuUO")))
    yield _Probe(
        "Your code is right when the numbers are nudged by about 0.001, so that no two are equal "
        "and none is exactly on a boundary. Read what the docstring says of ties and exact zeros.",
        _nudged,
        "nudge",
    )
    for name, value in arguments.items():
        if isinstance(value, int | float) and not isinstance(value, bool):
            for edge in (0, 1):
                text = f"Your code is wrong only when `{name}` is {edge}."
                yield _Probe(text, _each([name], _past(edge)), "edge")
    for name in arrays:
        text = (
            f"Your code is wrong only when `{name}` has one row: it is right with that row twice."
        )
        yield _Probe(text, _doubled(name), "edge")
    for name in arrays[:1]:
        text = f"Your code is right for one row of `{name}`, and wrong for more. Look at how it "
        yield _Probe(text + "combines the rows.", _first_row(name))


def _each(names: list[str], how: Callable[[Any], Any]) -> Callable[[_Arguments], _Arguments]:
    def change(arguments: _Arguments) -> _Arguments:
        changed = ((name, how(arguments[name])) for name in names)
        return {name: value for name, value in changed if value is not None}

    return change


def _kind(value: Any) -> str:
    return value.dtype.kind if isinstance(value, np.ndarray) and value.size else "-"


def _as_floats(value: Any) -> Any:
    return value.astype(float) if _kind(value) in "iu" else None


def _raised(value: Any) -> Any:
    return value - value.min() if _kind(value) == "i" and value.min() < 0 else None


def _numbered(kinds: str) -> Callable[[Any], Any]:
    def change(value: Any) -> Any:
        if _kind(value) not in kinds or value.ndim != 1:
            return None
        codes = np.unique(value, return_inverse=True)[1]
        return None if codes.tolist() == value.tolist() else codes

    return change


def _past(edge: int) -> Callable[[Any], Any]:
    return lambda n: None if n != edge else n + 1 if isinstance(n, int) else 0.5


def _smaller(arguments: _Arguments) -> _Arguments:
    numeric = {n: v for n, v in arguments.items() if isinstance(v, float) or _kind(v) == "f"}
    sizes = {
        name: np.abs(np.nan_to_num(value, posinf=np.inf)).max() for name, value in numeric.items()
    }
    large = {name: size for name, size in sizes.items() if _LARGE < size < np.inf}
    return {name: numeric[name] / max(large.values()) for name in large}


def _nudged(arguments: _Arguments) -> _Arguments:
    sizes = (np.abs(value) for value in arguments.values() if _kind(value) == "f")
    if any(((size > 0) & (size < _NUDGE / 10)).any() for size in sizes):
        return {}  # to numbers so small, it would be no nudge
    rng = np.random.default_rng(0)
    return {
        name: value + _NUDGE * rng.uniform(0.2, 1, np.shape(value))
        for name, value in arguments.items()
        if _kind(value) == "f" or (_kind(value) == "i" and value.ndim > 1)
    }


def _doubled(name: str) -> Callable[[_Arguments], _Arguments]:
    def change(arguments: _Arguments) -> _Arguments:
        rows = same_length(arguments, name) if len(arguments[name]) == 1 else []
        return {n: np.repeat(arguments[n], 2, axis=0) for n in rows if n in (name, *rows[:2])}

    return change


def _first_row(name: str) -> Callable[[_Arguments], _Arguments]:
    def change(arguments: _Arguments) -> _Arguments:
        rows = same_length(arguments, name) if len(arguments[name]) > 1 else []
        return {n: arguments[n][:1] for n in rows}

    return change
