"""Constants that set a limit of the student's own. They do harm only on some inputs."""

import ast
from collections.abc import Iterator

from autograder.child.reading.syntax import (
    FunctionTree,
    Slip,
    assignments,
    called,
    inside,
    loads,
    number_in,
    parameters,
    shown,
    stores,
)

_TINY = 1e-3
_LARGE = 99


def _rounding(code: FunctionTree) -> Iterator[Slip]:
    for call in code.every(ast.Call):
        if called(call) in ("round", "around") and call.args:
            if 0 < (number_in(call.args[-1]) or 0) <= 8:
                yield Slip(call, f"{shown(call)} throws digits away. Do not round.", "few failures")
        elif called(call) in ("isclose", "allclose"):
            words = f"{shown(call)} takes numbers that are merely close, or all tiny, for equal."
            yield Slip(call, words, "tiny numbers")


def _small_constants(code: FunctionTree) -> Iterator[Slip]:
    named = {name.id: number_in(value) for name, value in assignments(code.nodes)}

    def is_tiny(node: ast.AST) -> bool:
        return 0 < abs(number_in(node) or named.get(getattr(node, "id", "")) or 0) <= _TINY

    for node in code.every(ast.expr):
        adds = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)
        bounds = isinstance(node, ast.Compare) or called(node) in ("clip", "max", "maximum")
        if (adds or bounds) and any(map(is_tiny, ast.iter_child_nodes(node))):
            words = f"The small constant in {shown(node)} is not small beside every input."
            yield Slip(node, words, "tiny numbers")


def _clipping(code: FunctionTree) -> Iterator[Slip]:
    for call in code.every(ast.Call):
        bounds = [abs(number_in(argument) or 0) for argument in call.args]
        if called(call) == "clip" and 1 < max(bounds, default=0) < 500:
            yield Slip(
                call, f"{shown(call)} changes every value beyond its limits.", "large numbers"
            )
        given = {getattr(one, "id", "") for one in call.args} & set(parameters(code.function))
        if called(call) == "min" and max(bounds, default=0) > 1 and given:
            words = f"{shown(call)} sets a limit of your own. Does the docstring allow one?"
            yield Slip(call, words, "few failures")


def _finite_records(code: FunctionTree) -> Iterator[Slip]:
    for loop in code.loops:
        for node in inside(loop):
            if isinstance(node, ast.If):
                for name in sorted(loads(node.test) & stores(*node.body)):
                    start = code.start_of(name, loop)
                    if start and _LARGE <= abs(value := number_in(start) or 0) < 1e30:
                        yield Slip(
                            start,
                            f"`{name}` starts at {value:g}, and real values can lie beyond "
                            "that, so that none beats it. None lies beyond infinity.",
                            "large numbers",
                        )


FINDERS = (_finite_records, _clipping, _rounding, _small_constants)
