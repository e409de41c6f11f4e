"""Answers that do nothing: they always raise, or return None, zeros or an argument."""

import ast
from pathlib import Path

from autograder.course import Week
from autograder.files import files_below
from autograder.marking.data_files import file_of
from autograder.marking.stubs import home_of, is_variable, parse_file
from autograder.marking.tasks import earlier_solutions, solution_files
from autograder.marking.variants import find_definition
from autograder.records import Files

_MOST_COPIES = 50
_WRAPPER = """
def _zeros_like(value):
    import numpy
    if isinstance(value, dict):
        return {{key: _zeros_like(item) for key, item in value.items()}}
    if isinstance(value, (list, tuple)):
        return [_zeros_like(item) for item in value]
    return numpy.zeros(value.shape) if getattr(value, "shape", ()) else 0

def _zeros(real, args, kwargs):
    import copy, sys
    if [a for a in args[{first}:] if callable(a)]:  # to call those would be to do something
        return _zeros_like(next((a for a in args if hasattr(a, "shape")), 0))
    try:
        return _zeros_like(real(*copy.deepcopy(args), **kwargs))
    except Exception:
        return 0
    finally:  # to draw is to do something, too
        if "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close("all")

def _idle(real):
    def answer(*args, **kwargs):
        {body}
    return answer

{name} = _idle({name})
"""


def stub_files(week: Week) -> Files:
    """What students are given, handed back as it is."""
    given = {name: (week.assignment / name).read_bytes() for name in week.answer_files}
    return given | earlier_solutions(week)


def idle_answers(week: Week, exercise: str) -> dict[str, Files]:
    """Whole submissions, by what the answer does."""
    files, home = solution_files(week), home_of(week, exercise)
    if data_file := file_of(week, exercise):
        # A sample, or the hidden labels where they should not be.
        alike = (p for p in files_below(week.assignment) if p.suffix == Path(data_file).suffix)
        contents = {"is an empty file": b""}
        for path in sorted(alike, key=lambda one: (len(one.parts), one))[:_MOST_COPIES]:
            contents[f"copies {path.relative_to(week.assignment).as_posix()}"] = path.read_bytes()
        return {label: files | {data_file: content} for label, content in contents.items()}
    if is_variable(week, exercise):  # 0 may be its right value
        return {"is None": files | {home: files[home] + f"\n{exercise} = None\n".encode()}}
    body, index = find_definition(parse_file(week.solution / home), exercise)
    definition = None if index is None else body[index]
    parameters = definition.args.args if isinstance(definition, ast.FunctionDef) else []
    first = int("." in exercise)
    bodies = {
        "always raises ValueError": "raise ValueError",
        "returns None": "return None",
        "returns 0": "return 0",
        "returns zeros": "return _zeros(real, args, kwargs)",
    }
    for position, parameter in list(enumerate(parameters))[first:]:
        taken = f"args[{position}] if len(args) > {position} else kwargs.get({parameter.arg!r})"
        bodies[f"returns {parameter.arg}"] = f"return {taken}"
    texts = {k: _WRAPPER.format(name=exercise, body=v, first=first) for k, v in bodies.items()}
    return {label: files | {home: files[home] + text.encode()} for label, text in texts.items()}
