"""Stop a `while` loop as soon as it is certain never to end, without waiting out its time.

The proof is that it comes back to the same place with the same values. A slow answer never does,
however slow it is, and so keeps all of its time.
"""

import _thread
import ast
import contextlib
import functools
import sys
import time
from collections import Counter
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np

from autograder.child.clock import Clock
from autograder.child.loader.magics import as_python
from autograder.child.loader.parsing import parse
from autograder.child.loader.plan import Plan
from autograder.child.loader.program import Program
from autograder.child.machine_state import fingerprint
from autograder.child.traces import may_leave_traces
from autograder.wire.protocol import NEVER_ENDS

_MOST_TURNS = 200  # that are looked at in one go
_TIMES_THE_SAME = 3
_MOST_CHARACTERS = 50_000  # of a file or cell, which must be parsed again


class Lookout:
    """Watches the loops that are running at the clock's 1st, 2nd, 4th, ... tick, until the next."""

    def __init__(self, program: Program, clock: Clock) -> None:
        self._program = program
        self._clock = clock
        self._ticks = 0
        self._began = 0.0
        self._is_searching = False
        self._frames: list[FrameType] = []  # that are being watched

    def tick(self, frame: FrameType | None) -> None:
        if self._is_searching:
            return
        self.rest()
        self._ticks += 1
        cannot_tell = self._program.plan.watched or sys.gettrace() or _thread._count()
        if self._ticks.bit_count() == 1 and not cannot_tell:
            self._is_searching, began = True, time.process_time()
            try:
                self._watch_loops(frame)
            finally:
                self._is_searching, self._began = False, time.process_time()
                self._clock.extend(self._began - began)

    def _watch_loops(self, frame: FrameType | None) -> None:
        plan = self._program.plan
        is_notebook = plan.modules[plan.main].is_notebook
        found: dict[FrameType, list[_Loop]] = {}
        with contextlib.suppress(Exception):
            while frame:
                if text := plan.texts.get(frame.f_code.co_filename):
                    for node in _around(frame, text[1], is_notebook):
                        found.setdefault(frame, []).append(_Loop(plan, node, frame))
                frame = frame.f_back
        if not found or may_leave_traces(self._program.executed):
            return
        if any(loop.is_empty for loops in found.values() for loop in loops):
            self._clock.expire(NEVER_ENDS)
        self._frames = list(found)
        for frame, loops in found.items():
            frame.f_trace = functools.partial(self._trace, loops)
        sys.settrace(lambda *_: None)

    def rest(self) -> None:
        """Being watched is slow, so that time is given back."""
        frames, self._frames = self._frames, []
        if frames:
            sys.settrace(None)
            for frame in frames:
                frame.f_trace = None
            self._clock.extend(time.process_time() - self._began)

    def _trace(self, loops: list["_Loop"], frame: FrameType, event: str, _: object) -> Any:
        try:
            endless = event == "line" and any(loop.repeats(frame) for loop in loops)
            finished = event == "return" or all(loop.turns > _MOST_TURNS for loop in loops)
        except Exception:
            endless, finished = False, True
        if endless or finished:
            self.rest()
        if endless:
            self._clock.expire(NEVER_ENDS)
        return frame.f_trace


class _Loop:
    def __init__(self, plan: Plan, node: ast.While, frame: FrameType) -> None:
        self.turns = 0
        #: `while True: pass`, of whose turns Python reports nothing.
        self.is_empty = ast.unparse(node).split() == ["while", "True:", "pass"]
        self._plan = plan
        self._seen: Counter[bytes] = Counter()
        self._lines = _lines(node)
        # Where its body begins, nothing of the loop's is half worked out.
        first = range(node.body[0].lineno, (node.body[0].end_lineno or 0) + 1)
        self._start = min(start for start, _, line in frame.f_code.co_lines() if line in first)
        self._one_line = len(self._lines) == 1 and not any(
            isinstance(inner, ast.comprehension) for inner in ast.walk(node)
        )
        shared = {*frame.f_code.co_cellvars, *frame.f_code.co_freevars}
        self._tallies = _only_added_to(node) - shared

    def repeats(self, frame: FrameType) -> bool:
        if frame.f_lineno not in self._lines:
            self._seen.clear()
            return False
        if frame.f_lasti != self._start and not self._one_line:
            return False
        self.turns += 1
        variables = [
            (name, type(value).__name__ if name in self._tallies and _is_number(value) else value)
            for name, value in frame.f_locals.items()
        ]
        state = fingerprint(self._plan, frame.f_code, frame.f_globals, (frame.f_lasti, variables))
        self._seen[state] += 1
        return self._seen[state] >= _TIMES_THE_SAME


def _is_number(value: object) -> bool:
    return type(value) in (int, float, np.float64, np.int64)


def _lines(loop: ast.While) -> range:
    return range(loop.lineno, (loop.body[-1].end_lineno or 0) + 1)


def _only_added_to(loop: ast.While) -> set[str]:
    """As `epochs += 1`, where nothing in the loop reads `epochs`. It cannot end the loop."""
    nodes = list(ast.walk(loop))
    sums = (n for n in nodes if isinstance(n, ast.AugAssign) and type(n.op) in (ast.Add, ast.Sub))
    added = Counter(node.target.id for node in sums if isinstance(node.target, ast.Name))
    named = Counter(node.id for node in nodes if isinstance(node, ast.Name))
    return {name for name, count in added.items() if named[name] == count}


def _around(frame: FrameType, text: str, is_notebook: bool) -> Iterator[ast.While]:
    """The loops of the frame's own function that it is in."""
    if len(text) <= _MOST_CHARACTERS and "while" in text and frame.f_code.co_name[0] != "<":
        for loop in _loops(text, is_notebook):
            if frame.f_code.co_firstlineno < loop.lineno and frame.f_lineno in _lines(loop):
                yield loop


@functools.lru_cache(16)
def _loops(text: str, is_notebook: bool) -> list[ast.While]:
    statements = parse(as_python(text, is_notebook)).statements
    return [node for top in statements for node in ast.walk(top) if isinstance(node, ast.While)]
