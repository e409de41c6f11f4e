"""What the two ends say to each other when a notebook is opened."""

from msgspec import Struct


class Opening(Struct):
    """The child is told nothing that students cannot see, but for the seed that their cells get."""

    name: str
    handout: bytes
    others: list[str]  # the week's other notebooks
    modules: dict[str, bytes]  # the Python files that were handed out
    files: dict[str, bytes]  # the submission
    libraries: list[str]
    seed: int | None
    seed_variable: str
    rearranged: bool = False  # run the cells in the handout's order


class Contents(Struct):
    file: str  # empty if the notebook was not submitted
    steps: list[tuple[str, list[str]]]  # each one's cell, and the exercises to test after it
    irregular: bool  # whether cells were moved or deleted
    answers: dict[str, str]  # by written question
    uses: list[str]
    notes: list[str]
    attention: list[str]
