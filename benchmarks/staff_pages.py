"""What each of the staff's pages costs the server, for a large class late in the term.

    python benchmarks/staff_pages.py [--students 2000] [--weeks 10] [--similar]

Thirty invented submissions of week 1 are really graded. Their results are then copied to every
student's two attempts in every week. Times are the CPU time of the request's own thread.
"""

import argparse
import random
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from server_rig import course_on_day

from autograder.gradebook.entries import SuiteVersion
from autograder.gradebook.stamps import now
from autograder.server import requests, uploads
from autograder.server.app import create_app
from autograder.server.releases import release_grades
from autograder.staff.demo_class import made_up_class


def fill(site, students, weeks):
    service, first, rng = site.service, weeks[0], random.Random(0)
    real = []
    for _, files in made_up_class(first, 30):
        work = service.submit(first, students[0], files, at=first.release).work
        real.append((files, service.run(first, work)))
    outline = service.suite(first).outline
    service.stop_workers()
    for week in weeks:
        suite = SuiteVersion(service.version(week), outline)
        site.declare_sound(week, outline)
        with service.writing(durable=False) as book:
            book.use_suite(week.id, suite)
            for student in students:
                for hours in sorted(rng.uniform(-90, 6) for _ in range(2)):
                    files, result = rng.choice(real)
                    files = files | {"notes.txt": f"{student} {hours}".encode()}
                    at = min(now(), week.due + timedelta(hours=hours))
                    made = service.submit(week, student, files, at=at)
                    book.add_result(week.id, suite.version, made.work, result)
                    facts = made.upload, week.id, made.work, student, 1, at, False, suite.version
                    uploads.save(book, uploads.StoredUpload(*facts, uploads.Practice(9, 20)))
                if rng.random() < 0.05:
                    service.decide(week, "staff", lambda d, s=student: d.extend([s], 1, None, ""))
                if week is first and rng.random() < 0.05:
                    asked = week.id, student, "mse", "Please look again.", now(), 0
                    requests.save(book, requests.RegradeRequest(*asked))
        if week is not weeks[-1]:
            release_grades(service, week, "staff")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--students", type=int, default=2000)
    parser.add_argument("--weeks", type=int, default=10)
    parser.add_argument("--similar", action="store_true", help="Also compare all of the code.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        site, tokens = course_on_day(Path(folder), 7 * options.weeks, options.students)
        try:
            weeks = site.course.weeks[: options.weeks]
            fill(site, [key for key in tokens if key != "staff"], weeks)
            measure(site, tokens["staff"], weeks[-1].id, options.similar)
        finally:
            site.close()


def measure(site, token, week_id, similar):
    client, week = create_app(site).test_client(), f"/staff/weeks/{week_id}"
    client.get(f"/join/{token}")
    tabs = ("", "/students", "/students?show=late", "/hints", "/grades", "/lms", "/history")
    paths = [week + tab for tab in (*tabs, "/students/s0007", "/students/s0007/released")]
    paths += [f"/staff{path}" for path in ("", "/students?q=s01", "/students/s0007", "/people")]
    paths += ["/staff/requests", "/staff/requests/1", f"{week}/report/"]
    print(f"{'page':<50}{'ms':>8}{'behind it, s':>15}")
    for path in paths + ["/staff/weeks/week01/similar"] * similar:
        started = time.process_time() - time.thread_time()
        for _ in range(2):  # the second may start work that waited for the first
            client.get(path)
            while any(getattr(kept, "updating", False) for kept in list(site.cache.values())):
                time.sleep(0.1)
        behind, times = time.process_time() - time.thread_time() - started, []
        for _ in range(5):
            before = time.thread_time()
            assert client.get(path).status_code == 200, path
            times.append(1000 * (time.thread_time() - before))
        print(f"{path:<50}{statistics.median(times):>8.1f}{behind:>15.1f}", flush=True)


if __name__ == "__main__":
    main()
