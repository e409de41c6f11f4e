"""A week as the notebook of an nbgrader source assignment."""

from typing import Any

from autograder.exchange.export.answers import Written, answers
from autograder.exchange.export.material import LOAD_CHECKER, Material, around, cell_name
from autograder.kit.notebook import KitCell
from autograder.reports.wording import points
from autograder.text import counted

_TEST = """\
# {exercise}: {worth}. This runs the public tests. Hidden ones decide the points.
{load}
### BEGIN HIDDEN TESTS
checker.use_hidden("{stamp}")
### END HIDDEN TESTS
checker.check("{exercise}", globals())"""


def source_cells(material: Material) -> list[KitCell]:
    week, cells = material.week, []
    for number, answer in enumerate(answers(week, material.points, _region), 1):
        if isinstance(answer, Written):
            name, worth = answer.question.name, answer.question.points
            marked = _role(cell_name(name), solution=True, worth=worth)
            cells.append(KitCell("markdown", answer.prompt))
            cells.append(KitCell("markdown", answer.answer or "No model answer.", marked))
            continue
        role = _role(f"answer-{number}", solution=True) if answer.has_solution else {}
        cells.append(KitCell("code", answer.text, role))
        cells += [_test(material, exercise) for exercise in answer.exercises]
    return around(week, cells, f"nbgrader validate {week.id}.ipynb")


def _test(material: Material, exercise: str) -> KitCell:
    worth = round(sum(material.points[exercise]), 6)
    shown = counted(float(points(worth)), "point")
    text = _TEST.format(exercise=exercise, worth=shown, load=LOAD_CHECKER, stamp=material.stamp)
    return KitCell("code", text, _role(cell_name(exercise), solution=False, worth=worth))


def _region(solution: str, stub: str) -> str:
    return f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION"


def _role(name: str, solution: bool, worth: float | None = None) -> dict[str, Any]:
    role = {"schema_version": 3, "grade_id": name, "solution": solution, "locked": not solution}
    graded = {"grade": False} if worth is None else {"grade": True, "points": worth}
    return {"nbgrader": {**role, **graded, "task": False}}
