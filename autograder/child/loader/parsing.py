"""Top-level statements from text that may hold magics, shell lines and syntax errors."""

import ast
import re
import sys
from typing import NamedTuple

from autograder.child.loader.newer_syntax import with_older_f_strings

_PYTHON_CELL_MAGICS = ("time", "capture", "prun")  # the names that %%timeit binds stay local
_TARGET = r"""[\w, .\[\]'"]+=\s*"""
_MAGIC = re.compile(
    rf"(\s*)(?:({_TARGET})?%(?:time|prun)\s+(.*)"
    rf"|[%!?].*|{_TARGET}[%!].*|[\w.*\[\]-]+\?\??\s*|pip3? \w.*)"
)
_STATEMENT_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_DEFINITION = re.compile(r"(?m)(?:^ ?|\A\s+)(?:async +)?(?:def|class) +(\w+)|^(\w+) *=(?!=)")
_HEADER = re.compile(r" ?(?:def +\w+ *\(|class +\w+ *[(:]|@)")
_COMMENT_STRING_OR_BRACKET = re.compile(
    r"""(?s)#[^\n]*|("{3}|'{3})(?:\\.|[^\\])*?(?:\1|(?P<open>\Z))"""
    r"""|(["'])(?:\\.|[^\\\n])*?(?:\3|\n)|[][(){}]"""
)
_METHOD = re.compile(r"(\s+)(?:@|def +\w)")
_UNFINISHED = ("never closed", "unterminated triple", "unexpected EOF")
_MAX_JOINS = 300
_MOST_MAGICS_IN_ONE_GO = 10  # the text is parsed again for each


class Broken(NamedTuple):
    """Lines that do not parse."""

    names: list[str]  # what they seem to define
    line: int
    message: str


class Parsed(NamedTuple):
    statements: list[ast.stmt]
    broken: list[Broken]
    magic_lines: list[int]


def parse(text: str) -> Parsed:
    """Every statement that can be saved, each with its own line number."""
    whole = _try(text)
    if not isinstance(whole, SyntaxError):
        return Parsed(whole, [], [])
    parsed = _in_pieces(text)
    if parsed.broken and sys.version_info < (3, 12):
        requoted = with_older_f_strings(text)
        if requoted != text and len((other := _in_pieces(requoted)).broken) < len(parsed.broken):
            return other
    return parsed


def _in_pieces(text: str) -> Parsed:
    lines = text.split("\n")
    parsed = Parsed([], [], [])
    for first in (i for i, line in enumerate(lines) if line.strip()):
        if not (magic := re.match(r"\s*%%(\w+)", lines[first])):
            break
        if magic[1] not in _PYTHON_CELL_MAGICS:
            return Parsed([], [], [first + 1])
        lines[first] = ""
    else:
        return parsed
    # Jupyter takes the first line's indent from every line that has it.
    indent = lines[first][: -len(lines[first].lstrip()) or None]
    flush = [line.removeprefix(indent) for line in lines]
    if all(line.startswith(indent) for line in lines if line.strip()):
        lines = flush
    starts = _starts(lines)
    position = 0
    while position < len(starts) - 1:
        position = _take_statement(lines, starts, position, parsed)
    if parsed.broken:  # the fault may lie in how it was cut up
        whole, magic_lines = _without_magics(flush, _MOST_MAGICS_IN_ONE_GO)
        if not isinstance(whole, SyntaxError):
            return Parsed(whole, [], magic_lines)
    return parsed


def is_python(text: str) -> bool:
    return not isinstance(_try(text), SyntaxError)


def _try(text: str) -> list[ast.stmt] | SyntaxError:
    try:
        return ast.parse(text).body
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError("this is too deeply nested for Python to read")


def _starts(lines: list[str]) -> list[int]:
    """The lines at which a top-level statement may start, and then the end."""
    starts, decorated = [0], lines[0].startswith("@")
    for number, line in enumerate(lines[1:], 1):
        if _STATEMENT_START.match(line) and not lines[number - 1].endswith("\\"):
            if not decorated:
                starts.append(number)
            decorated = line.startswith("@")
    return [*starts, len(lines)]


def _take_statement(lines: list[str], starts: list[int], position: int, parsed: Parsed) -> int:
    """Parse from one start, reading on while a string or bracket is open. Returns the next."""
    start = starts[position]
    first_error = None
    for end in range(position + 1, min(position + _MAX_JOINS, len(starts))):
        outcome, magic_lines = _without_magics(lines[start : starts[end]])
        if not isinstance(outcome, SyntaxError):
            parsed.statements.extend(ast.increment_lineno(node, start) for node in outcome)
            parsed.magic_lines.extend(start + line for line in magic_lines)
            return end
        first_error = first_error or outcome
        if not any(sign in outcome.msg for sign in _UNFINISHED):
            break
    assert first_error
    head = lines[start : starts[position + 1]]
    if stray := _stray_line(head, first_error):
        starts.insert(position + 1, start + stray)
        return position
    end = _end_of_broken(lines, starts, position)
    chunk = lines[start : starts[end]]
    if not _salvage_class(chunk, start, parsed):
        outcome = _without_magics(chunk)[0] if end > position + 1 else first_error
        error = outcome if isinstance(outcome, SyntaxError) else first_error
        names = [a or b for a, b in _DEFINITION.findall("\n".join(head))]
        parsed.broken.append(Broken(names, start + (error.lineno or 1), error.msg))
    return end


def _stray_line(chunk: list[str], error: SyntaxError) -> int:
    """Where a wrongly indented line follows a finished statement, which it must not cost. Or 0."""
    index = (error.lineno or 1) - 1
    if not isinstance(error, IndentationError) or not 0 < index < len(chunk):
        return 0
    before, _ = _without_magics(chunk[:index])
    if isinstance(before, SyntaxError) or not before or isinstance(before[-1], ast.ClassDef):
        return 0
    body = getattr(before[-1], "body", None)
    finished = not body or (isinstance(body[-1], ast.Return) and "unindent" in error.msg)
    return index if finished or _HEADER.match(chunk[index]) else 0


def _end_of_broken(lines: list[str], starts: list[int], position: int) -> int:
    """Lines at the margin belong to a broken statement while its strings or brackets are open."""
    for end in range(position + 1, min(position + _MAX_JOINS, len(starts))):
        text = "\n".join(lines[starts[position] : starts[end]]) + "\n"
        found = list(_COMMENT_STRING_OR_BRACKET.finditer(text))
        depth = sum((part[0] in "([{") - (part[0] in ")]}") for part in found)
        if depth <= 0 and not (found and found[-1]["open"] is not None):
            return end
        if starts[end] == len(lines) or _HEADER.match(lines[starts[end]]):
            break
    return position + 1


def _without_magics(
    lines: list[str], most: int = _MAX_JOINS
) -> tuple[list[ast.stmt] | SyntaxError, list[int]]:
    """Only a line that Python rejects is taken for a magic: `% 2` may continue an expression."""
    replaced: dict[int, bool] = {}
    while isinstance(outcome := _try("\n".join(lines) + "\n"), SyntaxError):
        number = min(outcome.lineno or 1, len(lines))
        magic = _MAGIC.fullmatch(lines[number - 1])
        if not magic or number in replaced or len(replaced) > most:
            break
        line, following = lines[number - 1], number
        lines[number - 1] = magic[1] + ((magic[2] or "") + magic[3] if magic[3] else "pass")
        while not magic[3] and line.endswith("\\") and following < len(lines):
            line, lines[following] = lines[following], ""
            following += 1
        replaced[number] = not magic[3] and not line.lstrip().startswith("%%")
    return outcome, [number for number, left_out in replaced.items() if left_out]


def _salvage_class(chunk: list[str], offset: int, parsed: Parsed) -> bool:
    """Keep a class whose errors lie inside methods: one error costs one method."""
    header = re.search(r"(?m)^class +(\w+)", "\n".join(chunk))
    methods = [(i, found[1]) for i, line in enumerate(chunk) if (found := _METHOD.match(line))]
    if not header or not methods:
        return False
    indent = methods[0][1]
    deepest = len(indent.expandtabs(4)) + 1  # a `def` may be a space out of line
    starts = [
        i
        for i, space in methods
        if len(space.expandtabs(4)) <= deepest and chunk[i - 1].strip()[:1] != "@"
    ]
    kept, broken = chunk[: starts[0]] if starts else chunk, []
    for start, end in zip(starts, [*starts[1:], len(chunk)], strict=False):
        error, _ = _without_magics(["if 1:", f"{indent}pass", *chunk[start:end]])
        name = re.search(r"def +(\w+)", "\n".join(chunk[start:end]))
        if isinstance(error, SyntaxError) and name:
            line = offset + start + (error.lineno or 3) - 2
            broken.append(Broken([f"{header[1]}.{name[1]}"], line, error.msg))
            kept += [f"{indent}pass"] + [""] * (end - start - 1)
        else:
            kept += chunk[start:end]
    outcome, _ = _without_magics(kept)
    if isinstance(outcome, SyntaxError):
        return False
    parsed.statements.extend(ast.increment_lineno(node, offset) for node in outcome)
    parsed.broken.extend(broken)
    return True
