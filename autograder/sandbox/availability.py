"""Which kind of confinement this machine offers, and the way out when it has none."""

import ctypes
import os
import shlex
import subprocess
import sys
from pathlib import Path

from autograder.course import find_course
from autograder.errors import GraderError
from autograder.sandbox.launch import can_fork


def best_confinement() -> str:
    """`landlock`, or `user` for root without it. Raises GraderError if neither can work."""
    if not can_fork():
        raise refusal("only Linux can confine it")
    try:
        ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise refusal("libseccomp is missing (on Debian: apt install libseccomp2)") from None
    from autograder.child.confinement import landlock

    if landlock.available():
        return "landlock"
    if os.geteuid() == 0:
        return "user"
    raise refusal("this kernel has no Landlock")


def can_confine_freely() -> bool:
    """Whether trusted code, such as `verify` runs, can be confined without changing any folder."""
    try:
        return best_confinement() == "landlock"
    except GraderError:
        return False


def refusal(reason: str) -> GraderError:
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    package = Path(__file__).parents[1]
    recipe = package / "sandbox" / "Dockerfile"
    build = quote(["docker", "build", "-q", "-t", "ml-autograder", "-f", str(recipe), str(package)])
    mounts, arguments = _as_seen_in_a_container(sys.argv[1:])
    run = quote(
        ["docker", "run", "--rm", "--network", "none", *mounts, "ml-autograder", *arguments]
    )
    return GraderError(
        f"Students' code cannot be run safely here: {reason}. Nothing was graded.\n\n"
        f"Paste this to grade in a container (`podman` works in place of `docker`):\n\n"
        f"  {build}\n  {run}\n\n"
        "On Windows, `wsl --install` gives you a Linux in which the command works as it is.\n"
        "To run code that you trust with your files, add --unconfined."
    )


def _as_seen_in_a_container(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Mount the course, and each path in the command that lies outside it."""
    here = Path.cwd()
    root = find_course(here) or here
    inside = Path("/staff/course", here.relative_to(root)).as_posix()
    mounts = ["-v", f"{root}:/staff/course", "-w", inside]
    words = [word for a in arguments for word in (a.split("=", 1) if a[:2] == "--" else [a])]
    for index, word in enumerate(words):
        path = Path(word).resolve()
        if not path.exists() and words[index - 1] != "--out":
            continue
        if path.is_relative_to(root):
            words[index] = Path(os.path.relpath(path)).as_posix()
        else:
            words[index] = f"/staff/{index}/{path.name}"
            mounts += ["-v", f"{path}:{words[index]}"]
    return mounts, words
