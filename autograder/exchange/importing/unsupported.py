"""What a test cannot do from outside the student's process, and might pass without doing."""

import ast
import re
from collections.abc import Collection

from autograder.child.notebook import names

_RUNS_TEXT = "it could run a student's text as code in the grader's process"
_READS_CODE = "it looks inside the student's code, which never leaves the sandbox"
_PATCHES = "it patches a module, which the student's process would not notice"
_MEASURES = "it watches the student's process, which it does not share"
_JUPYTER = "it needs Jupyter itself"

_PACKAGES = {
    **dict.fromkeys(("pickle", "dill", "joblib", "marshal", "subprocess", "runpy"), _RUNS_TEXT),
    **dict.fromkeys(("inspect", "dis", "importlib", "__main__"), _READS_CODE),
    **dict.fromkeys(("mock", "builtins"), _PATCHES),
    **dict.fromkeys(("tracemalloc", "resource", "signal", "gc"), _MEASURES),
    **dict.fromkeys(("nbgrader", "otter", "nbformat"), _JUPYTER),
}
_FUNCTIONS = {
    **dict.fromkeys(("eval", "exec", "compile", "sympify", "parse_expr"), _RUNS_TEXT),
    **dict.fromkeys(("getsource", "__builtins__"), _READS_CODE),
    "patch": _PATCHES,
    **dict.fromkeys(("get_ipython", "In", "Out", "_ih", "_oh"), _JUPYTER),
}
_ATTRIBUTES = {
    **dict.fromkeys(("sympify", "parse_expr", "read_pickle", "system", "popen"), _RUNS_TEXT),
    **dict.fromkeys(("__code__", "__globals__", "getsource", "modules"), _READS_CODE),
    **dict.fromkeys(("patch", "MonkeyPatch"), _PATCHES),
    **dict.fromkeys(("process_time", "shares_memory", "may_share_memory"), _MEASURES),
    **dict.fromkeys(("catch_warnings", "warns", "gca", "gcf", "get_fignums"), _MEASURES),
    **dict.fromkeys(("setrecursionlimit", "settrace", "setprofile", "stdin"), _MEASURES),
}
_MAGIC = re.compile(r"(?m)^\s*(?:\w+\s*=\s*)?(!\S+|%%?(?!time\b|matplotlib\b)[a-z]\w*)")


def magic_in(code: str) -> str:
    try:
        ast.parse(code)
    except SyntaxError:
        if found := _MAGIC.search(code):
            return f"`{found[1]}`: {_JUPYTER}"
    return ""


def obstacle_in(
    statements: list[ast.stmt], modules: Collection[str], theirs: Collection[str] = ()
) -> str:
    """The first one, with its reason. `modules` are the notebook's names for libraries."""
    modules = {*modules, *names.bound(s for s in statements if isinstance(s, ast.Import))} - {"sys"}
    used = {*names.imported_packages(statements), *(names.mentioned(statements) & modules)}
    for package in sorted(used & _PACKAGES.keys()):
        return f"`{package}`: {_PACKAGES[package]}"
    own = {*theirs, *(n.name for n in statements if isinstance(n, names.DEFINITIONS))}
    for node in (node for statement in statements for node in ast.walk(statement)):
        match node:
            case ast.Name(name, ast.Load()) if name in _FUNCTIONS and name not in own:
                return f"`{name}`: {_FUNCTIONS[name]}"
            case ast.Attribute(attr=name) if name in _ATTRIBUTES:
                return f"`{name}`: {_ATTRIBUTES[name]}"
            case ast.Attribute(ctx=ast.Store() | ast.Del()) if names.mentioned([node]) & modules:
                return f"`{ast.unparse(node)}`: {_PATCHES}"
            case ast.Call(ast.Name("setattr" | "delattr"), [ast.Name(name), *_]) if name in modules:
                return f"`setattr({name}, ...)`: {_PATCHES}"
            case ast.Call(
                ast.Attribute(attr="query" | "eval"), [ast.Name() | ast.JoinedStr(), *_]
            ) if "pd" in modules:
                return f"`{ast.unparse(node.func)}`: {_RUNS_TEXT}"
            case ast.Global(listed) if set(listed) & set(theirs):
                return f"`global {listed[0]}`: {_PATCHES}"
    return ""
