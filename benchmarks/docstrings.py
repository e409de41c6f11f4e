"""Run a library's docstring examples outside the sandbox and inside it, and list what differs.

    python benchmarks/docstrings.py numpy|pandas|scipy|sklearn|torch [NAME ...]

With names, only those docstrings are run. Left out: examples marked to be skipped, docstrings that
could reach the network or that name an absolute path, and those that are slow outside.
"""

import doctest
import importlib
import inspect
import os
import re
import signal
import sys
import tempfile
import warnings
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")

from autograder.child import heavy_libraries
from autograder.child.surroundings import seed_everything
from autograder.course import Week
from autograder.sandbox.connection import Connection
from autograder.sandbox.faults import Stopped, StudentError
from autograder.sandbox.host import Sandbox
from autograder.sandbox.launcher import new_launcher
from autograder.sandbox.supervise import in_a_fork
from autograder.wire import protocol

SECONDS_OUTSIDE = 0.4
NETWORK = re.compile(
    r"fetch_|://|download|scipy\.datasets|import datasets.*\n[^$]*datasets\.(face|ascent|electro)"
    r"|urlopen|DataSource|read_html|clipboard|socket|distributed|\bhub\b|create_engine"
)
ABSOLUTE = re.compile(r"""["'](/\w+/|~/)""")
NAMES = {
    "numpy": "import numpy as np, numpy",
    "pandas": "import numpy as np, pandas as pd",
    "scipy": "import numpy as np",
    "sklearn": "import numpy as np",
    "torch": "import torch, torch.nn as nn, torch.nn.functional as F",
}
RUNNER = """
import contextlib, io, re

def run(examples):
    scope, outcomes = {"__name__": "__main__"}, []
    for example in examples:
        with contextlib.redirect_stdout(io.StringIO()) as shown:
            try:
                exec(compile(example, "example", "single"), scope)
            except ModuleNotFoundError:  # the grader words it differently
                print("RAISED ModuleNotFoundError")
            except Exception as error:
                print(f"RAISED {type(error).__name__}: {error}")
        outcomes.append(re.sub(r"0x[0-9a-fA-F]+", "0x", shown.getvalue())[:2000])
    return outcomes
"""


def docstrings(library: str) -> dict[str, list[str]]:
    roots = ("torch.nn", "torch.optim") if library == "torch" else (library,)
    modules = [n for n in sys.modules if n.startswith(roots) and not re.search(r"\._|test", n)]
    texts: dict[str, str] = {}
    for module in sorted(modules, key=len):
        for name, value in [("", sys.modules[module]), *public(sys.modules[module])]:
            for member, inner in [("", value), *(public(value) if inspect.isclass(value) else [])]:
                with suppress(Exception):
                    if ">>>" in (text := inspect.getdoc(inner) or ""):
                        texts.setdefault(text, ".".join(filter(None, (module, name, member))))
    found = {}
    for text, name in texts.items():
        with suppress(ValueError):
            examples = doctest.DocTestParser().get_examples(re.sub(r"# xdoctest.*", "", text))
            kept = [one.source for one in examples if not one.options.get(doctest.SKIP)]
            found[name] = [f"{NAMES[library]}\n", *filter(is_code, kept)]
    return found


def public(owner: object) -> list[tuple[str, object]]:
    members = []
    for name in dir(owner):
        with suppress(Exception):
            if not name.startswith("_") and not inspect.ismodule(value := getattr(owner, name)):
                members.append((name, value))
    return members


def is_code(source: str) -> bool:
    return bool(re.sub(r"#.*", "", source).strip())


def outside(examples: list[str]) -> list[str] | None:
    def stay_here(event: str, _: object) -> None:
        if event in ("socket.connect", "socket.getaddrinfo", "os.fork", "subprocess.Popen"):
            os._exit(1)

    def work(send) -> None:
        os.chdir(folder)
        for descriptor in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        sys.addaudithook(stay_here)
        seed_everything()
        signal.setitimer(signal.ITIMER_PROF, SECONDS_OUTSIDE)
        signal.alarm(60)
        exec(RUNNER, scope := {})
        send(scope["run"](examples))

    with tempfile.TemporaryDirectory() as folder:
        return next(iter(in_a_fork(work).items), None)


def inside(sandbox: Sandbox, week: Week, examples: list[str]) -> tuple[list[str], list[str]]:
    connection = Connection(sandbox.start(week.libraries))
    with closing(connection.link):
        try:
            files = {"runner.py": RUNNER.encode()}
            plan, *_ = connection.request(protocol.PREPARE, files, "runner", ["run"], "")
            connection.load(plan, "run", week.libraries, week.limits.cpu_seconds)
            return connection.module.run(examples), connection.refused
        except (Stopped, StudentError) as error:
            return [f"STOPPED {error}"] * len(examples), connection.refused


def compare(sandbox: Sandbox, week: Week, name: str, examples: list[str]) -> str:
    if NETWORK.search(code := "".join(examples)):
        return "could reach the network"
    if ABSOLUTE.search(code):
        return "name an absolute path"
    if (expected := outside(examples)) is None:
        return "are slow outside, or start a process"
    actual, refused = inside(sandbox, week, examples)
    if actual == expected and not refused:
        return "agree"
    again = outside(examples) or expected
    for example, theirs, repeated, ours in zip(examples, expected, again, actual, strict=True):
        if ours != theirs and (theirs == repeated or "RAISED" in ours):
            print(f"{name}: {example.strip()[:200]}\n  outside: {theirs[:300]!r}")
            print(f"  inside:  {ours[:300]!r}\n  refused: {refused}", flush=True)
            return "differ"
    if refused:
        print(f"{name}: agrees, but was refused {refused}", flush=True)
    return "agree" if actual == expected else "vary from run to run outside too"


def main(library: str, *names: str) -> None:
    warnings.simplefilter("ignore")
    libraries = ["numpy", "pandas", "matplotlib", library]
    libraries += ["scipy", "joblib"] * (library == "sklearn")
    heavy_libraries.load(libraries)
    importlib.import_module("numpy.testing")
    with tempfile.TemporaryDirectory() as root:
        week = Week(root, "week01", "Docstrings", list(dict.fromkeys(libraries)))
        Path(week.assignment).mkdir(parents=True)
        with closing(Sandbox(week, "landlock", new_launcher(week))) as sandbox:
            sandbox.wait_until_ready()
            found = {n: e for n, e in docstrings(library).items() if n in names or not names}
            counts = Counter(compare(sandbox, week, *item) for item in found.items())
    print(f"{library}: " + "; ".join(f"{n} {verdict}" for verdict, n in counts.most_common()))


if __name__ == "__main__":
    main(*sys.argv[1:])
