"""Ways to run the grader: as another user, or on a kernel that seems to have no Landlock."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from support import REPOSITORY

NOBODY = 65534

#: Makes Landlock's first system call fail as it does on an old kernel.
HIDE_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)
rules.load()
"""
WITHOUT_LANDLOCK = (
    HIDE_LANDLOCK + 'os.execv(sys.executable, [sys.executable, "-m", "autograder", *sys.argv[1:]])'
)


def python_for_all(folder):
    """This interpreter and its packages, laid out where every user can read them."""
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    library = folder / "lib" / version
    unused = shutil.ignore_patterns("site-packages", "test", "tests", "idlelib", "*.pth")
    _link_tree(sysconfig.get_path("stdlib"), library, unused)
    packages = folder / "packages"
    _link_tree(sysconfig.get_path("purelib"), packages, unused)
    shutil.copytree(REPOSITORY / "autograder", packages / "autograder", dirs_exist_ok=True)
    for shared in Path(sys.base_prefix, "lib").glob("lib*.so*"):
        if shared.name.startswith(("libpython", "libffi", "libexpat")):
            shutil.copy(shared, folder / "lib")
    (folder / "bin").mkdir()
    python = shutil.copy(Path(sys.executable).resolve(), folder / "bin" / version)
    environment = {
        "PYTHONPATH": str(packages),
        "LD_LIBRARY_PATH": str(folder / "lib"),
        "PATH": os.environ["PATH"],
    }
    return python, environment


def _link_tree(source, target, ignore):
    def link(one, other):
        try:
            os.link(one, other)
        except OSError:
            shutil.copy2(one, other)

    shutil.copytree(source, target, ignore=ignore, copy_function=link)
