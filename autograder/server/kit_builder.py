"""A process of its own that verifies one week, and writes what its students may have."""

import os
import pickle
import sys
from pathlib import Path

import msgspec

from autograder.course import Course, Week
from autograder.errors import GraderError, InputError

HANDOUT, PROBLEM, OUTLINE = "handout.html", "problem.txt", "outline.json"


class KitOrder(msgspec.Struct):
    """The server's settings go with it, since course.yaml may be broken by now."""

    course: Course
    week: str
    out: str
    parent: int = msgspec.field(default_factory=os.getpid)


def main() -> None:
    from autograder.child.confinement.linux import die_with_parent

    order: KitOrder = pickle.load(sys.stdin.buffer)  # from the server, which started us
    die_with_parent(order.parent)
    os.nice(5)
    try:
        _build(order.course, order.course.week(order.week), Path(order.out))
    except (InputError, GraderError) as error:
        Path(order.out, PROBLEM).write_text(str(error), "utf-8")


def _build(course: Course, week: Week, out: Path) -> None:
    import shutil

    from autograder.files import write_files, zipped
    from autograder.kit.contents import files_in
    from autograder.kit.handout import handout_body
    from autograder.kit.release import release
    from autograder.verify.week import verify
    from autograder.workers.pool import Pool

    if not week.notebooks:
        shutil.rmtree(release(course, week, out, True, 1, lambda done, total: None).folder)
    elif problems := verify(course, week, jobs=1).problems:
        raise GraderError("\n".join([f"{week.name} does not pass `verify`.", *problems]))
    else:
        write_files(out, {f"{week.name}.zip": zipped(files_in(week.assignment))})
    if (week.assignment / "README.md").exists():
        write_files(out, {HANDOUT: handout_body(week)})
    with Pool(week, jobs=1) as pool:
        write_files(out, {OUTLINE: msgspec.json.encode(pool.outline())})
