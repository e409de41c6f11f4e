"""What holds between an answer's results and the expected ones, over all of its wrong calls."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from autograder.authoring.comparison import Array, Mismatch, as_array, as_list
from autograder.authoring.conversion import is_pandas
from autograder.authoring.labels import arrangements
from autograder.marking.diagnosis.calls import SeenCall
from autograder.marking.diagnosis.laws import Compared, near
from autograder.marking.diagnosis.relations import formula, relation
from autograder.text import listed


class _Part(NamedTuple):
    name: str
    pick: Callable[[Any], Any]


def pattern(calls: list[SeenCall], part_names: tuple[str, ...]) -> str:
    """A relation that every wrong result has to its expected one, or else ""."""
    wrong = sum(not call.right for call in calls)
    calls = [call for call in calls if call.returned]
    if 2 * (returned := sum(not call.right for call in calls)) <= wrong:
        return ""
    found = _in_every_call(calls, part_names)
    if returned < wrong:
        return found and f"Apart from the calls that raise an error: {found[0].lower()}{found[1:]}"
    return found or _in_most_calls(calls)


def _in_most_calls(calls: list[SeenCall]) -> str:
    """A zero, or an infinity, can hide a relation that all the other calls show."""
    wrong = [call for call in calls if not call.right]
    pairs = [
        Compared(*numbers, call.arguments)
        for call in wrong
        if (numbers := as_numbers(call.actual, call.expected))
        and numbers[0].shape == numbers[1].shape
        and all(side.all() and np.isfinite(side).all() for side in numbers)
    ]
    if max(4, len(wrong) / 2) <= len(pairs) < len(wrong) and (text := formula(pairs)):
        return f"In {len(pairs)} of the {len(wrong)} wrong calls, your result {text}."
    return ""


def _in_every_call(calls: list[SeenCall], part_names: tuple[str, ...]) -> str:
    parts = _parts(calls, part_names)
    if len(parts) == 2 and _swapped(calls):
        return f"You return `{parts[1].name}` first, and `{parts[0].name}` second: swap them."
    subjects: dict[str, list[str]] = {}
    for part in parts:
        if text := _relation_in(calls, part):
            subjects.setdefault(text, []).append(f"`{part.name}`" if part.name else "result")
    sentences = []
    for text, names in list(subjects.items())[:2]:
        subject = f"each of your {listed(names)}" if names[1:] else f"your {names[0]}"
        lead = "In every wrong call" if sum(not c.right for c in calls) > 1 else "In this call"
        lead = "Wherever it is wrong" if len(names) < len(parts) else lead
        sentence = f"{subject} {text}{'' if text.endswith('?') else '.'}"
        scoped = any(words in text for words in ("wherever it", "whatever the", "only where"))
        sentences.append(sentence[0].upper() + sentence[1:] if scoped else f"{lead}, {sentence}")
    wrong = [call for call in calls if not call.right]
    if sentences or not wrong:
        return " ".join(sentences)
    if isinstance(wrong[0].expected, dict) or is_pandas(wrong[0].expected, "DataFrame", "Series"):
        return _other_entries(wrong)
    return _misplaced(wrong) if len(parts) > 1 else _cut_short(wrong)


def nothing(calls: list[SeenCall]) -> str:
    """None in some calls only, so the `return` is there, but is not always reached."""
    wrong = [call for call in calls if not call.right]
    if len(wrong) in (0, len(calls)) or not all(c.returned and c.actual is None for c in wrong):
        return ""
    return (
        f"You return None in {len(wrong)} of {len(calls)} calls, and are right in the others. Look "
        "for a path that reaches no `return`, or that returns a variable which is still None."
    )


def _other_entries(wrong: list[SeenCall]) -> str:
    """For a dictionary or a table that is right as far as it goes."""

    def within(call: SeenCall, less: Any, more: Any) -> bool:
        with contextlib.suppress(AttributeError, LookupError, TypeError, ValueError):
            kept = {key: more[key] for key in less} if type(more) is dict else more.loc[less.index]
            return len(less) < len(more) and call.accepts(kept, less)
        return False

    def by_position(call: SeenCall) -> bool:
        with contextlib.suppress(AttributeError, TypeError, ValueError):
            return call.accepts(call.actual.set_axis(call.expected.index), call.expected)
        return False

    if all(map(by_position, wrong)):
        return "Your values are right, but under other labels. Keep the index that you are given."
    noun = "entries" if isinstance(wrong[0].expected, dict) else "rows"
    if all(within(call, call.actual, call.expected) for call in wrong):
        return f"The {noun} that you return are right, but some are missing. What leaves them out?"
    if all(within(call, call.expected, call.actual) for call in wrong):
        return f"You return all the right {noun}, and others too. What should leave them out?"
    return ""


def _misplaced(wrong: list[SeenCall]) -> str:
    pairs = [as_numbers(call.actual, call.expected) for call in wrong]
    if len(pairs) < 3 or not all(p and near(np.sort(p[0]), np.sort(p[1])) for p in pairs):
        return ""
    return "In every wrong call you have the right numbers, but some are in the wrong place."


def _cut_short(wrong: list[SeenCall]) -> str:
    cells = []
    for call in wrong:
        actual, expected = (np.array(v, dtype=object) for v in (call.actual, call.expected))
        if actual.shape != expected.shape or not all(isinstance(v, str) for v in actual.flat):
            return ""
        cells += [(a, str(e)) for a, e in zip(actual.flat, expected.flat, strict=True) if a != e]
    if not cells or not all(e.startswith(a) and a != e for a, e in cells):
        return ""
    return (
        "Each wrong label is the expected one, cut short. An array of text has a fixed width, "
        "and drops the end of anything longer that is stored in it."
    )


def direction(calls: list[SeenCall]) -> str:
    """The least that can be said of a wrong number."""
    wrong = [call for call in calls if not call.right]
    pairs = [as_numbers(call.actual, call.expected) if call.returned else None for call in wrong]
    if len(wrong) < 4 or not all(pair and pair[0].shape == pair[1].shape for pair in pairs):
        return ""
    actual, expected = (np.concatenate([p[side].ravel() for p in pairs if p]) for side in (0, 1))
    apart = ~np.isclose(actual, expected, equal_nan=True)
    if len(np.unique(expected)) > 3 and expected.min() >= 0:
        for word, holds in (("large", actual > expected), ("small", actual < expected)):
            if holds[apart].all():
                return f"In all {len(wrong)} wrong calls, every value that is wrong is too {word}."
    return ""


def right_parts(calls: list[SeenCall], part_names: tuple[str, ...]) -> str:
    """If a result has parts, and only some of them are ever wrong."""
    if not all(call.returned for call in calls):
        return ""
    parts = _parts(calls, part_names)
    right = [part for part in parts if all(_is_right(call, part) for call in calls)]
    if not right or len(right) == len(parts):
        return ""
    good = listed(f"`{part.name}`" for part in right)
    bad = listed(f"`{part.name}`" for part in parts if part not in right)
    return f"Your {good} {'is' if len(right) == 1 else 'are'} right in every call. Look at {bad}."


def _parts(calls: list[SeenCall], names: tuple[str, ...]) -> list[_Part]:
    if calls and all(_are_pairs(call.expected) and _are_pairs(call.actual) for call in calls):
        return [_Part(f"result[i][{place}]", _each_item(place)) for place in (0, 1)]
    tables = [table for call in calls for table in (call.expected, call.actual)]
    if tables and all(is_pandas(table, "DataFrame") for table in tables):
        columns = [name for name in tables[0] if all(name in table for table in tables)]
        return [_Part(str(name), _item(name)) for name in columns]
    sizes = {len(call.expected) if type(call.expected) is tuple else 0 for call in calls}
    if len(sizes) != 1 or not (size := sizes.pop()):
        return [_Part("", lambda value: value)]
    if not all(isinstance(c.actual, list | tuple) and len(c.actual) == size for c in calls):
        return []
    if len(names) != size or calls[0].is_scenario:
        names = tuple(f"result[{place}]" for place in range(size))
    return [_Part(name, _item(place)) for place, name in enumerate(names)]


def _item(place: Any) -> Callable[[Any], Any]:
    return lambda value: value[place]


def _are_pairs(value: Any) -> bool:
    return type(value) is list and all(type(item) is tuple and len(item) == 2 for item in value)


def _each_item(place: int) -> Callable[[Any], Any]:
    return lambda pairs: [pair[place] for pair in pairs]


def _swapped(calls: list[SeenCall]) -> bool:
    wrong = any(not call.right for call in calls) and type(calls[0].expected) is tuple
    return wrong and all(call.accepts(call.actual[::-1], call.expected) for call in calls)


def _is_right(call: SeenCall, part: _Part) -> bool:
    return call.right or call.accepts(part.pick(call.actual), part.pick(call.expected))


def _relation_in(calls: list[SeenCall], part: _Part) -> str:
    wrong: list[Compared] = []
    right: list[Compared] = []
    for call in calls:
        numbers = as_numbers(part.pick(call.actual), part.pick(call.expected))
        is_right = _is_right(call, part) if part.name else call.right
        if numbers:
            (right if is_right else wrong).append(Compared(*numbers, call.arguments))
        elif not is_right:
            return ""
    return relation(wrong, right) if wrong else ""


def as_numbers(actual: Any, expected: Any) -> tuple[Array, Array] | None:
    """Both as arrays. Nested values are laid end to end, if they are nested alike."""
    if is_pandas(expected, "DataFrame", "Series"):  # by label, since the order may be free
        with contextlib.suppress(Mismatch, TypeError, ValueError):
            wanted = expected.to_numpy(float)
            readings = (np.asarray(one, float) for one in arrangements(actual, expected, "", False))
            return max(readings, key=lambda one: np.isclose(one, wanted).sum()), wanted
        return None
    with contextlib.suppress(Mismatch):
        return _floats(actual), _floats(expected)
    with contextlib.suppress(Mismatch, ValueError):
        ours, theirs = zip(*_leaves(actual, expected), strict=True)
        return np.concatenate(ours), np.concatenate(theirs)
    return None


def _floats(value: Any) -> Array:
    if isinstance(value, float) or (type(value) is np.ndarray and value.dtype.kind in "biuf"):
        return np.asarray(value, dtype=float)  # with any nan or inf, which `as_array` refuses
    if isinstance(value, list) and all(isinstance(item, float) for item in value):
        return np.array(value, dtype=float)
    return as_array(value)


def _leaves(actual: Any, expected: Any) -> Iterator[tuple[Array, Array]]:
    if isinstance(expected, dict) and isinstance(actual, dict) and set(actual) == set(expected):
        actual, expected = [actual[key] for key in expected], list(expected.values())
    if isinstance(expected, list | tuple):
        for pair in zip(as_list(actual, len(expected)), expected, strict=True):
            yield from _leaves(*pair)
    elif (ours := _floats(actual)).shape == (theirs := _floats(expected)).shape:
        yield ours.ravel(), theirs.ravel()
    else:
        raise ValueError
