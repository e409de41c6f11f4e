"""Which of a student's files hold their work for a week."""

import re
from collections.abc import Iterator
from pathlib import Path

from autograder.child.loader.sources import Cell, Unreadable, files_for, module_for, read_cells
from autograder.course import Week
from autograder.errors import InputError
from autograder.marking.data_files import best_match, wanted_names
from autograder.records import Files
from autograder.workspace.layout import Assignment, named

# Text is searched, since a file with a syntax error in it is still handed in.
_IMPORT = re.compile(r"(?m)(?:^|[;:]) *(?:from +(\S+) +import\b|(?:%a)?import +([^\n;#]*))")
# `%run helpers.ipynb`, `exec(open("helpers.py").read())`, `import_module("helpers")`
_RUN = re.compile(
    r"""(?m)(?:^ *%?run +(?:-\w+ +)*|(?:exec\(open|run_path|import_module|__import__)\(\s*)"""
    r"""(?:["']([^"'\n]+)["']|([\w./-]+))"""
)


def current(assignments: list[Assignment], wanted: str | None) -> Assignment:
    """The week that was named, or whose folder this is, or else the one saved most recently."""
    if wanted or not assignments:
        return named(assignments, wanted or "1")
    for assignment in assignments:
        if Path.cwd().is_relative_to(assignment.week.assignment):
            return assignment

    def last_saved(one: Assignment) -> int:
        scripts = (one.week.assignment / name for name in one.week.answer_files)
        return max(map(saved_at, (*scripts, one.notebook)))

    return max(assignments, key=last_saved)


def saved_at(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0


def edited(assignment: Assignment) -> list[Path]:
    """The script, and the week's notebooks, if they hold answers. The newest comes first."""
    week, kit = assignment
    if not kit or week.files:
        return [week.stub]
    # A notebook that is downloaded again gets a name like `week01 (1).ipynb`.
    files = [week.stub, *week.assignment.glob(f"*{week.id}*.ipynb")]
    files = [path for path in files if not _is_original(assignment, path)]
    if len(files) > 1:
        files = [path for path in files if attempted(path, kit.exercises)] or files[:1]
    return sorted(files, key=saved_at, reverse=True) or [week.stub]


def attempted(path: Path, exercises: list[str]) -> set[str]:
    from autograder.child.loader.compiler import SourceFile

    cells = _cells(path.name, path.read_bytes())
    # An unreadable file is not ruled out: the check says what is wrong with it.
    return set(exercises if cells is None else SourceFile(path.name, cells, exercises).work())


def begun(assignment: Assignment, chosen: Path, files: Files) -> set[str]:
    """The exercises that a submission attempts, in code or with a data file."""
    week, names = assignment.week, assignment.kit.exercises if assignment.kit else []
    scripts = [week.assignment / name for name in week.files if name in files] or [chosen]
    data = {name.partition(".")[0] for name in week.hand_in if best_match(name, files)}
    return data.union(*(attempted(script, names) for script in scripts))


def located(assignment: Assignment, file: Path) -> Path:
    """A file named on the command line, from here or from the week's folder."""
    for path in (file, assignment.week.assignment / file):
        if path.is_file():
            return path.resolve()
    raise InputError(f"There is no {file}, here or in {assignment.week.assignment}.")


def gathered(week: Week, name: str, content: bytes, folder: Path) -> Files:
    """All that is handed in with one of the week's files, which lies in `folder`."""
    files: Files = {}
    if week.files:  # a package is handed in whole, whichever file of it was named
        folder = week.assignment
        for path in filter(Path.is_file, (folder / one for one in week.files)):
            files |= with_helpers(path.relative_to(folder).as_posix(), path.read_bytes(), folder)
    else:
        files = with_helpers(name, content, folder)
    if wanted := wanted_names(week):
        places = (week.assignment, folder, Path(week.root))  # a script may be run from the top
        beside = [path for place in places for path in place.iterdir() if path.is_file()]
        for data in wanted:
            alike = [path for path in beside if best_match(data, [path.name])]
            exact = [path for path in alike if path.name == data]
            if newest := max(exact or alike, key=saved_at, default=None):
                files[newest.name] = newest.read_bytes()
    return files


def with_helpers(name: str, content: bytes, folder: Path) -> Files:
    """A file, with the rest of its package, and the modules in `folder` that they import."""
    files, pending = {name: content}, [name]
    for importer in pending:
        code = "\n".join(cell.text for cell in _cells(importer, files[importer]) or [])
        if importer == name and "/" in name:
            code += f"\nimport {name.partition('/')[0]}"
        for path in _helpers(code, folder):
            if (helper := path.relative_to(folder).as_posix()) not in files:
                files[helper] = path.read_bytes()
                pending.append(helper)
    return files


def _helpers(code: str, folder: Path) -> Iterator[Path]:
    run = [(quoted or bare).removeprefix("./") for quoted, bare in _RUN.findall(code)]
    added = re.findall(r"\w+", " ".join([*re.findall(r"sys\.path\b.*", code), *run]))
    folders = [folder, *(path for word in added if (path := folder / word).is_dir())]
    paths = (path for one in folders for path in one.iterdir() if path.is_file())
    near = {path.relative_to(folder).as_posix(): path for path in paths}
    for word in (*_imported(code), *map(module_for, run)):
        yield from (near[name] for name in files_for(word, near))
        yield from sorted(folder.glob(f"{word}/**/*.py")) if word.isidentifier() else []


def _imported(code: str) -> list[str]:
    """Not aliases: `import __main__ as week01` must not send a stale script with a notebook."""
    statements = _IMPORT.findall(re.sub(r"\\\n|\t", " ", code))
    modules = " ".join(one or many for one, many in statements)
    modules = re.sub(r"ipynb\.fs\.\w+\.", "", modules)
    return re.findall(r"\w+", re.sub(r"\bas +\w+|(?<=\w)\.\w+", "", modules))


def _cells(name: str, content: bytes) -> list[Cell] | None:
    try:
        return read_cells(name, content)
    except Unreadable:
        return None


def _is_original(assignment: Assignment, path: Path) -> bool:
    original = assignment.kit_folder / path.name
    return original.exists() and original.read_bytes() == path.read_bytes()
