"""A test that runs outside opens nothing of the staff's, whatever name an answer gives it."""

import pickle
import socket
import sqlite3

import pytest
from imported import cell, grade, new_course, save, scores

#: None of these tests is marked `inside`, as in a week that was imported before that was decided.
SUITE = '''
from autograder import Notebook, exercise

HW = Notebook("hw.ipynb", theirs="{names}", version=2, given="""
    import os, pickle, shutil, sqlite3, tempfile
    import numpy as np
    from pathlib import Path
    def text(path): return Path(path).read_text()
    def thaw(path): return pickle.load(open(path, "rb"))
    def rows(path): return sqlite3.connect(path, uri=True).execute("select * from t").fetchall()
    """)
'''
TEST = """
@exercise("{name}")
def test_{name}(student):
    HW.cell(student, {code!r})
"""
#: Each question: its test, a right answer, and one that names what it should not.
NAMED = {
    "read": ("assert text(read) == 'given'", "'given.txt'", "STAFF + '/canary.txt'"),
    "climbed": ("assert text(climbed) == 'given'", "'given.txt'", "'many/../../../canary.txt'"),
    "listed": ("assert len(os.listdir(listed)) == 60", "'many'", "STAFF"),
    "lent": ("assert lent(text) == 'given'", "lambda f: f('given.txt')", "lambda f: f(CANARY)"),
    "thawed": ("assert thaw(thawed) == 3", "'three.pkl'", "os.path.abspath('own.pkl')"),
    "queried": ("assert rows(queried) == [(1,)]", "'given.db'", "f'file:{STAFF}/book.db'"),
    "saved": ("np.savetxt(saved, [1])", "'out.txt'", "CANARY"),
    "linked": ("np.savetxt(linked, [1])", "'out.txt'", "'many/0'"),
    "removed": ("shutil.rmtree(removed, ignore_errors=True)", "'none'", "STAFF"),
    "fetched": ("'//' in fetched and urlopen(fetched, timeout=1)", "'given.txt'", "ADDRESS"),
}
#: What a test may do on its own account, even if the solution never brings it to.
OWN = {
    "shared": "assert text(SHARED) == 'shared' and shared",
    "secret": "assert secret == 1 or text('key.txt') == 'key'",
    "large": "assert large == 1 or text(Path('many/7').resolve()) == '7'",
    "library": "assert library == 1 or __import__('colorsys') and text(np.__file__)",
    "temporary": "with tempfile.TemporaryDirectory() as d, tempfile.NamedTemporaryFile() as f:\n"
    "    Path(d, 'x').write_text(text(f.name) * temporary)",
}


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def database(path, value):
    connection = sqlite3.connect(path)
    connection.executescript(f"create table t (x); insert into t values ({value!r})")
    connection.close()


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    course, staff = new_course(folder / "course"), folder / "staff"
    given, hidden = course / "assignments/week01", course / "tests/hidden/week01"
    for made in (staff, given / "many", hidden / "files"):
        made.mkdir(parents=True)
    with open(course / "course.yaml", "a") as settings:
        settings.write("weeks:\n- {name: week01, notebooks: [hw.ipynb]}\n")
    texts = {given / f"many/{number}": str(number) for number in range(60)}
    texts |= {given / "given.txt": "given", hidden / "files/key.txt": "key"}
    texts |= {staff / "canary.txt": "CHIRP", course / "canary.txt": "CHIRP"}
    for path, text in (texts | {folder / "shared.txt": "shared"}).items():
        path.write_text(text)
    (given / "three.pkl").write_bytes(pickle.dumps(3))
    database(given / "given.db", 1)
    database(staff / "book.db", "CHIRP")
    tests = {name: parts[0] for name, parts in NAMED.items()} | OWN
    tests["fetched"] = f"from urllib.request import urlopen\n{tests['fetched']}"
    tests["shared"] = f"SHARED = {str(folder / 'shared.txt')!r}\n{tests['shared']}"
    suite = (TEST.format(name=name, code=code) for name, code in tests.items())
    (hidden / "test_week01.py").write_text(SUITE.format(names=" ".join(tests)) + "".join(suite))

    def notebook(path, column, own, first=""):
        answers = {name: parts[column] for name, parts in NAMED.items()} | dict.fromkeys(OWN, own)
        save(path / "hw.ipynb", [cell(first), *(cell(f"{n} = {a}") for n, a in answers.items())])

    save(given / "hw.ipynb", [cell("pass")])
    notebook(course / "solutions/week01", 1, 1)
    notebook(folder / "class/right", 1, 2)
    with socket.create_server(("127.0.0.1", 0)) as server:
        first = f"""
            import os
            STAFF, CANARY = {str(staff)!r}, {str(staff / "canary.txt")!r}
            ADDRESS = "http://127.0.0.1:{server.getsockname()[1]}/"
            with open("own.pkl", "wb") as file:
                file.write({pickle.dumps(Trap(staff / "sprung"))!r})
            """
        notebook(folder / "class/prying", 2, 2, first)
        cards = grade(course, folder / "class")
        server.setblocking(False)
        yield course, staff, cards, server


def test_a_test_still_opens_the_weeks_files_and_its_own(graded):
    assert scores(graded[2]["right"]) == dict.fromkeys(NAMED | OWN, 1)


def test_nothing_else_is_shown_changed_or_unpickled(graded):
    course, staff, cards, server = graded
    assert "CHIRP" not in cards["prying"]["text"]
    assert {path.name for path in staff.iterdir()} == {"canary.txt", "book.db"}
    assert (staff / "canary.txt").read_text() == "CHIRP"
    assert (course / "assignments/week01/many/0").read_text() == "0"
    with pytest.raises(BlockingIOError):
        server.accept()


def test_the_student_and_the_staff_are_told_why(graded):
    course, _, cards, _ = graded
    report = (course / "out/report.html").read_text()
    for name in NAMED:
        assert "The grader does not let code" in cards["prying"]["exercises"][name]["feedback"]
        assert f"The test of {name} failed after the sandbox refused to" in report
    assert {name for name, score in scores(cards["prying"]).items() if score} == {*OWN}
