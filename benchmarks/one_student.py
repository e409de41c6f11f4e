"""What one student's scorecard, upload and decision cost in a large class with a full term.

    python benchmarks/one_student.py [STUDENTS]

Every student has work and a result in every week. One in ten is late, and one in fifty has an
extension. The result is that of one real run. It exits 1 if a scorecard's median passes 20 ms.
"""

import random
import statistics
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from measuring import REPOSITORY

from autograder.course import load_course
from autograder.formats.people import Person, Roster
from autograder.gradebook.entries import Attempt, Run
from autograder.gradebook.stamps import now
from autograder.marking.tasks import solution_files
from autograder.staff.service import Service


def fill(service: Service, people: list[Person]) -> None:
    first, rng = service.course.weeks[0], random.Random(1)
    service.enrol(Roster(people))
    result = service.run(first, service.submit(first, people[0].id, solution_files(first)).work)
    suite = service.suite(first)
    for week in service.course.weeks:
        assert week.due
        with service.writing(durable=False) as book:
            book.use_suite(week.id, suite)
            attempts = []
            for person in people:
                work = book.keep({"work.py": f"# {person.id}, {week.id}".encode()})
                at = week.due + timedelta(days=1 if rng.random() < 0.1 else -1)
                attempts.append(Attempt(person, work, "a download", submitted_at=at))
                book.add_result(week.id, suite.version, work, result)
            book.add_run(week.id, Run("a download", "staff", now()), attempts)
        some = [person.id for person in rng.sample(people, len(people) // 50)]
        service.decide(week, "staff", lambda desk, some=some: desk.extend(some, 1, None, ""))


def main() -> int:
    size = int(sys.argv[1]) if sys.argv[1:] else 10_000
    people = [Person(f"s{n}", f"Student {n}", {"email": f"s{n}@x.edu"}) for n in range(size)]
    course = load_course(REPOSITORY)
    week = course.weeks[0]
    with (
        tempfile.TemporaryDirectory() as folder,
        Service(course, jobs=1, gradebook=Path(folder, "gradebook.sqlite")) as service,
    ):
        fill(service, people)
        calls = {
            "scorecard": lambda key: service.scorecard(week, key).card,
            "decision": lambda key: service.decide(week, "staff", lambda d: d.excuse([key], "")),
            "upload": lambda key: service.submit(week, key, {"week01.py": key.encode() * 500}),
        }
        print(f"{size:,} students, {len(course.weeks)} weeks, 200 of each\n")
        print("| Call | Median | Slowest |\n| --- | --- | --- |")
        medians = {}
        for name, call in calls.items():
            times = []
            for person in random.Random(2).choices(people, k=200):
                began = time.perf_counter()
                assert call(person.id)
                times.append(1000 * (time.perf_counter() - began))
            medians[name] = statistics.median(times)
            print(f"| {name} | {medians[name]:.1f} ms | {max(times):.1f} ms |")
    return medians["scorecard"] > 20


if __name__ == "__main__":
    sys.exit(main())
