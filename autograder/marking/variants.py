"""A week's mistakes and alternatives, each made into a whole submission."""

import ast
import copy
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from autograder.child.notebook.names import imported_packages
from autograder.course import Week
from autograder.course.projects import module_name
from autograder.errors import GraderError
from autograder.marking.data_files import file_of
from autograder.marking.stubs import Definition, defined, home_of, is_variable, parse_file
from autograder.marking.tasks import solution_files
from autograder.records import Files


class Variant(NamedTuple):
    name: str
    exercise: str
    hint: str  # empty for an alternative
    place: str  # "solutions/week01_mse/mistakes.py, line 7"
    definition: Definition
    support: list[ast.stmt]  # the imports and helpers that it needs


def mistakes(week: Week) -> list[Variant]:
    return _read(week, "mistakes.py", "mistake", 'write @mistake("exercise", "hint")')


def alternatives(week: Week) -> list[Variant]:
    return _read(week, "alternatives.py", "alternative", 'write @alternative("exercise")')


def files_with(week: Week, variant: Variant) -> Files:
    """The reference as a submission, with one variant in it."""
    home = home_of(week, variant.exercise)
    return solution_files(week) | {home: submission(week, [variant], home).encode()}


def submission(week: Week, variants: Iterable[Variant], file: str = "") -> str:
    """The text of the reference, or of one `file` of it, with each variant in its place."""
    module = parse_file(week.solution / file if file else week.reference)
    present = {ast.unparse(node) for node in module.body}
    for variant in variants:
        body, index = find_definition(module, variant.exercise)
        if index is None:
            raise GraderError(f"{variant.place}: the reference defines no {variant.exercise}.")
        old = body[index]
        body[index] = new = _renamed(variant)
        top = next(i for i, n in enumerate(module.body) if new in (n, *getattr(n, "body", ())))
        if isinstance(old, ast.FunctionDef) and isinstance(new, ast.FunctionDef):
            own = set(map(ast.unparse, new.decorator_list))  # it may repeat `@property`
            new.decorator_list += [d for d in old.decorator_list if ast.unparse(d) not in own]
        elif is_variable(week, variant.exercise):  # its variant is a function that gives the value
            new.name = f"_{new.name}_value"
            body.insert(index + 1, ast.parse(f"{variant.exercise} = {new.name}()").body[0])
        for node in reversed(variant.support):
            if (text := ast.unparse(node)) not in present:
                present.add(text)
                module.body.insert(top, node)
    return ast.unparse(module) + "\n"


def functions(module: ast.Module) -> list[ast.FunctionDef]:
    """A module's functions and methods, in order."""
    bodies = (node.body if isinstance(node, ast.ClassDef) else [node] for node in module.body)
    return [node for body in bodies for node in body if isinstance(node, ast.FunctionDef)]


def find_definition(module: ast.Module, exercise: str) -> tuple[list[ast.stmt], int | None]:
    """The list of statements that holds an exercise's definition, and its position there."""
    body = module.body
    *owners, last = exercise.split(".")
    for owner in owners:
        body = next((n.body for n in body if isinstance(n, ast.ClassDef) and n.name == owner), [])
    positions = [i for i, node in enumerate(body) if last in defined(node)]
    return body, positions[-1] if positions else None


def _read(week: Week, file: str, decorator: str, usage: str) -> list[Variant]:
    path = week.solution / file
    if not path.exists():
        return []
    body = parse_file(path).body
    declared = {node: call for node in body if (call := _decoration(node, decorator))}
    references = {name: parse_file(week.solution / name).body for name in week.answer_files}
    variants: list[Variant] = []
    for node, call in declared.items():
        assert isinstance(node, Definition)
        place = f"{path.relative_to(week.root).as_posix()}, line {call.lineno}"
        values = [*getattr(call, "args", ()), *(k.value for k in getattr(call, "keywords", ()))]
        texts = [v.value for v in values if isinstance(v, ast.Constant) and type(v.value) is str]
        if not len(texts) == len(values) == usage.count(",") + 1:
            raise GraderError(f"{place}: {usage}, with literal text.")
        if data_file := file_of(week, texts[0]):
            fix = "Put the advice in the test's own message."
            raise GraderError(f"{place}: {data_file} is data, so no code can replace it. {fix}")
        home = home_of(week, texts[0])
        shared = [n for n in body if n not in declared and not _is_ours(n, home)]
        taken = {name for statement in references[home] for name in defined(statement)}
        definition = copy.deepcopy(node)
        del definition.decorator_list[node.decorator_list.index(call)]
        support = support_for(definition, shared)
        if node.name != texts[0] and any(texts[0] in _read_names(n) for n in (node, *support)):
            raise GraderError(f"{place}: it uses {texts[0]}, which it replaces. Write it in full.")
        if clash := taken & {name for helper in support for name in defined(helper)}:
            raise GraderError(f"{place}: the reference defines {min(clash)} too. Rename this one.")
        if any((v.name, v.exercise) == (node.name, texts[0]) for v in variants):
            raise GraderError(f"{place}: {node.name} is defined twice. Rename one.")
        variants.append(
            Variant(node.name, texts[0], "".join(texts[1:]), place, definition, support)
        )
    return variants


def _decoration(node: ast.stmt, name: str) -> ast.expr | None:
    for decorator in getattr(node, "decorator_list", ()):
        if ast.unparse(getattr(decorator, "func", decorator)).rpartition(".")[2] == name:
            found: ast.expr = decorator
            return found
    return None


def _is_ours(node: ast.stmt, home: str) -> bool:
    """An import of the decorators, or of the reference that the variant will be part of."""
    return isinstance(node, ast.ImportFrom) and node.module in (module_name(home), "autograder")


def _read_names(node: ast.stmt) -> set[str]:
    """The names that a statement takes from its module."""
    nodes = list(ast.walk(node))
    names = [n for n in nodes if isinstance(n, ast.Name)]
    local = {n.id for n in names if isinstance(n.ctx, ast.Store)}
    local |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    return {n.id for n in names} - local


def support_for(definition: ast.stmt, shared: list[ast.stmt]) -> list[ast.stmt]:
    """Those of the `shared` statements that a definition needs, in their order."""
    needed = [definition]
    for node in needed:
        wanted = _read_names(node)
        for other in shared:
            aliases = other.names if isinstance(other, ast.Import | ast.ImportFrom) else []
            gives = defined(other) | {a.asname or a.name.partition(".")[0] for a in aliases}
            if other not in needed and gives & wanted:
                needed.append(other)
    return [node for node in shared if node in needed]


def _renamed(variant: Variant) -> Definition:
    definition = copy.deepcopy(variant.definition)
    definition.name = variant.exercise.rpartition(".")[2]
    for node in ast.walk(definition):
        if isinstance(node, ast.Name) and node.id == variant.name:
            node.id = definition.name
    return definition


def imported_modules(path: Path) -> set[str]:
    """By their top-level names."""
    return imported_packages(parse_file(path).body)
