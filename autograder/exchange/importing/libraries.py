"""The libraries that an incoming assignment needs."""

import ast
import importlib.util
import sys

from autograder.child.loader.parsing import parse
from autograder.child.loader.sources import Cell, written_modules
from autograder.child.notebook import names, stand_ins
from autograder.exchange.importing.incoming import Incoming
from autograder.exchange.importing.test_names import statements_of

#: Both tools let an answer use whatever is installed. pandas needs Jinja2 for `frame.style`.
_USUAL = ("pandas", "matplotlib", "scipy", "sklearn", "seaborn", "jinja2")
_PARTS_OF = {"mpl_toolkits": "matplotlib", "pylab": "matplotlib"}


def libraries_for(incoming: Incoming, cells: list[ast.stmt]) -> tuple[list[str], list[str]]:
    """Those that a notebook's process may import, and those that are needed but not installed."""
    books = incoming.books
    sources = (
        cell["source"] for book in books for cell in (book.solution or book.handout)["cells"]
    )
    modules = written_modules([Cell("", source) for source in sources])
    for name, path in (incoming.files | incoming.test_files).items():
        if name.endswith(".py"):
            modules[name] = path.read_text("utf-8-sig", "replace")
    code = [*cells, *(node for text in modules.values() for node in parse(text).statements)]
    cases = [case for book in books for question in book.questions for case in question.cases]
    tests = [node for case in cases for node in statements_of(case.kind, case.code)]
    if any(case.inside for case in cases):
        code += tests
    files = (*modules, *incoming.files, *incoming.test_files)
    local = {name.partition("/")[0].removesuffix(".py") for name in files}
    # A notebook can add a folder to `sys.path`.
    deeper = {part for name in files if name.endswith(".py") for part in name[:-3].split("/")}
    local |= {name for name in deeper if name.isidentifier() and not importlib.util.find_spec(name)}
    known = {*local, *sys.stdlib_module_names, *stand_ins.PACKAGES, "__main__", "nbgrader"}
    wanted = {_PARTS_OF.get(name, name) for name in names.imported_packages(code) - known}
    wanted |= set(filter(importlib.util.find_spec, _USUAL)) - local
    everything = wanted | (names.imported_packages(tests) - known)
    missing = {name for name in everything if not importlib.util.find_spec(name)}
    return sorted(wanted - missing), sorted(missing)
