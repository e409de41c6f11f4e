"""Answers that do nothing: they always raise, or return None, zeros or an argument."""

import ast

from autograder.course import Week
from autograder.marking.variants import find_definition, parse_file

_WRAPPER = """
def _zeros_like(value):
    import numpy
    if isinstance(value, dict):
        return {{key: _zeros_like(item) for key, item in value.items()}}
    if isinstance(value, (list, tuple)):
        return [_zeros_like(item) for item in value]
    return numpy.zeros(value.shape) if isinstance(value, numpy.ndarray) else 0

def _zeros(real, args, kwargs):
    import copy
    if any(map(callable, args[{first}:])):  # to call those would be to do something
        return _zeros_like(next((a for a in args if hasattr(a, "shape")), 0))
    try:
        return _zeros_like(real(*copy.deepcopy(args), **kwargs))
    except Exception:
        return 0

def _idle(real):
    def answer(*args, **kwargs):
        {body}
    return answer

{name} = _idle({name})
"""


def idle_answers(week: Week, exercise: str) -> dict[str, str]:
    """Whole submissions, by what the answer does."""
    body, index = find_definition(parse_file(week.reference), exercise)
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
    reference = week.reference.read_text("utf-8-sig", "replace")
    return {
        label: reference + _WRAPPER.format(name=exercise, body=body, first=first)
        for label, body in bodies.items()
    }
