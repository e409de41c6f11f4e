"""What a test cannot do from outside the notebook's process, and might pass without doing."""

import ast
import re
import sys
from collections.abc import Collection

from autograder.child.notebook import names

#: These read the student's code, patch, watch or time their process, or could run their text.
_PACKAGES = (
    "pickle dill joblib marshal subprocess runpy inspect dis importlib __main__ mock builtins "
    "tracemalloc resource signal gc timeit"
)
_FUNCTIONS = "eval exec compile sympify parse_expr getsource __builtins__ patch perf_counter"
_ATTRIBUTES = (
    "sympify parse_expr read_pickle system popen __code__ __globals__ getsource modules patch "
    "MonkeyPatch process_time shares_memory may_share_memory catch_warnings warns gca gcf "
    "get_fignums setrecursionlimit settrace setprofile stdin perf_counter monotonic owndata "
    "c_contiguous"
)
_JUPYTER = {"get_ipython", "In", "Out", "_ih", "_oh", "nbgrader", "nbformat"}
#: A shell line cannot fail a test unless its output is kept, and these magics check nothing.
_HARMLESS = "time|capture|prun|run|env|matplotlib|pylab|precision|load_ext|autoreload|config"
_MAGIC = re.compile(
    rf"(?m)^\s*(\w+\s*=\s*![^=\s]+|(?:\w+\s*=\s*)?%%?(?!(?:{_HARMLESS})\b)[a-z]\w*)"
)
_PLAIN_LIBRARIES = {*sys.stdlib_module_names, "numpy", "pandas", "nose", "pytest"}


def jupyter_in(code: str, statements: list[ast.stmt], theirs: Collection[str]) -> str:
    """What only Jupyter itself has, and so no process of ours."""
    if names.parse_cell(code).magic_lines and (found := _MAGIC.search(code)):
        return found[1]
    used = names.mentioned(statements) - names.bound(statements) - set(theirs)
    return min((used | names.imported_packages(statements)) & _JUPYTER, default="")


def obstacle_in(
    statements: list[ast.stmt], modules: Collection[str], theirs: Collection[str] = ()
) -> str:
    """The first one. `modules` are the notebook's names for libraries."""
    modules = {*modules, *names.bound(s for s in statements if isinstance(s, ast.Import))} - {"sys"}
    used = {*names.imported_packages(statements), *(names.mentioned(statements) & modules)}
    for package in sorted(used.intersection(_PACKAGES.split())):
        return package
    own = {*theirs, *(n.name for n in statements if isinstance(n, names.DEFINITIONS))}
    for node in (node for statement in statements for node in ast.walk(statement)):
        match node:
            case ast.Name(name, ast.Load()) if name in _FUNCTIONS.split() and name not in own:
                return name
            case ast.Attribute(attr=name) if name in _ATTRIBUTES.split():
                return name
            case ast.Attribute(ctx=ast.Store() | ast.Del()) if names.mentioned([node]) & modules:
                return ast.unparse(node)
            case ast.Call(ast.Name("setattr" | "delattr"), [ast.Name(name), *_]) if name in modules:
                return f"setattr({name}, ...)"
            case ast.Call(
                ast.Attribute(attr="query" | "eval"), [ast.Name() | ast.JoinedStr(), *_]
            ) if "pd" in modules:
                return ast.unparse(node.func)
            case ast.Global(listed) if set(listed) & set(theirs):
                return f"global {listed[0]}"
            case ast.Call(ast.Attribute(ast.Name("time"), "time") | ast.Name("time"), []):
                return "time"
            case ast.Compare(ast.Attribute(attr="base"), [ast.Is() | ast.IsNot()]):
                return "base"
    return _probe_for_a_view(statements, theirs)


def _probe_for_a_view(statements: list[ast.stmt], theirs: Collection[str]) -> str:
    """As in `b = f(a); b[0] = 9; assert a[0] == 0`. Outside, no array is a view of another."""
    bodies = (getattr(node, "body", None) for one in statements for node in ast.walk(one))
    for body in (statements, *(body for body in bodies if isinstance(body, list))):
        used = set(theirs)  # and the names in each statement that calls the notebook
        written: ast.expr | None = None
        for statement in body:
            calls = [node.func for node in ast.walk(statement) if isinstance(node, ast.Call)]
            match statement:
                case ast.Assign([ast.Subscript() as item]) | ast.AugAssign(ast.Subscript() as item):
                    written = item if names.mentioned([item.value]) & used else written
                case _ if names.mentioned(calls) & set(theirs):
                    used, written = used | names.mentioned([statement]) - {"np"}, None
                case ast.Assert() | ast.Expr() if written:
                    if names.mentioned([statement]) & used:
                        return f"{ast.unparse(written)} = ..."
    return ""


def doubt_in(statements: list[ast.stmt], theirs: Collection[str], files: Collection[str]) -> str:
    """What may or may not work outside. Only a solution could show which."""
    for library in sorted(names.imported_packages(statements) - _PLAIN_LIBRARIES):
        return library
    for node in (node for statement in statements for node in ast.walk(statement)):
        match node:
            case ast.ClassDef(name) | ast.Attribute(attr="seed" | "__class__" as name):
                return name
            case ast.Name(name) if name in theirs and re.match("[A-Z][a-z]", name):
                return name
            case ast.Call(args=[ast.Constant(str(name)), *_]) if name not in files:
                if re.fullmatch(r"[\w/-]+\.[a-z]{2,7}", name):  # a file that the answer writes
                    return name
    return ""
