"""Run a test's scenario beside the student's code. The verdict is reached outside."""

import contextlib
import re
import sys
from collections.abc import Callable
from typing import Any

from autograder.child.loader import own_builtins
from autograder.child.loader.errors import Missing, NotLoaded
from autograder.child.loader.program import Program

_FILE = "the test's steps"


class _Answer:
    """The student's module, whose names are loaded as they are asked for."""

    __slots__ = ("__dict__", "__load__")

    def __init__(self, program: Program) -> None:
        self.__load__: Callable[[str], Any] = program.get
        self.__dict__ = program.namespace

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name.endswith("__"):
            raise AttributeError(name)
        return self.__load__(name)


def run_scenario(
    program: Program, target: object, source: str, name: str, args: Any, kwargs: Any
) -> object:
    """`target` is one of the student's objects, or None for their module."""
    # With the answer's built-ins, an import that the course forbids fails on the reference too.
    builtins = program.namespace["__builtins__"]
    if "builtins" in source:  # as in `mock.patch("builtins.input")`
        own_builtins.follow(builtins)
    scope = {"__name__": "scenario", "__builtins__": builtins, "__source__": source}
    exec(compile(source, _FILE, "exec", dont_inherit=True), scope)
    function = scope[name]
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")  # `plt.gca()` must not show what an earlier call drew
    if target is not None:
        return function(target, *args, **kwargs)
    _load_what_it_names(program, source, name)
    answer: Any = _Answer(program)
    main = program.plan.main
    before, sys.modules[main] = sys.modules.get(main), answer  # for `mock.patch("week01.f")`
    try:
        return function(answer, *args, **kwargs)
    finally:
        sys.modules.pop(main, None)
        if before:
            sys.modules[main] = before


def place_in_scenario(error: BaseException) -> tuple[str, str]:
    """The innermost line of a scenario in a traceback: where it is, and its text."""
    found, entry = ("", ""), error.__traceback__
    while entry:
        if entry.tb_frame.f_code.co_filename == _FILE:
            lines = str(entry.tb_frame.f_globals.get("__source__")).split("\n")
            number = entry.tb_lineno or 1
            found = f"{_FILE}, line {number}", "".join(lines[number - 1 : number]).strip()[:300]
        entry = entry.tb_next
    return found


def _load_what_it_names(program: Program, source: str, name: str) -> None:
    """Loading a name later might run the file again, which would undo a patch or renew a class."""
    if first := re.search(rf"(?m)^(?:def {name}\(|{name} = \(?lambda)\s*(\w+)", source):
        for wanted in re.findall(rf"\b{first[1]}\.(\w+)", source):
            if wanted not in program.namespace:
                with contextlib.suppress(Missing, NotLoaded):
                    program.get(wanted)
