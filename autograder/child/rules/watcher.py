"""Hear from rewritten code, and report the first breach that is the exercise's own doing.

A test may call other functions of the student's to set the scene, so the stack decides.
"""

import ast
import builtins
import contextlib
import inspect
import math
import sys
from collections.abc import Callable, Mapping
from functools import partial
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from autograder.child.bytecode import with_inner
from autograder.child.rules.forbidden import Forbidden
from autograder.child.rules.rewriting import ENTERS, TURNS, USES, rewritten

LOOP, DISGUISED_LOOP, NAME, WORK = "loop", "disguised loop", "name", "work"

#: Each calls a function once for every item.
_LOOPS_BY_OTHER_NAMES = (
    "map filter functools.reduce itertools.starmap numpy.vectorize numpy.frompyfunc "
    "numpy.apply_along_axis"
)
_RUN_TEXT = (builtins.eval, builtins.exec, builtins.compile)

#: Told the kind of breach, the forbidden name if there is one, the place and the line's text.
Report = Callable[[str, str, str, str], object]


class Watch(NamedTuple):
    """What to look for."""

    exercise: str
    loops: bool
    forbid: list[str]
    counts_steps: bool
    most_steps: float
    others: list[str]  # the stub's other functions and methods
    apart: list[str]  # those of them that the exercise is meant to call
    provided: list[str]  # the course's own files


class RuleWatcher:
    def __init__(self, texts: Mapping[str, tuple[str, str]]) -> None:
        """It does nothing until it is started, so loading the file breaks no rule."""
        self.hooks = {USES: self._uses, TURNS: self._turns, ENTERS: self._enters}
        self.steps = 0
        self._texts = texts
        self._watch = Watch("", True, [], False, math.inf, [], [], [])
        self._forbidden: Forbidden | None = None
        self._counting = False
        self._looping: FrameType | None = None  # the frame that last began a turn
        self._looping_counts = False
        #: Functions that the exercise has called, or passed on. They may run after it returns.
        self._reached: dict[int, CodeType] = {}

    def start(self, watch: Watch, answer: object, report: Report) -> None:
        self._watch, self._report = watch, report
        self._loop_names = [] if watch.loops else _LOOPS_BY_OTHER_NAMES.split()
        if names := [*self._loop_names, *watch.forbid]:
            self._forbidden = Forbidden(names)
        self._counting = not watch.loops or watch.counts_steps
        self._own_files = {f for f, (at, _) in self._texts.items() if at not in watch.provided}
        self._name = watch.exercise.rpartition(".")[2]
        self._codes = {id(code): code for code in _codes_of(answer)}
        if self._forbidden and (name := self._forbidden.name_of(answer)):  # `my_sort = sorted`
            self._broke(name, *self._binding())

    def _uses(self, value: Any) -> Any:
        if not callable(value):
            return value
        name = self._forbidden.name_of(value) if self._forbidden else ""
        if type(value) is np.ufunc and self._forbidden and "vectorized" in value.__name__:
            name = "" if self._watch.loops else "numpy.frompyfunc"
        if name and self._counts(frame := sys._getframe(1)):
            self._broke(name, *self._place(frame))
        is_new = type(value) is FunctionType and id(value.__code__) not in self._reached
        if is_new and (self._forbidden or self._counting) and self._counts(sys._getframe(1)):
            self._reached.update((id(code), code) for code in with_inner([value.__code__]))
        is_builtin = type(value) is type(len)
        return partial(_run_text, value) if is_builtin and value in _RUN_TEXT else value

    def _turns(self) -> None:
        if self._counting:
            frame = sys._getframe(1)
            if frame is not self._looping:
                self._looping, self._looping_counts = frame, self._counts(frame)
            if self._looping_counts:
                self.steps += 1
                if not self._watch.loops or self.steps > self._watch.most_steps:
                    self._broke("", *self._place(frame), WORK if self._watch.loops else LOOP)

    def _enters(self) -> None:
        if self._counting and self._watch.counts_steps and self._counts(sys._getframe(1)):
            self.steps += 1
            if self.steps > self._watch.most_steps:
                self._broke("", *self._place(sys._getframe(1)), WORK)

    def _counts(self, innermost: FrameType) -> bool:
        """Whether the student's own code is running here, on the exercise's behalf."""
        watch, file = self._watch, innermost.f_code.co_filename
        if file in self._texts and file not in self._own_files:
            return False
        # An answer that is no plain function, such as a `partial`, has no frame to be found.
        by_default, elsewhere = not self._codes, False
        frame: FrameType | None = innermost
        while frame:
            code = frame.f_code
            if id(code) in self._codes:
                return True
            if code.co_filename in self._texts:
                if code.co_name == self._name and not self._codes:
                    return True
                if code.co_name in watch.apart or code.co_name == "<module>":
                    return False
                # Nor has a helper's generator that is read later, or a helper in another thread.
                by_default = not self._codes or id(code) in self._reached
                elsewhere = elsewhere or code.co_name in watch.others
            frame = frame.f_back
        return by_default and not elsewhere

    def _broke(self, name: str, place: str, line: str, kind: str = NAME) -> None:
        """One is enough, and it is out of this process before the answer can go on."""
        self._forbidden, self._counting, self._looping = None, False, None
        disguised = name in self._loop_names and name not in self._watch.forbid
        self._report(DISGUISED_LOOP if disguised else kind, name, place, line)

    def _place(self, frame: FrameType | None) -> tuple[str, str]:
        while frame and frame.f_code.co_filename not in self._texts:
            frame = frame.f_back
        if not frame:
            return "", ""
        place, text = self._texts[frame.f_code.co_filename]
        number = frame.f_lineno or 1
        return f"{place}, line {number}", "".join(text.split("\n")[number - 1 : number]).strip()

    def _binding(self) -> tuple[str, str]:
        """The last line that seems to give the exercise its value."""
        found = "", ""
        for place, text in self._texts.values():
            for number, line in enumerate(text.split("\n"), 1):
                if line.partition("=")[0].strip() == self._name or line.endswith(f" {self._name}"):
                    found = f"{place}, line {number}", line.strip()
        return found


def _codes_of(answer: Any) -> list[CodeType]:
    """Of a function or a class's methods, with all that is written inside them."""
    is_class = isinstance(answer, type)
    members = [m for base in answer.__mro__ for m in vars(base).values()] if is_class else [answer]
    codes = []
    for member in members:
        with contextlib.suppress(Exception):
            inner = inspect.unwrap(getattr(member, "fget", None) or member)
            inner = getattr(inner, "__func__", inner)
            # A decorator's wrapper may be every function's.
            if type(inner) is FunctionType and (is_class or "<locals>" not in inner.__qualname__):
                codes += [inner.__code__] * (USES in getattr(inner, "__builtins__", ()))
    return with_inner(codes)


def _run_text(run: Any, source: Any, *arguments: Any, **keywords: Any) -> Any:
    """`eval`, `exec` or `compile`, with the text rewritten as the file's was."""
    caller, is_text = sys._getframe(1), isinstance(source, str | bytes)
    if run is builtins.compile:
        tree = ast.parse(source, *arguments) if is_text and len(arguments) == 2 else None
        return run(rewritten(tree) if tree else source, *arguments, **keywords)
    scope = arguments[0] if arguments else keywords.get("globals")
    names = arguments[1] if len(arguments) > 1 else keywords.get("locals")
    if scope is None:
        scope, names = caller.f_globals, caller.f_locals if names is None else names
    given = scope.setdefault("__builtins__", caller.f_builtins)
    if is_text:
        tree = ast.parse(source.lstrip() if run is eval else source, "<string>", run.__name__)
        reports = isinstance(given, dict) and USES in given
        source = compile(rewritten(tree) if reports else tree, "<string>", run.__name__)
    return run(source, scope, names)
