"""Values that are lost, shared or mixed up, and expressions that do not mean what they seem to."""

import ast
import re
from collections.abc import Iterator

from autograder.child.reading.syntax import (
    FunctionTree,
    Slip,
    assignments,
    called,
    changed_in_place,
    inside,
    loads,
    parameters,
    root_of,
    shown,
)

#: These give a new value, and leave what they are given as it was.
_PURE = re.compile(
    r"sorted|reversed|abs|max|min|permutation|astype|reshape|clip|round|copy|lower|upper|strip"
    r"|replace|sort_values|fillna|dropna|drop|drop_duplicates|assign|mask|where|set_index"
)
_PURE_IN_NUMPY = re.compile(r"np\.(append|sort|delete|insert|flip|roll|concatenate|[vh]stack)\(")
_OTHER_RANDOMNESS = re.compile(r"((np|numpy)\.)?random\.(?!Generator)\w+|default_rng")
_ARRAY_MAKERS = ("zeros", "ones", "empty", "full", "array", "asarray", "zeros_like", "astype")


def _unused_parameters(code: FunctionTree) -> Iterator[Slip]:
    function = code.function
    read = loads(*function.body) | changed_in_place(*function.body)
    for name in parameters(function) if code.is_exercise and "locals" not in read else ():
        first = next((s for s in function.body if name in loads(s) or _sets(s, name)), None)
        if name not in read and not name.startswith("_"):
            yield Slip(
                function, f"Your code never uses `{name}`. See what the docstring says of it."
            )
        elif first and name not in loads(first):
            yield Slip(first, f"You replace `{name}` before you use the value that you were given.")


def _sets(statement: ast.stmt, name: str) -> bool:
    return any(target.id == name for target, _ in assignments([statement]))


def _other_randomness(code: FunctionTree) -> Iterator[Slip]:
    for call in code.every(ast.Call) if "rng" in parameters(code.function) else ():
        if _OTHER_RANDOMNESS.fullmatch(ast.unparse(call.func)) and "rng" not in loads(call):
            yield Slip(call, f"{shown(call)} does not draw from `rng`, as all randomness must.")


def _discarded_results(code: FunctionTree) -> Iterator[Slip]:
    for statement in code.every(ast.Expr):
        value = statement.value
        if isinstance(value, ast.BinOp | ast.Compare) or _only_returns(value, code):
            words = f"{shown(value)} works out a new value, which you do not keep. Assign it."
            yield Slip(value, words)


def _only_returns(call: ast.expr, code: FunctionTree) -> bool:
    if not isinstance(call, ast.Call) or any(k.arg in ("out", "inplace") for k in call.keywords):
        return False
    if isinstance(call.func, ast.Name) and (callee := code.others.get(call.func.id)):
        last = callee.body[-1]
        acts = any(isinstance(s, ast.Raise | ast.Assert | ast.Global) for s in inside(callee))
        gives = isinstance(last, ast.Return) and last.value is not None
        return gives and not acts and not changed_in_place(callee) & set(parameters(callee))
    return bool(_PURE.fullmatch(called(call)) or _PURE_IN_NUMPY.match(ast.unparse(call)))


def _swapped_arguments(code: FunctionTree) -> Iterator[Slip]:
    for call in code.every(ast.Call):
        callee = code.others.get(called(call))
        if callee and callee is not code.function and root_of(call.func) in (callee.name, "self"):
            given = (getattr(argument, "id", "") for argument in call.args)
            pairs = list(zip(given, parameters(callee), strict=False))
            for one, other in pairs:
                if one < other and (other, one) in pairs:
                    words = (
                        f"You pass `{one}` as the `{other}` of `{callee.name}`, and the reverse."
                    )
                    yield Slip(call, f"{words} Check the order of its parameters.")


def _false_friends(code: FunctionTree) -> Iterator[Slip]:
    for node in code.nodes:
        match node:
            case ast.BinOp(_, ast.BitXor(), ast.Constant(2)):
                yield Slip(node, "In Python `^` is not a power. A square is `** 2`.")
            case ast.Compare(_, [ast.Eq() | ast.NotEq()], [ast.Attribute(_, "nan")]):
                yield Slip(node, "Nothing equals nan, not even nan. Ask `np.isnan` or `pd.isna`.")
            case ast.Return(ast.Call(ast.Name(name)) | ast.Name(name)) if name.endswith("Error"):
                yield Slip(node, f"You return the {name}. It has to be raised, with `raise`.")
            case ast.BinOp(ast.List([ast.List() | ast.BinOp(ast.List())]), ast.Mult()):
                words = f"{shown(node)} repeats one and the same list, so its rows change together."
                yield Slip(node, words)
    for default in code.function.args.defaults:
        if isinstance(default, ast.List | ast.Dict) or called(default) in ("set", "list", "dict"):
            words = f"The default {shown(default)} is made once, and shared by every call."
            yield Slip(default, words, "no better hint")


def _shared_arrays(code: FunctionTree) -> Iterator[Slip]:
    pairs = list(assignments(code.nodes))
    arrays = {name.id for name, value in pairs if called(value) in _ARRAY_MAKERS}
    arrays |= {root_of(n) for n in code.every(ast.Subscript) if isinstance(n.ctx, ast.Store)}
    arrays |= {a.arg for a in code.every(ast.arg) if ast.unparse(a).endswith("ndarray")}
    for name, given in pairs:
        value = given.args[0] if isinstance(given, ast.Call) and _is_a_view(given) else given
        if (
            not isinstance(value, ast.Name)
            or value.id == name.id
            or not arrays & {name.id, value.id}
        ):
            continue
        # Within a loop, what stands above the line also comes after it.
        first = min([name.lineno, *(one.lineno for one in code.loops if name in inside(one))])
        later = [s for s in code.every(ast.stmt) if s.lineno >= first and not hasattr(s, "body")]
        both = {name.id, value.id}
        renewed = any(n.id in both and n is not name for n, _ in assignments(later))
        others = [s for s in later if name not in inside(s)]
        changed = both & changed_in_place(*others)
        if changed and not renewed and (changed == both or (both - changed) & loads(*others)):
            yield Slip(
                name,
                f"`{name.id} = {ast.unparse(given)}` makes no copy: it can be the same array, "
                f"and you then change `{min(changed)}` in place. `.copy()` keeps them apart.",
                "no better hint",
            )


def _is_a_view(call: ast.Call) -> bool:
    return called(call) == "asarray" and bool(call.args)


def _unread_variables(code: FunctionTree) -> Iterator[Slip]:
    read = loads(code.function) | changed_in_place(code.function)
    for name, value in assignments(code.nodes):
        is_a_size = re.search(r"\blen\(|\.shape|\.size", ast.unparse(value))
        is_worked_out = any(isinstance(node, ast.Call | ast.BinOp) for node in inside(value))
        if name.id not in read and name.id[0] != "_" and is_worked_out and not is_a_size:
            words = f"You work out `{name.id}`, and never use it. Should a later line?"
            yield Slip(name, words, "no better hint")


FINDERS = (
    _other_randomness,
    _false_friends,
    _discarded_results,
    _swapped_arguments,
    _unused_parameters,
    _shared_arrays,
    _unread_variables,
)
