"""Find the student's work among their files, and compile it. None of their code runs here."""

import ast
import contextlib
import posixpath
import re
import sys
from typing import NamedTuple

from autograder.child.loader.compiler import SourceFile
from autograder.child.loader.plan import Module, Plan
from autograder.child.loader.sources import (
    Unreadable,
    is_notebook,
    may_hold_code,
    read_cells,
    written_modules,
)

_SHOWN = 8
_BACKUP_FOLDER = re.compile(
    r"(?i)(?<![a-z])(back.?ups?|bak|old(er)?|archived?|drafts?|previous)(?![a-z])[^/]*/"
)


class Prepared(NamedTuple):
    plan: bytes
    file: str
    notes: list[str]
    attention: list[str]
    uses: dict[str, list[str]]  # for each exercise, the names and libraries that it reaches


def prepare(files: dict[str, bytes], week: str, exercises: list[str], folder: str = "") -> Prepared:
    """`folder` goes before each file's name in compiled code, for a debugger to find it."""
    return _Preparation(files, week, exercises, folder).run()


class _Preparation:
    def __init__(self, files: dict[str, bytes], week: str, exercises: list[str], folder: str):
        self._files = dict(files)
        self._written_by: dict[str, str] = {}  # the notebook behind each `%%writefile` module
        self._week = week
        self._exercises = exercises
        self._roots = [exercise.partition(".")[0] for exercise in exercises]
        self._folder = folder
        self._parsed: dict[str, SourceFile] = {}
        self._unreadable: list[str] = []
        self._notes: list[str] = []
        self._attention: list[str] = []

    def run(self) -> Prepared:
        self._add_written_modules()
        main = self._choose()
        module = self._module_name(main) if main else self._week
        sources = {module: main or SourceFile(f"{self._week}.py", [], self._exercises)}
        plan = self._compile(sources)
        uses = {name: self._reached(plan, name.partition(".")[0]) for name in self._exercises}
        if main:
            self._note_what_is_left_out(main, plan.modules[module])
        name = self._written_by.get(main.name, main.name) if main else ""
        return Prepared(plan.to_bytes(), name, self._notes, self._attention, uses)

    def _module_name(self, main: SourceFile) -> str:
        """A notebook may import the week's script, and then cannot share its name."""
        script = self._parsed.get(self._find_module(self._week, main.name) or "")
        return (
            f"{self._week}_main" if script and script is not main and script.work() else self._week
        )

    def _add_written_modules(self) -> None:
        for name in [name for name in self._files if is_notebook(name)]:
            if b"%%writefile" in self._files[name] or b"%%file" in self._files[name]:
                with contextlib.suppress(Unreadable):
                    for path, text in written_modules(read_cells(name, self._files[name])).items():
                        file = posixpath.join(posixpath.dirname(name), f"%%writefile/{path}")
                        self._files[file], self._written_by[file] = text.encode(), name

    def _source(self, name: str, only_with_answers: bool = False) -> SourceFile | None:
        if name not in self._parsed:
            try:
                cells = read_cells(name, self._files[name])
            except Unreadable as problem:
                if is_notebook(name) or name.lower().endswith(".py"):
                    self._unreadable.append(f"{name} {problem}.")
                return None
            if only_with_answers and not any(r in c.text for c in cells for r in self._roots):
                return None
            self._parsed[name] = SourceFile(name, cells, self._exercises)
        return self._parsed[name]

    def _choose(self) -> SourceFile | None:
        names = sorted(filter(may_hold_code, self._files))
        sources = [s for name in names if (s := self._source(name, not self._is_for_week(name)))]
        work = {source.name: self._work(source) for source in sources}
        sources = [s for s in sources if work[s.name] or self._is_for_week(s.name) or s.has_stubs]
        sources.sort(key=lambda s: self._rank(s.name, len(work[s.name])))
        if not sources or not work[sources[0].name]:
            self._attention.append(self._why_there_is_no_work(sources))
            return sources[0] if sources else None
        self._attention += self._unreadable
        best = sources[0]
        if _BACKUP_FOLDER.search(best.name):
            current = (s for s in sources if work[s.name] and not _BACKUP_FOLDER.search(s.name))
            best = next((s for s in current if self._is_for_week(s.name)), best)
        sources.remove(best)
        for other in sources[: _SHOWN - 1]:
            ours, theirs = work[best.name], work[other.name]
            if all(_same(ours.get(name), node) for name, node in theirs.items()):
                continue
            if _BACKUP_FOLDER.search(other.name) and not _BACKUP_FOLDER.search(best.name):
                told = self._attention if len(theirs) > len(ours) else self._notes
                told.append(f"{best.name} was graded. {other.name} was taken for a backup.")
            elif len(theirs) == len(ours):
                self._attention.append(
                    f"{best.name} and {other.name} are equally likely to be the work for this "
                    f"week, and they differ. {best.name} was graded. Submit only one."
                )
            else:
                self._notes.append(f"{best.name} was graded. {other.name} answers fewer exercises.")
        return best

    def _work(self, source: SourceFile) -> dict[str, ast.stmt | None]:
        """Its own attempts and, for the week's file, those that it imports from a helper."""
        work = source.work()
        for _, node in source.nodes if self._is_for_week(source.name) else []:
            if isinstance(node, ast.ImportFrom) and node.module:
                path = self._find_module(node.module, source.name)
                helper = self._source(path) if path and path != source.name else None
                for name, attempt in helper.work().items() if helper else []:
                    if node.names[0].name in ("*", name.partition(".")[0]):
                        work.setdefault(name, attempt)
        return work

    def _is_for_week(self, name: str) -> bool:
        return _week_in(name) == self._week

    def _rank(self, name: str, attempts: int) -> tuple[object, ...]:
        exact = posixpath.basename(name).partition(".")[0] == self._week
        return -attempts, not self._is_for_week(name), not exact, name.count("/"), is_notebook(name)

    def _why_there_is_no_work(self, sources: list[SourceFile]) -> str:
        wanted = f"Submit your {self._week}.py or {self._week}.ipynb."
        if self._unreadable:
            return f"{self._unreadable[0]} {wanted}"
        if not self._files:
            return f"The submission holds no files. {wanted}"
        code = [name for name in self._files if may_hold_code(name)]
        if code and not any(self._files[name].strip() for name in code):
            return f"{code[0]} is empty. {wanted}"
        if sources:
            return f"{sources[0].name} has no answers in it yet. If you wrote some, save it."
        for name in code:
            if week := _week_in(name):
                return f"{name} is for {week}, but this is {self._week}. {wanted}"
        shown = _abridged(sorted(self._files))
        if not code:
            return f"The submission holds no Python script or notebook, only {shown}. {wanted}"
        return f"Nothing in {shown} defines this week's functions. Is it the wrong week? {wanted}"

    def _find_module(self, module: str, importer: str) -> str | None:
        """The submitted file for a module: the one nearest to the importer."""
        path = module.replace(".", "/")
        endings = (f"/{path}.py".lower(), f"/{path}/__init__.py".lower())
        found = [name for name in self._files if f"/{name}".lower().endswith(endings)]
        if module in sys.stdlib_module_names:  # only a file beside the importer hides one of these
            found = [
                n for n in found if n == posixpath.join(posixpath.dirname(importer), f"{path}.py")
            ]

        def distance(name: str) -> tuple[int, int, str]:
            return -posixpath.commonprefix([name, importer]).count("/"), len(name), name

        return min(found, key=distance, default=None)

    def _compile(self, sources: dict[str, SourceFile]) -> Plan:
        compiled = {}
        pending = list(sources)
        for module in pending:
            source = sources[module]
            compiled[module] = source.compile(self._folder)
            package = module if source.name.endswith("__init__.py") else module.rpartition(".")[0]
            wanted = {name for statement in compiled[module] for name in statement.imports}
            wanted |= {f"{package}.{name}" for name in wanted if package}
            wanted |= {name.rpartition(".")[0] for name in wanted}
            for name in sorted(wanted - sources.keys() - {""}):
                path = self._find_module(name, source.name)
                if path and (helper := self._source(path)):
                    sources[name] = helper
                    pending.append(name)
        modules = {}
        for module, statements in compiled.items():
            others = (c.text for m, s in sources.items() if m != module for c in s.cells)
            exports = frozenset(re.findall(r"\w+", " ".join([*others, *self._roots])))
            modules[module] = Module(statements, sources[module].problems, exports)
        texts = {
            self._folder + c.place: (c.place, c.text) for s in sources.values() for c in s.cells
        }
        return Plan(pending[0], modules, texts, self._exercises)

    def _reached(self, plan: Plan, root: str) -> list[str]:
        reached: set[str] = set()
        for name, module in plan.modules.items():
            for index in module.needed_for([root] if name == plan.main else module.exports):
                statement = module.statements[index]
                reached |= statement.reads_now | statement.reads_later
                reached.update(imported.partition(".")[0] for imported in statement.imports)
        return sorted(reached)

    def _note_what_is_left_out(self, source: SourceFile, module: Module) -> None:
        needed = set(module.needed_for(self._roots))
        skipped = [
            (statement.code.co_filename.removeprefix(self._folder), statement.line)
            for index, statement in enumerate(module.statements)
            if index not in needed and not statement.declares
        ]
        # An unused constant or type alias does nothing that anyone would miss.
        inert = {(place, node.lineno) for place, node in source.nodes if _only_names_a_value(node)}
        skipped = [where for where in skipped if where not in inert]
        if skipped:
            self._notes.append(f"Not run, because no answer needs it: {_places(skipped)}.")
        if source.magic_lines:
            self._notes.append(f"Magics and shell lines left out: {_places(source.magic_lines)}.")
        for error in source.syntax_errors[:_SHOWN]:
            self._notes.append(f"Left out: {error.place}, line {error.line}. {error.message}.")
        for name, (place, line) in source.repeated.items():
            self._notes.append(
                f"{name} is defined more than once. The last was graded: {place}, line {line}."
            )


def _week_in(name: str) -> str | None:
    found = re.search(r"(?i)week[ _-]?(\d\d?)(?!\d)", posixpath.basename(name))
    return f"week{int(found[1]):02}" if found else None


def _only_names_a_value(node: ast.stmt) -> bool:
    assigns = isinstance(node, ast.Assign | ast.AnnAssign)
    return assigns and not any(isinstance(child, ast.Call) for child in ast.walk(node))


def _same(one: ast.stmt | None, other: ast.stmt | None) -> bool:
    try:
        return one is other or bool(one and other and ast.dump(one) == ast.dump(other))
    except (RecursionError, ValueError):  # a very long sum, or a number too long to print
        return False


def _places(lines: list[tuple[str, int]]) -> str:
    """`a.py, lines 3, 7`, or `a.ipynb, cells 2, 5`."""
    file, cell, _ = lines[0][0].rpartition(", cell ")
    numbers = [place.rpartition(" ")[2] if cell else str(line) for place, line in lines]
    numbers = list(dict.fromkeys(numbers))
    unit = ("cell" if cell else "line") + "s" * (len(numbers) > 1)
    return f"{file or lines[0][0]}, {unit} {_abridged(numbers)}"


def _abridged(items: list[str]) -> str:
    more = f" and {len(items) - _SHOWN} more" if len(items) > _SHOWN else ""
    return ", ".join(items[:_SHOWN]) + more
