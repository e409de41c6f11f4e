"""A week as a Gradescope autograder: the engine as a wheel, the week's files and two scripts."""

import io
import json
import zipfile
from pathlib import Path

import msgspec

from autograder.course import Week
from autograder.exchange.export.gradescope_results import failure
from autograder.exchange.export.gradescope_run import COURSE, SETTINGS, GradescopeSettings
from autograder.exchange.export.gradescope_visibility import Visibility
from autograder.exchange.export.material import packages_for_grading, placed
from autograder.files import zipped
from autograder.kit.contents import files_in
from autograder.kit.wheel import student_wheel

_PARTS = (
    "exchange/__init__.py exchange/export/__init__.py exchange/export/gradescope_*.py "
    "formats/*.py intake/**/*.py workers/*.py"
)
_NEEDS = ("msgspec", "numpy", "packaging", "pyseccomp", "pytest")
_SCRIPTS = ("setup.sh", "run_autograder")


def autograder_zip(week: Week, seed: str, visibility: Visibility) -> bytes:
    name, wheel = student_wheel(_PARTS, sorted({*_NEEDS, *packages_for_grading(week)}))
    settings = GradescopeSettings(msgspec.structs.replace(week, root=""), seed, visibility)
    files = {
        name: wheel,
        SETTINGS: msgspec.json.format(msgspec.json.encode(settings)),
        "unfinished.json": json.dumps(failure("The grader stopped before it finished.")).encode(),
    }
    for folder in week.folders:
        files |= {
            f"{COURSE}/{n}": data for n, data in placed(week, folder, files_in(folder)).items()
        }
    buffer = io.BytesIO(zipped(files))
    with zipfile.ZipFile(buffer, "a") as archive:
        for script in _SCRIPTS:
            member = zipfile.ZipInfo(script)
            member.create_system, member.external_attr = 3, 0o100755 << 16
            # As text, so that a checkout on Windows leaves no carriage returns in it.
            archive.writestr(member, Path(__file__).with_name(script).read_text("utf-8"))
    return buffer.getvalue()
