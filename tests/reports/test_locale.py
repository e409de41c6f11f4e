import os
import shutil
import subprocess
import sys

from classroom import SIX, TEN


def test_a_class_is_graded_under_an_ascii_locale(fresh):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}

    def run(*arguments):
        command = [sys.executable, "-m", "autograder", *map(str, arguments)]
        subprocess.run(command, cwd=fresh.root, env=ascii_only, check=True, timeout=300)

    fresh.write("in/明 李_17_assignsubmission_file_/week01.py", TEN)
    fresh.write("in/Zoë Núñez_18_assignsubmission_file_/solución.py", SIX)
    run("grade", 1, shutil.make_archive(fresh.root / "in", "zip", fresh.root / "in"), "--jobs", 1)
    assert fresh.scores() == {"明 李": 10, "Zoë Núñez": 6}
    assert fresh.card("明 李")["score"] == 10
    run("gradebook", "undo", 1)
    assert not list((fresh.out() / "scorecards").iterdir())
