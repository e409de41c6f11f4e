"""A week that is a package, handed in through the server."""

import pytest
from classroom import Classroom
from own_weeks import write_course
from served import ROSTER, Served

from autograder.files import zipped

WEEKS = """
- name: week01
  files: [mini/ops.py, mini/stats.py]
  provided: [mini]
  scorecards_per_day: 5
"""
OPS = "def size(x):\n    return abs(x)\n"
STATS = "from .ops import size\n\n\ndef gap(a, b):\n    return size(a - b)\n"
SUITE = """
    from autograder import exercise

    @exercise("size", points=4)
    def test_size(compare):
        compare(3)

    @exercise("gap", points=6)
    def test_gap(compare):
        compare(1000, 1777)
"""
FILES = {
    "week01 given/mini/__init__.py": "",
    "week01 given/mini/ops.py": OPS.replace("return abs(x)", "raise NotImplementedError"),
    "week01 given/mini/stats.py": STATS.replace("return size(a - b)", "raise NotImplementedError"),
    "week01 solved/mini/ops.py": OPS,
    "week01 solved/mini/stats.py": STATS,
    "week01 hidden/test_week01.py": SUITE,
}


@pytest.fixture
def server(tmp_path):
    ta = Classroom(write_course(tmp_path / "course", WEEKS, FILES))
    ta.book("roster", ta.write("roster.csv", ROSTER))
    server = Served(ta.root)
    server.site.declare_sound(server.week(), {"size": 4.0, "gap": 6.0})
    yield server
    server.close()


def test_a_package_as_loose_files_or_a_zip(server):
    ada = server.client("ada")
    folder = {"mini/__init__.py": b"", "mini/ops.py": OPS.encode(), "mini/stats.py": STATS.encode()}
    ways = [
        {"ops.py": OPS, "stats.py": STATS, "__init__.py": ""},
        {"ops (1).py": OPS, "stats-2.py": STATS},
        {"mini.zip": zipped(folder)},
        {"all.zip": zipped({f"assignments/week01/{name}": text for name, text in folder.items()})},
    ]
    assert [ada.hand_in(files)["scorecard"]["score"] for files in ways] == [10] * 4
    assert "lacks mini/ops.py" in ada.upload({"stats.py": STATS}).json["error"]
    assert "lacks mini/stats.py" in " ".join(
        server.client("cy").hand_in({"ops.py": OPS})["remarks"]
    )
    server.release()
    assert "10 / 10" in ada.text("/")
    assert server.ta.exported() == {"ada": 10, "bao": "missing", "cy": 4}


def test_a_note_gives_away_no_more_than_its_scorecard(server):
    def quotes_a_call(body):
        upload = bao.hand_in({"ops.py": OPS.replace("abs(x)", body), "stats.py": STATS})
        return "size(-777)" in str(upload) + bao.text("/weeks/week01")

    bao = server.client("bao")
    server.ta.edit("course.yaml", "per_day: 5", "per_day: 1")
    assert [quotes_a_call("x"), quotes_a_call("+x")] == [True, False]
    server.ta.edit("course.yaml", "per_day: 1", "show: tests")
    assert not quotes_a_call("x + 0")
