"""Where objects are shared, try a failed exercise again with the reference's earlier code.

That is an earlier week's files, and this week's failed exercises. A stand-in in another process
cannot work on the student's objects, so this code runs beside theirs, which could read it. No text
that came out of such an attempt is shown.
"""

import ast
import contextlib
import copy
import functools
import json
import re
from collections.abc import Container
from pathlib import Path

from msgspec.structs import replace

from autograder.child.loader.sources import decoded, tidy
from autograder.child.notebook.names import imported_packages
from autograder.course import Week
from autograder.marking.project import assemble
from autograder.marking.stubs import defined, definitions, home_of, parse_file
from autograder.marking.tasks import earlier_solutions
from autograder.marking.variants import find_definition, support_for
from autograder.records import ExerciseResult, Failure, Files
from autograder.sandbox.libraries import imported_by
from autograder.text import listed, printable

#: What these make crosses as data, so a stand-in in another process can make it too.
_DATA_LIBRARIES = {"numpy", "pandas", "matplotlib", "scipy"}


def passes_objects(week: Week) -> bool:
    """Whether its exercises hand one another objects, as in a package, or layers and estimators."""
    others = set(week.libraries) - _DATA_LIBRARIES
    return bool(week.files or (others and others.intersection(imported_by(week))))


def must_be_beside(week: Week, helper: str, caller: str) -> bool:
    """Whether another process cannot answer for it. Only the reference has a say in that."""
    return passes_objects(week) or _cannot_cross(week.reference, helper, caller)


@functools.lru_cache(1024)
def _cannot_cross(reference: Path, helper: str, caller: str) -> bool:
    """A change to an argument stays behind, and a Counter or a node arrives as something else."""
    module = parse_file(reference)
    needs: dict[str, list[ast.stmt]] = {}
    for name in (helper, caller):
        body, index = find_definition(module, name)
        needs[name] = [] if index is None else [body[index]]
    if "." in helper or not needs[helper]:  # a method's stand-in brings back what it changed
        return False
    if _changes_an_argument(needs[helper][0]):
        return True
    used = support_for(ast.If(ast.Constant(True), needs[helper], needs[caller]), module.body)
    return any(map(_makes_objects, [*needs[helper], *used]))


def _changes_an_argument(function: ast.stmt) -> bool:
    nodes = list(ast.walk(function))
    if not any(isinstance(node, ast.Return) and node.value for node in nodes):
        return True
    names = [node for node in nodes if isinstance(node, ast.Name)]
    given = {node.arg for node in nodes if isinstance(node, ast.arg)}
    given -= {name.id for name in names if isinstance(name.ctx, ast.Store)}  # such as by a copy
    stores = (n for n in nodes if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store))
    return any(ast.unparse(store).partition("[")[0] in given for store in stores)


def _makes_objects(node: ast.stmt) -> bool:
    imported = imported_packages([node]) if isinstance(node, ast.Import | ast.ImportFrom) else ()
    is_abstract = getattr(node, "module", "") == "collections.abc"
    return isinstance(node, ast.ClassDef) or ("collections" in imported and not is_abstract)


def mended(week: Week, sent: Files, failed: list[str], graded: str) -> Files:
    """The last definition counts, so all else that the student wrote is kept."""
    files = assemble(week, sent).files
    patches = [(name, decoded(text)) for name, text in earlier_solutions(week).items()]
    for name in failed:
        home = graded if graded and not week.files else home_of(week, name)
        patches.append((home, _definition_of(week, name)))
    for name, patch in patches:
        files = files | {name: _extended(decoded(files.get(name, b"")), patch).encode()}
    return files


def _extended(text: str, patch: str) -> str:
    """A notebook gets one more cell, and a script more lines."""
    with contextlib.suppress(ValueError, TypeError, KeyError, RecursionError):
        notebook = json.loads(text)
        cell = {"cell_type": "code", "source": patch}
        return json.dumps(notebook | {"cells": [*notebook["cells"], cell]})
    return f"{text}\n\n{patch}\n"


def _definition_of(week: Week, exercise: str) -> str:
    """With the imports and helpers that it needs, but with no other exercise."""
    home = home_of(week, exercise)
    reference, stub = parse_file(week.solution / home), definitions(week, home)
    body, index = find_definition(reference, exercise)
    assert index is not None
    nodes, (owner, _, _) = [body[index]], exercise.rpartition(".")
    if owner:
        given = {name for member in getattr(stub[owner], "body", []) for name in defined(member)}
        helpers = [node for node in body if defined(node) - given]
        nodes = _as_patch(owner, [*helpers, *nodes])
    shared = [node for node in reference.body if not defined(node) & stub.keys()]
    shared = [node for node in shared if getattr(node, "module", "") != "__future__"]
    needed = support_for(ast.If(ast.Constant(True), nodes, []), shared)
    return "\n".join(map(ast.unparse, [*needed, *nodes]))


def _as_patch(owner: str, members: list[ast.stmt]) -> list[ast.stmt]:
    """Statements that put these into the student's own class."""
    members = copy.deepcopy(members)
    for member in (one for one in members if isinstance(one, ast.FunctionDef)):
        member.returns = None  # the file may count on annotations never being evaluated
        for node in ast.walk(member):
            if isinstance(node, ast.arg):
                node.annotation = None
            elif isinstance(node, ast.Call) and ast.unparse(node) == "super()":
                node.args = [
                    ast.Name(name, ast.Load()) for name in (owner, member.args.args[0].arg)
                ]
    holder = ast.parse(f"class _{owner}: pass").body[0]  # private names are mangled alike
    vars(holder)["body"] = members
    names = (name for member in members for name in sorted(defined(member)))
    lines = (f"{owner}.{name} = _{owner}.__dict__[{name!r}]" for name in names)
    return [holder, *ast.parse("\n".join(lines)).body]


def better(
    week: Week,
    sent: Files,
    own: ExerciseResult,
    helped: ExerciseResult,
    failed: list[str],
    scripted: Container[str],
) -> ExerciseResult:
    """`scripted` has the titles of the tests whose calls owe nothing to the answer."""
    fell_earlier = bool(own.failure and own.failure.location.partition(",")[0] in week.earlier)
    hint = helped.hint if helped.mistake else ""  # any other may quote the answer
    gained = ((helped.score or 0.0), fell_earlier) > ((own.score or 0.0), False)
    if not gained or helped.data_of != own.data_of:
        return replace(own, hint=hint, mistake=helped.mistake) if hint else own
    replaced = list(dict.fromkeys([*week.earlier, *failed, *helped.replaced]))
    result = replace(helped, feedback="", hint=hint, pictures=[], replaced=replaced)
    if failure := helped.failure:
        what = "breaks a rule" if helped.broke_rule else "fails this test"
        message = (
            f"With a correct {listed(replaced)}, your answer still {what}. Mend the earlier "
            "work in this week's folder, and `check` will say more."
        )
        location, line = _own_line(week, sent, failure.location)
        result.failure = Failure(message, failure.test, location=location, source_line=line)
        if failure.test in scripted:
            result.failure.call, result.failure.expected = failure.call, failure.expected
    return result


def _own_line(week: Week, sent: Files, location: str) -> tuple[str, str]:
    """The place, if it is in what the student wrote this week, and its text from our own copy."""
    found = re.fullmatch(r"(.+), line ([1-9][0-9]{0,5})", location)
    if not found or found[1] not in week.answer_files:
        return "", ""
    lines = tidy(decoded(assemble(week, sent).files.get(found[1], b""))).split("\n")
    line = "".join(lines[int(found[2]) - 1 :][:1]).strip()
    return (location, printable(line[:300])) if line else ("", "")
