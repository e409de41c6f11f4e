"""`export`: verify a week, build it for another tool, and write it out."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from autograder.course import Course, Week, check_out_folder
from autograder.errors import GraderError
from autograder.exchange.export.destination import check_notebook, check_zip, write_notebook
from autograder.exchange.export.gradescope_visibility import Visibility
from autograder.exchange.export.material import Material, gather
from autograder.exchange.export.packs import HIDDEN_PACK, outside_the_assignment
from autograder.exchange.export.refusals import refuse_what_needs_our_grader
from autograder.exchange.export.to_gradescope import autograder_zip
from autograder.exchange.export.to_nbgrader import source_cells
from autograder.exchange.export.to_otter import master_cells
from autograder.files import write_files
from autograder.kit.notebook import KitCell
from autograder.verify.week import verify
from autograder.workers.pool import Pool
from autograder.workspace.layout import refuse_whole_notebooks


class Exported(NamedTuple):
    path: Path  # the notebook, or the zip
    points: float  # without the written questions


@dataclass
class Exporter:
    course: Course
    week: Week
    jobs: int | None
    progress: Callable[[int, int], None]

    def to_nbgrader(self, out: Path) -> Exported:
        """`out` is nbgrader's course folder."""
        name = self.week.name
        hidden = out / outside_the_assignment(name)
        return self._to_notebook("nbgrader", out / "source" / name, source_cells, hidden)

    def to_otter(self, out: Path) -> Exported:
        """`out` is the master notebook's folder."""
        return self._to_notebook("otter", out, master_cells, out / HIDDEN_PACK)

    def to_gradescope(self, out: Path, visibility: Visibility) -> Exported:
        """`out` is the zip, or a folder for it."""
        week = self.week
        path = out if out.suffix.lower() == ".zip" else out / f"{week.name}-gradescope.zip"
        check_out_folder(self.course, path.parent)
        check_zip(path)
        refuse_what_needs_our_grader(week, "gradescope")
        seed = self._verified_seed("gradescope")
        with Pool(week, 1, confined=False) as pool:  # no answer runs
            points = week.max_score(pool.outline() | dict.fromkeys(week.written_names, 0.0))
        write_files(path.parent, {path.name: autograder_zip(week, seed, visibility)})
        return Exported(path, points)

    def _to_notebook(
        self, tool: str, folder: Path, cells_of: Callable[[Material], list[KitCell]], hidden: Path
    ) -> Exported:
        week = self.week
        refuse_whole_notebooks(week, f"export {tool.lower()}")
        refuse_what_needs_our_grader(week, tool)
        notebook = folder / f"{week.id}.ipynb"
        for place in (folder, hidden.parent):
            check_out_folder(self.course, place)
        check_notebook(notebook)
        material = gather(self.course, week, self._verified_seed(tool))
        write_notebook(notebook, cells_of(material), material.given)
        write_files(hidden.parent, {hidden.name: material.hidden})
        return Exported(notebook, sum(map(sum, material.points.values())))

    def _verified_seed(self, tool: str) -> str:
        course, week = self.course, self.week
        seed = export_seed(course, week, tool)
        settings = msgspec.structs.replace(course.settings, seed=seed)
        reseeded = msgspec.structs.replace(course, settings=settings)
        verified = verify(reseeded, week, seeds=1, jobs=self.jobs, progress=self.progress)
        if verified.problems:
            why = "does not pass `verify` on the export's data, so nothing was written."
            raise GraderError("\n- ".join([f"{week.name} {why}", *verified.problems]))
        return seed


def export_seed(course: Course, week: Week, tool: str) -> str:
    """Slow to derive, so that guessing a weak course seed from it is slow too."""
    purpose = f"export {tool} {week.id}".encode()
    return hashlib.pbkdf2_hmac("sha256", course.settings.seed.encode(), purpose, 200_000).hex()
