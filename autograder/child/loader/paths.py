r"""A quoted path that works only at home: `data\a.csv`, `Iris.csv`, `/content/iris.csv`."""

import ast
import os
import re

#: Where a text that is a file's name may end.
FILE_NAME = re.compile(r"""\.[A-Za-z]\w{1,4}["']""")
_AT_HOME = re.compile(r"(?:[A-Za-z]:|~|/content|/kaggle|/Users|/home)/")
_LONGEST = 300


def respell_paths(statements: list[ast.stmt]) -> bool:
    """Only those that lead to a file in the working folder are changed. True if any was."""
    changed = False
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Constant) and type(text := node.value) is str:
            is_name = len(text) < _LONGEST and FILE_NAME.search(f"{text[-6:]}'")
            node.value = (is_name and _as_it_is_here(text.replace("\\", "/"))) or text
            changed |= node.value != text
    return changed


def _as_it_is_here(path: str) -> str | None:
    parts = [part for part in path.split("/") if part]
    if _AT_HOME.match(path):
        tails = (_file_at(parts[start:]) for start in range(1, len(parts)))
        return next(map(os.path.abspath, filter(None, tails)), None)
    found = _file_at(parts)
    return found and "/" * path.startswith("/") + found  # as in `HERE + "\\a.csv"`


def _file_at(parts: list[str]) -> str | None:
    """In any letter case, as on Windows and macOS."""
    found: list[str] = []
    for part in parts:
        if part == "..":
            return None
        if not os.path.exists("/".join([*found, part])):
            folder = "/".join(found) or "."
            names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
            if not (part := next((name for name in names if name.lower() == part.lower()), "")):
                return None
        found.append(part)
    return path if os.path.isfile(path := "/".join(found)) else None
