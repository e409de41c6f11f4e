"""A question's rubric. A mark stores its ticks, and gets its points from today's rubric."""

import math
from collections.abc import Collection, Iterable
from datetime import datetime

from msgspec import Struct


class RubricItem(Struct, frozen=True, omit_defaults=True):
    id: int  # for good, so that a tick outlasts any edit
    text: str
    points: float
    removed: bool = False  # its ticks are kept, and count again if it is put back


class RubricEdit(Struct, frozen=True, omit_defaults=True, tag="rubric"):
    """The new state of one item or, with none, of where the points start."""

    author: str
    at: datetime
    item: RubricItem | None = None
    from_full: bool = False


class Rubric:
    """The sum of its edits, oldest first."""

    def __init__(self, edits: Iterable[RubricEdit] = ()) -> None:
        self.edits = list(edits)
        self.ever = {edit.item.id: edit.item for edit in self.edits if edit.item}
        self.items = [item for item in self.ever.values() if not item.removed]
        self.from_full = next((e.from_full for e in reversed(self.edits) if not e.item), False)

    @property
    def version(self) -> int:
        return len(self.edits)

    def as_at(self, version: int) -> "Rubric":
        return Rubric(self.edits[:version])

    def ticked(self, ticks: Collection[int]) -> list[RubricItem]:
        return [item for item in self.items if item.id in ticks]

    def points(self, ticks: Collection[int], most: float) -> float:
        parts = [most * self.from_full, *(item.points for item in self.ticked(ticks))]
        return min(most, max(0.0, round(math.fsum(parts), 6)))


def signed(points: float) -> str:
    return f"{points:+g}".replace("-", "\N{MINUS SIGN}") if points else "0"
