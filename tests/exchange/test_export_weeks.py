"""The course's own weeks in the real nbgrader and Otter. EXPORT_WEEKS=all takes every week."""

import io
import os
import zipfile
from types import SimpleNamespace

import pytest
from other_graders import Nbgrader, Otter, own_home  # noqa: F401
from support import REPOSITORY

from autograder.course import load_course
from autograder.exchange.export.export_week import export_seed
from autograder.exchange.export.live_marking import mark
from autograder.exchange.export.packs import PUBLIC_PACK, Pack
from autograder.kit.leaks import leaks
from autograder.marking import variants
from autograder.marking.recorder import record
from autograder.marking.tasks import Task
from autograder.sandbox.availability import can_confine_freely
from autograder.workers.pool import Pool

COURSE = load_course(REPOSITORY)
SAMPLE = [(Nbgrader, "week07"), (Otter, "week12")]  # a written question; a class
EVERY = [(tool, week.id) for week in COURSE.weeks for tool in (Nbgrader, Otter)]
EVERY.remove((Otter, "week15"))  # Otter cannot give part of a test's points
CASES = EVERY if os.environ.get("EXPORT_WEEKS") == "all" else SAMPLE


@pytest.fixture(scope="module", params=CASES, ids=lambda case: f"{case[0].name}-{case[1]}")
def tool(request, tmp_path_factory):
    kind, week = request.param
    pytest.importorskip(kind.name)
    tool = kind(COURSE, COURSE.week(week), tmp_path_factory.mktemp(week))
    tool.release()
    return tool


@pytest.fixture(scope="module")
def ours(tool):
    """What our own engine gives each known mistake, on the export's data."""
    week, seed = tool.week, export_seed(COURSE, tool.week, tool.name)
    # Last first: they share one kernel, where a failure brings "fix that first" to later ones.
    mistakes = variants.mistakes(week)[::-1]
    answers = [(one.exercise, variants.submission(week, [one])) for one in mistakes]
    tasks = [
        Task({week.stub.name: source.encode()}, seed, [exercise], explain=False)
        for exercise, source in answers
    ]
    with Pool(week, 1, can_confine_freely()) as pool:
        outcomes = dict(pool.run(enumerate(tasks)))
        points = {n: worth for n, worth in pool.outline().items() if n not in week.written_names}
    scores = [outcomes[n].result.exercises[0].score for n in range(len(tasks))]
    return SimpleNamespace(mistakes=mistakes, answers=answers, scores=scores, points=points)


def test_the_reference_gets_full_marks_and_the_stubs_none(tool, ours):
    notebooks = {"stubs": (tool.released / tool.notebook).read_text("utf-8")}
    written = {}
    if tool.name == "nbgrader":  # `otter assign` has graded the reference already
        notebooks["solved"] = tool.solved().replace("YOUR ANSWER HERE", "It overfits.")
        written = dict.fromkeys(tool.week.written_names)
    scores = tool.grade(notebooks)
    assert scores.pop("stubs") == dict.fromkeys(ours.points | written, 0)
    assert all(solved == ours.points | written for solved in scores.values())


def test_the_tools_other_commands_accept_it(tool):
    if tool.name == "otter":
        assert "All tests passed!" in tool.check(tool.solved())
        return
    assert "Success!" in tool.command("validate", tool.source / tool.notebook)
    if not (tool.out / "autograded").exists():
        tool.grade({"stubs": (tool.released / tool.notebook).read_text("utf-8")})
    tool.command("generate_feedback", tool.week.name, "--student", "stubs")
    [page] = (tool.out / "feedback" / "stubs").rglob("*.html")
    assert "This is not written yet" in page.read_text("utf-8")


def test_each_known_answer_gets_the_points_that_it_gets_here(tool, ours):
    right = variants.alternatives(tool.week)
    answers = [(one.exercise, variants.submission(tool.week, [one])) for one in right]
    marked = tool.mark(answers + ours.answers)
    for one, (there, said) in zip(right, marked, strict=False):
        assert there == pytest.approx(ours.points[one.exercise]), f"{one.name}: {said}"
    marked = marked[len(right) :]
    for mistake, score, (there, said) in zip(ours.mistakes, ours.scores, marked, strict=True):
        assert there == pytest.approx(score, abs=1e-5), f"{mistake.name}: {said}"
        assert there < ours.points[mistake.exercise], mistake.name
        assert "GRADER ERROR" not in said, said
    hinted = [one.hint in said for one, (_, said) in zip(ours.mistakes, marked, strict=True)]
    assert sum(hinted) > len(hinted) / 2


def test_the_release_holds_no_secret(tool):
    files = {
        path.relative_to(tool.released).as_posix(): path.read_bytes()
        for path in tool.released.rglob("*")
        if path.is_file()
    }
    checker = zipfile.ZipFile(io.BytesIO(files.pop("checker.pyz")))
    besides_framework = {name for name in checker.namelist() if not name.startswith("autograder/")}
    assert besides_framework == {"__main__.py", PUBLIC_PACK}
    pack = Pack.from_bytes(checker.read(PUBLIC_PACK))
    assert (pack.seed, list(pack.files)) == ("public", [pack.tests])
    assert not leaks(COURSE, tool.week, files | pack.files)
    [hidden] = [*tool.out.glob("hidden_tests.bin"), *tool.out.glob("hidden_tests/*")]
    assert Pack.from_bytes(hidden.read_bytes()).seed != "public"
    assert not any("hidden" in name or hidden.read_bytes() in files[name] for name in files)
    for name, content in files.items():
        if name.endswith((".ipynb", ".py")):
            assert not any(word in content for word in (b"use_hidden(", b"checker.hidden"))


def test_an_answer_may_borrow_more_functions_than_the_reference_did():
    week = COURSE.week("5")
    [right] = [v for v in variants.alternatives(week) if v.name == "fits_every_candidate_first"]
    files = {f"suite/{path.name}": path.read_bytes() for path in week.hidden.glob("*.py")}
    pack, names = Pack(week, "seed", "suite", files, record(week, week.hidden, "seed")), {}
    exec(variants.submission(week, [right]), names)
    result = mark(pack, right.exercise, names, [])
    assert result.status == "passed", result.feedback
