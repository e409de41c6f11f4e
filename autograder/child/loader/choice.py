"""Find the student's work among their files."""

import ast
import contextlib
import posixpath
import re
import sys
from collections.abc import Collection

from autograder.child.loader.compiler import SourceFile
from autograder.child.loader.sources import (
    PROJECT_MAIN,
    Unreadable,
    files_for,
    is_notebook,
    may_hold_code,
    module_for,
    read_cells,
    written_modules,
)
from autograder.child.loader.stand_ins import STOOD_IN_FOR
from autograder.child.loader.typed_text import as_typed

SHOWN = 8
_DEFINITION = re.compile(r"(?m)^(?:def|class) +(\w+) *[(:]")
_BACKUP_FOLDER = re.compile(
    r"(?i)(?<![a-z])(back.?ups?|bak|old(er)?|archived?|drafts?|previous)(?![a-z])[^/]*/"
)


class SubmittedFiles:
    def __init__(
        self, files: dict[str, bytes], week: str, exercises: list[str], written: Collection[str]
    ) -> None:
        self.written_by: dict[str, str] = {}  # the notebook behind each `%%writefile` module
        self.notes: list[str] = []
        self.attention: list[str] = []
        self._files = dict(files)
        self._week = week
        self._exercises = exercises
        self._written = written
        self._roots = [exercise.partition(".")[0] for exercise in exercises]
        self._parsed: dict[str, SourceFile] = {}
        self._unreadable: list[str] = []
        self._add_written_modules()

    def helper(self, module: str, importer: str) -> SourceFile | None:
        """The submitted file for a module: the one nearest to the importer."""
        if PROJECT_MAIN in self._files:
            return self._in_project(module)
        found = files_for(module, self._files)
        if module in sys.stdlib_module_names or module in STOOD_IN_FOR:
            # Only a script beside the importer hides one of these.
            found = [
                n for n in found if n == posixpath.join(posixpath.dirname(importer), f"{module}.py")
            ]

        def distance(name: str) -> tuple[object, ...]:
            shared = posixpath.commonprefix([name, importer]).count("/")
            beside = name.count("/") == shared + module.count(".")
            unnamed = not beside and not self._is_quoted(posixpath.dirname(name))
            written = self.written_by.get(name) == importer
            return -shared, not written, not beside, unnamed, len(name), name

        return self._source(min(found, key=distance)) if found else None

    def _is_quoted(self, folder: str) -> bool:
        """As in `sys.path.append("lib")`."""
        last = re.compile(rf"""["'/\\]{re.escape(posixpath.basename(folder))}/?["']""")
        return any(last.search(c.text) for source in self._parsed.values() for c in source.cells)

    def _in_project(self, module: str) -> SourceFile | None:
        """Its files are in their places, but for a helper that an upload took out of its folder."""
        path = module.replace(".", "/")
        folder, _, last = path.rpartition("/")
        loose = [f"{last}.py"] * (f"{folder}/__init__.py" in self._files)
        found = [n for n in (f"{path}/__init__.py", f"{path}.py", *loose) if n in self._files]
        return self._source(found[0]) if found else None

    def module_name(self, main: SourceFile) -> str:
        """A notebook may import the week's script, and then cannot share its name."""
        script = self.helper(self._week, main.name)
        if main.name == PROJECT_MAIN:
            return f"{self._week}_main" if script else self._week
        taken = script and script is not main and script.work() and not is_notebook(script.name)
        return f"{self._week}_main" if taken else self._week

    def _add_written_modules(self) -> None:
        for name in [name for name in self._files if is_notebook(name)]:
            if b"%%writefile" in self._files[name] or b"%%file" in self._files[name]:
                with contextlib.suppress(Unreadable):
                    for path, text in written_modules(read_cells(name, self._files[name])).items():
                        file = posixpath.join(posixpath.dirname(name), f"%%writefile/{path}")
                        self._files[file], self.written_by[file] = text.encode(), name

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
            cells = [cell._replace(text=as_typed(cell.text, self._written)) for cell in cells]
            self._parsed[name] = SourceFile(name, cells, self._exercises)
        return self._parsed[name]

    def choose(self) -> SourceFile | None:
        if PROJECT_MAIN in self._files:
            return self._source(PROJECT_MAIN)
        names = sorted(filter(may_hold_code, self._files))
        sources = [s for name in names if (s := self._source(name, not self._is_for_week(name)))]
        work = {source.name: self._work(source) for source in sources}
        sources = [s for s in sources if work[s.name] or self._is_for_week(s.name) or s.stubs]
        sources.sort(key=lambda s: self._rank(s, len(work[s.name])))
        self._look_in_text_cells(work[sources[0].name] if sources else ())
        if not sources or not (work[sources[0].name] or self._may_hide_work(sources[0])):
            self.attention.append(self._why_there_is_no_work(sources))
            return sources[0] if sources else None
        self.attention += self._unreadable
        best = sources[0]
        if _BACKUP_FOLDER.search(best.name):
            current = (s for s in sources if work[s.name] and not _BACKUP_FOLDER.search(s.name))
            best = next((s for s in current if self._is_for_week(s.name)), best)
        sources.remove(best)
        imported = {a.name for _, n in best.nodes if isinstance(n, ast.Import) for a in n.names}
        for other in sources[: SHOWN - 1]:
            ours, theirs = work[best.name], work[other.name]
            if module_for(other.name) in imported or all(
                _same(ours.get(name), node) for name, node in theirs.items()
            ):
                continue
            if _BACKUP_FOLDER.search(other.name) and not _BACKUP_FOLDER.search(best.name):
                told = self.attention if len(theirs) > len(ours) else self.notes
                told.append(f"{best.name} was graded. {other.name} was taken for a backup.")
            elif len(theirs) == len(ours):
                self.attention.append(
                    f"{best.name} and {other.name} are equally likely to be the work for this "
                    f"week, and they differ. {best.name} was graded. Submit only one."
                )
            else:
                self.notes.append(f"{best.name} was graded. {other.name} answers fewer exercises.")
        return best

    def _look_in_text_cells(self, attempted: Collection[str]) -> None:
        """One key turns a cell into Markdown, where it looks much the same and never runs."""
        missing = set(self._roots) - {name.partition(".")[0] for name in attempted}
        for name in filter(is_notebook, self._parsed) if missing else ():
            for cell in read_cells(name, self._files[name], code=False):
                found = missing.intersection(_DEFINITION.findall(cell.text))
                for root in sorted(found) if "```" not in cell.text else ():
                    missing.remove(root)
                    self.attention.append(
                        f"{root} is in a Markdown or raw cell, which is never run: {cell.place}. "
                        "Change that cell's type to Code."
                    )

    def _work(self, source: SourceFile) -> dict[str, ast.stmt | None]:
        """Its own attempts and, for the week's file, those that it imports, at any remove."""
        work = source.work()
        pending = [(source, frozenset(self._roots))] * self._is_for_week(source.name)
        for importer, wanted in pending:
            for node in importer.at_top_level():
                if not (isinstance(node, ast.ImportFrom) and node.module):
                    continue
                named = {alias.name for alias in node.names}
                names = wanted if "*" in named else wanted & named
                helper = self.helper(node.module, importer.name) if names else None
                if helper and (helper, names) not in pending:
                    pending.append((helper, names))
                    theirs = helper.work().items()
                    work = {n: one for n, one in theirs if n.partition(".")[0] in names} | work
        return work

    def _is_for_week(self, name: str) -> bool:
        return _week_in(name) == self._week

    def _may_hide_work(self, source: SourceFile) -> bool:
        """Whether it may make answers in a way that its text does not show."""
        named = any(root in cell.text for cell in source.cells for root in self._roots)
        return named and source.is_indirect

    def _rank(self, source: SourceFile, attempts: int) -> tuple[object, ...]:
        name, hopeless = source.name, not attempts and not self._may_hide_work(source)
        exact = posixpath.basename(name).partition(".")[0] == self._week
        by_name = not self._is_for_week(name), not exact, name.count("/"), is_notebook(name)
        return -attempts, hopeless, *by_name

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
        shown = abridged(sorted(self._files))
        if not code:
            return f"The submission holds no Python script or notebook, only {shown}. {wanted}"
        return f"Nothing in {shown} defines this week's functions. Is it the wrong week? {wanted}"


def _week_in(name: str) -> str | None:
    found = re.search(r"(?i)week[ _-]?(\d\d?)(?!\d)", posixpath.basename(name))
    return f"week{int(found[1]):02}" if found else None


def _same(one: ast.stmt | None, other: ast.stmt | None) -> bool:
    try:
        return one is other or bool(one and other and ast.dump(one) == ast.dump(other))
    except (RecursionError, ValueError):  # a very long sum, or a number too long to print
        return False


def abridged(items: list[str]) -> str:
    more = f" and {len(items) - SHOWN} more" if len(items) > SHOWN else ""
    return ", ".join(items[:SHOWN]) + more
