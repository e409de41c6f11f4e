"""Time every command, on small and large inputs.

    python benchmarks/commands.py [quick] [classes] [weeks] [staff]

With no argument it runs all four parts. Times are wall times with start-up, on every core, from an
empty gradebook. A command that takes under two seconds is given its best of three.
"""

import ast
import json
import shutil
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path

from measuring import REPOSITORY, measure
from side_by_side.classes import make_class

from autograder.course import Week, load_course
from autograder.files import write_files
from autograder.records import Files
from autograder.staff.demo_class import made_up_class
from autograder.workers.pool import Pool

HEAVY = "import pandas as pd\nimport matplotlib.pyplot as plt\n"


def row(label: str, root: Path, command: str, before: Callable[[], object] = lambda: None) -> float:
    runs: list[tuple[float, float]] = []
    while len(runs) < 3 and not (runs and runs[0][0] > 2):
        before()
        runs.append(measure(root, command))
    seconds, megabytes = min(runs)
    memory = f"{megabytes:.0f} MB" if seconds > 1 else ""
    print(f"| {label} | {seconds:.2f} s | {memory} |", flush=True)
    return seconds


def grade(label: str, root: Path, week: Week, students: Iterable[tuple[str, Files]]) -> float:
    shutil.rmtree(root / "class", ignore_errors=True)
    for student, files in students:
        write_files(root / "class" / student, files)
    return row(label, root, f"grade {week.id} class", lambda: forget(root))


def forget(root: Path) -> None:
    for folder in (".autograder", "grades"):
        shutil.rmtree(root / folder, ignore_errors=True)


def scripts(texts: dict[str, str], edit: Callable[[str], str] = str) -> list[tuple[str, Files]]:
    return [(student, {"week01.py": edit(text).encode()}) for student, text in texts.items()]


def as_notebook(text: str) -> bytes:
    image = {"output_type": "display_data", "data": {"image/png": "A" * 50_000}}
    sources = ["%matplotlib inline", *map(ast.unparse, ast.parse(text).body), "print(mse(1, 2))"]
    cells = [{"cell_type": "code", "source": source, "outputs": [image]} for source in sources]
    return json.dumps({"cells": cells}).encode()


def quick(root: Path, weeks: list[Week]) -> None:
    row("`--help`", root, "--help")
    for week in (weeks[0], weeks[9]):
        measure(root, f"release {week.id} --early --out kits")
        with zipfile.ZipFile(root / "kits" / f"{week.name}.zip") as kit:
            kit.extractall(workspace := root / week.id)
        shutil.copy(week.reference, workspace / "assignments" / week.name)
        row(f"`check`, {week.id}", workspace, f"check {week.id}")
    for label, slips in (("right", 0.0), ("wrong", 1.0)):
        one = scripts(make_class(weeks[0], 1, slips))
        grade(f"`grade`, one {label} submission", root, weeks[0], one)


def classes(root: Path, weeks: list[Week]) -> None:
    week = weeks[0]
    right = make_class(week, 300, 0.0)
    grade("300, all right", root, week, scripts(right))
    grade("300 of the demo's students", root, week, made_up_class(week, 300))
    wrong = scripts(make_class(week, 300, 1.0))
    drawn = grade("300, most answers wrong", root, week, wrong)
    suite = week.hidden / "test_week01.py"
    text = suite.read_text()
    suite.write_text(text.replace("@picture(", "# "))
    plain = grade("The same, without pictures", root, week, wrong)
    suite.write_text(text)
    print(f"| Pictures add | {drawn / plain - 1:.0%} | |")
    notebooks = [(name, {"week01.ipynb": as_notebook(text)}) for name, text in right.items()]
    grade("300 notebooks with saved images", root, week, notebooks)
    grade("300 that import pandas and pyplot", root, week, scripts(right, lambda t: HEAVY + t))
    using = scripts(
        right, lambda text: HEAVY + text.replace("return result", "pd.NA; return result")
    )
    grade("300 whose answers use pandas", root, week, using)
    grade("1,000 of the demo's students", root, week, made_up_class(week, 1000))
    row("The same 1,000, unchanged", root, "grade 1 class")


def weeks(root: Path, weeks: list[Week]) -> None:
    for week in weeks:
        right = {week.stub.name: week.reference.read_bytes()}
        with Pool(week, jobs=1) as pool:
            pool.grade(right, "benchmark")
            began = time.perf_counter()
            for _ in range(20):
                pool.grade(right, "benchmark")
        each = (time.perf_counter() - began) / 20
        label = f"{week.name}: {1000 * each:.0f} ms for a right one. 100 of the demo's students"
        grade(label, root, week, made_up_class(week, 100))


def staff(root: Path, weeks: list[Week]) -> None:
    for week in (weeks[0], weeks[9]):
        for command in ("verify {}", "verify {} --mutants", "release {} --early --out kits"):
            row(f"`{command.format(week.id)}`", root, command.format(week.id))
    for tool in ("nbgrader", "otter", "gradescope"):
        out = root / tool
        command = f"export {tool} 1 --out {out}/exported{'.zip' * (tool == 'gradescope')}"
        row(f"`export {tool} 1`", root, command, lambda out=out: shutil.rmtree(out, True))
    spec = find_spec("nbgrader")
    assert spec and spec.origin, "install the nbgrader extra"
    guide = Path(spec.origin).parent / "docs" / "source" / "user_guide"
    (course := root / "imported").mkdir()
    (course / "course.yaml").write_text("title: Imported\nseed: benchmark\n")
    seconds, _ = measure(course, f"import {guide}/source/ps1 --as week01_ps1")
    print(f"| `import` nbgrader's sample assignment | {seconds:.2f} s | |")
    for number in range(100):
        source = guide / "submitted" / ("bitdiddle", "hacker")[number % 2] / "ps1"
        folder = shutil.copytree(source, course / "class" / f"s{number}")
        (folder / "name.txt").write_text(str(number))  # or equal work would be graded once
    row("`grade` 100 submissions to it", course, "grade 1 class", lambda: forget(course))


def main() -> None:
    parts = {part.__name__: part for part in (quick, classes, weeks, staff)}
    if unknown := set(sys.argv[1:]) - parts.keys():
        sys.exit(f"There is no part {min(unknown)!r}. The parts: {', '.join(parts)}.")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for name in ("assignments", "solutions", "tests/hidden", "student_template"):
            shutil.copytree(REPOSITORY / name, root / name)
        shutil.copy(REPOSITORY / "course.yaml", root)
        for name in sys.argv[1:] or parts:
            print(f"\n| {name.title()} | Time | Peak memory |\n| --- | --- | --- |")
            parts[name](root, load_course(root).weeks)


if __name__ == "__main__":
    main()
