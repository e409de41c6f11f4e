"""What the course server must hold. Each part runs alone, and exits 1 if it falls short.

    python benchmarks/server.py idle [WEEK...]    upload to scorecard, with nothing else going on
    python benchmarks/server.py pages [STUDENTS]  each page, with a full term stored
    python benchmarks/server.py rush [STUDENTS]   a class hands week 1 in, 1,000 a minute
    python benchmarks/server.py kills [COUNT]     the server or a worker is killed in mid-rush

The students are those of `autograder demo`: most have a mistake, and no two have the same code.
They run in this process, on the same cores as the server. It needs Linux's /proc.
"""

import http.client
import os
import random
import signal
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path

from measuring import children_of, tree_megabytes
from server_rig import Rig, course_on_day

from autograder.gradebook.marks import plain_card
from autograder.marking.tasks import solution_files
from autograder.server import uploads
from autograder.server.releases import release_grades
from autograder.staff.demo_class import made_up_class
from autograder.staff.service import Service

LOOP = b"""

def mse(*arguments, **options):
    while True:
        pass
"""


def opened(site, weeks):
    for week in weeks:
        site.declare_sound(week, site.service.suite(week).outline)
        site.service.stop_workers()


def processor_seconds(pid: int) -> float:
    """Of the process and all below it."""
    with suppress(OSError):
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        own = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        return own + sum(map(processor_seconds, children_of(pid)))
    return 0.0


def await_calm(rig: Rig) -> None:
    """Until its workers are warm, and it has nothing left to grade."""
    used = -1.0
    while abs(used - (used := processor_seconds(rig.process.pid))) > 0.05:
        time.sleep(1)


def percentile(values, share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


def idle(root: Path, *wanted: str) -> bool:
    """Each student has the week's page open first, as they must to hand in."""
    site, tokens = course_on_day(root, 200, 15)
    with closing(site):
        weeks = [site.course.week(name) for name in wanted] or site.course.weeks
        opened(site, weeks)
    holds = True
    print("week                       median   slowest   processor (ms)")
    with Rig(root, tokens) as rig:
        for week in weeks:
            works, times = [files for _, files in made_up_class(week, 15)], []
            rig.call("s0000", f"/weeks/{week.id}")
            await_calm(rig)
            used = processor_seconds(rig.process.pid)
            for who, files in zip(tokens, works, strict=False):
                began = time.perf_counter()
                card = rig.scorecard(who, rig.upload(who, week.id, files)["id"])
                times.append(1000 * (time.perf_counter() - began))
                assert card["score"] is not None, card
            each = 1000 * (processor_seconds(rig.process.pid) - used) / len(times)
            median = statistics.median(times)
            print(f"{week.name:<26}{median:7.0f}{max(times):10.0f}{each:12.0f}", flush=True)
            holds &= median < (150 if week.number == 1 else 500)
    return holds


def pages(root: Path, students: str = "2000") -> bool:
    """Everyone has two attempts in every week, one in ten is late, and all but the last week's
    grades are released. Every stored result is that of one real run of week 1."""
    site, tokens = course_on_day(root, 200, int(students))
    service, rng, keys = site.service, random.Random(1), list(tokens)[:-1]
    first, last = site.course.weeks[0], site.course.weeks[-1]
    with closing(site):
        files = next(made_up_class(first, 1))[1]
        result = service.run(first, service.submit(first, keys[0], files, at=first.release).work)
        outline = service.suite(first).outline
        for week in site.course.weeks:
            site.declare_sound(week, outline)
            workers = None if week is last else Outline(outline)  # the server warms the last week's
            suites = [service.suite(week, practice, workers) for practice in (False, True)]
            with service.writing(durable=False) as book:
                for key in keys:
                    for hours in (-30, 20 if rng.random() < 0.1 else -2):
                        at = week.due + timedelta(hours=hours)
                        made = service.submit(week, key, {"a.py": f"{key} {at}".encode()}, at=at)
                        owner, card = (
                            uploads.owner_of(key, ""),
                            plain_card(made.person, week, result),
                        )
                        uploads.save(
                            book,
                            uploads.StoredUpload(made.upload, week.id, made.work, owner, 1, at),
                        )
                        uploads.record(book, made.upload, suites[1].version, card, False)
                        book.add_result(week.id, suites[1].version, made.work, result)
                    book.add_result(week.id, suites[0].version, made.work, result)
            if week is not last:
                release_grades(service, week, "staff")
    print(f"{students} students; the gradebook has {service.path.stat().st_size >> 20} MB.")
    paths = ["/", f"/weeks/{last.id}", "/weeks/week07", "/weeks/week07?attempt=1"]
    paths += ["/weeks/week07/attempts/1/files", f"/api/weeks/{last.id}", "/staff"]
    holds = True
    with Rig(root, tokens) as rig:
        rig.call("staff", "/staff")  # its first sight after a start sums up the whole class
        await_calm(rig)
        print("page                               median   slowest   processor (ms)")
        for path in paths:
            times, used = [], processor_seconds(rig.process.pid)
            for key in rng.choices(keys, k=40):
                began = time.perf_counter()
                rig.call("staff" if path.startswith("/staff") else key, path)
                times.append(1000 * (time.perf_counter() - began))
            each = 1000 * (processor_seconds(rig.process.pid) - used) / len(times)
            print(f"{path:<34}{statistics.median(times):7.1f}{max(times):10.1f}{each:12.1f}")
            holds &= statistics.median(times) < 50
    return holds


class Outline:
    """In place of a week's workers, where only its exercises are needed."""

    def __init__(self, outline):
        self.outline = lambda: outline


def first_week(root: Path, students: int):
    site, tokens = course_on_day(root, 7, students)
    with closing(site):
        opened(site, site.course.weeks[:1])
    return site.course, site.course.weeks[0], tokens


def rush(root: Path, students: str = "1000") -> bool:
    """At random moments. One in fifty has an endless loop, and is left out of the 95%."""
    _, week, tokens = first_week(root, int(students))
    works = [files for _, files in made_up_class(week, int(students))]
    loopers, rng = set(range(0, len(works), 50)), random.Random(1)
    for number in loopers:
        works[number] = {"week01.py": solution_files(week)["week01.py"] + LOOP + b"#%d" % number}
    moments = sorted(rng.uniform(0, 0.06 * len(works)) for _ in works)
    receipts, cards, looped, peak = [], [], [], 0.0

    def student(number: int, who: str, began: float) -> None:
        upload = rig.upload(who, week.id, works[number])["id"]
        receipts.append(time.perf_counter() - began)
        assert rig.scorecard(who, upload)["score"] is not None
        (looped if number in loopers else cards).append(time.perf_counter() - began)

    with Rig(root, tokens) as rig, ThreadPoolExecutor(400) as threads:
        await_calm(rig)
        used, start, sent = processor_seconds(rig.process.pid), time.perf_counter(), []
        for number, (who, moment) in enumerate(zip(tokens, moments, strict=False)):
            time.sleep(max(0, start + moment - time.perf_counter()))
            sent.append(threads.submit(student, number, who, start + moment))
            if number % 40 == 39:
                peak = max(peak, tree_megabytes(rig.process.pid))
        for one in sent:
            one.result()
        used, peak = (
            processor_seconds(rig.process.pid) - used,
            max(peak, tree_megabytes(rig.process.pid)),
        )
    print(f"{len(works)} students in {moments[-1]:.0f} s, with {used:.0f} s of processor time.")
    print(f"Receipts: median {statistics.median(receipts):.3f} s, slowest {max(receipts):.3f} s.")
    most = percentile(cards, 0.95)
    print(f"Scorecards: median {statistics.median(cards):.3f} s, 95% within {most:.3f} s.")
    print(f"{len(looped)} endless loops: the slowest scorecard took {max(looped):.1f} s.")
    print(f"Memory of the server and its workers: at most {peak:.0f} MB.")
    return max(receipts) < 1 and most < 2 and peak < 1000


def kills(root: Path, count: str = "50") -> bool:
    """Every other kill is of the server. A student with no receipt sends the same files again."""
    course, week, tokens = first_week(root, 5000)
    right, rng, over = solution_files(week)["week01.py"], random.Random(1), threading.Event()
    waiting, receipts, retries = iter(list(tokens)[:-1]), {}, []

    def students() -> None:
        while not over.wait(0.4) and (who := next(waiting, None)):
            while who not in receipts:
                try:
                    receipts[who] = rig.upload(
                        who, week.id, {"week01.py": right + f"# {who}".encode()}
                    )
                except (OSError, ValueError, http.client.HTTPException):
                    retries.append(who)
                    time.sleep(0.3)

    with Rig(root, tokens) as rig, ThreadPoolExecutor(6) as threads:
        crowd = [threads.submit(students) for _ in range(6)]
        try:
            for number in range(int(count)):
                time.sleep(rng.uniform(0.2, 2.0))
                if number % 2:
                    rig.kill()
                    rig.__enter__()
                    continue
                while not (workers := children_of(rig.process.pid)):
                    time.sleep(0.1)
                os.kill(rng.choice(workers), signal.SIGKILL)
        finally:
            over.set()
        for one in crowd:
            one.result()
        cards = [rig.scorecard(who, receipt["id"]) for who, receipt in receipts.items()]
    with Service(course) as service, service.reading() as book:
        stored = {who: [one.upload for one in all_] for who, all_ in book.histories(week.id)}
        sound = book.db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    lost = sum(receipt["id"] not in stored.get(who, ()) for who, receipt in receipts.items())
    doubled = sum(len(each) > 1 for each in stored.values())
    wrong = sum(card["score"] != card["max_score"] for card in cards)
    print(f"{count} kills, {len(receipts)} receipts; {len(set(retries))} students sent again.")
    print(f"Lost: {lost}. Doubled: {doubled}. Wrong scores: {wrong}. File is sound: {sound}.")
    return sound and not (lost or doubled or wrong)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (idle, pages, rush, kills)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(prefix="autograder-benchmark-") as scratch:
        sys.exit(0 if parts[sys.argv[1]](Path(scratch), *sys.argv[2:]) else 1)
