"""What a week's stubs define, and in which file. They are the course's own, so it is safe."""

import ast
import contextlib
import functools
import re
from pathlib import Path
from typing import NamedTuple

from autograder.course import Week
from autograder.course.projects import KIT
from autograder.errors import GraderError

Definition = ast.FunctionDef | ast.ClassDef

_NAMES = r"`?\((\w+(?:, \w+)+)\)`?"
_RETURNS = rf"(?i)\breturns?(?: \w+){{0,2}}:? {_NAMES}(?= *(?:[,.:;]|$|after|for))"
_OPENS_WITH = rf"(?:The |Any )?{_NAMES}(?=:| (?:that|with|whose|of)\b)"


class Signature(NamedTuple):
    """The names that a stub gives to what goes in, and to the parts of what comes out."""

    parameters: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()  # from "Returns (w, b)" in its docstring
    made_from: tuple[str, ...] = ()  # of a method: the parameters of its class


def original(week: Week, name: str) -> Path:
    """A stub or a provided module, as the course wrote it."""
    if (week.assignment / KIT).is_dir():
        return week.assignment / KIT / name
    return week.assignment.with_name((week.provided | week.earlier).get(name, week.name)) / name


def parse_file(path: Path) -> ast.Module:
    """Only for the course's own files. A student's are parsed in the sandbox."""
    try:
        return ast.parse(path.read_bytes(), str(path))
    except SyntaxError as error:
        raise GraderError(f"{path}, line {error.lineno}: {error.msg}. Fix the syntax.") from None


def defined(node: ast.stmt) -> set[str]:
    if isinstance(node, Definition):
        return {node.name}
    stored = (n for n in ast.walk(node) if isinstance(n, ast.Name))
    return {n.id for n in stored if isinstance(n.ctx, ast.Store)}


def definitions(week: Week, name: str) -> dict[str, ast.stmt]:
    """What one of the week's files defines at its top level. Do not change them."""
    path = original(week, name)
    return _definitions(path, path.read_bytes())


@functools.lru_cache(256)
def _definitions(path: Path, content: bytes) -> dict[str, ast.stmt]:
    kinds = (ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)
    body = [node for node in parse_file(path).body if isinstance(node, kinds)]
    return {name: node for node in body for name in sorted(defined(node))}


def homes(week: Week, exercise: str) -> list[str]:
    """The files that define an exercise, or its class. `verify` sees that there is just one."""
    root = exercise.partition(".")[0]
    return [name for name in week.answer_files if root in definitions(week, name)]


def home_of(week: Week, exercise: str) -> str:
    return (homes(week, exercise) or week.answer_files)[0]


def is_variable(week: Week, exercise: str) -> bool:
    """Whether the student answers with a value, such as a number or a choice."""
    node = definitions(week, home_of(week, exercise)).get(exercise)
    return isinstance(node, ast.Assign | ast.AnnAssign) and not isinstance(node.value, ast.Lambda)


def signature_of(week: Week, exercise: str) -> Signature:
    """Empty for what is not a function, and in an export, which carries no stub."""
    root, _, method = exercise.partition(".")
    node = None
    with contextlib.suppress(OSError):
        node = definitions(week, home_of(week, exercise)).get(root)
    maker = None
    if isinstance(node, ast.ClassDef):
        methods = {one.name: one for one in node.body if isinstance(one, ast.FunctionDef)}
        node, maker = methods.get(method), methods.get("__init__")
    if not isinstance(node, ast.FunctionDef):
        return Signature()
    text = " ".join((ast.get_docstring(node) or "").split())
    found = re.search(_RETURNS, text) or re.match(_OPENS_WITH, text)
    # "Returns (n, d)" is a shape, unless the stub says that it gives a tuple.
    gives_tuple = bool(node.returns) and "tuple" in ast.unparse(node.returns or node).lower()
    parts = found[1].split(", ") if found and gives_tuple else []
    made_from = _parameters(maker)[1:] if maker else ()
    return Signature(_parameters(node)[bool(method) :], tuple(parts), made_from)


def _parameters(node: ast.FunctionDef) -> tuple[str, ...]:
    return tuple(one.arg for one in (*node.args.posonlyargs, *node.args.args))
