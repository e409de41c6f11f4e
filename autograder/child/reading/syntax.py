"""What the finders of slips share."""

import ast
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, TypeVar

N = TypeVar("N", bound=ast.AST)
Loop = ast.For | ast.While

#: What must have been seen before a slip is worth a mention. Right code has some of them too.
Needs = Literal["nothing", "no better hint", "tiny numbers", "large numbers", "few failures"]


class Slip(NamedTuple):
    node: ast.stmt | ast.expr
    words: str
    needs: Needs = "nothing"


class FunctionTree(NamedTuple):
    function: ast.FunctionDef
    nodes: list[ast.AST]  # all that it holds
    others: dict[str, ast.FunctionDef]  # its file's functions and methods
    is_exercise: bool

    def every(self, kind: type[N]) -> Iterator[N]:
        return (node for node in self.nodes if isinstance(node, kind))

    @property
    def loops(self) -> list[Loop]:
        return [node for node in self.nodes if isinstance(node, Loop)]

    def start_of(self, name: str, loop: Loop) -> ast.expr | None:
        """The value last given to a name above a loop."""
        above = [(n.lineno, v) for n, v in assigned(self.nodes, name) if n.lineno < loop.lineno]
        return max(above, key=lambda pair: pair[0])[1] if above else None

    def read_after(self, loop: Loop) -> set[str]:
        later = (n for n in self.every(ast.Name) if n.lineno > (loop.end_lineno or 0))
        return {name.id for name in later if isinstance(name.ctx, ast.Load)}


def inside(*nodes: ast.AST) -> list[ast.AST]:
    return [inner for node in nodes for inner in ast.walk(node)]


def loads(*nodes: ast.AST) -> set[str]:
    return {n.id for n in inside(*nodes) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


def stores(*nodes: ast.AST) -> set[str]:
    names = (node for node in inside(*nodes) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def assignments(nodes: Iterable[ast.AST]) -> Iterator[tuple[ast.Name, ast.expr]]:
    """Each `name = value`, alone or as in `a, b = 1, 2`."""
    for node in nodes:
        match node:
            case ast.Assign([ast.Name() as name], value):
                yield name, value
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
                pairs = zip(names, values, strict=True)
                yield from ((one, value) for one, value in pairs if isinstance(one, ast.Name))


def assigned(nodes: Iterable[ast.AST], name: str) -> list[tuple[ast.Name, ast.expr]]:
    return [pair for pair in assignments(nodes) if pair[0].id == name]


def changed_in_place(*nodes: ast.AST) -> set[str]:
    """By `a += 1`, `a[i] = 1` or `a.append(1)`."""
    found = set()
    for node in inside(*nodes):
        match node:
            case ast.AugAssign(target) | (ast.Subscript(ctx=ast.Store()) as target):
                found.add(root_of(target))
            case ast.Call(ast.Attribute(owner, "append" | "extend" | "add" | "remove" | "update")):
                found.add(root_of(owner))
    return found


def root_of(node: ast.expr) -> str:
    """`a`, for `a.b[0]`."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return getattr(node, "id", "")


def called(node: ast.AST | None) -> str:
    """`zeros`, for `np.zeros(3)`."""
    function = getattr(node, "func", None)
    return getattr(function, "attr", "") or getattr(function, "id", "")


def number_in(node: ast.AST | None) -> float | None:
    match node:
        case ast.UnaryOp(ast.USub(), operand) if (value := number_in(operand)) is not None:
            return -value
        case ast.Constant(int(value) | float(value)) if abs(value) < 1e308:
            return float(value)
        case ast.BinOp(ast.Constant(10), ast.Pow(), power) if abs(number_in(power) or 999) < 300:
            return float(10 ** (number_in(power) or 0))
    return None


def parameters(function: ast.FunctionDef) -> list[str]:
    given = (*function.args.posonlyargs, *function.args.args)
    return [one.arg for one in given if one.arg not in ("self", "cls")]


def shown(node: ast.AST) -> str:
    text = ast.unparse(node)
    return f"`{text if len(text) <= 60 else text[:57] + '...'}`"
