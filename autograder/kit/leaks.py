"""Look through a kit for solutions, hidden tests and the seed.

Code is compared as a run of words and operators, so a copy is found in a script, a comment, the
handout or a notebook, whatever its layout. A long copy is found with its variables renamed, too.
"""

import ast
import contextlib
import functools
import io
import keyword
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, islice
from pathlib import Path

from autograder.child.loader.sources import decoded
from autograder.course import Course, Week
from autograder.marking.stubs import original, parse_file
from autograder.marking.variants import alternatives, functions, mistakes
from autograder.records import Files

#: Brackets, commas, quotes and backslashes are left out: formatters and JSON change them.
_WORD = re.compile(r"\.?\w+|[-+*/@%<>=!&|^~\[]")
_COMMENT = re.compile(r"(?m)(?:^|(?<=\s))#.*$")
_RUN = 8  # words that are compared at a time
_SHARE = 0.8  # of a function's runs, which makes a copy
_FEWEST_WORDS = 4  # `return 0` is no secret
_FEWEST_WORDS_IF_RENAMED = 14
_SHORTEST_UNMISTAKABLE_SEED = 10
_WORDS_AT_A_TIME = 200_000

_Runs = set[tuple[object, ...]]


@dataclass
class Secret:
    what: str
    words: list[str]

    @functools.cached_property
    def runs(self) -> tuple[_Runs, _Runs]:
        """As they are written, and blind to the names of variables."""
        long = _runs(self.words, _FEWEST_WORDS_IF_RENAMED)
        return set(_runs(self.words, _RUN)), set(map(_blind, long))

    @functools.cached_property
    def shapes(self) -> _Runs:
        return set(_shapes(self.words))


class _Search:
    """Only the runs that some secret has are kept, since a kit may hold a large data set."""

    def __init__(self, secrets: list[Secret]) -> None:
        self._secrets = secrets
        self._runs: _Runs = set().union(*(one.runs[0] for one in secrets))
        self._shapes: _Runs = set().union(*(one.shapes for one in secrets))

    def found_in(self, text: str) -> list[Secret]:
        short = [one for one in self._secrets if len(one.words) < _RUN]
        whole: list[Secret] = []
        exact: _Runs = set()
        blind: _Runs = set()
        for words in _readings(text):
            joined = f" {' '.join(words)} "
            whole += [one for one in short if f" {' '.join(one.words)} " in joined]
            exact |= self._runs.intersection(_runs(words, _RUN))
            likely = map(self._shapes.__contains__, _shapes(words))
            blind.update(map(_blind, compress(_runs(words, _FEWEST_WORDS_IF_RENAMED), likely)))

        def is_copied(secret: Secret) -> bool:
            pairs = zip(secret.runs, (exact, blind), strict=True)
            return any(runs and len(runs & seen) >= _SHARE * len(runs) for runs, seen in pairs)

        return [one for one in self._secrets if one in whole or is_copied(one)]


def _readings(text: str) -> Iterator[list[str]]:
    """Its words, a piece at a time. A copy may be a comment, or be interrupted by some, or both."""
    uncommented = re.sub(r"(?m)^[ \t]*#+", "", text)
    for version in {text, _COMMENT.sub("", text), _COMMENT.sub("", uncommented)}:
        stream = (found[0] for found in _WORD.finditer(version))
        words: list[str] = []
        while more := list(islice(stream, _WORDS_AT_A_TIME)):
            yield (words := words[-_FEWEST_WORDS_IF_RENAMED:] + more)


def leaks(course: Course, week: Week, files: Files, tests: bool = True) -> list[str]:
    """One line for each secret in `files`. Any week's count; hidden tests only with `tests`."""
    every = (secret for other in course.weeks for secret in _secrets(other, tests))
    search = _Search([secret for secret in every if len(secret.words) >= _FEWEST_WORDS])
    given = search.found_in(_given(week))
    found = []
    for name, text in _texts(files):
        if _holds_seed(text, course.settings.seed):
            found.append(f"{name} holds the course's seed")
        found += [f"{name} holds {one.what}" for one in search.found_in(text) if one not in given]
    return found


def _holds_seed(text: str, seed: str) -> bool:
    if len(seed) >= _SHORTEST_UNMISTAKABLE_SEED:
        return seed.lower() in text.lower()
    return bool(re.search(rf"(?i)\bseed\W{{1,4}}{re.escape(seed)}\b(?!\))", text))


def _secrets(week: Week, tests: bool) -> Iterator[Secret]:
    # A hidden suite may have a helper in common with the mistakes, but none of their answers.
    answers = set() if tests else {one.name for one in (*mistakes(week), *alternatives(week))}
    for path in sorted(week.solution.rglob("*.py")):
        file = path.relative_to(week.solution).as_posix()
        if file in week.provided:  # a copy, for running the reference by hand
            continue
        whole = tests or file in week.answer_files
        yield from (secret for name, secret in _functions(path, week) if whole or name in answers)
    for path in sorted(week.hidden.rglob("*.py")) if tests else []:
        # Not their helpers, which public tests may share.
        yield from (secret for name, secret in _functions(path, week) if name.startswith("test"))


def _given(week: Week) -> str:
    """What the stub hands out on purpose, such as a constructor that is written for the student."""
    tested = " ".join(path.read_text(errors="replace") for path in week.hidden.rglob("*.py"))
    exercises = set(re.findall(r"""exercise\(\s*(?:name=)?["'](?:\w+\.)?(\w+)""", tested))
    stubs = [original(week, file) for file in (*week.answer_files, *week.earlier)]
    given = (s for stub in stubs for name, s in _functions(stub, week) if name not in exercises)
    return "\n".join(" ".join(secret.words) for secret in given)


def _functions(path: Path, week: Week) -> list[tuple[str, Secret]]:
    """The bodies of a file's functions and methods, without their docstrings."""
    return _functions_in(path, week.root, path.read_text("utf-8-sig", "replace"))


@functools.lru_cache(256)  # every scan reads every week
def _functions_in(path: Path, root: str, source: str) -> list[tuple[str, Secret]]:
    lines, found = source.split("\n"), []
    for node in functions(parse_file(path)):
        if body := node.body[ast.get_docstring(node) is not None :]:
            first, *rest = lines[body[0].lineno - 1 : node.end_lineno]
            text = _COMMENT.sub("", "\n".join([first[body[0].col_offset :], *rest]))
            place = f"{path.relative_to(root).as_posix()}, line {node.lineno}"
            found.append((node.name, Secret(f"the code of {node.name} ({place})", _words(text))))
    return found


def _texts(files: Files, depth: int = 0) -> Iterator[tuple[str, str]]:
    for name, data in files.items():
        if data.startswith(b"PK\x03\x04") and depth < 3:
            with contextlib.suppress(zipfile.BadZipFile, RuntimeError, zlib.error):
                archive = zipfile.ZipFile(io.BytesIO(data))
                inside = {f"{name}/{member}": archive.read(member) for member in archive.namelist()}
                yield from _texts(inside, depth + 1)
        elif "\0" in (text := decoded(data)):  # not text: only its longer strings are read
            yield name, b"\n".join(re.findall(rb"[\t\n\r -~]{12,}", data)).decode()
        else:
            yield name, re.sub(r"\\[nrt]", "\n", text) if name.endswith(".ipynb") else text


def _words(text: str) -> list[str]:
    return _WORD.findall(text)


def _runs(words: list[str], size: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(size)), strict=False)


def _is_variable(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)


def _shapes(words: list[str]) -> Iterator[tuple[str, ...]]:
    """The long runs, with a blank for each variable: a quick first look before `_blind`."""
    blanks = dict.fromkeys(filter(_is_variable, set(words)), "")
    return _runs(list(map(blanks.get, words, words)), _FEWEST_WORDS_IF_RENAMED)


def _blind(run: tuple[str, ...]) -> tuple[object, ...]:
    """Each variable gives way to the place where it first appears."""
    return tuple(run.index(word) if _is_variable(word) else word for word in run)
