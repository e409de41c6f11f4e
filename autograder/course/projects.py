"""What a week's entry in course.yaml says about files besides its one script."""

from pathlib import Path, PurePosixPath

from autograder.files import files_below

#: In a kit, the student edits copies, and the originals lie in this folder of the week's.
KIT = ".kit"

#: By its path in a week's folder, the name of the week that a file comes from.
Origins = dict[str, str]


class BadFile(Exception):
    """The key of a week's entry, and what is wrong with it."""


def module_name(path: str) -> str:
    """`nn.layers` for `nn/layers.py`."""
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def check_scripts(names: list[str]) -> None:
    for name in names:
        if not _is_module(name):
            fix = "Write its path from the week's folder, like nn/layers.py."
            raise BadFile("files", f"{name!r} is not a file that Python can import. {fix}")
        if names.count(name) > 1:
            raise BadFile("files", f"{name} is listed twice. Remove one.")


def provided_modules(folder: Path, entries: list[str], edited: list[str]) -> list[str]:
    """Each entry is a script, or a folder that stands for the scripts that no student edits."""
    found = []
    for entry in entries:
        path = folder / entry
        if entry in edited:
            raise BadFile("provided", f"students edit {entry}, so it cannot be provided too.")
        inside = files_below(path) if path.is_dir() else [path] * path.is_file()
        names = [name for one in inside if _is_module(name := _below(folder, one))]
        if not names:
            where = f"assignments/{folder.name}"
            raise BadFile("provided", f"{entry!r} is not a module or a package in {where}.")
        found += names
    # A package is its `__init__.py` too, whether or not that was listed.
    for name in (*edited, *found):
        starts = (f"{parent}/__init__.py" for parent in PurePosixPath(name).parents[:-1])
        found += [start for start in starts if (folder / start).is_file()]
    return sorted(set(found) - set(edited))


def check_data_files(names: list[str]) -> None:
    for name in names:
        path = PurePosixPath(name.replace("\\", "/"))
        if path.name != name or path.suffix.lower() in ("", ".py", ".ipynb"):
            fix = "Write it with no folder, like predictions.csv."
            raise BadFile("hand_in", f"{name!r} is not the name of a data file. {fix}")


def _below(folder: Path, path: Path) -> str:
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else ""


def _is_module(name: str) -> bool:
    return name.endswith(".py") and all(part.isidentifier() for part in name[:-3].split("/"))
