"""An assignment as it is read from another tool, before it becomes a week."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from autograder.child.notebook.cells import ROLE_KEY
from autograder.errors import InputError

#: A notebook or one of its cells, as JSON.
Json = dict[str, Any]

MAX_NOTEBOOK_BYTES = 100 << 20


@dataclass
class IncomingTest:
    """One test, with the name of the `Notebook` method that runs it."""

    kind: Literal["cell", "doctest", "function"]
    title: str
    points: float
    code: str
    visible: str  # the part of the code that students get
    hint: str = ""
    offered: bool = True  # whether the visible part can be run alone
    inside: str = ""  # why it runs in the notebook's process, if it does


@dataclass
class IncomingQuestion:
    name: str
    place: str  # for staff: "problem1.ipynb, cell 7"
    points: float
    cases: list[IncomingTest] = field(default_factory=list)  # none, if people mark it
    all_or_nothing: bool = False
    solution_fails: bool = False


@dataclass
class Book:
    """A notebook and its questions. The handout's cells carry their roles."""

    name: str
    handout: Json
    solution: Json | None
    questions: list[IncomingQuestion]
    seed: int | None = None
    seed_variable: str = ""

    def __post_init__(self) -> None:
        self.name = f"{Path(self.name).stem}.ipynb"  # the only ending that course.yaml takes

    @property
    def cell_text(self) -> str:
        cells = (*self.handout["cells"], *(self.solution or {}).get("cells", ()))
        return "\n".join(cell["source"] for cell in cells)

    @property
    def test_text(self) -> str:
        return "\n".join(case.code for question in self.questions for case in question.cases)

    def mark_by_hand(self, question: IncomingQuestion) -> None:
        """Give a tested question to a person, with the answers that come just before its tests."""
        question.cases = []
        answers: list[Json] = []
        tested = False
        for cell in self.handout["cells"]:
            role = cell["metadata"].get(ROLE_KEY, {})
            if role.get("kind") == "answer":
                answers, tested = [cell] if tested else [*answers, cell], False
            tested = tested or bool(role.get("tests")) or role.get("kind") == "test"
            if question.name in role.get("tests", ()):
                role["tests"].remove(question.name)
                for answer in answers:
                    role_of(answer).setdefault("written", []).append(question.name)


@dataclass
class Incoming:
    title: str
    books: list[Book]
    files: dict[str, Path] = field(default_factory=dict)  # that students get
    test_files: dict[str, Path] = field(default_factory=dict)  # that only tests read
    notes: list[str] = field(default_factory=list)  # what did not come across as it was
    cell_seconds: float = 30  # the limit that the tool sets, or else nbgrader's usual one


def role_of(cell: Json) -> Json:
    role: Json = cell["metadata"].setdefault(ROLE_KEY, {})
    return role


def read_json_notebook(path: Path, keep_roles: bool = False) -> Json:
    """With each cell's source as one string. Raises InputError unless it is a Python notebook."""
    if path.stat().st_size > MAX_NOTEBOOK_BYTES:
        raise InputError(f"{path} is over {MAX_NOTEBOOK_BYTES >> 20} MB. Clear its outputs.")
    try:
        notebook: Json = json.loads(path.read_bytes())
        language = notebook["metadata"].get("kernelspec", {}).get("language", "python").lower()
        cells = list(notebook["cells"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{path} is not a notebook in Jupyter's current format. Open it there and save it."
        ) from None
    if language != "python":
        raise InputError(f"{path} is written in {language}. Only Python can be imported.")
    for number, cell in enumerate(cells, 1):
        try:
            cell["source"] = "".join(cell["source"]).replace("\r\n", "\n")
            metadata = cell.setdefault("metadata", {})
            if not keep_roles:
                metadata.pop(ROLE_KEY, None)
            if cell["cell_type"] == "code":
                cell.setdefault("outputs", [])
                cell.setdefault("execution_count", None)
        except (LookupError, TypeError, AttributeError):
            raise InputError(
                f"{path}, cell {number} is damaged. Open the notebook in Jupyter and save it."
            ) from None
    return notebook


def as_node(notebook: Json) -> Any:
    """In the form that nbgrader and Otter work on, where an output of several lines is one text."""
    import nbformat

    return nbformat.v4.to_notebook(notebook)  # type: ignore[no-untyped-call]


def notebook_bytes(notebook: Json) -> bytes:
    cells = [{**cell, "source": cell["source"].splitlines(True)} for cell in notebook["cells"]]
    text = json.dumps({**notebook, "cells": cells}, indent=1, ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")
