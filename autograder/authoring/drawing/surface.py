"""One picture's surface: pixels from values, a look for each label, the axes and the legend."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

import numpy as np

from autograder.authoring.drawing.axes import Floats, ticks
from autograder.text import printable, shorten

WIDTH = 264  # of the plot, without its axes
HEIGHT = 192
_LETTER = 6  # roughly, at this font size
_FAR = 9000  # pixels; browsers draw nothing at all of a path that goes very much further


class Look(NamedTuple):
    """Labels differ in shape and dashes as well as colour. The page's CSS sets the colour."""

    colour: str
    marker: str  # path data, from the marker's centre
    paint: str
    dashes: str


_DOT = 'stroke="currentColor" stroke-width="6" stroke-linecap="round"'
_FILLED = 'fill="currentColor"'
_OUTLINE = 'stroke="currentColor" stroke-width="1.5"'
LOOKS = (
    Look("c0", "h0", _DOT, "none"),
    Look("c1", "m0-4l4 7h-8z", _FILLED, "7 3"),
    Look("c2", "m-3-3h6v6h-6z", _FILLED, "2 3"),
    Look("c3", "m0-4l4 4-4 4-4-4z", _FILLED, "9 3 2 3"),
    Look("c4", "m-4 0h8m-4-4v8", _OUTLINE, "4 4"),
    Look("c5", "m0 4l4-7h-8z", _FILLED, "13 3"),
    Look("c6", "m-3-3h6v6h-6z", _OUTLINE, "2 6"),
    Look("c7", "m0-4l4 4-4 4-4-4z", _OUTLINE, "6 2 2 2 2 2"),
)
UNLABELLED = Look("plain", "h0", _DOT.replace("6", "5"), "none")
OTHER = Look("plain", "m-3 0h6", _OUTLINE, "1 4")  # for every label after the eighth


class Frame(NamedTuple):
    """What two pictures share."""

    x: tuple[float, float]  # left, right
    y: tuple[float, float]  # top, bottom
    height: int
    whole_x: bool
    whole_y: bool
    looks: dict[str, Look]


class Canvas:
    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.size = np.array([WIDTH, frame.height], dtype=float)
        self.origin = np.array([frame.x[0], frame.y[0]])
        self.scale = self.size / (np.array([frame.x[1], frame.y[1]]) - self.origin)
        self._shapes: list[str] = []
        self._legend: dict[str, str] = {}
        self._notes: dict[str, None] = {}

    def pixels(self, xy: Floats) -> Floats:
        """Where points fall. A distant one is brought nearer, in the same direction."""
        offsets = (xy - self.origin) * self.scale - self.size / 2
        excess = np.maximum(1, np.abs(offsets).max(axis=1, keepdims=True) / _FAR)
        placed: Floats = np.rint(offsets / excess + self.size / 2)
        return placed

    def place(self, xy: Floats) -> tuple[Floats, list[bool]]:
        """Pixels, and which of them are in view. The caption owns up to any that are not."""
        pixels = self.pixels(xy)
        visible = np.asarray(((pixels >= 0) & (pixels <= self.size)).all(axis=1))
        finite = np.isfinite(xy).all(axis=1)
        if not finite.all():
            self.note("Some values are NaN or infinite.")
        if (finite & ~visible).any():
            self.note("Some values are off the chart.")
        return pixels, visible.tolist()

    def look(self, label: str | None) -> Look:
        return UNLABELLED if label is None else self.frame.looks.get(label, OTHER)

    def path(self, data: str, colour: str, paint: str) -> None:
        if data:
            self._shapes.append(f'<path class="{colour}" {paint} d="{data}"/>')

    def markers(self, spots: Iterable[tuple[float, float]], look: Look) -> None:
        data = "".join(f"M{x:.0f} {y:.0f}{look.marker}" for x, y in sorted(set(spots)))
        self.path(data, look.colour, look.paint)

    def write(self, x: float, y: float, text: str) -> None:
        self._shapes.append(_text(x, y + 4, text))

    def explain(self, label: str | None, as_line: bool = False) -> None:
        """Put a label in the legend."""
        if label is None:
            return
        look = self.look(label)
        paint, data = (stroke(look), "M0 0h18") if as_line else (look.paint, f"M13 0{look.marker}")
        name = "others" if look is OTHER else label
        self._legend.setdefault(name, f'<path class="{look.colour}" {paint} d="{data}"/>')

    def note(self, text: str) -> None:
        self._notes[text] = None

    def svg(self, description: str) -> str:
        frame = self.frame
        rows = ticks(min(frame.y), max(frame.y), whole=frame.whole_y)
        left = max(24, 8 + _LETTER * max((len(text) for _, text in rows), default=0))
        footer, bottom = self._footer(frame.height + 30)
        spoken = escape(printable(" ".join([description, *self._notes])))
        return (
            f'<svg class="sketch" viewBox="{-left} -6 {left + WIDTH + 14} {bottom}" role="img" '
            f'aria-label="{spoken}" fill="none" font-size="10" text-anchor="middle">'
            f"{self._axes(rows)}"
            f'<svg width="{WIDTH}" height="{frame.height}">{"".join(self._shapes)}</svg>'
            f'<g text-anchor="start">{footer}</g></svg>'
        )

    def _axes(self, rows: list[tuple[float, str]]) -> str:
        frame = self.frame
        (left, top), (across, down) = self.origin.tolist(), self.scale.tolist()
        columns = ticks(*frame.x, whole=frame.whole_x)
        xs = [(round((value - left) * across), text) for value, text in columns]
        ys = [(round((value - top) * down), text) for value, text in rows]
        marks = [f"M{x} {frame.height}v3" for x, _ in xs] + [f"M0 {y}h-3" for y, _ in ys]
        return (
            f'<path class="axis" stroke="currentColor" '
            f'd="M0 0h{WIDTH}v{frame.height}H0z{"".join(marks)}"/>'
            + "".join(_text(x, frame.height + 14, text) for x, text in xs)
            + f'<g text-anchor="end">{"".join(_text(-5, y + 3, text) for y, text in ys)}</g>'
        )

    def _footer(self, y: int) -> tuple[str, int]:
        """The legend and the notes, and how far down they reach."""
        parts, x = [], 0
        for label in (*self.frame.looks, "others"):
            if key := self._legend.pop(label, ""):
                name = shorten(label, 24)
                width = 30 + _LETTER * len(name)
                if x and x + width > WIDTH:
                    x, y = 0, y + 14
                parts.append(f'<g transform="translate({x} {y})">{key}{_text(22, 3, name)}</g>')
                x += width
        y += 14 if x else 0
        for note in self._notes:
            parts.append(_text(0, y + 3, note))
            y += 14
        return "".join(parts), y


def stroke(look: Look) -> str:
    dashes = "" if look.dashes == "none" else f' stroke-dasharray="{look.dashes}"'
    return f'stroke="currentColor" stroke-width="1.8" stroke-linejoin="round"{dashes}'


def _text(x: float, y: float, text: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}">{escape(printable(text))}</text>'
