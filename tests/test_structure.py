"""Imports point one way, and each process imports only what it should."""

import ast
import re
import subprocess
import sys
from importlib.metadata import requires

import pytest
from support import REPOSITORY

PACKAGE = REPOSITORY / "autograder"
#: From the top down. A part may import from its own tier and the ones below.
TIERS = (
    "__init__ __main__ cli",
    "workflows intake kit student exchange cluster similarity",
    "suite sandbox workspace gradebook reports sketch formats",
    "scoring course typed_yaml out_folder comparison properties display datasets child",
    "records wire errors text atomic folders walk",
)
TIER_OF = {part: number for number, parts in enumerate(TIERS) for part in parts.split()}


def parts_imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("autograder."))


def test_imports_point_one_way():
    upward = []
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for other in parts_imported_by(path) if part != "starter" else ():
            beside_students = part == "child" and other not in ("child", "wire")
            if TIER_OF[other] < TIER_OF[part] or beside_students:
                upward.append(f"{path.relative_to(PACKAGE)} imports {other}")
    assert upward == []


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("autograder.child.zygote", "pytest autograder.suite autograder.course"),
        ("autograder.workflows.grade", "numpy pandas pytest"),
        ("autograder.cli", "numpy jinja2 rich msgspec"),
    ],
)
def test_a_process_stays_light(module, unwanted):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not set(unwanted.split()) & set(loaded)


def test_the_dockerfile_installs_every_dependency():
    needed = [text for text in requires("ml-course-autograder") if "extra ==" not in text]
    recipe = (PACKAGE / "sandbox" / "Dockerfile").read_text().split()
    assert {re.match(r"[\w-]+", text)[0] for text in needed} <= set(recipe)


def test_nothing_needs_a_call_that_condas_python_lacks():
    """It is built against an old C library."""
    newer = re.compile(r"\bos\.(memfd_create|copy_file_range|getrandom|pidfd_open)\(")
    assert [p.name for p in PACKAGE.rglob("*.py") if newer.search(p.read_text("utf-8"))] == []
