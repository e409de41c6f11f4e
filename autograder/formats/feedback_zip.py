"""Scorecards in a zip that Canvas or Moodle hands back to the right students.

Both find the student from the ids in the name that they gave the submitted file.
"""

import io
import zipfile
from collections.abc import Iterable

from autograder.files import add_member

PAGE = "scorecard.html"


def feedback_zip(pages: Iterable[tuple[str, bytes]]) -> bytes:
    """Zip each page under its submission's `feedback_name`, which must be set and be unique.

    A group has one name, and all of its members see that page.
    """
    buffer = io.BytesIO()
    seen = {""}
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, page in pages:
            if name in seen:
                raise ValueError(f"the feedback name {name!r} is empty or is used twice")
            seen.add(name)
            add_member(archive, name, page)
    return buffer.getvalue()
