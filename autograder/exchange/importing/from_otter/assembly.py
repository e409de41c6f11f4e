"""Put an Otter assignment's notebooks, questions and settings together."""

import re

from otter.assign.solutions import ANSWER_CELL_TAG

from autograder.errors import InputError
from autograder.exchange.importing.incoming import Book, Incoming, IncomingQuestion, Json, role_of

_NOT_APPLIED = {
    "plugins": "Otter's plugins are not run.",
    "points_possible": "`points_possible` is not applied: export grades with --out-of.",
    "score_threshold": "`score_threshold` is not applied: students get the points that they earn.",
    "grade_from_log": "`grade_from_log` is not applied: the notebooks themselves are run.",
}


def assembled(
    title: str,
    name: str,
    handout: Json,
    solution: Json | None,
    questions: list[IncomingQuestion],
    config: Json,
) -> Incoming:
    tested = {question.name for question in questions if question.cases}
    order = []
    for cell in handout["cells"]:
        checked = re.findall(r"""(?m)^\w+\.check\(["'](.+?)["']\)""", cell["source"])
        after = cell["metadata"].get("otter", {}).get("tests", [])
        if found := [one for one in (*checked, *after) if one in tested]:
            role_of(cell)["tests"] = found
            order += found
        if set(cell["metadata"].get("autograder", {}).get("written", ())) & tested:
            del role_of(cell)["written"], role_of(cell)["kind"]
        if ANSWER_CELL_TAG in cell["metadata"].get("tags", ()):
            role_of(cell).setdefault("kind", "answer")
    if solution:
        solution["metadata"].pop("otter", None)  # a second copy of the tests
    questions.sort(key=lambda one: order.index(one.name) if one.name in order else len(order))
    seed = config.get("seed")
    if seed is not None and (type(seed) is not int or not 0 <= seed < 1 << 32):
        raise InputError(f"Otter's seed is {seed!r}. Make it a whole number from 0 to 2**32 - 1.")
    book = Book(name, handout, solution, questions, seed, config.get("seed_variable") or "")
    return Incoming(title, [book], notes=[_NOT_APPLIED[k] for k in _NOT_APPLIED if config.get(k)])
