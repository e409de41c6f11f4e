"""Read a failed exercise's code for slips that a TA would see at a glance. None of it is run."""

import ast
import inspect
from collections.abc import Iterator

from autograder.child.loader.parsing import parse
from autograder.child.loader.program import Program
from autograder.child.reading import limits, loops, names
from autograder.child.reading.syntax import FunctionTree, Needs, Slip, loads

_MOST_FUNCTIONS = 6
_MOST_NODES = 2000
_MOST_SLIPS = 20
_FINDERS = (*names.FINDERS, *loops.FINDERS, *limits.FINDERS)


def slips(program: Program, exercise: str) -> list[tuple[Needs, str, str]]:
    """For each: the evidence that it needs, its place, and its words."""
    found = [
        (slip.needs, f"{place}, line {slip.node.lineno}", slip.words)
        for place, code in _own_code(program, exercise)
        for slip in slips_of(code)
    ]
    return found[:_MOST_SLIPS]


def slips_of(code: FunctionTree) -> Iterator[Slip]:
    return (slip for finder in _FINDERS for slip in finder(code))


def _own_code(program: Program, exercise: str) -> Iterator[tuple[str, FunctionTree]]:
    """The exercise, and the helpers that it uses. Other exercises answer for themselves."""
    functions = [inspect.unwrap(program.get(exercise))]
    parsed: dict[str, list[ast.stmt]] = {}
    for function in functions:
        file = function.__code__.co_filename
        place, text = program.plan.texts[file]
        statements = parsed[file] = parsed.get(file) or parse(text).statements
        members = (one for s in statements if isinstance(s, ast.ClassDef) for one in s.body)
        defined = [one for one in (*statements, *members) if isinstance(one, ast.FunctionDef)]
        line = function.__code__.co_firstlineno
        for node in defined:
            starts = [node.lineno, *(one.lineno for one in node.decorator_list)]
            if line in starts and len(nodes := list(ast.walk(node))) <= _MOST_NODES:
                others = {one.name: one for one in defined}
                yield place, FunctionTree(node, nodes, others, is_exercise=function is functions[0])
                for name in sorted(loads(node) - set(program.plan.exercises)):
                    helper = function.__globals__.get(name)
                    is_own = inspect.isfunction(helper) and (
                        helper.__code__.co_filename in program.plan.texts
                    )
                    if is_own and helper not in functions and len(functions) < _MOST_FUNCTIONS:
                        functions.append(helper)
