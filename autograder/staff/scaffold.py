"""`init` and `new`: a course, or a week, that works before it is edited."""

import json
import re
import secrets
import subprocess
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import yaml

from autograder.course import COURSE_FILE, WEEK_NAME, Course, Week, load_course
from autograder.errors import GraderError, InputError
from autograder.files import write_atomically, write_files

_STARTER = Path(__file__).parents[1] / "starter"
_HARMLESS = {".git", ".venv", ".DS_Store"}
_TOPS = ("assignments", "solutions", "tests/hidden")
#: Each folder of `starter` that is a week, with what it needs in course.yaml.
_ENTRIES: dict[str, dict[str, list[str]]] = {
    "plain": {},
    "sklearn": {"libraries": ["sklearn", "matplotlib"]},
    "torch": {"libraries": ["torch"], "hand_in": ["model.pt"]},
    "project": {"files": ["slopes/functions.py", "slopes/value.py"], "provided": ["slopes"]},
    "contest": {"libraries": ["pandas", "matplotlib"], "hand_in": ["predictions.csv"]},
}


def start_course(folder: Path) -> Course:
    if folder.is_file() or {path.name for path in folder.glob("*")} - _HARMLESS:
        raise InputError(f"{folder} is not empty. Name a new or empty folder for the course.")
    words = {"COURSE_TITLE": "Machine learning", "COURSE_SEED": secrets.token_hex(16)}
    write_files(folder, _filled("course", words))
    return load_course(folder)


def add_week(course: Course, wanted: str, like: str = "plain") -> Week:
    name, entry = free_week_name(course, wanted), _ENTRIES[like]
    if missing := next((one for one in entry.get("libraries", []) if not find_spec(one)), None):
        package = missing.replace("sklearn", "scikit-learn")
        raise InputError(f"Such a week needs {missing}. Run `pip install {package}` first.")
    week_id, _, topic = name.partition("_")
    title = topic.replace("_", " ").capitalize() or "Untitled"
    words = {"WEEK_NAME": name, "WEEK_ID": week_id, "WEEK_TITLE": title}
    files = _filled(like, words | {"WEEK_NUMBER": str(int(week_id[4:]))})
    maker = f"solutions/{name}/make_data.py"
    taken = [course.root / path for path in files]
    if maker in files:  # it may write anywhere in the week's folders
        taken += (p for top in _TOPS for p in course.root.glob(f"{top}/{name}/*"))
    if existing := next((p.relative_to(course.root) for p in taken if p.exists()), None):
        raise InputError(
            f"{existing} already exists. Move it away, or list {name} in {COURSE_FILE} yourself."
        )
    settings = course.root / COURSE_FILE
    text = with_week(settings, name, title, entry)
    write_files(course.root, files)
    if maker in files:
        _make_data(course.root / maker)
    write_atomically(settings, text)
    return load_course(course.root).week(name)


def _make_data(script: Path) -> None:
    """Hidden labels that came with the package would be no secret."""
    done = subprocess.run([sys.executable, "-B", script], capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise GraderError(f"{script} failed ({cause}), so the week is not in {COURSE_FILE}.")


def free_week_name(course: Course, wanted: str) -> str:
    """`3`, `week3_trees` or `Week 03 decision-trees`; `trees` alone takes the next number."""
    found = re.fullmatch(
        r"(?:(?:week)?_?(\d+)(?:_|$))?(.*)", re.sub(r"[\s-]+", "_", wanted.strip().lower())
    )
    assert found
    number = found[1] or str(max((week.number for week in course.weeks), default=0) + 1)
    name = f"week{number.zfill(2)}_{found[2]}".rstrip("_")
    if not wanted.strip() or not WEEK_NAME.fullmatch(name):
        raise InputError(f"{wanted!r} is not a week's name. Write it like week01_mse.")
    if taken := next((week for week in course.weeks if week.id == name[:6]), None):
        raise InputError(f"The course already has {taken.name}. Choose another number.")
    return name


def with_week(settings: Path, name: str, title: str, more: Mapping[str, object]) -> str:
    """The file's text with one more week. It is edited as text, to keep comments and layout."""
    raw = settings.read_bytes()
    text = raw.decode(json.detect_encoding(raw), "surrogateescape")
    newline = "\r\n" if "\r\n" in text else "\n"
    document: Any = yaml.compose(text)
    top = {key.value: value for key, value in document.value}
    weeks = top.get("weeks")
    lines = text.splitlines()
    indent, at = "  ", len(lines)
    if weeks is None:
        lines.append("weeks:")
        at += 1
    elif not weeks.value:  # `weeks:` or `weeks: []`
        at = weeks.start_mark.line + 1
        lines[at - 1] = lines[at - 1].replace("[]", "").rstrip()
    elif weeks.flow_style:
        raise InputError(
            f"{settings}, line {weeks.start_mark.line + 1}: no week can be added to a list in "
            "square brackets. Give each week its own line, starting with `- name:`."
        )
    else:
        indent = " " * weeks.start_mark.column
        if weeks.end_mark.index < len(text):
            at = weeks.end_mark.line
        while not lines[at - 1].strip() or lines[at - 1].startswith("#"):
            at -= 1
    entry = [{"name": name, "title": title, **more}]
    added = yaml.safe_dump(entry, sort_keys=False, allow_unicode=True).splitlines()
    lines[at:at] = [indent + line for line in added]
    return newline.join(lines) + newline


def _filled(template: str, words: dict[str, str]) -> dict[str, str]:
    def fill(text: str) -> str:
        return re.sub("|".join(words), lambda found: words[found[0]], text)

    root = _STARTER / template
    return {
        fill(str(path.relative_to(root).with_suffix(""))): fill(path.read_text("utf-8"))
        for path in root.rglob("*.in")
    }
