"""Which part of the work is at fault: the one that an argument's simplest value switches off."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from autograder.marking.diagnosis.calls import AskReference, SeenCall, spread, value_in
from autograder.marking.diagnosis.patterns import as_numbers

_Arguments = dict[str, Any]
_Change = Callable[[_Arguments], _Arguments]  # empty if the call is that simple already
_TRIED = 5


def setting(calls: list[SeenCall], put: Callable[[bytes], bytes], ask: AskReference) -> str:
    """The first simplification that mends each wrong call that is tried, or else ""."""
    wrong = [call for call in calls if not call.right]
    if not wrong or not all(call.repeats and call.returned for call in wrong):
        return ""
    tried = spread(wrong, _TRIED)[::-1]  # the largest is the least likely to be right by luck
    for text, change in _changes(calls):
        with contextlib.suppress(LookupError, TypeError, ValueError), np.errstate(all="ignore"):
            if all(change(call.arguments) for call in wrong) and _mends(change, tried, put, ask):
                which = f"the {len(tried)} wrong calls tried" if tried[1:] else "this call"
                return f"In {which}, your code is right once {text}."
    return ""


def _mends(
    change: _Change, tried: list[SeenCall], put: Callable[[bytes], bytes], ask: AskReference
) -> bool:
    """The results must be ones that a wrong answer would not hit on, as it would on zeros."""
    results: set[float] = set()
    for call in tried:
        request = call.request_with(change(call.arguments))
        answered, value = value_in(wanted := ask(request))
        if not answered or not call.same(put(request), wanted):
            return False
        if numbers := as_numbers(value, value):
            if not np.isfinite(numbers[0]).all():
                return False
            given = (as_numbers(one, one) for one in call.arguments.values())
            old = {abs(number) for pair in given if pair for number in pair[0].flat}
            results |= set(np.abs(numbers[0]).flat) - old - {0, 1}
    return len(results) >= 3 or any(round(number, 2) != round(number, 6) for number in results)


def _changes(calls: list[SeenCall]) -> Iterator[tuple[str, _Change]]:
    every: dict[str, list[Any]] = {
        name: [call.arguments.get(name) for call in calls] for name in calls[0].arguments
    }
    for name, given in every.items():
        if all(type(value) is bool for value in given):
            for flag in (False, True):
                text = f"`{name}` is changed to {flag}. Look at what you do when it is {not flag}"
                yield text, partial(_set, name, flag)
        elif all(type(value) is int for value in given):
            text = f"`{name}` is changed to 1. Look at what differs when it is more"
            yield text, partial(_set, name, 1)
        elif all(isinstance(v, int | float) and not isinstance(v, bool) for v in given):
            text = f"`{name}` is changed to 1. Look at what it should multiply or divide"
            yield text, partial(_set, name, 1.0)
            text = f"`{name}` is changed to 0. Look at the part of the work that uses it"
            yield text, partial(_set, name, 0.0)
    arrays = {
        name: given
        for name, given in every.items()
        if all(isinstance(value, np.ndarray) and value.ndim for value in given)
    }
    for name, given in arrays.items():
        if all(v.dtype.kind in "if" and v.ndim == 1 and (abs(v) == 1).all() for v in given):
            text = f"every entry of `{name}` is +1. Look at where its signs should come in"
            yield text, partial(_all_ones, name)
    for name in [name for name, given in arrays.items() if given[0].ndim == 2][:1]:
        widths = [value.shape[-1] for value in arrays[name]]
        alike = [n for n, given in arrays.items() if [v.shape[-1] for v in given] == widths]
        text = f"`{name}` is cut down to one column. Look at how you treat several"
        yield text, partial(_one_column, alike)


def _set(name: str, value: float, arguments: _Arguments) -> _Arguments:
    return {} if arguments[name] == value else {name: value}


def _all_ones(name: str, arguments: _Arguments) -> _Arguments:
    return {name: np.abs(arguments[name])} if (arguments[name] < 0).any() else {}


def _one_column(names: list[str], arguments: _Arguments) -> _Arguments:
    return {name: arguments[name][..., :1] for name in names if arguments[name].shape[-1] > 1}
