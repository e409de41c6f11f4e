"""How long a marker waits for the next answer: from Enter to its being drawn, in Chromium.

    python benchmarks/marking.py [--students 1000] [--answers 100]

The class hands in week 7, each with a different answer that has Markdown, formulas or code. Half
is marked already. The server is a process of its own, and replies once a mark is on its disk.
"""

import argparse
import random
import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright
from server_rig import Rig, course_on_day

from autograder.gradebook.marking_log import log
from autograder.gradebook.policy.rubrics import RubricEdit, RubricItem
from autograder.gradebook.stamps import now
from autograder.marking.tasks import solution_files
from autograder.marking.written import written_result
from autograder.records import Result
from autograder.staff.demo_answers import made_up_answer
from autograder.staff.marking import Judgement, MarkingRoom

# The second callback runs once the frame that holds the new answer has been painted.
STOPWATCH = """() => {
  window.waits = [];
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  const drawn = () => waits.push(performance.now() - pressed);
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(drawn)))
    .observe(document.querySelector("main"), { childList: true });
}"""


def prepare(site, students: list[str]) -> str:
    """Only one submission is run. The rest differ from it only in their written answer."""
    service, week, rng = site.service, site.course.week("7"), random.Random(0)
    [question], files = week.written, solution_files(week)
    suite = service.suite(week)
    first = service.run(week, service.submit(week, students[0], files).work)
    room = MarkingRoom(service)
    with service.writing(durable=False) as book:
        for student in students:
            text = f"{made_up_answer(rng)}\n\nThat was with seed {rng.random()}."
            own = {
                name: data + f"\n{question.name} = {text!r}\n".encode()
                for name, data in files.items()
            }
            exercises = [*first.exercises[:-1], written_result(question, text, None, own)]
            work = service.submit(week, student, own).work
            book.add_result(week.id, suite.version, work, Result(exercises, first.file))
        for number in range(1, 6):
            item = RubricItem(number, f"Makes point {number}", 0.5)
            log(book, week.id, question.name, RubricEdit("staff", now(), item))
        for number, pile in enumerate(room.piles(book, week, question.name).all[::2]):
            given = Judgement([1], comment=f"Comment {number % 20}")
            room.save(week, question.name, "another", pile.answer.key, pile.version, given)
    return f"/staff/weeks/{week.id}/marking/{question.name}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--answers", type=int, default=100)
    options = parser.parse_args()
    count = min(options.answers, options.students // 2 - 1)
    with tempfile.TemporaryDirectory() as scratch:
        site, tokens = course_on_day(Path(scratch), 45, options.students)
        path = prepare(site, [key for key in tokens if key != "staff"])
        site.close()
        with Rig(Path(scratch), tokens) as rig, sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"http://127.0.0.1:{rig.port}/join/{tokens['staff']}")
            page.goto(f"http://127.0.0.1:{rig.port}{path}")
            page.evaluate(STOPWATCH)
            for done in range(count):
                page.keyboard.press(str(done % 5 + 1))
                page.keyboard.press("Enter")
                page.wait_for_function("done => waits.length > done", arg=done)
            waits = sorted(page.evaluate("waits"))
            marked = int(page.inner_text(".progress b"))
    assert marked == (options.students + 1) // 2 + count, marked
    print(
        f"{count} answers, two keys each, in a class of {options.students}. The next is drawn in:"
    )
    figures = statistics.median(waits), waits[int(0.95 * (count - 1))], waits[-1]
    print("median {:.0f} ms, 95th percentile {:.0f} ms, slowest {:.0f} ms".format(*figures))


if __name__ == "__main__":
    main()
