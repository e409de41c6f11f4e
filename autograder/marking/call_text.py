"""A test's requests, written out as Python that the student can paste."""

import itertools
import re
from typing import Any

from autograder.authoring.display import Source, brief, literal
from autograder.sandbox.connection import Step
from autograder.text import printable, shorten
from autograder.wire import WireError, protocol, values
from autograder.wire.references import GENERATOR, PICKLED, SEEDED, SENDERS, Reference, read

MAX_CALL_CHARACTERS = 20_000
_SINGLE_CALLS = (protocol.CALL, protocol.SCENARIO)
_CALLS = (*_SINGLE_CALLS, protocol.REPEAT, protocol.USE)
#: The student's module, wherever the steps are pasted: below their code, or in their notebook.
_THIS_MODULE = Source("sys.modules[__name__]")
#: What a student's own file may not have imported.
_IMPORTS = {
    _THIS_MODULE: "import sys",
    "datetime.": "import datetime",
    "pd.": "import pandas as pd",
    "scipy.sparse.": "import scipy.sparse",
    "torch.": "import torch",
}


def last_call(log: list[Step]) -> list[Step]:
    """The log, up to its last call."""
    for index in reversed(range(len(log))):
        if read(log[index].request)[0] in _CALLS:
            return log[: index + 1]
    return []


def returned_text(step: Step) -> str:
    """What a single call returned, if it did."""
    return brief(_returned(step)) if read(step.request)[0] in _SINGLE_CALLS else ""


def call_text(log: list[Step]) -> str:
    """The log's last call, after whatever built the objects that it uses."""
    if not log:
        return ""
    alone = isinstance(read(log[-1].request)[1], str)
    script = _Script()
    for step in log[-1:] if alone else log:
        script.add(step, last=step is log[-1])
    return shorten(script.text(), MAX_CALL_CHARACTERS)


def _returned(step: Step) -> Any:
    try:
        reply = read(step.reply)
    except WireError:
        return Source("")
    match reply:
        case (str(protocol.RETURNED), value, _):
            return value
    return Source("")


def _dotted(target: str | None, attribute: str) -> str:
    return f"{target}.{attribute}" if target else attribute


class _Script:
    def __init__(self) -> None:
        self._names: dict[int, Source] = {}  # the student's objects, by handle
        self._owners: dict[int, int] = {}  # from a method's handle to its object's
        self._lines: list[tuple[int | None, set[int | None], str]] = []  # builds, uses, text
        self._involved: set[int | None] = set()
        self._comments: dict[str, str] = {}
        self._preamble: dict[str, None] = {}  # lines that a library's objects need
        self._scenarios: dict[str, str] = {}  # the source that a line needs, by that line

    def add(self, step: Step, last: bool) -> None:
        self._involved, self._comments = set(), {}
        operation, target, *details = values.decode(step.request, self._name)
        owner = next(iter(self._involved), None)
        result = _returned(step) if operation != protocol.REPEAT else None
        made = result.number if isinstance(result, Reference) and result.tag == SENDERS else None
        source = ""
        if operation == protocol.SCENARIO:
            source, name, args, kwargs = details
            target, details = name, [(target or _THIS_MODULE, *args), kwargs]
        if operation == protocol.GET and made is not None:
            self._names[made] = Source(_dotted(target, details[0]))
            if owner is not None:
                self._owners[made] = owner
        elif operation == protocol.SET and owner is not None:
            line = f"{_dotted(target, details[0])} = {literal(details[1])}"
            self._lines.append((owner, self._involved, line))
        elif operation in _CALLS and (last or made is not None or owner is not None):
            if operation == protocol.USE:
                word, args = details
                call = protocol.OPERATORS.get(word, word + "({})").format(
                    target, *map(literal, args)
                )
                target = {"iter": "items", "next": "item", "getitem": "item"}.get(word, "result")
            else:
                named = (f"{name}={literal(value)}" for name, value in details[1].items())
                call = f"{target}({', '.join([*map(literal, details[0]), *named])})"
            if operation == protocol.REPEAT:
                call += f"  # {details[2]} times, with the generator running on"
            if made is not None and not last and made not in self._names:
                self._names[made] = self._unused(f"my_{target.rpartition('.')[2].lower()}")
                self._owners[made] = owner = (operation == protocol.USE and owner) or made
                call = f"{self._names[made]} = {call}"
            self._lines.append((owner, self._involved, call))
            self._scenarios[call] = printable(source)

    def text(self) -> str:
        *earlier, (_, _, last) = self._lines
        comments = [f"# {name}: {summary}" for name, summary in self._comments.items()]
        needed, built = set(self._involved), list[str]()
        for owner, used, line in reversed(earlier):
            if owner in needed:
                needed |= used
                built.insert(0, line)
        calls = "\n".join([*built, last])
        # The source goes first, so that its lines have the numbers that an error gives.
        sources = dict.fromkeys(self._scenarios.get(line) for line in (last, *built))
        imports = [
            line for use, line in _IMPORTS.items() if re.search(rf"\b{re.escape(use)}", calls)
        ] + [*self._preamble]
        if imports and re.search(r"\bnp\.", calls):  # a week on another library may not use it
            imports.insert(0, "import numpy as np")
        return "\n\n".join([*filter(None, sources), "\n".join([*comments, *imports, calls])])

    def _unused(self, name: str) -> Source:
        """Two objects of one class must not share a name."""
        taken = set(self._names.values())
        numbered = (f"{name}_{number}" for number in itertools.count(2))
        return Source(next(one for one in itertools.chain([name], numbered) if one not in taken))

    def _name(self, fields: list[Any]) -> Source:
        tag, number, *details = fields
        if tag == PICKLED:
            self._preamble.update(dict.fromkeys(details[0][1:]))
            return Source(details[0][0])
        if tag == SEEDED:
            return Source(f"np.random.default_rng({number})")
        if tag == GENERATOR:
            return Source(f"np.random.default_rng({details[1]})")
        if tag == SENDERS:
            name = details[0] if details[0].isidentifier() else "function"
            self._comments[name] = details[1] or "a function that the test supplies"
            return Source(name)
        if number in self._owners:
            self._involved.add(self._owners[number])
        return self._names.get(number, Source("your_result"))
