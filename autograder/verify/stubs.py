"""Check that the stub, which is the specification, agrees with the reference."""

import ast
import contextlib
import copy
import doctest
import io
import runpy
from collections.abc import Iterator
from typing import Any

from autograder.course import Week
from autograder.files import inside
from autograder.marking.variants import Definition, find_definition, parse_file

_EXAMPLE_TOLERANCE = 1e-3


def check_stub(week: Week, exercises: list[str]) -> list[str]:
    stub, reference = parse_file(week.stub), parse_file(week.reference)
    problems = []
    lines = []
    for name in (*exercises, *week.written_names):
        ours, theirs = _definition(stub, name), _definition(reference, name)
        if not ours or (not theirs and name in exercises):
            file = week.reference if ours else week.stub
            problems.append(f"{file} does not define {name}. Add it, or correct the name.")
        elif theirs and name in exercises:
            lines.append(ours.lineno)
            if _signature(ours) != _signature(theirs):
                problems.append(
                    f"{week.stub}, line {ours.lineno}: `{_signature(ours)}`, but the reference has "
                    f"`{_signature(theirs)}`. Make them the same."
                )
    if lines != sorted(lines):
        problems.append(
            f"{week.hidden} tests the exercises in another order than the stub's. Reorder one."
        )
    # An answer finds the week's data files in its working folder.
    with inside(week.assignment), contextlib.redirect_stdout(None):
        return problems or list(_failed_examples(week, stub))


def _definition(module: ast.Module, name: str) -> ast.stmt | None:
    body, index = find_definition(module, name)
    return None if index is None else body[index]


def _signature(node: ast.stmt) -> str:
    if not isinstance(node, ast.FunctionDef):
        return ""
    header = copy.copy(node)
    header.body, header.decorator_list = [ast.Pass()], []
    return ast.unparse(header).partition(":\n")[0]


def _failed_examples(week: Week, stub: ast.Module) -> Iterator[str]:
    import numpy as np

    try:
        module = {"np": np, **runpy.run_path(str(week.reference))}
    except Exception as error:
        yield f"{week.reference} cannot be imported ({error!r}). Fix it."
        return
    for node in ast.walk(stub):
        if not isinstance(node, Definition | ast.Module) or not ast.get_docstring(node):
            continue
        scope = dict(module)
        for example in doctest.DocTestParser().get_examples(ast.get_docstring(node, False) or ""):
            try:
                _try(example, scope)
            except Exception as error:
                line = node.body[0].lineno + example.lineno
                yield f"{week.stub}, line {line}: this example fails. {error} Correct it."
                break


def _try(example: doctest.Example, scope: dict[str, Any]) -> None:
    import numpy as np

    from autograder.authoring.comparison import expect

    with contextlib.redirect_stdout(io.StringIO()) as output:
        actual = _run(example, scope)
    if not example.want or example.exc_msg:
        return
    if actual is None and (printed := output.getvalue().split()):
        if printed != example.want.split():
            raise AssertionError(f"It prints {' '.join(printed)!r}.")
        return
    try:
        expected = eval(example.want, {"np": np, "array": np.array, "nan": np.nan, "inf": np.inf})
    except Exception:
        raise AssertionError(f"It gives {actual!r}, and what it shows is not Python.") from None
    expect(actual, expected, "the reference's result", _EXAMPLE_TOLERANCE, 1e-4)


def _run(example: doctest.Example, scope: dict[str, Any]) -> Any:
    wanted = (example.exc_msg or "").partition(":")[0].strip()
    try:
        value = (eval if example.want else exec)(example.source, scope)
    except Exception as error:
        if type(error).__name__ != wanted:
            raise AssertionError(f"It raises {error!r}.") from None
        return None
    if wanted:
        raise AssertionError(f"It does not raise {wanted}.")
    return value
