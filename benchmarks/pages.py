"""CPU time and memory for the scorecards, the report and `similar`, on generated classes.

python benchmarks/pages.py [STUDENTS...]
"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timezone
from pathlib import Path

from msgspec.structs import replace

from autograder.course import load_course
from autograder.formats.people import Person
from autograder.gradebook.connections import open_gradebook
from autograder.gradebook.entries import Attempt, Run, SuiteVersion
from autograder.records import Result
from autograder.reports.writer import ClassWriter
from autograder.similarity.compare import ComparedWork, compare
from autograder.staff.similar import similar

REPOSITORY = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(REPOSITORY / "tests" / "helpers"))

from sample_cards import COURSE, OUTLINE, WEEK, cohort  # noqa: E402
from sample_sources import STUB, class_with_copies  # noqa: E402


def time_writer(size: int, folder: Path) -> str:
    cards = list(cohort(size))
    start = time.process_time()
    writer = ClassWriter(folder, COURSE, WEEK, OUTLINE, confined=True)
    writer.add(cards[0])
    ready = time.process_time()
    for card in cards[1:]:
        writer.add(card)
    written = time.process_time()
    writer.finish()
    return (
        f"first scorecard {1000 * (ready - start):.0f} ms, "
        f"then {1000 * (written - ready) / (size - 1):.2f} ms each; "
        f"report and table {time.process_time() - written:.2f} s"
    )


def time_browser(page: Path) -> str:
    if not (program := shutil.which("chromium")):
        return "no Chromium"
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=program).new_page()
        start = time.perf_counter()
        tab.goto(page.as_uri())
        loaded = time.perf_counter()
        tab.dispatch_event("#students thead th:nth-child(2)", "click")
        tab.evaluate("document.body.offsetHeight")
        return f"opens in {loaded - start:.2f} s, sorts in {time.perf_counter() - loaded:.2f} s"


def time_similar(size: int, folder: Path) -> str:
    course = replace(load_course(REPOSITORY), root=folder)
    week = course.week("4")
    sources, _, _ = class_with_copies(size)
    with open_gradebook(course, create=True) as book:
        attempts = [
            Attempt(Person(student), book.keep({"week04.py": source.encode()}), "class", student)
            for student, source in sources.items()
        ]
        book.add_run(week.id, Run("class", "staff", datetime.now(timezone.utc)), attempts)
        book.use_suite(week.id, SuiteVersion("1", {}))
        for attempt in attempts:
            book.add_result(week.id, "1", attempt.work, Result([], file="week04.py"))
    start = time.process_time()
    similar(course, week, folder / "similar.html")
    return f"{time.process_time() - start:.2f} s"


def count_detections(size: int, classes: int = 20) -> str:
    near_top = on_page = rings = 0
    for seed in range(100, 100 + classes):
        sources, pair, ring = class_with_copies(size, seed)
        found = compare(
            [ComparedWork(name, text.__str__) for name, text in sources.items()], [STUB]
        )
        # The ring's own ten pairs belong at the top too.
        others = [list(m.authors) for m in found.matches if not set(m.authors) <= set(ring)]
        near_top += pair in others[:3]
        on_page += pair in others
        rings += any(set(ring) <= set(named) for named in found.rings)
    return (
        f"{classes} classes of {size}: the copy was in the top three in {near_top} and listed in "
        f"{on_page}; the ring was named in {rings}"
    )


def measure(size: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print(f"{size} students")
        print("  writer: ", time_writer(size, folder))
        print("  report: ", time_browser(folder / "report.html"))
        print("  similar:", time_similar(size, folder))
    print(f"  peak:    {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    sizes = sys.argv[1:] or ["500", "5000", "10000"]
    if len(sizes) == 1:
        measure(int(sizes[0]))
    else:
        for size in sizes:  # each in its own process, for its own start-up time and peak
            subprocess.run([sys.executable, __file__, size], check=True)
        for students in (30, 100, 500):
            print(count_detections(students))
