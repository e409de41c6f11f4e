"""The commands that run this same `grade` in a container."""

import os
import shlex
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from autograder.course import find_course, load_course
from autograder.errors import InputError
from autograder.sandbox.libraries import providers
from autograder.text import listed

_IMAGE = "ml-autograder"


def commands(arguments: list[str]) -> str:
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    words = [word for a in arguments for word in (a.split("=", 1) if a[:2] == "--" else [a])]
    package = Path(__file__).parents[1]
    wanted, unknown = _libraries(words)
    build = ["docker", "build", "-q", "-t", _IMAGE, "--build-arg", f"EXTRA={' '.join(wanted)}"]
    build += ["-f", str(package / "sandbox" / "Dockerfile"), str(package)]
    user = _own_user()
    mounts, words = _as_seen_in_a_container(words)
    run = ["docker", "run", "--rm", "--network", "none", *user, *mounts, _IMAGE, *words]
    podman = "`podman` works in place of `docker`" + ", with --userns=keep-id" * bool(user)
    text = f"Paste this to grade in a container ({podman}):\n\n  {quote(build)}\n  {quote(run)}"
    if unknown:
        text += (
            f"\n\nFirst add to EXTRA the package for {listed(unknown)}: it is not installed here."
        )
    return text


def _libraries(words: list[str]) -> tuple[list[str], list[str]]:
    """The course's packages at the versions installed here, and the libraries that have none."""
    named = words[words.index("--course") + 1 :][:1] if "--course" in words else []
    try:
        course = load_course(*map(Path, named))
    except InputError:
        return [], []
    libraries = sorted({library for week in course.weeks for library in week.libraries})
    packages = sorted({package for library in libraries for package in providers(library)})
    wanted = [f"{package}=={version(package).partition('+')[0]}" for package in packages]
    return wanted, [library for library in libraries if not providers(library)]


def _own_user() -> list[str]:
    """Without Landlock it must be root, and the image hands over what was written afterwards."""
    if sys.platform == "linux":
        from autograder.child.confinement import landlock

        if landlock.available():  # a container has this machine's kernel
            return ["--user", f"{os.getuid()}:{os.getgid()}", "--group-add", "0"]
    return []


def _as_seen_in_a_container(words: list[str]) -> tuple[list[str], list[str]]:
    """Mount the course, and each path in the command that lies outside it."""
    here = Path.cwd()
    root = find_course(here) or here
    inside = Path("/staff/course", here.relative_to(root)).as_posix()
    mounts = ["-v", f"{root}:/staff/course", "-w", inside]
    words = list(words)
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
