"""The templates that every page is made from. Whatever they print stays text."""

import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined, Template
from jinja2.bccache import Bucket
from markupsafe import Markup

from autograder.files import cache_folder
from autograder.reports import wording
from autograder.text import counted, listed, printable

FOLDER = Path(__file__).with_name("templates")


@cache
def template(name: str) -> Template:
    return environment().get_template(name)


@cache
def environment() -> Environment:
    made = Environment(
        loader=FileSystemLoader(FOLDER),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_CompiledTemplates(folder) if (folder := cache_folder()) else None,
    )
    made.globals = {"asset": _asset, "labels": wording.STATUS_LABELS, "cache": cache}
    made.filters.update(
        points=wording.points,
        measure=wording.measure,
        tests_passed=wording.tests_passed,
        counted=counted,
        listed=listed,
        prose=_prose,
        percent=_percent,
    )
    return made


class _CompiledTemplates(FileSystemBytecodeCache):
    """Compiling them takes longer than grading a small class."""

    def __init__(self, folder: Path) -> None:
        options = zlib.crc32(Path(__file__).read_bytes())  # Jinja notices only a template's edits
        super().__init__(str(folder), f"template-{options:x}-%s")

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # a full disk must not cost the page that says so
            super().dump_bytecode(bucket)


@cache
def _asset(name: str) -> Markup:
    return Markup((FOLDER / name).read_text(encoding="utf-8"))


def _visible(value: object) -> object:
    return printable(value) if type(value) is str and not value.isprintable() else value


def _prose(text: str) -> str:
    """A message, with its `quoted names` set as code."""
    parts = printable(text).split("`")
    if len(parts) == 1 or len(parts) % 2 == 0 or not all(parts[1::2]):
        return text
    code = Markup("<code>%s</code>")
    return Markup().join(code % part if n % 2 else part for n, part in enumerate(parts))


def _percent(part: float | None, whole: float) -> int:
    """A share from 0 to 100, which reaches either end only if it is exactly there."""
    if not part or part < 0 or not whole:
        return 0
    return 100 if part >= whole else min(99, max(1, round(100 * part / whole)))
