"""Compile the student's work, and the modules that it imports. None of their code runs here."""

import contextlib
import gc
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from autograder.child.bytecode import with_inner
from autograder.child.loader.choice import SHOWN, SubmittedFiles, abridged
from autograder.child.loader.compiler import SourceFile
from autograder.child.loader.plan import Plan, Statement
from autograder.child.loader.sources import PROJECT_MAIN, written_file
from autograder.child.rules.rewriting import watching

_IMPORT_BY_NAME = re.compile(r"""(?:import_module|__import__)\(\s*["']([\w.]+)["']""")
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_ALL = re.compile(r"(?m)^__all__[^=\n]*=([^])]*)")


class Prepared(NamedTuple):
    plan: bytes
    file: str
    notes: list[str]
    attention: list[str]
    uses: dict[str, list[str]]  # for each exercise, the names and libraries that it reaches
    all_uses: list[str]  # the libraries, and the exercises, that the other statements may add
    watched_plan: bytes = b""


@contextlib.contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Syntax trees are many objects, and none of them is garbage."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_seldom_collecting()
def prepare(
    files: dict[str, bytes],
    week: str,
    exercises: list[str],
    folder: str = "",
    written: Collection[str] = (),
    watch: bool = False,
) -> Prepared:
    """`folder` goes before each file's name in compiled code, for a debugger to find it.

    `written` names the exercises that are prose. With `watch`, there is a second plan, for the
    exercises that have rules.
    """
    submitted = SubmittedFiles(files, week, exercises, written)
    main = submitted.choose()
    module = submitted.module_name(main) if main else week
    sources = {module: main or SourceFile(f"{week}.py", [], exercises)}
    plan = _compile(submitted, sources, exercises, folder)
    roots = {name: name.partition(".")[0] for name in exercises}
    reached = {root: _reached(plan, root) for root in set(roots.values())}
    own = [source for name, source in sources.items() if name in (module, *plan.homes.values())]
    prepared = Prepared(
        plan.to_bytes(),
        submitted.written_by.get(main.name, main.name) if main else "",
        submitted.notes + [note for source in own for note in _notes(source)],
        submitted.attention,
        {name: reached[root] for name, root in roots.items()},
        _reached_by_the_rest(plan, set(reached)),
    )
    if watch:
        with watching(True):
            plan = _compile(submitted, {module: sources[module]}, exercises, folder)
        return prepared._replace(watched_plan=plan._replace(watched=True).to_bytes())
    return prepared


def _compile(
    submitted: SubmittedFiles, sources: dict[str, SourceFile], exercises: list[str], folder: str
) -> Plan:
    modules = {}
    pending = list(sources)
    for module in pending:
        source = sources[module]
        modules[module] = source.compile(folder)
        if source.magic_lines:
            note = f"Magics and shell lines left out: {_places(source.magic_lines)}."
            modules[module] = modules[module]._replace(magics=note)
        written = filter(None, (written_file(cell.text) for cell in source.cells))
        if any(not file.name.endswith(".py") for file in written):  # only the whole file makes it
            modules[module] = modules[module]._replace(rearranged=True)
        package = module if source.name.endswith("__init__.py") else module.rpartition(".")[0]
        wanted = {name for statement in modules[module].statements for name in statement.imports}
        wanted |= source.files_run
        wanted.update(*(_IMPORT_BY_NAME.findall(cell.text) for cell in source.cells))
        if package == module:  # `from package import *` loads the modules that `__all__` names
            wanted.update(*(re.findall(r"\w+", n) for n in _ALL.findall(source.cells[0].text)))
        parts = package.split(".") if package else []  # `from ..a import b` starts further up
        wanted |= {".".join([*parts[: n + 1], name]) for name in wanted for n in range(len(parts))}
        wanted |= {name.rpartition(".")[0] for name in wanted}
        if module != pending[0] and pending[0] in wanted:  # it may want any of the main file
            modules[pending[0]] = modules[pending[0]]._replace(rearranged=True)
        for name in sorted(wanted - sources.keys() - {""}):
            if helper := submitted.helper(name, source.name):
                sources[name] = helper
                pending.append(name)
    for module in pending[1:]:
        others = (c.text for m, s in sources.items() if m != module for c in s.cells)
        exports = frozenset(re.findall(r"\w+", " ".join([*others, *exercises])))
        modules[module] = modules[module]._replace(exports=exports)
    texts = {folder + c.place: (c.place, c.text) for s in sources.values() for c in s.cells}
    main = sources[pending[0]]
    lines = main.cells[0].text if main.name == PROJECT_MAIN else ""
    homes = {name: home for home, name in re.findall(r"from (\S+) import (\w+)", lines)}
    return Plan(pending[0], modules, texts, exercises, homes)


def _reached(plan: Plan, root: str) -> list[str]:
    reached: set[str] = set()
    for name, module in plan.modules.items():
        for index in module.needed_for([root] if name == plan.main else module.exports):
            statement = module.statements[index]
            reached |= _libraries(statement)
            if not plan.homes:
                reached.update(statement.reads_now, statement.reads_later)
    return sorted(reached | _named_across_modules(plan, root) if plan.homes else reached)


def _named_across_modules(plan: Plan, root: str) -> set[str]:
    """Attributes count, since `operators.mul` is one."""
    named, pending = {root}, [root]
    for name in pending:
        home = plan.modules.get(plan.homes.get(name, ""))
        codes = [home.statements[index].code for index in home.needed_for([name])] if home else []
        for code in with_inner(codes):
            pending += set(code.co_names) - named
            named.update(code.co_names)
    return named - {root}


def _reached_by_the_rest(plan: Plan, roots: set[str]) -> list[str]:
    reached: set[str] = set()
    for statement in (s for module in plan.modules.values() for s in module.statements):
        reached |= _libraries(statement)
        if statement.declares and not statement.binds & roots:
            reached |= statement.reads_later & roots
    return sorted(reached)


def _libraries(statement: Statement) -> set[str]:
    return {"pylab" if "pylab" in name else name.partition(".")[0] for name in statement.imports}


def _notes(source: SourceFile) -> list[str]:
    notes = []
    for error in source.syntax_errors[:SHOWN]:
        notes.append(f"Left out: {error.place}, line {error.line}. {error.message}.")
    for name, (place, line) in source.repeated.items():
        notes.append(f"{name} is defined more than once, last at {place}, line {line}.")
    return notes


def _places(lines: list[tuple[str, int]]) -> str:
    """`a.py, lines 3, 7`, or `a.ipynb, cells 2, 5`."""
    file, cell, _ = lines[0][0].rpartition(", cell ")
    numbers = [place.rpartition(" ")[2] if cell else str(line) for place, line in lines]
    numbers = list(dict.fromkeys(numbers))
    unit = ("cell" if cell else "line") + "s" * (len(numbers) > 1)
    return f"{file or lines[0][0]}, {unit} {abridged(numbers)}"
