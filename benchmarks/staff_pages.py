"""What each of the staff's pages costs the server, for a large class late in the term.

    python benchmarks/staff_pages.py [--students 2000] [--weeks 10] [--similar]

Thirty invented submissions of week 1 are really graded. Their results are then copied to every
student's two attempts in every week. Each later week also has a written question, with a different
answer from everyone, and nine in ten are marked. Every week is a contest, and is linked to an LMS
that is never called. Times are the CPU time of the request's own thread, as the median of five.
"""

import argparse
import random
import re
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import yaml
from msgspec import json
from msgspec.structs import replace
from server_rig import course_on_day

from autograder.gradebook.entries import SuiteVersion
from autograder.gradebook.marking_log import log
from autograder.gradebook.policy.decisions import Decision, answer_digest
from autograder.gradebook.policy.rubrics import RubricEdit, RubricItem
from autograder.gradebook.stamps import now
from autograder.records import ExerciseResult, Metric
from autograder.server import requests, uploads
from autograder.server.app import create_app
from autograder.server.areas.marking import read_ahead
from autograder.server.lti.hookup import Hookup, LtiCourse, LtiPlatform, save_hookup
from autograder.server.lti.members import LtiMember, save_member
from autograder.server.lti.scores import ScoreDelivery
from autograder.server.releases import release_grades
from autograder.staff.demo_answers import made_up_answer
from autograder.staff.demo_class import made_up_class

WHY = {"name": "why", "points": 4}


def add_questions(site):
    path = site.course.root / "course.yaml"
    settings = yaml.safe_load(path.read_text())
    for week in settings["weeks"][1:]:
        week["written"] = [WHY]
    path.write_text(yaml.safe_dump(settings))
    site.reload()


def completed(result, week, rng):
    """With a measure for the board, and any written answer."""
    metric = Metric("error", rng.random(), 1, 0)
    exercises = [replace(result.exercises[0], metrics=[metric]), *result.exercises[1:]]
    if week.written:
        text, note = f"{made_up_answer(rng)}\n\nSeed {rng.random()}.", "A person will mark this."
        exercises.append(ExerciseResult("why", "needs_marking", None, 4, note, answer=text))
    return replace(result, exercises=exercises), uploads.Practice(9, 20, [metric])


def mark_most(book, week, answers, rng):
    for number in range(1, 6):
        log(book, week.id, "why", RubricEdit("staff", now(), RubricItem(number, f"{number}", 0.5)))
    for student, text in rng.sample(sorted(answers.items()), len(answers) * 9 // 10):
        facts = {"ticks": (rng.randint(1, 5),), "by_rubric": True, "answer": answer_digest(text)}
        said = f"Comment {rng.randrange(40)}"
        book.add_decisions([Decision("mark", week.id, student, "Al", now(), said, "why", **facts)])


def link_to_an_lms(site, students, weeks):
    sent = json.encode(ScoreDelivery((9, 20), (9, 20))).decode()
    with site.service.writing(durable=False) as book:
        platform, columns = LtiPlatform(*[""] * 6), {week.id: week.id for week in weeks}
        save_hookup(book, Hookup(platform, LtiCourse("1", "1", "ML"), columns=columns))
        for key in students:
            save_member(book, LtiMember(key, "student", key=key))
            rows = ((key, column, sent) for column in columns)
            book.db.executemany("INSERT INTO lti_scores VALUES (?, ?, ?)", rows)


def fill(site, students, weeks):
    service, first, rng = site.service, weeks[0], random.Random(0)
    real = []
    for _, files in made_up_class(first, 30):
        work = service.submit(first, students[0], files, at=first.release).work
        real.append((files, service.run(first, work)))
    outline = service.suite(first).outline
    service.stop_workers()
    for week in weeks:
        suite = SuiteVersion(service.version(week), outline | dict.fromkeys(week.written_names, 4))
        site.declare_sound(week, suite.outline)
        answers = {}
        with service.writing(durable=False) as book:
            book.use_suite(week.id, suite)
            for student in students:
                for hours in sorted(rng.uniform(-90, 6) for _ in range(2)):
                    files, result = rng.choice(real)
                    result, practice = completed(result, week, rng)
                    answers[student] = result.exercises[-1].answer
                    files = files | {"notes.txt": f"{student} {hours}".encode()}
                    at = min(now(), week.due + timedelta(hours=hours))
                    made = service.submit(week, student, files, at=at)
                    book.add_result(week.id, suite.version, made.work, result)
                    facts = made.upload, week.id, made.work, student, 1, at, False, suite.version
                    uploads.save(book, uploads.StoredUpload(*facts, practice))
                if rng.random() < 0.05:
                    service.decide(week, "staff", lambda d, s=student: d.extend([s], 1, None, ""))
                if week is first and rng.random() < 0.05:
                    asked = week.id, student, "mse", "Please look again.", now(), 0
                    requests.save(book, requests.RegradeRequest(*asked))
            if week.written:
                mark_most(book, week, answers, rng)
        if week is not weeks[-1]:
            release_grades(service, week, "staff")
    link_to_an_lms(site, students, weeks)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--students", type=int, default=2000)
    parser.add_argument("--weeks", type=int, default=10)
    parser.add_argument("--similar", action="store_true", help="Also compare all of the code.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        site, tokens = course_on_day(Path(folder), 7 * options.weeks, options.students)
        try:
            add_questions(site)
            weeks = site.course.weeks[: options.weeks]
            fill(site, [key for key in tokens if key != "staff"], weeks)
            read_ahead(site)
            measure(site, tokens, weeks[-1].id, options.similar)
        finally:
            site.close()


def measure(site, tokens, week_id, similar):
    app, week = create_app(site), f"/staff/weeks/{week_id}"
    staff, student = app.test_client(), app.test_client()
    staff.get(f"/join/{tokens['staff']}")
    student.get(f"/join/{tokens['s0007']}")
    why = f"{week}/marking/why"
    tabs = ("", "/students", "/students?show=late", "/hints", "/grades", "/lms", "/history")
    paths = [week + tab for tab in (*tabs, "/students/s0007", "/students/s0007/released")]
    paths += [f"/staff{path}" for path in ("", "/students?q=s01", "/students/s0007", "/people")]
    paths += ["/staff/requests", "/staff/requests/1", f"{week}/report/", "/staff/lti"]
    paths += ["/staff/marking", why, f"{why}/answers", f"{why}/rubric"]
    paths += ["/", "/weeks/week01", "/weeks/week01/board", f"/weeks/{week_id}/board"]
    print(f"{'page':<50}{'ms':>8}{'behind it, s':>15}")
    for path in paths + ["/staff/weeks/week01/similar"] * similar:
        client = staff if path.startswith("/staff") else student
        started = time.process_time() - time.thread_time()
        for _ in range(2):  # the second may start work that waited for the first
            client.get(path)
            while any(getattr(kept, "updating", False) for kept in list(site.cache.values())):
                time.sleep(0.1)
        behind = time.process_time() - time.thread_time() - started
        times = [timed(client.get, path)[0] for _ in range(5)]
        print(f"{path:<50}{statistics.median(times):>8.1f}{behind:>15.1f}", flush=True)
    page, times = staff.get(why).text, []
    for _ in range(5):
        form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page))
        taken, page = timed(staff.post, why, data=form | {"tick": 1})
        assert "Saved:" in page
        times.append(taken)
    print(f"{'saving a mark, with the next answer':<50}{statistics.median(times):>8.1f}")


def timed(ask, path, **options):
    before = time.thread_time()
    reply = ask(path, **options)
    assert reply.status_code == 200, path
    return 1000 * (time.thread_time() - before), reply.text


if __name__ == "__main__":
    main()
