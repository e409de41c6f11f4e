"""Grade the one submission in a Gradescope container. `run_autograder` starts this."""

import json
import sys
import time
import traceback
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.child.loader.sources import may_hold_code
from autograder.course import Week
from autograder.errors import GraderError
from autograder.exchange.export.gradescope_results import failure, results
from autograder.exchange.export.gradescope_visibility import Visibility
from autograder.files import write_atomically
from autograder.formats.submit_archive import receipt
from autograder.intake.model import Refused
from autograder.intake.tree import on_disk
from autograder.intake.unpack import unpack
from autograder.marking.data_files import find_data
from autograder.marking.tasks import solution_files
from autograder.records import ExerciseResult, Files, Result
from autograder.workers.pool import Pool

SETTINGS = "week.json"
COURSE = "course"
_SMALL_BYTES = 20 << 20
_SECRETS = ("source", "submission", "submission_metadata.json", "results")


class GradescopeSettings(Struct):
    week: Week
    seed: str
    visibility: Visibility


def run(root: Path) -> int:
    started = time.monotonic()
    try:
        settings = _settings(root)
        result = _grade_submission(root, settings)
        report = results(result, settings.visibility)
        for operation in result.refused:
            print(f"The sandbox refused an attempt to {operation}.")
    except Exception as error:
        fault = str(error) if isinstance(error, GraderError) else traceback.format_exc()
        print(f"GRADER ERROR: {fault}")
        report = failure(fault)
    report["execution_time"] = round(time.monotonic() - started)
    write_atomically(root / "results" / "results.json", json.dumps(report, allow_nan=False))
    return 0 if "score" in report else 1


def try_reference(root: Path) -> int:
    settings = _settings(root)
    files = solution_files(settings.week)
    try:
        result = _grade(root, settings, files)
    except GraderError as error:
        print(f"GRADER ERROR: {error}")
        return 1
    failed = [one for one in result.exercises if not one.is_fine]
    if failed and files:  # an imported week may have no reference
        for one in failed:
            print(f"The reference fails {one.name} in this image. {one.feedback}")
        return 1
    print("The autograder works in this image.")
    return 0


def _settings(root: Path) -> GradescopeSettings:
    settings = msgspec.json.decode(
        (root / "source" / SETTINGS).read_bytes(), type=GradescopeSettings
    )
    settings.week = msgspec.structs.replace(settings.week, root=str(root / "source" / COURSE))
    return settings


def _grade_submission(root: Path, settings: GradescopeSettings) -> Result:
    folder = root / "submission"
    if not folder.is_dir():
        raise GraderError(f"{folder} is missing.")
    try:
        files = unpack(on_disk(str(folder)).children()).files
    except Refused as refusal:
        exercises = _grade(root, settings, {}).exercises
        return Result([_unread(one, str(refusal)) for one in exercises], attention=[str(refusal)])
    return _grade(root, settings, files)


def _grade(root: Path, settings: GradescopeSettings, files: Files) -> Result:
    # Feedback goes out before the deadline, so a case that was shown must be of no further use.
    seed = f"{settings.seed} {receipt(files)}"
    if not settings.week.notebooks:  # memory is short, so large files must have been asked for
        wanted = {file.path for file in find_data(settings.week, files).values() if file}
        for name in files.keys() - wanted:
            small = len(files[name]) <= _SMALL_BYTES
            files[name] = files[name] if small or may_hold_code(name) else b""
    with Pool(settings.week, jobs=1, secrets=[root / name for name in _SECRETS]) as pool:
        result = pool.grade(files, seed)
    faults = [
        f"{one.name}: {one.fault}" for one in result.exercises if one.status == "grader_error"
    ]
    if faults:
        raise GraderError("\n".join(faults))
    return result


def _unread(exercise: ExerciseResult, why: str) -> ExerciseResult:
    return msgspec.structs.replace(exercise, feedback=why, checks=[])


if __name__ == "__main__":
    sys.exit((try_reference if sys.argv[2:] == ["--reference"] else run)(Path(sys.argv[1])))
