"""Ordinary uses of files, streams and threads work, and `check` foretells what is refused."""

import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from submissions import grade_class, scores, with_mse, write_class

from autograder.sandbox.scratch import Scratch

IMPORTS = """
import glob, io, logging, os, pathlib, pickle, shutil, socket, subprocess, sys, tempfile
first = [True]
"""
OWN = {"mine.csv": "1,2\n", "data/more.txt": "more"}
HABITS = {
    "folders": """
        os.makedirs("results/deep", exist_ok=True)
        np.savetxt("results/deep/w.txt", y_true)
        pathlib.Path("results/deep").mkdir(parents=True, exist_ok=True)
        assert glob.glob("results/*/*") == ["results/deep/w.txt"]
        shutil.copytree("results", "copy")
        os.replace("copy/deep/w.txt", "results/deep/w.txt")
        shutil.move("results", "moved")
        assert len(np.loadtxt("moved/deep/w.txt", ndmin=1)) == len(y_true)
        shutil.rmtree("moved"); shutil.rmtree("copy")
        assert not os.path.exists("moved")
    """,
    "temporary files": """
        with tempfile.TemporaryFile() as kept:
            kept.write(b"kept"); kept.flush()
            for _ in range(40):
                with tempfile.TemporaryDirectory() as folder:
                    with tempfile.NamedTemporaryFile(dir=folder) as file:
                        assert file.read() == b""
                        file.write(b"other"); file.flush(); os.fsync(file.fileno())
            kept.seek(0)
            assert kept.read() == b"kept"
    """,
    "only if new": """
        open("new", "x").close()
        for again in (lambda: open("new", "x"), lambda: os.mkdir("new"), lambda: os.mkdir("/")):
            try:
                again()
                assert False
            except FileExistsError:
                pass
        os.remove("new")
        pathlib.Path("new").touch(); pathlib.Path("new").unlink()
        pathlib.Path("new").unlink(missing_ok=True)
    """,
    "data that was handed in": """
        assert open("mine.csv").read() == "1,2\\n" and open("table.csv").read()
        assert (pathlib.Path(__file__).parent / "data" / "more.txt").read_text() == "more"
        open("mine.csv", "a").write("3,4\\n")
        open("data/cache", "w").close()
    """,
    "streams": """
        sys.stdout.reconfigure(encoding="utf-8")
        sys.stdout.buffer.write(b"."); sys.stdout.isatty(); sys.stderr.fileno()
        sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")
        print("done"); logging.basicConfig(filename="run.log"); logging.error("logged")
    """,
    "a pool of threads": """
        from multiprocessing.pool import ThreadPool
        with ThreadPool(2) as pool:
            assert pool.map(abs, [-1, -2]) == [1, 2]
    """,
    "a library if it is there": """
        from importlib.util import find_spec
        for name in filter(find_spec, ["numpy", "msgspec", "pytest", "absent"]):
            __import__(name).__version__
    """,
}
REFUSED = {
    "write {outside}/w.npy": "np.save('{outside}/w.npy', y_true)",
    "read {outside}/own.csv": "open('{outside}/own.csv')",
    "make the folder {outside}/new": "os.makedirs('{outside}/new', exist_ok=True)",
    "change the week's own table.csv": "open('table.csv', 'a')",
    "start a process": "subprocess.run([sys.executable, '-c', ''])",
    "use the network": "socket.socket().close()",
    "keep more than 32 files": "[open(f'f{{n}}', 'w').close() for n in range(40)]",
}


def answer(*bodies):
    """Each is run once, in the first call."""
    body = textwrap.indent("".join(map(textwrap.dedent, bodies)), "    ")
    return with_mse(f"if first and first.pop():{body}", before=IMPORTS)


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "own.csv").write_text("1")
    return folder


@pytest.fixture(scope="module")
def cards(module_course, outside):
    sources = {name: {"week01.py": answer(body), **OWN} for name, body in HABITS.items()}
    for number, line in enumerate(REFUSED.values()):
        sources[f"r{number}"] = with_mse(line.format(outside=outside), before=IMPORTS)
    sources["z next in line"] = with_mse(
        "assert sorted(os.listdir()) == ['README.md', 'table.csv']", before=IMPORTS
    )
    return grade_class(module_course, sources, "--jobs", 1)


@pytest.mark.parametrize("name", [*HABITS, "z next in line"])
def test_it_costs_nothing(cards, name):
    assert scores(cards[name]) == [3, 3, 4], cards[name]["mse"]["feedback"]


def test_the_habits_are_right_in_plain_python_and_in_check(desk):
    code = answer(*HABITS.values())
    write_class(desk.week.parent, {desk.week.name: OWN | {"private.txt": "not named"}})
    desk.check(code, expect=0)
    desk("submit", 1, "--student", "ada")
    assert set(OWN) == {name for name in desk.packed("ada") if name.endswith((".csv", ".txt"))}
    plain = f"__file__ = 'week01.py'\n{code}\nmse(np.ones(2), np.ones(2))"
    subprocess.run([sys.executable, "-c", plain], cwd=desk.week, check=True)


@pytest.mark.parametrize(("number", "words"), list(enumerate(REFUSED)))
def test_the_student_and_staff_hear_what_was_refused(cards, module_course, outside, number, words):
    words = words.format(outside=outside)
    assert f"The grader does not let code {words}" in cards[f"r{number}"]["mse"]["feedback"]
    report = (module_course.parent / "out" / "report.html").read_text(encoding="utf-8")
    assert words in report.replace("&#39;", "'")


def test_check_says_so_first(desk, outside):
    lines = [line.format(outside=outside) for line in REFUSED.values()]
    caught = "".join(f"try: {line}\nexcept OSError: pass\n" for line in lines[1:])
    said = " ".join(desk.check(with_mse(caught + lines[0], before=IMPORTS)).split())
    assert [words for words in REFUSED if words.format(outside=outside) not in said] == []
    assert os.listdir(outside) == ["own.csv"]


NAMES = st.lists(
    st.sampled_from(["a", "b", "..", "/", "data", "table.csv", "a/" * 9, "\0"]), max_size=3
).map("/".join)
OPERATIONS = st.sampled_from(["write", "mkdir", "remove", "rmdir", "rename", "nonsense"])


@given(st.lists(st.tuples(OPERATIONS, st.lists(NAMES, min_size=1, max_size=2)), max_size=30))
def test_no_request_reaches_beyond_the_folder(tmp_path_factory, requests):
    """A child can send what it likes. Absolute names are kept within this test's own folder."""
    top = tmp_path_factory.mktemp("requests").resolve()
    write_class(top, {"week": {"table.csv": "1", "data/table.csv": "2"}})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(top))
        scratch = Scratch(top / "week")
    scratch.guarded = True

    def everything():
        return {path: path.is_file() and path.read_bytes() for path in top.rglob("*")}

    before = everything()
    scratch.provide({"a/a/b": b"3", "table.csv": b"4", "../b": b"5"})
    for operation, names in requests:
        names = [f"{top}{name}" if name.startswith("/") else name for name in names]
        if all(Path(os.path.normpath(scratch.path / name)).is_relative_to(top) for name in names):
            scratch.change(operation, names, [])
    scratch.empty()
    assert everything() == before
