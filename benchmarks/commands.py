"""Time every command, on small and large inputs.

    python benchmarks/commands.py [--students 300] [quick] [classes] [loops] [weeks] [staff]

With no argument it runs every part. Times are wall times with start-up, on every core, from an
empty gradebook. A command that takes under two seconds is given its best of three.
"""

import argparse
import ast
import json
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path

from measuring import REPOSITORY, ended_children_seconds, measure
from side_by_side.classes import make_class

from autograder.course import Week, load_course
from autograder.files import write_files
from autograder.marking import variants
from autograder.records import Files
from autograder.staff.demo_class import made_up_class

HEAVY = "import pandas as pd\nimport matplotlib.pyplot as plt\n"


def row(label: str, root: Path, command: str, before: Callable[[], object] = lambda: None) -> float:
    runs: list[tuple[float, float, float]] = []
    while len(runs) < 3 and not (runs and runs[0][0] > 2):
        before()
        used = ended_children_seconds()
        runs.append((*measure(root, command), ended_children_seconds() - used))
    seconds, megabytes, used = min(runs)
    memory = f"{megabytes:.0f} MB" if seconds > 1 else ""
    print(f"| {label} | {seconds:.2f} s | {used:.2f} s | {memory} |", flush=True)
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


def quick(root: Path, weeks: list[Week], size: int) -> None:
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
        file, command = root / "class/s001/week01.py", f"grade {weeks[0].id} class"
        row("The same, edited", root, command, lambda f=file: f.write_text(f.read_text() + "#\n"))


def classes(root: Path, weeks: list[Week], size: int) -> None:
    week = weeks[0]
    right = make_class(week, size, 0.0)
    grade(f"{size}, all right", root, week, scripts(right))
    grade(f"{size} of the demo's students", root, week, made_up_class(week, size))
    wrong = scripts(make_class(week, size, 1.0))
    drawn = grade(f"{size}, most answers wrong", root, week, wrong)
    suite = week.hidden / "test_week01.py"
    text = suite.read_text()
    suite.write_text(text.replace("@picture(", "# "))
    plain = grade("The same, without pictures", root, week, wrong)
    suite.write_text(text)
    print(f"| Pictures add | {drawn / plain - 1:.0%} | | |")
    notebooks = [(name, {"week01.ipynb": as_notebook(text)}) for name, text in right.items()]
    grade(f"{size} notebooks with saved images", root, week, notebooks)
    grade(f"{size} that import pandas and pyplot", root, week, scripts(right, lambda t: HEAVY + t))
    using = scripts(
        right, lambda text: HEAVY + text.replace("return result", "pd.NA; return result")
    )
    grade(f"{size} whose answers use pandas", root, week, using)
    row("The same, unchanged", root, "grade 1 class")


def loops(root: Path, weeks: list[Week], size: int) -> None:
    """Week 3's perceptron, trained until it makes no mistake on classes that no line separates."""
    week = weeks[2]
    [endless] = [one for one in variants.mistakes(week) if one.name == "no_epoch_cap"]
    texts = make_class(week, size // 3, 0.0)
    looping = variants.submission(week, [endless])
    for label, every in (("none loop", size), ("a third loop for ever", 3)):
        chosen = (t if n % every else f"{looping}# {n}" for n, t in enumerate(texts.values(), 1))
        files = ({week.stub.name: text.encode()} for text in chosen)
        grade(f"{len(texts)}, of whom {label}", root, week, zip(texts, files, strict=True))


def weeks(root: Path, weeks: list[Week], size: int) -> None:
    for week in (week for week in weeks if not week.files):
        label = f"{week.name}: {size // 3} of the demo's students"
        grade(label, root, week, made_up_class(week, size // 3))


def staff(root: Path, weeks: list[Week], size: int) -> None:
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
    print(f"| `import` nbgrader's sample assignment | {seconds:.2f} s | | |")
    for number in range(size // 3):
        source = guide / "submitted" / ("bitdiddle", "hacker")[number % 2] / "ps1"
        folder = shutil.copytree(source, course / "class" / f"s{number}")
        (folder / "name.txt").write_text(str(number))  # or equal work would be graded once
    row(f"`grade` {size // 3} of them", course, "grade 1 class", lambda: forget(course))


def main() -> None:
    parts = {part.__name__: part for part in (quick, classes, loops, weeks, staff)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--students", type=int, default=300, help="a third, in all but `classes`")
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        sys.exit(f"There is no part {min(unknown)!r}. The parts: {', '.join(parts)}.")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for name in ("assignments", "solutions", "tests/hidden", "student_template"):
            shutil.copytree(REPOSITORY / name, root / name)
        shutil.copy(REPOSITORY / "course.yaml", root)
        for name in options.parts or parts:
            print(f"\n| {name.title()} | Time | Processor | Memory |\n{'| --- ' * 4}|")
            parts[name](root, load_course(root).weeks, options.students)


if __name__ == "__main__":
    main()
