"""Give a student copies of a kit's originals, and bring corrections to them without loss."""

import difflib
from pathlib import Path

from autograder.files import write_files
from autograder.workspace.earlier_work import earlier_work
from autograder.workspace.layout import TEMPLATE, Assignment, find_assignments

#: Beside the originals: each one as it was when it was last copied. No kit holds this folder.
_COPIED = "copied"


def hand_out(assignment: Assignment) -> list[str]:
    """Make the copies that are missing. Returns what the student must be told of corrections."""
    if not assignment.kit:
        return []
    kit, week = assignment.kit_folder, assignment.week
    for original in (kit / TEMPLATE).rglob("*"):
        name = str(original.relative_to(kit / TEMPLATE))
        if original.is_file() and not Path(week.root, name).exists():
            write_files(Path(week.root), {name: original.read_bytes()})
    notes, kept = [], earlier_work(assignment)
    for name in dict.fromkeys([*assignment.kit.originals, *kept]):
        copy, record = week.assignment / name, kit / _COPIED / name
        new = kept[name] if name in kept else (kit / name).read_bytes()
        old = record.read_bytes() if record.exists() else None
        if not copy.exists() or (old != new and copy.read_bytes() == old):
            write_files(week.assignment, {name: new})
        elif old not in (None, new) and name in kept:
            notes.append(
                f"You have changed {name} both in an earlier week's folder and in this one. "
                f"{week.id} uses the copy in its own."
            )
        elif old not in (None, new) and copy.suffix == ".py":
            notes.append(_describe_correction(copy, old or b"", new))
        elif old not in (None, new):
            notes.append(
                f"{name} has been corrected since you started. Yours was left as it is. "
                f"handout.html is up to date, and {kit / name} is the new notebook."
            )
        if old != new:
            write_files(kit / _COPIED, {name: new})
    return notes


def main() -> None:
    """The last step of a kit's start.py. The earliest week ends up as the newest file."""
    for assignment in reversed(find_assignments(Path.cwd())):
        for note in hand_out(assignment):
            print(note)
        print(f"{assignment.week.title}: assignments/{assignment.week.name}")


def _describe_correction(copy: Path, old: bytes, new: bytes) -> str:
    was, now = (text.decode(errors="replace").splitlines() for text in (old, new))
    changes = difflib.unified_diff(was, now, "as first released", "as corrected", lineterm="")
    path = copy.with_name("CORRECTIONS.txt")
    with path.open("a", encoding="utf-8") as file:
        print(f"In {copy.name}:", *changes, "", sep="\n", file=file)
    return (
        f"{copy.name} has been corrected since you started. Yours was left as it is. "
        f"Read what changed in {path}."
    )
