"""Loops that end too soon, forget what they found, or remember what they should not."""

import ast
import re
from collections.abc import Iterator

from autograder.child.reading.syntax import (
    FunctionTree,
    Loop,
    Slip,
    assigned,
    assignments,
    called,
    changed_in_place,
    inside,
    loads,
    number_in,
    parameters,
    shown,
    stores,
)

_A_RECORD = re.compile(r"best|cur|lowest|highest|smallest|largest|(^|_)(min|max)(_|$)")


def _single_rounds(code: FunctionTree) -> Iterator[Slip]:
    for loop in code.loops:
        if _leaves(loop.body[-1]) and not any(isinstance(n, ast.Continue) for n in inside(loop)):
            words = "This always ends the loop in its first round. Check its indentation."
            yield Slip(loop.body[-1], words)


def _leaves(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If) and statement.orelse:
        return _leaves(statement.body[-1]) and _leaves(statement.orelse[-1])
    return isinstance(statement, ast.Return | ast.Break)


def _is_blank(value: ast.expr | None) -> bool:
    """As a total, a list or a flag starts."""
    empty = isinstance(value, ast.List | ast.Dict) and ast.unparse(value) in ("[]", "{}")
    return empty or number_in(value) in (0, 1) or called(value) == "zeros"


def _last_round_only(code: FunctionTree) -> Iterator[Slip]:
    for loop in code.loops:
        if any(isinstance(node, ast.Break) for node in inside(loop)):
            continue
        afterwards = code.read_after(loop)
        kept = loads(loop) | changed_in_place(loop)
        for name, value in assignments(inside(*loop.body)):
            # A flag, or the place of the best so far, is rightly set under a condition.
            always = name in (target for target, _ in assignments(loop.body))
            is_a_term = isinstance(value, ast.BinOp | ast.UnaryOp) and number_in(value) is None
            lost = name.id in afterwards - kept and len(assigned(inside(loop), name.id)) == 1
            if lost and (always or is_a_term) and _is_blank(code.start_of(name.id, loop)):
                yield Slip(
                    name,
                    f"Each round of this loop overwrites `{name.id}`, so only the last one counts. "
                    "Should it add to what is there?",
                    "nothing" if always else "no better hint",
                )


def _started_afresh(code: FunctionTree) -> Iterator[Slip]:
    for loop in code.loops:
        for name, value in assignments(loop.body):
            statements = (node for node in inside(loop) if isinstance(node, ast.stmt))
            uses = [getattr(s, "test", s) for s in statements if not isinstance(s, ast.For)]
            only_grows = all(name.id in changed_in_place(s) for s in uses if name.id in loads(s))
            gathers = name.id in changed_in_place(loop) & code.read_after(loop)
            if _is_blank(value) and gathers and only_grows:
                words = f"`{name.id}` starts afresh in each round of the loop, so only the last "
                yield Slip(name, words + "one counts. Should it start above the loop?")


def _never_started_afresh(code: FunctionTree) -> Iterator[Slip]:
    for outer in code.loops:
        inner = [one for one in outer.body if isinstance(one, Loop)]
        rest = [one for one in outer.body if one not in inner]
        carried = stores(*inner) & loads(*rest) - stores(*rest) - code.read_after(outer)
        for name in sorted(carried - changed_in_place(*rest)):
            start = code.start_of(name, outer)
            if start and (number_in(start) is not None or isinstance(start, ast.Name)):
                yield Slip(
                    start,
                    f"`{name}` is set once, above both loops, so each round of the outer one goes "
                    "on from where the last left it. Should it start afresh?",
                    "no better hint",
                )


def _stale_records(code: FunctionTree) -> Iterator[Slip]:
    for loop in code.loops:
        around = [one for one in code.loops if loop in inside(one)]
        fixed = stores(code.function) - stores(*around) - changed_in_place(*around)
        for node in inside(loop):
            match node:
                case ast.If(ast.Compare(one, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE()], [two])):
                    names = {getattr(side, "id", "") for side in (one, two)}
                    for name in sorted(names & fixed - set(parameters(code.function))):
                        if _A_RECORD.search(name) and any(assignments(node.body)):
                            words = f"You compare with `{name}`, which never changes in the loop."
                            yield Slip(node, f"{words} Should it, when the comparison holds?")


def _late_lambdas(code: FunctionTree) -> Iterator[Slip]:
    for loop in (*code.loops, *code.every(ast.DictComp), *code.every(ast.ListComp)):
        passed = [one for c in inside(loop) if called(c) != "append" for one in _arguments(c)]
        for node in inside(loop):
            if isinstance(node, ast.Lambda) and node not in passed:
                own = {one.arg for one in node.args.args} | stores(node)
                if late := (loads(node.body) - own) & stores(loop):
                    yield Slip(
                        node,
                        f"This lambda looks up `{min(late)}` when it is called, not when it is "
                        "made. After the loop, all of them see its last value.",
                        "no better hint",
                    )


def _arguments(node: ast.AST) -> list[ast.expr]:
    return [*node.args, *(k.value for k in node.keywords)] if isinstance(node, ast.Call) else []


def _wrapped_indices(code: FunctionTree) -> Iterator[Slip]:
    for loop in code.every(ast.For):
        match loop:
            case ast.For(ast.Name(index), ast.Call(ast.Name("range"), [_] | [ast.Constant(0), _])):
                tests = (n.test for n in inside(loop) if isinstance(n, ast.If | ast.IfExp))
                for node in inside(loop) if index not in loads(*tests) else ():
                    if (
                        isinstance(node, ast.Subscript)
                        and ast.unparse(node.slice) == f"{index} - 1"
                    ):
                        words = (
                            f"When `{index}` is 0, {shown(node)} is the last entry: -1 wraps round."
                        )
                        yield Slip(node, f"{words} Where should the loop start?")


FINDERS = (
    _single_rounds,
    _last_round_only,
    _started_afresh,
    _stale_records,
    _wrapped_indices,
    _late_lambdas,
    _never_started_afresh,
)
