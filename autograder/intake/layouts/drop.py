"""A drop folder: `week01-<anything>.zip`. The file system says whose it is, and when it came."""

import re
from datetime import datetime, timezone
from functools import cache

from autograder.errors import InputError
from autograder.formats.people import Person
from autograder.intake.layouts.base import Context, Download, Upload
from autograder.intake.model import Unmatched
from autograder.intake.tree import Node


def read(nodes: list[Node], context: Context) -> Download:
    download = Download("drop folder", [])
    # Oldest first, since two deliveries may fall within the microsecond that a datetime can show.
    for node in sorted(nodes, key=lambda node: node.status.st_ctime_ns if node.status else 0):
        found = re.fullmatch(r"(week\d\d)-.*\.zip", node.name, re.IGNORECASE)
        if node.name.startswith(".") or (found and found[1].lower() != context.week.id):
            continue
        if not found or node.status is None:
            why = f"it is not a file named like {context.week.id}-NAME.zip"
            download.unmatched.append(Unmatched(node.name, why))
            continue
        login = _login(node.status.st_uid)
        # The owner can set the modification time, but not the time of the last change of status.
        at = datetime.fromtimestamp(node.status.st_ctime, timezone.utc)
        if node.status.st_nlink > 1:
            download.notices.append(
                f"{node.name} has a second name (a hard link), and making one changes a file's "
                f"time. Check when {login} submitted it."
            )
        person = Person(login, ids={"login": login})
        download.attempts.append(Upload([person], node.name, [node], at))
    return download


@cache
def _login(uid: int) -> str:
    try:
        import pwd

        return pwd.getpwuid(uid).pw_name
    except ImportError:
        raise InputError("A drop folder needs files with owners: Linux or macOS.") from None
    except KeyError:
        return str(uid)
