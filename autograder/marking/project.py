"""Put a submission together with the course's modules, as the week's folder would hold them."""

from typing import NamedTuple

from autograder.child.loader.sources import PROJECT_MAIN, may_hold_code
from autograder.course import Week
from autograder.course.projects import module_name
from autograder.marking.data_files import best_match
from autograder.marking.stubs import definitions, original
from autograder.records import Files
from autograder.text import listed


class Assembled(NamedTuple):
    files: Files  # for the loader
    graded: str = ""  # in a week of several files, the first that was found
    notes: tuple[str, ...] = ()
    attention: tuple[str, ...] = ()
    beside: str = ""  # the folder of the submission that stands for the week's


def assemble(week: Week, sent: Files) -> Assembled:
    if not (week.files or week.provided or week.earlier):
        return Assembled(sent)
    if not week.files and not any(map(may_hold_code, sent)):
        return Assembled(sent)
    known = [*week.files, *week.earlier, *week.provided]
    found = {name: path for name in known if (path := _locate(week, name, sent, known))}
    # The student's own helpers keep their places relative to the week's files.
    roots = (path.removesuffix(name) for name, path in found.items() if path.endswith(f"/{name}"))
    root = next(roots, "") if week.files else ""
    files = {
        path.removeprefix(root): content
        for path, content in sorted(sent.items(), key=lambda item: item[0].startswith(root))
        if path != PROJECT_MAIN
        and path not in found.values()
        and not any(_is_at(path, name) for name in known)
    }
    given = {name: original(week, name).read_bytes() for name in known}
    files |= given | {name: sent[path] for name, path in found.items() if name not in week.provided}
    notes = tuple(
        f"Your {name} differs from the course's, which was used. Put your own code elsewhere."
        for name in week.provided
        if name in found and sent[found[name]].split() != given[name].split()
    )
    if not week.files:
        return Assembled(files, notes=notes)
    files[PROJECT_MAIN] = _main(week).encode()
    missing = [name for name in week.files if name not in found]
    lacks = (f"The submission lacks {listed(missing)}. Hand in every file.",) if missing else ()
    graded = [found[name] for name in week.files if name in found]
    notes += (f"Graded: {listed(graded)}.",) if len(graded) > 1 else ()
    return Assembled(files, "".join(graded[:1]), notes, lacks, root)


def _locate(week: Week, name: str, sent: Files, known: list[str]) -> str | None:
    """At its own path below any folder, or else by the end of it: an upload may lose folders."""
    paths = [path for path in sent if _is_at(path, name)]
    loose = [path for path in sent if not any(_is_at(path, other) for other in known)]
    tail, rivals = name, [other for other in known if other != name]
    while not paths and "/" in tail and not any(_is_at(o, tail.partition("/")[2]) for o in rivals):
        tail = tail.partition("/")[2]
        paths = [path for path in loose if _is_at(path, tail)]
    if not paths:
        return best_match(tail, loose) if "/" not in tail and name not in week.provided else None
    stub = original(week, name).read_bytes().split()

    def rank(path: str) -> tuple[object, ...]:
        # A whole workspace has a copy of last week's file in this week's folder too.
        return sent[path].split() == stub, week.name not in path, path.count("/"), len(path), path

    return min(paths, key=rank)


def _is_at(path: str, name: str) -> bool:
    return f"/{path}".lower().endswith(f"/{name}".lower())


def _main(week: Week) -> str:
    """The module that tests see as `student`: every name of every file, and the files too."""
    files = [*week.provided, *week.earlier, *week.files]
    homes = {name: module_name(file) for file in files for name in definitions(week, file)}
    lines = [f"import {module_name(file)}" for file in files]
    lines += [f"from {home} import {name}" for name, home in homes.items() if name[:2] != "__"]
    return "\n".join(lines) + "\n"
