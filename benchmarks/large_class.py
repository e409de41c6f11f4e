"""Time and peak memory of a TA's commands, for a class and for one ten times its size.

    python benchmarks/large_class.py [SMALL [LARGE]]

Every student's file is different, the sandbox is on, and the gradebook starts empty. Memory is
that of the whole process tree (proportional set size, read from /proc), so this needs Linux.
It exits 1 if a command's time grows more than a tenth faster than the class, or it passes 1 GB.
"""

import os
import random
import sys
import tempfile
from pathlib import Path

from measuring import REPOSITORY, course_of_one_week, measure

sys.path.insert(0, str(REPOSITORY / "tests" / "helpers"))

from lms_downloads import Upload, download, gradebook, make_class
from sample_sources import WEEK, ordinary

NUMBER = int(WEEK[4:6])
COMMANDS = {
    "grade": f"grade {NUMBER} submissions.zip --roster export.csv",
    "grade, unchanged": f"grade {NUMBER} submissions.zip",
    "report": f"gradebook report {NUMBER}",
    "export to Canvas": f"gradebook export {NUMBER} export.csv",
    "export to xlsx": f"gradebook export {NUMBER} --out grades.xlsx",
    "feedback zip": f"gradebook feedback {NUMBER}",
    "term summary": "gradebook term --out term.csv",
    "similar": f"similar {NUMBER}",
}


def make_course(root: Path, size: int) -> None:
    course_of_one_week(root, WEEK, "large")
    rng, students = random.Random(1), make_class(size)
    uploads = [
        Upload(student, {f"{WEEK[:6]}.py": f"# {student.name}\n{ordinary(rng)}".encode()})
        for student in students
    ]
    download("canvas", uploads, root / "submissions.zip", week=NUMBER)
    gradebook("canvas", students, root / "export.csv", week=NUMBER)


def main() -> int:
    small = int(sys.argv[1]) if sys.argv[1:] else 500
    large = int(sys.argv[2]) if sys.argv[2:] else 10 * small
    figures = {}
    for size in (small, large):
        with tempfile.TemporaryDirectory() as folder:
            make_course(Path(folder), size)
            for name, command in COMMANDS.items():
                figures[name, size] = measure(Path(folder), command)
    print(f"{WEEK}, {os.cpu_count()} cores\n")
    print(f"| Command | {small:,} students | {large:,} students | Ratio of times |")
    print("| --- | --- | --- | --- |")
    missed = []
    for name in COMMANDS:
        both = [figures[name, size] for size in (small, large)]
        ratio = both[1][0] / both[0][0]
        cells = " | ".join(f"{seconds:.2f} s, {megabytes:.0f} MB" for seconds, megabytes in both)
        print(f"| {name} | {cells} | {ratio:.1f} |")
        if ratio > 1.1 * large / small or both[1][1] > 1000:
            missed.append(name)
    if missed:
        print(f"\nOver the limit: {', '.join(missed)}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
