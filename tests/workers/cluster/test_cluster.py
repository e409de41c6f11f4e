"""`grade --scheduler`. A cluster is slow to start, so each test follows several events."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from submissions import MSE, read_cards, scores, script, with_mse, write_class
from support import REPOSITORY, autograder

clusters = pytest.importorskip("clusters", exc_type=ModuleNotFoundError)
wait_for = clusters.wait_for


def shipped(local):
    """The copies of the week in a worker's local directory."""
    return list(local.glob("*/*/autograder-*"))


def results(course):
    with closing(sqlite3.connect(course / ".autograder" / "gradebook.sqlite")) as book:
        return book.execute("SELECT count(*) FROM results").fetchone()[0]


def slow_class(folder, size):
    pause = "import time\nif not PAUSED:\n    PAUSED.append(time.sleep(0.15))  # {}"
    students = {f"s{n:02}": with_mse(pause.format(n), before="PAUSED = []") for n in range(size)}
    return write_class(folder, students)


def move_a_case_to_a_helper(course):
    """The suite imports a module beside it, which reads a file in a folder beside that."""
    hidden = course / "tests/hidden/week01_basics"
    (hidden / "data").mkdir()
    (hidden / "data/row.csv").write_text("4\n")
    (hidden / "cases.py").write_text(
        "from pathlib import Path\nimport numpy as np\n\ndef one_row():\n"
        "    return np.loadtxt(Path(__file__).parent / 'data/row.csv', ndmin=1)\n"
    )
    suite = hidden / "test_week01.py"
    first, second = suite.read_text().split("np.array([4])")
    suite.write_text(f"import cases\n{first}cases.one_row(){second}")


def test_workers_come_and_go_and_the_scorecards_equal_a_local_run(cluster, course, tmp_path):
    move_a_case_to_a_helper(course)
    source = slow_class(tmp_path / "class", 12)
    wrong = {"sum": script(MSE.replace("mean", "sum")), "broken": script("def mse(:\n")}
    write_class(source, wrong | {"curious": with_mse(f"open({str(cluster.key)!r}).close()")})
    local = shutil.copytree(course, tmp_path / "local")
    autograder("grade", 1, source, cwd=local)

    with cluster.grading(course, source) as command:
        assert "Waiting up to 300 seconds for a worker" in command.stdout.readline()
        for name in ("solutions", "tests"):  # as on a cluster with no shared disk
            shutil.rmtree(course / name)
        first = cluster.add_worker(tmp_path / "first")
        wait_for(lambda: results(course))
        [copy] = shipped(tmp_path / "first")
        assert copy.stat().st_mode & 0o777 == 0o700
        first.kill()
        assert results(course) < 15
        cluster.add_worker(tmp_path / "first", threads=2)
        printed = command.communicate(timeout=120)[0]
    assert command.returncode == 0, printed

    ours, theirs = (root / "grades" / "week01" for root in (course, local))
    cards = read_cards(ours)
    assert cards == read_cards(theirs)
    assert (ours / "scores.csv").read_text() == (theirs / "scores.csv").read_text()
    assert results(course) == len(cards) == 15
    assert scores(cards["s00"]) == [3, 3, 4]
    assert scores(cards["sum"]) == [1, 3, 4]
    assert scores(cards["curious"]) == [0, 3, 4]
    # The killed worker's copy goes too.
    wait_for(lambda: not shipped(tmp_path / "first"))


def test_unfit_workers_are_refused_and_given_no_work(cluster, course, tmp_path):
    # Student code may read the course's libraries, so nothing that is kept inside one is secret.
    library = tmp_path / "site" / "labkit"
    library.mkdir(parents=True)
    (library / "__init__.py").touch()
    with (course / "course.yaml").open("a") as settings:
        settings.write("    libraries: [labkit]\n")
    cluster.env["PYTHONPATH"] = f"{library.parent}:{REPOSITORY}"
    exposed_key = shutil.copy(cluster.key, library)
    cluster.add_worker(
        library / "dask", env=clusters.tls_environment(cluster.certificate, exposed_key)
    )
    shutil.copytree(REPOSITORY / "autograder", tmp_path / "edited" / "autograder")
    for variant, name, text in [
        ("edited", "autograder/patch.py", ""),
        ("absent", "autograder/__init__.py", ""),
        ("older", "pytest-1.0.dist-info/METADATA", "Name: pytest\nVersion: 1.0\n"),
    ]:
        (tmp_path / variant / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / variant / name).write_text(text)
        cluster.add_worker(
            tmp_path / "unfit", env={"PYTHONPATH": f"{tmp_path / variant}:{REPOSITORY}"}
        )
    cluster.wait_for_workers(4)
    source = write_class(tmp_path / "class", {"ada": script()})
    command = "grade", 1, source, "--scheduler", cluster.address

    printed = autograder(*command, cwd=course, env=cluster.env, expect=1)
    assert "None of the cluster's workers can be used" in printed
    assert "another version of autograder" in printed
    assert "cannot import autograder" in printed
    assert f"pytest 1.0 (here: {pytest.__version__})" in printed
    for secret in (exposed_key, library / "dask", course / "solutions"):
        assert f"read {secret}" in printed
    assert results(course) == 0
    wait_for(lambda: not shipped(library / "dask"), seconds=10)

    cluster.add_worker(tmp_path / "fit")
    cluster.wait_for_workers(5)
    printed = autograder(*command, cwd=course, env=cluster.env)
    assert "Not using tls://127.0.0.1" in printed
    assert scores(read_cards(course / "grades" / "week01")["ada"]) == [3, 3, 4]
    assert "np.mean" not in (tmp_path / "worker.log").read_text()


def test_a_lost_client_or_scheduler_leaves_no_week_and_keeps_results(cluster, course, tmp_path):
    source = slow_class(tmp_path / "class", 20)
    impatient = cluster.env | {"DASK_AUTOGRADER__WORKER_TIMEOUT": "0s"}
    command = "grade", 1, source, "--scheduler", cluster.address
    assert "no usable worker" in autograder(*command, cwd=course, env=impatient, expect=1)

    cluster.add_worker(tmp_path / "worker")
    in_the_clear = *command[:-1], cluster.address.removeprefix("tls://")
    brief = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}
    assert "needs tls://" in autograder(*in_the_clear, cwd=course, env=brief, expect=1)

    with cluster.grading(course, source):
        wait_for(lambda: results(course))
        assert shipped(tmp_path / "worker")
    wait_for(lambda: not shipped(tmp_path / "worker"))

    before = results(course)
    with cluster.grading(course, source) as running:
        wait_for(lambda: results(course) > before)
        cluster.client.close()
        cluster.scheduler.kill()
        printed = running.communicate(timeout=120)[0]
    assert running.returncode == 1
    assert printed.startswith("error: The scheduler has stopped answering"), printed
    assert before < results(course) < 20
    wait_for(lambda: not shipped(tmp_path / "worker"))
