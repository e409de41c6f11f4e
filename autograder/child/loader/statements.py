"""One top-level statement: its parts, its code, and what it reads and provides."""

import __future__

import ast
import inspect
import re
from types import CodeType

from autograder.child.bytecode import name_operations, with_inner
from autograder.child.loader.effects import Effects, last_name, root_name, run_now
from autograder.child.loader.plan import ALWAYS, Statement
from autograder.child.rules.rewriting import if_watching

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
UNCOMPILABLE = (SyntaxError, ValueError, RecursionError)

_SETTINGS = ("setrecursionlimit", "seterr", "seed", "filterwarnings", "simplefilter")
_WORD = re.compile(r"\w+")
_SHOWING = {"print", "display"}
_ACTIONS = (
    *(ast.AugAssign, ast.Delete, ast.For, ast.While, ast.With, ast.NamedExpr, ast.Raise),
    ast.Subscript,  # even reading adds to a defaultdict
)


def parts(node: ast.stmt) -> list[ast.stmt]:
    """One statement for each imported name, so that one that fails takes no other with it."""
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        each = (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
        return [ast.copy_location(part, node) for part in each]
    says_nothing = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return [] if says_nothing or isinstance(node, ast.Pass) else [node]


def spares(node: ast.stmt) -> list[ast.stmt]:
    """What a `try` block would have defined, had an import in it not failed."""
    if not isinstance(node, ast.Try) or not any(isinstance(s, IMPORTS) for s in node.body):
        return []
    inside = (part for child in (*node.body, *node.orelse) for part in parts(child))
    return [part for part in inside if isinstance(part, (*IMPORTS, *DEFINITIONS, ast.Assign))]


def compiled(node: ast.stmt, file: str, flags: int) -> CodeType:
    code: CodeType = compile(
        if_watching(ast.Module([node], [])), file, "exec", flags, dont_inherit=True
    )
    return code


def bound_by(code: CodeType) -> frozenset[str]:
    return frozenset(name for role, name in name_operations(code) if role == "bind")


def stores_into(node: ast.stmt) -> str:
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
    return root_name(target) or "" if isinstance(target, ast.Attribute | ast.Subscript) else ""


def analyse(node: ast.stmt, code: CodeType, effects: Effects) -> Statement:
    binds: set[str] = set()
    now: set[str] = set()
    later: set[str] = set()
    imports: set[str] = set()
    nodes = list(run_now(node))
    certain = _certainly_bound(node, nodes)
    for role, name in name_operations(code):
        if role == "bind":
            binds.add(name)
        elif role == "import":
            imports.add(name)
        elif name not in binds or name not in certain:
            now.add(name)
    for inner in with_inner([code])[1:]:
        for role, name in name_operations(inner):
            if role != "bind":
                (imports if role == "import" else later).add(name)
    if isinstance(node, ast.ImportFrom):
        imports.add(f"{node.module or ''}.{node.names[0].name}".lstrip("."))
    always = {ALWAYS} if "__all__" in binds or _affects_everything(node) else set()
    acts, declares = any(map(_acts, nodes)), isinstance(node, (*DEFINITIONS, *IMPORTS))
    # An operator, a property or a comprehension may change an object with no call in sight.
    dispensable = not acts and (declares or now <= _SHOWING)
    return Statement(
        code,
        node.lineno,
        frozenset(binds),
        frozenset(binds | always | (effects.changed_by(nodes) if acts else set())),
        frozenset(now),
        frozenset(later),
        frozenset(imports),
        declares,
        stores_into=stores_into(node),
        dispensable=dispensable,
    )


def quoted_in(statements: list[Statement]) -> set[str]:
    """The words in functions' and classes' strings: `frame.query("age > @LIMIT")` reads LIMIT."""
    texts = []
    for code in with_inner(s.code for s in statements)[len(statements) :]:
        if code.co_flags & inspect.CO_OPTIMIZED:  # a function's docstring, or None, comes first
            texts += [c for c in code.co_consts[code.co_name[0] != "<" :] if type(c) is str]
        else:  # a class has its name first, and then its docstring
            own = [c for c in code.co_consts if type(c) is str]
            texts += own[1 + ("__doc__" in code.co_names) :]
    return set(_WORD.findall(" ".join(texts)))


def _acts(node: ast.AST) -> bool:
    """Whether it may do more than bind a name, or print."""
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", "") not in _SHOWING
    if isinstance(node, DEFINITIONS):
        return any(getattr(node, part, ()) for part in ("decorator_list", "bases", "keywords"))
    if isinstance(node, ast.Attribute):
        return not isinstance(node.ctx, ast.Load)
    return isinstance(node, _ACTIONS)


def _certainly_bound(node: ast.stmt, nodes: list[ast.AST]) -> set[str]:
    """A loop's own variables. A name that is bound under an `if` may keep its earlier value."""
    if not isinstance(node, ast.For | ast.While | ast.With | ast.If | ast.Try):
        return set()
    targets = [loop.target for loop in nodes if isinstance(loop, ast.For)]
    if isinstance(node, ast.For | ast.While | ast.With):
        targets += [
            t for child in node.body if isinstance(child, ast.Assign) for t in child.targets
        ]
        targets += [item.optional_vars for item in getattr(node, "items", []) if item.optional_vars]
    names = (n for target in targets for n in ast.walk(target) if isinstance(n, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _affects_everything(node: ast.stmt) -> bool:
    if isinstance(node, ast.ImportFrom):
        return node.names[0].name == "*"
    call = node.value if isinstance(node, ast.Expr) else None
    return isinstance(call, ast.Call) and last_name(call.func) in _SETTINGS
