"""What a test cannot do from outside the notebook's process, and might pass without doing."""

import ast
import builtins
import re
import sys
from collections.abc import Collection

from autograder.child.notebook import names

#: These read the student's code, patch, watch or time their process, or could run their text.
_PACKAGES = (
    "dill marshal subprocess runpy inspect dis importlib __main__ mock builtins tracemalloc "
    "resource signal gc timeit"
)
_FUNCTIONS = "eval exec compile __builtins__ patch"
#: These, whether imported by name or reached through a library.
_ANYWHERE = (
    "sympify parse_expr popen __code__ __globals__ getsource MonkeyPatch shares_memory "
    "may_share_memory catch_warnings warns assert_no_warnings gca gcf get_fignums "
    "setrecursionlimit settrace setprofile stdin owndata c_contiguous unsafe_load UnsafeLoader"
)
_OF_A_LIBRARY = re.compile(r"sys\.modules|os\.system|(?:\w+\.)?(?:mock\.patch|random\.get_?state)")
_MAKES_WARNINGS_FAIL = re.compile(
    r"[\w.]*(?:errstate|seterr|simplefilter|filterwarnings)\(.*'(?:raise|error)'"
)
_CLOCK = re.compile(r"(?:(?:time\.)?time|[\w.]*(?:perf_counter|process_time|monotonic))(?:_ns)?")
_NEVER_DATA = {"np", *vars(builtins)}
_UNPICKLERS = {"pickle", "joblib"}
#: The first argument of each is a file or an address.
_OPENER = re.compile(
    r"(?:io\.)?open|(?:pathlib\.)?Path|(?:np|numpy)\.(?:load\w*|save\w*|genfromtxt)|torch\.load"
    r"|(?:pd|pandas)\.read_\w+|\S+\.imread|Image\.open"
    r"|os\.(?:listdir|stat|remove|unlink|path\.(?:exists|isfile|isdir|getsize))"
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
    used = names.imported_packages(statements) | names.mentioned(statements) & modules & {"mock"}
    for package in sorted(used.intersection(_PACKAGES.split())):
        return package
    nodes = [node for statement in statements for node in ast.walk(statement)]
    own = {*theirs, *(n.name for n in statements if isinstance(n, names.DEFINITIONS))}
    own |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    for node in nodes:
        match node:
            case ast.Name(name, ast.Load()) if name in {*f"{_FUNCTIONS} {_ANYWHERE}".split()} - own:
                return name
            case ast.Attribute(ast.Name(name), "patch") if name in modules:
                return "patch"
            case ast.Attribute() if _OF_A_LIBRARY.fullmatch(ast.unparse(node)):
                return ast.unparse(node)
            case ast.Call() if _MAKES_WARNINGS_FAIL.match(ast.unparse(node)):
                return ast.unparse(node)
            case ast.Attribute(attr=name) if name in _ANYWHERE.split():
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
            case ast.Compare(ast.Attribute(attr="base"), [ast.Is() | ast.IsNot()]):
                return "base"
    return (
        _unpickling(nodes, used | names.mentioned(statements) & modules)
        or _timing(nodes, own)
        or _opening_their_file(nodes, theirs)
        or _probe_for_a_view(statements, theirs)
    )


def _unpickling(nodes: list[ast.AST], libraries: set[str]) -> str:
    """Unless all that it unpickles is a file that it names: outside, no answer can write one."""
    named = r"""(?:open\()?'[^']*'(?:, 'rb'\))?"""
    opened = (one for one in nodes if isinstance(one, ast.withitem) and one.optional_vars)
    files = [ast.unparse(one).rpartition(" as ") for one in opened]
    unsafe = {name for source, _, name in files if not re.fullmatch(named, source)}
    safe = "|".join([named, *(re.escape(name) for _, _, name in files if name not in unsafe)])
    harmless = {
        part
        for node in nodes
        if isinstance(node, ast.Call)
        and re.fullmatch(rf"\w+\.(?:load|read_pickle)\((?:{safe})\)", ast.unparse(node))
        for part in ast.walk(node.func)
    }
    for node in (node for node in nodes if node not in harmless):
        match node:
            case ast.Attribute(attr="read_pickle" as name):
                return name
            case ast.Call(args=[source, *_]) if "allow_pickle=True" in ast.unparse(node):
                if "IO(" in ast.unparse(source):  # a file is checked as it is opened
                    return "allow_pickle"
            case ast.Name(name) if name in libraries & _UNPICKLERS:
                return name
            case ast.ImportFrom(name) | ast.alias(name, str()) if name in _UNPICKLERS:
                return str(name)
    return ""


def _timing(nodes: list[ast.AST], own: Collection[str]) -> str:
    """Unless the time is only printed. Outside, each call takes longer."""
    calls = (node for node in nodes if isinstance(node, ast.Call) and not node.args)
    clocks = {
        one for one in calls if _CLOCK.fullmatch(text := ast.unparse(one.func)) and text not in own
    }
    timed = _derived(nodes, set(), clocks)
    for node in nodes if clocks else ():
        match node:
            case ast.Expr(ast.Call(ast.Name("print"))):
                pass
            case (
                ast.Expr(used)
                | ast.Assert(used)
                | ast.If(used)
                | ast.While(used)
                | ast.Return(used)
            ):
                if used and (clocks & {*ast.walk(used)} or timed & names.mentioned([used])):
                    return "time"
    return ""


def _opening_their_file(nodes: list[ast.AST], theirs: Collection[str]) -> str:
    """Outside, an answer that names the file could have any of the staff's read or written."""
    chosen = _derived(nodes, set(theirs))
    for node in nodes:
        match node:
            case ast.Call(function, [path, *_]) if _OPENER.fullmatch(ast.unparse(function)):
                if names.mentioned([path]) & chosen and "IO(" not in ast.unparse(path):
                    return ast.unparse(node)
    return ""


def _derived(nodes: list[ast.AST], known: set[str], sources: Collection[ast.AST] = ()) -> set[str]:
    """`known`, and the names whose values are made from those or from `sources`."""
    steps: list[tuple[ast.AST, ast.AST]] = []
    for node in nodes:
        match node:
            case ast.Assign(targets, value):
                steps += [(target, value) for target in targets]
            case ast.AugAssign(target, _, value) | ast.For(target, value):
                steps.append((target, value))
    while new := {
        name
        for target, value in steps
        if names.mentioned([value]) & known or any(part in sources for part in ast.walk(value))
        for name in names.mentioned([target]) - known
    }:
        known = known | new
    return known


def _probe_for_a_view(statements: list[ast.stmt], theirs: Collection[str]) -> str:
    """As in `b = f(a); b[0] = 9; assert a[0] == 0`. Outside, no array is a view of another."""
    bodies = (getattr(node, "body", None) for one in statements for node in ast.walk(one))
    for body in (statements, *(body for body in bodies if isinstance(body, list))):
        used = set(theirs)  # and the names in each statement that calls the notebook
        results: set[str] = set()
        written: ast.expr | None = None
        for statement in body:
            parts = ast.walk(getattr(statement, "value", None) or statement)
            calls = names.mentioned(node.func for node in parts if isinstance(node, ast.Call))
            match statement:
                case _ if calls & set(theirs):
                    used, written = used | names.mentioned([statement]) - _NEVER_DATA, None
                    results |= names.bound([statement]) if type(statement) is ast.Assign else set()
                case ast.Assign([ast.Subscript() as item]) | ast.AugAssign(ast.Subscript() as item):
                    written = item if names.mentioned([item.value]) & used else written
                case ast.AugAssign(ast.Name() as item) | ast.Expr(
                    ast.Call(ast.Attribute(ast.Name() as item, "fill"))
                ) if item.id in results:
                    written = item
                case ast.Assert() | ast.Expr() if written:
                    # What was written to shows the change here too, but for another row of it.
                    changed = getattr(written, "value", written)
                    if names.mentioned([statement]) & used - {getattr(changed, "id", "")}:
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
