"""Scorecards in a zip that Canvas or Moodle hands back to the right students.

Both find the student from the ids in the name that they gave the submitted file. Canvas also gives
the scorecard that file's name, so there it has to be the same kind of file.
"""

import io
import json
import re
import tarfile
import textwrap
import zipfile
from collections.abc import Iterable

from autograder.files import add_member

PAGE = "scorecard.html"
#: The kinds of file that a scorecard can be, the most readable first. Any other gets plain text.
_KINDS = (".html", ".htm", ".zip", ".ipynb", ".py", ".txt", ".tar.gz", ".tgz", ".tar")


def kind_of(name: str) -> str:
    plain = re.sub(r"-\d+(?=\.\w+$)", "", name.lower())  # Canvas has numbered it: `a.tar-1.gz`
    return next((kind for kind in _KINDS if plain.endswith(kind)), ".txt")


def readability(name: str) -> int:
    """Higher for an upload under whose name a scorecard reads better."""
    return -_KINDS.index(kind_of(name)) if name.lower().endswith(_KINDS) else -len(_KINDS)


def feedback_zip(scorecards: Iterable[tuple[str, str, str]]) -> bytes:
    """Zip each scorecard, given as its `feedback_name`, its page and its plain text.

    A group has one name, and all of its members see that scorecard.
    """
    buffer = io.BytesIO()
    seen = {""}
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, page, text in scorecards:
            if name in seen:
                raise ValueError(f"the feedback name {name!r} is empty or is used twice")
            seen.add(name)
            add_member(archive, name, _as_kind(kind_of(name), page.encode(), text))
    return buffer.getvalue()


def _as_kind(kind: str, page: bytes, text: str) -> bytes:
    if kind in (".html", ".htm"):
        return page
    if kind == ".txt":
        return text.encode()
    if kind == ".py":
        return "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines()).encode()
    if kind == ".ipynb":
        # Indented, so that nothing in it is taken for Markdown.
        cell = {"cell_type": "markdown", "metadata": {}, "source": textwrap.indent(text, "    ")}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return json.dumps(notebook, indent=1).encode()
    buffer = io.BytesIO()
    if kind == ".zip":
        with zipfile.ZipFile(buffer, "w") as archive:
            add_member(archive, PAGE, page)
    else:
        member = tarfile.TarInfo(PAGE)
        member.size = len(page)
        with tarfile.open(fileobj=buffer, mode="w" if kind == ".tar" else "w:gz") as tar:
            tar.addfile(member, io.BytesIO(page))
    return buffer.getvalue()
