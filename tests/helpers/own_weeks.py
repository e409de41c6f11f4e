"""A course written out in a test: each week's files by their part and name."""

import textwrap

_PLACES = {"given": "assignments", "solved": "solutions", "hidden": "tests/hidden"}


def write_course(root, weeks, files):
    """`weeks` is YAML, and a key of `files` is like "week01 given/week01.py"."""
    head = "title: A course\nseed: a-long-secret-seed\nlibraries: [numpy]\nweeks:\n"
    root.mkdir(parents=True)
    (root / "student_template").mkdir()
    (root / "course.yaml").write_text(head + textwrap.dedent(weeks))
    for key, content in files.items():
        week, _, path = key.partition(" ")
        part, _, name = path.partition("/")
        file = root / _PLACES[part] / week / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else code(content).encode())
        (root / "assignments" / week).mkdir(parents=True, exist_ok=True)
        (root / "assignments" / week / "README.md").write_text("# A week\n")
    return root


def code(text):
    return textwrap.dedent(text).lstrip("\n")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
