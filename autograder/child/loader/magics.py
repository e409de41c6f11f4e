"""The magics that define something, as Python on the same lines. The parser drops the others."""

import ast
import contextlib
import re

from autograder.child.loader.parsing import is_python

#: `%run helpers.py` becomes a call to this, with the file's name and whether it shares our names.
RUN = "__run__"
#: In the whole file, `%cd data` becomes a call to this.
CD = "__cd__"

PYLAB = (
    "import numpy, numpy as np, matplotlib, matplotlib.pyplot as plt; "
    "from matplotlib import pyplot, mlab; from IPython.core.pylabtools import figsize; "
    "from pylab import *; from numpy import *"
)
_RUN = r"""run +((?:-\w+ +)*)(?:"([^"\n]+)"|'([^'\n]+)'|([\w./-]+))(?: .*)?"""
_LINE_MAGIC = re.compile(
    rf"(?m)^([ \t]*)%(?:{_RUN}|(pylab)\b.*|a(import +\w.*)|(?:set_)?env +(\w+) *[= ] *(.*))$"
)
# A cell of one line needs no `%`.
_AUTOMAGIC = re.compile(
    r"\s*(?:(?:run|pylab|time|timeit|cd|ls|matplotlib|load_ext|conda|mkdir) +[\w'\"./~-].*)\s*"
)
_AS_A_VARIABLE = re.compile(r"\s*\w+ +(?:[-/]*=|(?:if|in|and|or)\b)")
CHANGES_FOLDER = re.compile(r"""(?m)^([ \t]*)%cd +["']?([\w.][\w ./-]*?)["']? *$""")
_MKDIR = re.compile(r"(?m)^([ \t]*)[!%]mkdir(?: +-p)?((?: +(?:\./)?\w[\w/-]*)+) *$")
# What a skipped magic would have defined, and the values that Jupyter keeps.
_MADE_BY_JUPYTER = re.compile(
    r"(?m)^[ \t]*(?:(\w[\w, ]*)=[ \t]*[%!]|%(?:%capture|store -r) (.*))|\b(In|Out|_\d+)\b"
)
# As `jupyter nbconvert --to script` writes magics.
_EXPORTED = re.compile(r"(?m)^([ \t]*)get_ipython\(\)\.(?:run_(line|cell)_)?magic(\(.*\))$")
_PROMPT = re.compile(r"(?m)^(?:>>>|\.\.\.|In \[\d+\]:| *\.\.\.:)(?: |$)")
# The kit's own cells install the checker, call it, and draw. They are written to define nothing.
_KIT_CELL = re.compile(
    r"(?m)^(?:def (set_up_the_checker|run_the_experiment)\(.*\n(?:(?:[ \t].*)?\n)*(?=\1\()"
    r"|(?:set_up_the_checker|run_the_experiment|autograder\.check)\(\w*\)$)"
)


def as_python(text: str, is_cell: bool, with_cd: bool = False) -> str:
    if is_cell and text.lstrip().startswith((">>>", "In [")):
        text = _PROMPT.sub("", text)
    if is_cell and _AUTOMAGIC.fullmatch(text) and not _AS_A_VARIABLE.match(text):
        text = re.sub(r"\w", r"%\g<0>", text, count=1)
    if "get_ipython" in text:
        text = _EXPORTED.sub(_as_typed, text)
    if "%" in text or "mkdir" in text:
        changed = _MKDIR.sub(_making_folders, _LINE_MAGIC.sub(_translated, text))
        changed = CHANGES_FOLDER.sub(rf"\1{CD}('\2')", changed) if with_cd else changed
        if changed != text and not is_python(text):  # or else they were only lines of a string
            text = changed
    if "_the_" in text or "autograder" in text:
        text = _KIT_CELL.sub(lambda cell: "\n" * cell[0].count("\n"), text)
    return text


def made_by_jupyter(text: str) -> set[str]:
    """Names that a cell has in Jupyter, and may lack here."""
    return set(re.findall(r"\w+", " ".join(map(" ".join, _MADE_BY_JUPYTER.findall(text)))))


def exported_cells(text: str) -> str:
    """nbconvert puts a `%%time` cell's code into a string. This takes it out, over more lines."""

    def unpacked(call: re.Match[str]) -> str:
        name, _, code = [*_arguments(call[3]), "", "", ""][:3]
        return code if call[2] == "cell" and name in ("time", "capture", "prun") else call[0]

    return _EXPORTED.sub(unpacked, text)


def file_run_by(node: ast.AST) -> str | None:
    match node:
        case ast.Expr(ast.Call(ast.Name(name), [ast.Constant(str(file)), _])) if name == RUN:
            return file
    return None


def _as_typed(call: re.Match[str]) -> str:
    typed = " ".join(_arguments(call[3]))
    return f"{call[1]}%{typed}" if call[2] != "cell" and typed and "\n" not in typed else call[0]


def _arguments(text: str) -> list[str]:
    with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return [str(argument) for argument in ast.literal_eval(f"[{text[1:-1]}]")]
    return []


def _making_folders(line: re.Match[str]) -> str:
    calls = (f"__import__('os').makedirs({name!r}, exist_ok=True)" for name in line[2].split())
    return line[1] + "; ".join(calls)


def _translated(magic: re.Match[str]) -> str:
    indent, options, *files, pylab, imports, variable, value = magic.groups()
    if pylab or imports:
        return f"{indent}{imports or PYLAB}"
    if variable:
        return f"{indent}__import__('os').environ[{variable!r}] = {value.strip()!r}"
    file = next(filter(None, files))
    return f"{indent}{RUN}({file!r}, {'-i' in options or file.endswith('.ipynb')})"
