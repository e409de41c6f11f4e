"""Set up this workspace: `python start.py`. It is safe to run again: your work is kept."""

# This file is copied into every kit, and runs before anything is installed.

import argparse
import json
import os
import shutil
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

HERE = Path(__file__).resolve().parent
WINDOWS = os.name == "nt"
TOOLS = HERE / ".venv" / ("Scripts" if WINDOWS else "bin")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zips", nargs="*", metavar="ZIP", help="a new or corrected week to add")
    parser.add_argument("--jupyter", action="store_true", help="install JupyterLab too")
    parser.add_argument(
        "--no-venv", action="store_true", help="install into the Python that runs this script"
    )
    options = parser.parse_args()
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("This course needs Python 3.10 or later, and this is " + sys.version.split()[0])
    for path in options.zips:
        unpack(path)
    packages = needed() + ["jupyterlab"] * options.jupyter
    python = sys.executable if options.no_venv else environment()
    print("Installing the tools. The first time, this takes a minute or two...", flush=True)
    run(
        [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *packages],
        "The tools could not be installed. Check your network connection, and try again.",
    )
    run(
        [python, "-c", "from autograder.workspace.copies import main; main()"],
        "Your copies of the week's files could not be made.",
    )
    print("Ready.")
    if not options.no_venv:
        activate = r".venv\Scripts\activate" if WINDOWS else "source .venv/bin/activate"
        print(f"In this folder, run this in each new terminal:\n\n    {activate}\n")
        print("Then open the week's handout.html, under assignments, and run: autograder check")
        if WINDOWS:
            print(r"If PowerShell refuses to activate, type .venv\Scripts\autograder in full.")


def unpack(path: str) -> None:
    try:
        if os.path.isdir(path):  # Safari unpacks a zip as it downloads it
            inside = [*Path(path).glob("*"), *Path(path).glob("assignments/**/*")]
            refuse_all_but_a_kit(path, [entry.relative_to(path).as_posix() for entry in inside])
            shutil.copytree(path, HERE, dirs_exist_ok=True, copy_function=shutil.copyfile)
        else:
            with zipfile.ZipFile(path) as archive:
                refuse_all_but_a_kit(path, archive.namelist())
                archive.extractall(HERE)
    except (OSError, zipfile.BadZipFile, zlib.error) as error:
        sys.exit(f"Cannot unpack {path}: {error}. Name the zip that the course gave you.")


def refuse_all_but_a_kit(path: str, names: "list[str]") -> None:
    """Anything else, such as a zip that `submit` wrote, could land on someone's work."""
    if "start.py" not in names or not any(name.endswith("/.kit/week.json") for name in names):
        sys.exit(f"{path} is not a week's kit. Name the zip that the course gave you.")
    # A kit has no file at the path of a working copy.
    originals = (name for name in names if "/.kit/" in name and not name.endswith("/"))
    if any(name.replace("/.kit/", "/") in names for name in originals):
        sys.exit(f"{path} is someone's workspace, and would write over your work.")


def needed() -> "list[str]":
    """The framework is installed from the kit's own file, and never by its name."""
    found = sorted(HERE.glob("assignments/*/.kit/week.json"))
    if not found:
        sys.exit("There is no week beside start.py. Unpack the whole zip, and run it from there.")
    kits = {path: json.loads(path.read_bytes()) for path in found}
    # Each kit brings the framework of its day. The one that was unpacked last is the newest.
    wheels = [path.with_name(kit["wheel"]) for path, kit in kits.items()]
    newest = max(reversed(wheels), key=lambda wheel: wheel.stat().st_ctime_ns)
    return [str(newest), *sorted({name for kit in kits.values() for name in kit["requirements"]})]


def environment() -> str:
    python = TOOLS / ("python.exe" if WINDOWS else "python")
    # An environment stops working when it is left half made, or when its folder is moved.
    stamp = TOOLS.parent / "made-in.txt"
    if not (python.exists() and stamp.exists() and stamp.read_bytes() == os.fsencode(HERE)):
        run(
            [sys.executable, "-m", "venv", *["--clear"] * stamp.exists(), str(TOOLS.parent)],
            "Python could not make an environment. On Debian or Ubuntu, install python3-venv.",
        )
        stamp.write_bytes(os.fsencode(HERE))
    return str(python)


def run(command: "list[str]", otherwise: str) -> None:
    done = subprocess.run(command, cwd=HERE, capture_output=True, text=True, errors="replace")
    print(done.stdout, end="")
    if done.returncode:
        sys.exit(f"{done.stderr}\n{otherwise}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"{error}. Unpack the week's zip again, into a folder that you can write to.")
    except KeyboardInterrupt:
        sys.exit("Stopped. Run it again to finish.")
