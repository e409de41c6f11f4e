"""Small changes to the reference, of the kind that a student makes by accident."""

import ast
import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

_COMPARISONS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Pow: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
_PAIRS = (
    "min max",
    "argmin argmax",
    "minimum maximum",
    "sum mean",
    "any all",
    "zeros ones",
    "log log2",
)
_FUNCTIONS = {a: b for pair in _PAIRS for a, b in (pair.split(), reversed(pair.split()))}
#: Where a loop gives up, and where a search for a minimum starts in place of infinity.
_CAP, _BIG = 10, 9999
_INFINITIES = ("np.inf", "numpy.inf", "math.inf", "float('inf')")

_CAST = """
def _cast(real):
    import inspect, numpy

    def like(part, dtype):
        is_float = isinstance(part, numpy.ndarray) and part.dtype.kind == "f"
        return part.astype(dtype) if is_float and dtype.kind in "iu" else part

    def answer(*args, **kwargs):
        given = inspect.signature(real).bind(*args, **kwargs).arguments.get({argument!r})
        dtype, result = getattr(given, "dtype", numpy.dtype(float)), real(*args, **kwargs)
        if type(result) in (tuple, list):
            return type(result)(like(part, dtype) for part in result)
        return like(result, dtype)

    return answer

{name} = _cast({name})
"""


class Mutant(NamedTuple):
    function: str  # as an exercise would be named
    line: int
    before: str
    after: str
    source: str


def mutants(source: str) -> list[Mutant]:
    found: dict[str, Mutant] = {}
    lines = source.encode().split(b"\n")
    for name, function in _functions(ast.parse(source).body):
        for parent, node in _nodes(function):
            for replacement in (*_changes(node), *_limits(node, parent, function)):
                mutant = _splice(name, lines, node, ast.unparse(replacement), parent)
                found.setdefault(ast.unparse(ast.parse(mutant.source)), mutant)
    return sorted(found.values(), key=lambda mutant: mutant.line)


def cast_result(source: str, exercise: str, argument: str) -> Mutant:
    """As when an answer is stored in `np.zeros_like(argument)`."""
    line = dict(_functions(ast.parse(source).body))[exercise].lineno
    changed = source + _CAST.format(name=exercise, argument=argument)
    before = f"the result of {exercise}"
    return Mutant(exercise, line, before, f"result.astype({argument}.dtype)", changed)


def _functions(body: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef]]:
    for node in body:
        if isinstance(node, ast.FunctionDef):
            yield prefix + node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node.body, f"{prefix}{node.name}.")


def _nodes(parent: ast.AST) -> Iterator[tuple[ast.AST, Any]]:
    """Not annotations, defaults, messages or `strict=`: no result depends on those."""
    for field, value in ast.iter_fields(parent):
        for node in value if isinstance(value, list) else [value]:
            ignored = field in ("annotation", "returns") or getattr(node, "arg", "") == "strict"
            skipped = isinstance(node, ast.arguments | ast.Raise | ast.Assert | ast.JoinedStr)
            if isinstance(node, ast.AST) and not ignored and not skipped:
                yield parent, node
                yield from _nodes(node)


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    def changed(**fields: object) -> ast.AST:
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    if isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            for other in _COMPARISONS.get(type(operator), ()):
                yield changed(ops=[*node.ops[:index], other(), *node.ops[index + 1 :]])
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign) and type(node.op) in _OPERATORS:
        yield changed(op=_OPERATORS[type(node.op)]())
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.Div):
        yield node.left
        if isinstance(node.op, ast.Add | ast.Mult):
            yield node.right
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield ast.Constant(not node.value if type(node.value) is bool else node.value + 1)
    if isinstance(node, ast.AugAssign | ast.Break | ast.Continue):
        yield ast.Pass()
    if isinstance(node, ast.Call):
        function = copy.copy(node.func)
        field = "attr" if isinstance(function, ast.Attribute) else "id"
        name = getattr(function, field, "")
        if name in _FUNCTIONS and (field, name) != ("id", "sum"):  # there is no built-in `mean`
            setattr(function, field, _FUNCTIONS[name])
            yield changed(func=function)
        if name == "range" and node.args:
            stop = min(len(node.args), 2) - 1
            shorter = ast.BinOp(node.args[stop], ast.Sub(), ast.Constant(1))
            yield changed(args=[*node.args[:stop], shorter, *node.args[stop + 1 :]])


def _limits(node: ast.AST, parent: ast.AST, function: ast.FunctionDef) -> Iterator[ast.AST]:
    """Changes that small inputs hide: a loop that gives up, and a minimum that starts too low."""
    if isinstance(parent, ast.For | ast.comprehension) and node is parent.iter:
        if isinstance(node, ast.Name) and node.id in (one.arg for one in function.args.args):
            yield _code(f"list({node.id})[:{_CAP}]")
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "range":
            fixed = [one.value for one in node.args if isinstance(one, ast.Constant)]
            if len(fixed) < len(node.args) or len(range(*fixed)) > _CAP:  # type: ignore[arg-type]
                yield _code(f"{ast.unparse(node)}[:{_CAP}]")
    if isinstance(node, ast.While) and not node.orelse:
        loop: Any = _code(f"for _turn in range({_CAP}):\n if not ({ast.unparse(node.test)}): break")
        loop.body += node.body
        yield loop
    if isinstance(node, ast.Attribute | ast.Call) and ast.unparse(node) in _INFINITIES:
        yield ast.Constant(_BIG)
    if isinstance(node, ast.Call) and (bounded := _bounded_minimum(node)):
        yield bounded


def _bounded_minimum(call: ast.Call) -> ast.Call | None:
    """The same search, blind to any difference between values above `_BIG`."""
    owner, _, name = ast.unparse(call.func).rpartition(".")
    changed: Any = copy.deepcopy(call)
    if name not in ("min", "argmin"):
        return None
    if owner in ("np", "numpy") and call.args:
        changed.args[0] = _code(f"{owner}.minimum({ast.unparse(call.args[0])}, {_BIG})")
    elif owner:
        changed.func.value = _code(f"({owner}).clip(max={_BIG})")
    elif key := next((one for one in changed.keywords if one.arg == "key"), None):
        key.value = _code(f"lambda item: min(({ast.unparse(key.value)})(item), {_BIG})")
    elif len(call.args) == 1:
        changed = _code(f"min({ast.unparse(call)}, {_BIG})")
    else:
        return None
    bounded: ast.Call = changed
    return bounded


def _code(text: str) -> ast.AST:
    statement = ast.parse(text).body[0]
    return statement.value if isinstance(statement, ast.Expr) else statement


def _splice(name: str, lines: list[bytes], node: Any, text: str, parent: ast.AST) -> Mutant:
    first, last = node.lineno - 1, node.end_lineno
    nested = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.Attribute)
    if nested and isinstance(node, ast.BinOp | ast.BoolOp) and " " in text:
        text = f"({text})"
    start = lines[first][: node.col_offset]
    text = " " * start[-1:].isalpha() + text  # `return-x` must not become `returnx`
    line = (
        start + text.encode().replace(b"\n", b"\n" + start) + lines[last - 1][node.end_col_offset :]
    )
    source = b"\n".join([*lines[:first], line, *lines[last:]]).decode()
    if isinstance(node, ast.While):  # its first line says enough
        before = lines[first].strip().decode()
        return Mutant(name, node.lineno, before, f"{before} at most {_CAP} times", source)
    before = b" ".join(part.strip() for part in lines[first:last]).decode()
    return Mutant(name, node.lineno, before, line.strip().decode(), source)
