"""The things that a sketch can hold, and how each is drawn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from autograder.authoring.drawing.axes import Floats
from autograder.authoring.drawing.surface import UNLABELLED, Canvas, Look, stroke
from autograder.text import shorten

Table = list[list[str | None]]


@dataclass
class Layer:
    xy: Floats  # what the axes must cover
    labels: Sequence[str | None] = ()

    depth = 0  # deeper layers are drawn first

    def draw(self, canvas: Canvas) -> None:
        raise NotImplementedError


class Points(Layer):
    depth = 2

    def draw(self, canvas: Canvas) -> None:
        pixels, visible = canvas.place(self.xy)
        spots = defaultdict(list)
        for (x, y), label, shown in zip(pixels.tolist(), self.labels, visible, strict=True):
            if shown:
                spots[label].append((x, y))
        _draw_markers(canvas, spots)


class Marks(Layer):
    def draw(self, canvas: Canvas) -> None:
        pixels, visible = canvas.place(self.xy)
        spots = [(x, y) for x, y in pixels[visible].tolist()]
        for colour, width in (("halo", 3.5), ("ink", 2)):
            paint = f'stroke="currentColor" stroke-width="{width}" stroke-linecap="round"'
            canvas.markers(spots, Look(colour, "m-5-5l10 10m0-10l-10 10", paint, "none"))


class Line(Layer):
    depth = 1

    def draw(self, canvas: Canvas) -> None:
        pixels, _ = canvas.place(self.xy)
        (label,) = self.labels
        look = canvas.look(label)
        colour = "ink" if look is UNLABELLED else look.colour
        strokes: list[str] = []
        dots: list[str] = []
        for broken, run in groupby(pixels.tolist(), key=lambda spot: spot[0] != spot[0]):
            if not broken:
                spots = [spot for spot, _ in groupby(f"{x:.0f} {y:.0f}" for x, y in run)]
                # A path that never moves would be invisible as a line.
                (strokes if len(spots) > 1 else dots).append("M" + " ".join(spots))
        canvas.path("".join(strokes), colour, stroke(look))
        canvas.path("".join(f"{dot}h0" for dot in dots), colour, UNLABELLED.paint)
        canvas.explain(label, as_line=True)


@dataclass
class Boundary(Layer):
    """The line where a x + b y + c = 0, with an arrow to the side where it is positive."""

    coefficients: tuple[float, ...] = ()

    depth = 1

    def draw(self, canvas: Canvas) -> None:
        terms = np.array(self.coefficients)
        if not np.isfinite(terms).all():
            return canvas.note("No boundary: the weights are NaN or infinite.")
        if not terms[:2].any():
            return canvas.note("No boundary: the weights are zero.")
        terms /= np.abs(terms).max()
        normal = terms[:2] / canvas.scale
        length = np.hypot(*normal)
        centre = canvas.size / 2
        distance = (terms[:2] @ (canvas.origin + centre / canvas.scale) + terms[2]) / length
        normal /= length
        if not abs(distance) < np.abs(normal) @ centre:
            return canvas.note("The boundary is off the chart.")
        foot = centre - distance * normal
        along = np.array([-normal[1], normal[0]])
        # The arrow goes at the middle of the stretch that is in view.
        crossings = np.array([-foot / along, (canvas.size - foot) / along])[:, abs(along) > 1e-9]
        start, end = crossings.min(axis=0).max(), crossings.max(axis=0).min()
        middle = foot + along * (start + end) / 2
        line = (foot + along * start, foot + along * end)
        tip = middle + 14 * normal
        arrow = (middle, tip, tip - 5 * normal - 4 * along, tip, tip - 5 * normal + 4 * along)
        canvas.path(_through(line), "ink", stroke(UNLABELLED))
        return canvas.path(_through(arrow), "ink", 'stroke="currentColor"')


@dataclass
class Tiles(Layer):
    """A table of labels. `xy` holds its first corner and its last."""

    table: Table | None = None

    depth = 4

    def shade(self, canvas: Canvas, opacity: float) -> tuple[list[int], list[int]]:
        """Fill each run of equal labels. Returns the pixel edges of the columns and the rows."""
        table = self.table or [[]]
        (left, top), (right, bottom) = canvas.place(self.xy)[0].tolist()
        xs = _edges(left, right, max(map(len, table)))
        ys = _edges(top, bottom, len(table))
        runs = defaultdict(list)
        for row, y, next_y in zip(table, ys, ys[1:], strict=False):
            for label, start, end in _runs(row):
                if label is not None:
                    colour = canvas.look(label).colour
                    runs[colour].append(f"M{xs[start]} {y}H{xs[end]}V{next_y}H{xs[start]}")
        for colour, data in sorted(runs.items()):
            canvas.path("".join(data), colour, f'fill="currentColor" opacity="{opacity}"')
        return xs, ys


class Regions(Tiles):
    def draw(self, canvas: Canvas) -> None:
        xs, ys = self.shade(canvas, 0.22)
        # Each region is named, for readers who cannot tell the tints apart. The best place is a
        # long run in the first row or the last, where there are no points to hide it.
        table = self.table or []
        best: dict[str, tuple[bool, int, int, int]] = {}
        for row, labels in enumerate(table):
            for label, start, end in _runs(labels):
                if label in canvas.frame.looks:
                    run = (row in (0, len(table) - 1) and end - start > 2, end - start, row, start)
                    best[label] = max(run, best.get(label, run))
        for label, (_, length, row, start) in sorted(best.items()):
            if length > 1:
                x = (xs[start] + xs[start + length]) / 2
                y = min(max(ys[row] + 4, ys[0] + 7), ys[-1] - 8)
                canvas.write(x, y, shorten(label, max(4, 2 * length - 1)))
            canvas.explain(label)


class Cells(Tiles):
    def draw(self, canvas: Canvas) -> None:
        xs, ys = self.shade(canvas, 0.25)
        if len(xs) < 2:
            return
        width, height = xs[1] - xs[0], ys[1] - ys[0]
        lines = [f"M{xs[0]} {y}H{xs[-1]}" for y in ys[1:-1] if height > 5]
        lines += [f"M{x} {ys[0]}V{ys[-1]}" for x in xs[1:-1] if width > 5]
        canvas.path("".join(lines), "halo", 'stroke="currentColor"')
        spots: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for r, row in enumerate(self.table or []):
            for c, label in enumerate(row):
                if label is not None:
                    spots[label].append(((xs[c] + xs[c + 1]) // 2, (ys[r] + ys[r + 1]) // 2))
        names = [*canvas.frame.looks, *spots]
        fits = height >= 12 and 6 * max(map(len, names), default=0) + 3 <= width
        if fits and sum(map(len, spots.values())) <= 100:
            for label, places in spots.items():
                for x, y in places:
                    canvas.write(x, y, label)
        elif min(width, height) >= 8 and len(self.labels) <= 200:
            _draw_markers(canvas, dict(spots.items()))
        else:
            for label in spots:
                canvas.explain(label)


class Bars(Layer):
    """`xy` holds the two ends of the baseline, then each bar's top."""

    depth = 3

    def draw(self, canvas: Canvas) -> None:
        pixels, _ = canvas.place(self.xy)
        base = pixels[0, 1]
        columns = (self.xy[2:, 0] - canvas.origin[0]) * canvas.scale[0]
        data = "".join(
            f"M{x:.0f} {base:.0f}V{y:.0f}"
            for x, y in zip(columns.tolist(), pixels[2:, 1].tolist(), strict=True)
            if y == y
        )
        width = max(1, round(0.7 * canvas.scale[0]))
        canvas.path(data, "c0", f'stroke="currentColor" stroke-width="{width}"')
        canvas.path(_through(list(pixels[:2])), "plain", 'stroke="currentColor"')


def _draw_markers(canvas: Canvas, spots: dict[str | None, list[tuple[float, float]]]) -> None:
    by_look = defaultdict(list)
    for label, places in spots.items():
        by_look[canvas.look(label)].extend(places)
        canvas.explain(label)
    for look, places in sorted(by_look.items()):
        canvas.markers(places, look)


def _through(spots: Sequence[Floats]) -> str:
    return "M" + " ".join(f"{round(x)} {round(y)}" for x, y in spots)


def _edges(first: float, last: float, count: int) -> list[int]:
    return [round(first + (last - first) * n / max(count, 1)) for n in range(count + 1)]


def _runs(row: list[str | None]) -> Iterator[tuple[str | None, int, int]]:
    start = 0
    for label, run in groupby(row):
        end = start + len(list(run))
        yield label, start, end
        start = end
