import socket

import pytest
from submissions import script, write_class
from support import autograder


@pytest.fixture
def grade(course, tmp_path):
    """Grades with --scheduler at a port of our own, on which nothing listens."""
    source = write_class(tmp_path / "class", {"ada": script()})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"tcp://127.0.0.1:{closed.getsockname()[1]}"

        def run(*options, address=nowhere, **keywords):
            command = "grade", 1, source, "--scheduler", address, *options
            return autograder(*command, cwd=course, **keywords)

        yield run


def test_options_that_a_cluster_cannot_honour(grade):
    assert "only confined code" in grade("--unconfined", expect=2)
    assert "Drop --jobs" in grade("--jobs", 2, expect=2)


def test_a_missing_extra(grade, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['distributed'] = None\n")
    assert "pip install '.[dask]'" in grade(expect=2, env={"PYTHONPATH": str(tmp_path)})


def test_no_scheduler_at_the_address(grade):
    pytest.importorskip("distributed")
    printed = grade(expect=1, env={"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "0.2s"})
    assert printed.startswith("error: Cannot reach a scheduler at tcp://127.0.0.1")
    # As from an unset shell variable. It must not mean "grade here".
    assert "not a scheduler's address" in grade(address="", expect=2)
