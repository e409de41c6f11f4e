"""Check that the stub, which is the specification, agrees with the reference."""

import ast
import contextlib
import copy
import doctest
import importlib
import io
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.course import Week
from autograder.course.projects import module_name
from autograder.files import write_files
from autograder.marking.data_files import file_of
from autograder.marking.stubs import Definition, home_of, original, parse_file
from autograder.marking.tasks import beside_reference, solution_files
from autograder.marking.variants import find_definition

_EXAMPLE_TOLERANCE = 1e-3
_AS_TYPED = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def check_stub(week: Week, exercises: list[str]) -> list[str]:
    names = [name for name in (*exercises, *week.written_names) if not file_of(week, name)]
    problems = [
        f"course.yaml lists {name!r} as a bonus of {week.name}, which has no such exercise."
        for name in week.bonus
        if name not in (*exercises, *week.written_names)
    ]
    for file in week.answer_files:
        problems += _differences(week, file, [n for n in names if home_of(week, n) == file])
    # An answer finds the week's data files in its working folder.
    with beside_reference(week), _reference_importable(week), contextlib.redirect_stdout(None):
        return problems or [text for f in week.answer_files for text in _failed_examples(week, f)]


def _differences(week: Week, file: str, names: list[str]) -> Iterator[str]:
    stub, reference = week.assignment / file, week.solution / file
    trees, lines = (parse_file(stub), parse_file(reference)), []
    for name in names:
        ours, theirs = (_definition(tree, name) for tree in trees)
        tested = name not in week.written_names
        if not ours or (not theirs and tested):
            lacking = reference if ours else stub
            yield f"{lacking} does not define {name}. Add it, or correct the name."
        elif theirs and tested:
            lines.append(ours.lineno)
            if _signature(ours) != _signature(theirs):
                yield (
                    f"{stub}, line {ours.lineno}: `{_signature(ours)}`, but the reference has "
                    f"`{_signature(theirs)}`. Make them the same."
                )
    if lines != sorted(lines):
        yield f"{week.hidden} tests the exercises in another order than the stub's. Reorder one."


@contextlib.contextmanager
def _reference_importable(week: Week) -> Iterator[None]:
    """Its files lie in several folders, so they are put together for a while."""
    files = solution_files(week) | {n: original(week, n).read_bytes() for n in week.provided}
    tops = {module_name(name).partition(".")[0] for name in files if name.endswith(".py")}

    def take_out() -> dict[str, Any]:
        return {n: sys.modules.pop(n) for n in list(sys.modules) if n.partition(".")[0] in tops}

    hidden = take_out()
    with tempfile.TemporaryDirectory(prefix="autograder-") as folder:
        write_files(Path(folder), files)
        sys.path.insert(0, folder)
        try:
            yield
        finally:
            sys.path.remove(folder)
            take_out()
            sys.modules.update(hidden)


def _definition(module: ast.Module, name: str) -> ast.stmt | None:
    body, index = find_definition(module, name)
    return None if index is None else body[index]


def _signature(node: ast.stmt) -> str:
    if not isinstance(node, ast.FunctionDef):
        return ""
    header = copy.copy(node)
    header.body, header.decorator_list = [ast.Pass()], []
    return ast.unparse(header).partition(":\n")[0]


def _failed_examples(week: Week, file: str) -> Iterator[str]:
    import numpy as np

    try:
        module = {"np": np, **vars(importlib.import_module(module_name(file)))}
    except Exception as error:
        yield f"{week.solution / file} cannot be imported ({error!r}). Fix it."
        return
    for node in ast.walk(parse_file(week.assignment / file)):
        if not isinstance(node, Definition | ast.Module) or not ast.get_docstring(node):
            continue
        scope, line = dict(module), node.body[0].lineno
        try:
            for one in doctest.DocTestParser().get_examples(ast.get_docstring(node, False) or ""):
                line = node.body[0].lineno + one.lineno
                _try(one, scope)
        except Exception as error:
            yield f"{week.assignment / file}, line {line}: this example fails. {error} Correct it."


def _try(example: doctest.Example, scope: dict[str, Any]) -> None:
    """It holds if it shows what Python's prompt would, or a value that is near enough."""
    import numpy as np

    from autograder.authoring.comparison import expect

    with contextlib.redirect_stdout(io.StringIO()) as output:
        actual = _run(example, scope)
    shown = output.getvalue() + ("" if actual is None else f"{actual!r}\n")
    if not example.want or example.exc_msg:
        return
    if doctest.OutputChecker().check_output(example.want, shown, _AS_TYPED):
        return
    if actual is None and shown:
        raise AssertionError(f"It prints {' '.join(shown.split())!r}.")
    try:
        expected = eval(example.want, {"np": np, "array": np.array, "nan": np.nan, "inf": np.inf})
    except Exception:
        raise AssertionError(f"It gives {actual!r}.") from None
    expect(actual, expected, "the reference's result", _EXAMPLE_TOLERANCE, 1e-4)


def _run(example: doctest.Example, scope: dict[str, Any]) -> Any:
    wanted = (example.exc_msg or "").partition(":")[0].strip().rpartition(".")[2]
    try:
        is_value = [type(node) for node in ast.parse(example.source).body] == [ast.Expr]
        value = (eval if is_value else exec)(example.source, scope)
    except Exception as error:
        if type(error).__name__ != wanted:
            raise AssertionError(f"It raises {error!r}.") from None
        return None
    if wanted:
        raise AssertionError(f"It does not raise {wanted}.")
    return value
