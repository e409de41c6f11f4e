"""Imports point one way, and each process imports only what it should."""

import ast
import re
import subprocess
import sys
from collections import Counter, defaultdict
from graphlib import TopologicalSorter

import pytest
from support import REPOSITORY

PACKAGE = REPOSITORY / "autograder"
#: From the top down. A part may import from its own tier and the ones below.
TIERS = (
    "__init__ __main__ cli",
    "server",
    "staff exchange",
    "plain_pytest kit student verify intake similarity",
    "workers gradebook reports workspace",
    "marking notebook_weeks",
    "formats sandbox authoring properties datasets",
    "course child",
    "records wire errors text files",
)
TIER_OF = {part: number for number, parts in enumerate(TIERS) for part in parts.split()}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path
    for path in PACKAGE.rglob("*.py")
}


def imports_of(module):
    """Our modules that it imports, even inside a function or only for annotations."""
    for node in ast.walk(ast.parse(MODULES[module].read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for name in (n.removeprefix("autograder.") for n in names if n.startswith("autograder.")):
            home = name.rpartition(".")[0]
            homes = name, f"{name}.__init__", home, f"{home}.__init__"
            yield next((one for one in homes if one in MODULES), "__init__")


def test_imports_point_one_way():
    upward = []
    for module in MODULES:
        part = module.partition(".")[0]
        for other in {name.partition(".")[0] for name in imports_of(module)}:
            beside_students = part == "child" and other not in ("child", "wire")
            if TIER_OF[other] < TIER_OF[part] or beside_students:
                upward.append(f"{module} imports {other}")
    assert upward == []


@pytest.mark.parametrize("depth", [1, None], ids=["between packages", "between modules"])
def test_imports_make_no_circle(depth):
    def unit(module):
        return ".".join(module.split(".")[:depth])

    graph = defaultdict(set)
    for module in MODULES:
        graph[unit(module)] |= set(map(unit, imports_of(module))) - {unit(module)}
    assert set(TopologicalSorter(graph).static_order()) == set(graph)  # or it names the circle


def test_a_class_name_means_one_thing():
    trees = (ast.parse(path.read_bytes()) for path in MODULES.values())
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("autograder.child.zygote", "pytest autograder.marking autograder.course"),
        ("autograder.staff.grade", "numpy pandas pytest"),
        ("autograder.cli", "numpy jinja2 rich msgspec"),
    ],
)
def test_a_process_stays_light(module, unwanted):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not set(unwanted.split()) & set(loaded)


def test_the_dockerfile_installs_every_dependency():
    listed = (REPOSITORY / "pyproject.toml").read_text().partition("\ndependencies = [")[2]
    needed = set(re.findall(r'(?m)^ +"([\w-]+)', listed.partition("\n]")[0]))
    recipe = (PACKAGE / "sandbox" / "Dockerfile").read_text().split()
    assert "numpy" in needed and needed <= set(recipe)


def test_nothing_needs_a_call_that_condas_python_lacks():
    """It is built against an old C library."""
    newer = re.compile(r"\bos\.(memfd_create|copy_file_range|getrandom|pidfd_open)\(")
    assert [p.name for p in PACKAGE.rglob("*.py") if newer.search(p.read_text("utf-8"))] == []
