"""The student's part of the framework, as a wheel made from the files that are running now."""

import base64
import hashlib
from collections.abc import Collection
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from autograder.files import zipped
from autograder.records import Files

_DISTRIBUTION = "ml-course-autograder"
_PACKAGE = Path(__file__).parents[1]
#: Not `starter`, which holds the warm-up week's solution.
_PARTS = (
    "*.py py.typed authoring/**/*.py child/**/*.py course/*.py marking/**/*.py "
    "notebook_weeks/*.py "
    "plain_pytest/*.py reports/**/*.* sandbox/**/*.py student/*.py wire/**/*.py workspace/*.py "
    "cli/__init__.py cli/app.py cli/staff.py cli/student.py "
    "formats/__init__.py formats/submit_archive.py formats/table*.py formats/opendocument.py "
    "formats/workbooks.py"
)
#: matplotlib is for the experiments.
DEPENDENCIES = ("jinja2", "matplotlib", "msgspec", "numpy", "pytest", "typer")
_ENTRY_POINTS = """\
[console_scripts]
autograder = autograder.cli:main

[pytest11]
autograder = autograder.plain_pytest.plugin
"""


def student_wheel(more_parts: str = "", needs: Collection[str] = DEPENDENCIES) -> tuple[str, bytes]:
    """Its file name and content. The version names the content, so pip installs any change."""
    files: Files = {
        f"autograder/{path.relative_to(_PACKAGE).as_posix()}": path.read_bytes()
        for pattern in f"{_PARTS} {more_parts}".split()
        for path in _PACKAGE.glob(pattern)
        if path.is_file() and path.suffix != ".pyc" and not path.name.startswith(".")
    }
    ours = metadata.distribution(_DISTRIBUTION)
    digest = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:8]
    version = f"{ours.version.partition('+')[0]}+kit{digest}"
    stem = f"{_DISTRIBUTION.replace('-', '_')}-{version}"
    fields = [
        "Metadata-Version: 2.1",
        f"Name: {_DISTRIBUTION}",
        f"Version: {version}",
        f"Requires-Python: {ours.metadata['Requires-Python']}",
        *(f"Requires-Dist: {requirement}" for requirement in requirements(needs)),
    ]
    about = {
        "METADATA": "\n".join(fields) + "\n",
        "WHEEL": "Wheel-Version: 1.0\nGenerator: autograder\nRoot-Is-Purelib: true\n"
        "Tag: py3-none-any\n",
        "entry_points.txt": _ENTRY_POINTS,
    }
    files |= {f"{stem}.dist-info/{name}": text.encode() for name, text in about.items()}
    record = f"{stem}.dist-info/RECORD"
    lines = [f"{name},sha256={_digest(data)},{len(data)}" for name, data in sorted(files.items())]
    files[record] = "\n".join([*lines, f"{record},,", ""]).encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def requirements(names: Collection[str]) -> list[str]:
    """Each name, with the versions that the framework asks for, if it asks."""
    needed = (text for text in metadata.requires(_DISTRIBUTION) or [] if "extra ==" not in text)
    ours = {Requirement(text).name: text for text in needed}
    return [ours.get(name, name) for name in names]


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
