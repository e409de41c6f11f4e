"""Run many submissions cheaply, each in a fork of one warm process.

    python outside_truth.py python CLASS COURSE    in plain Python, or in IPython's shell
    python outside_truth.py check CLASS WORKSPACE  through `check`

Prints, as JSON, what went wrong with each submission for which something did.
"""

import importlib
import json
import os
import shutil
import signal
import sys
import tempfile
import traceback
from pathlib import Path

import matplotlib.pyplot  # noqa: F401
import numpy as np
import pandas  # noqa: F401

WEEK = "assignments/week01_basics"


def in_a_fork(work, *arguments):
    with tempfile.TemporaryFile("w+") as said:
        if not (pid := os.fork()):
            try:
                signal.alarm(250)
                for descriptor in (1, 2):
                    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
                said.write(work(*arguments))
            except BaseException:
                traceback.print_exc(file=said)
            finally:
                said.flush()
                os._exit(0)
        status = os.waitpid(pid, 0)[1]
        said.seek(0)
        return said.read() or (f"status {status}" if status else "")


def plain_python(course):
    import nbformat
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class Shell(InteractiveShell):
        def enable_gui(self, gui=None):
            pass

        def showtraceback(self, *arguments, **options):  # writing one out is slow
            pass

    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    nbformat.validate(nbformat.v4.new_notebook())

    def run(folder):
        os.chdir(shutil.copytree(folder, Path(home, folder.name)))
        shutil.copy(course / WEEK / "table.csv", ".")
        sys.path.insert(0, "")
        if os.path.exists("week01.py"):
            names = vars(importlib.import_module("week01"))
        else:
            for cell in nbformat.read("week01.ipynb", as_version=4).cells:
                shell.run_cell(cell.source, store_history=True)
            names = shell.user_ns
        labels = np.array([0, 0, 1, 1])
        values = [
            names["mse"](np.array([1.0, 2.0]), np.array([1.0, 4.0])),
            names["entropy"](labels),
            names["information_gain"](labels, labels),
        ]
        return "" if np.allclose(values, [2, 1, 1]) else f"It gives {values}."

    return run


def checking(workspace):
    """The command's own code, but for a fork where it would start a new interpreter."""
    from autograder.sandbox import supervise
    from autograder.student import check, runner
    from autograder.workspace.copies import hand_out
    from autograder.workspace.layout import find_assignments

    def forked(module, job, item, folder):
        os.chdir(folder)
        runner.serve_supervised = lambda _, work: finished.append(
            supervise.in_a_fork(lambda send: work(job, send))
        )
        finished = []
        runner.main()
        return finished[0]

    check.supervise = forked

    def run(folder):
        root = shutil.copytree(workspace, Path(home, folder.name))
        [assignment] = find_assignments(root)
        hand_out(assignment)
        shutil.copytree(folder, root / WEEK, dirs_exist_ok=True)
        checked = check.check(assignment)
        return "" if checked.passed else checked.text(False, 100)

    return run


if __name__ == "__main__":
    how, submissions, place = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    run, faults = {"python": plain_python, "check": checking}[how](place), {}
    for folder in sorted(submissions.iterdir()):
        with tempfile.TemporaryDirectory() as home:
            faults[folder.name] = in_a_fork(run, folder)
    print(json.dumps({name: fault for name, fault in faults.items() if fault}))
