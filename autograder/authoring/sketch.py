"""Pictures for scorecards: the student's answer beside the expected one, on the same axes."""

import re
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np

from autograder.authoring.drawing import layers
from autograder.authoring.drawing.axes import HUGE, Floats, shared_range
from autograder.authoring.drawing.surface import HEIGHT, LOOKS, Canvas, Frame
from autograder.records import Picture

_GRID = 24  # `regions` asks about this many points each way
_MOST_POINTS = 300
_MOST_MARKS = 40
_MOST_BARS = 120
_MOST_ROWS = 40
_MOST_CELLS = 1200

_WHOLE = re.compile(r"-?[0-9]+")
_PATH_DATA = re.compile(r' d="([^"]*)"')


class Sketch:
    """Layers to draw. Each method adds one and returns the sketch, so calls can be chained."""

    def __init__(self) -> None:
        self._layers: list[layers.Layer] = []
        self._notes: list[str] = []

    def points(self, xy: Any, groups: Any = None) -> "Sketch":
        """(n, 2) points, with a colour and shape for each label in `groups`."""
        xy = _pairs(xy)
        kept = self._sample(len(xy), _MOST_POINTS)
        labels = [None] * len(kept) if groups is None else _labels(groups, len(xy), kept)
        return self._add(layers.Points(_bounded(xy[kept]), labels))

    def marks(self, xy: Any) -> "Sketch":
        """Large crosses: centres, a start, a minimum."""
        xy = _pairs(xy)
        return self._add(layers.Marks(_bounded(xy[self._sample(len(xy), _MOST_MARKS)])))

    def line(self, xy: Any, group: Any = None) -> "Sketch":
        """A curve or a path through (n, 2) points. It breaks at NaN."""
        xy = _pairs(xy)
        kept = self._sample(len(xy), _MOST_POINTS)
        return self._add(layers.Line(_bounded(xy[kept]), [_label(group)]))

    def boundary(self, w: Any, b: Any) -> "Sketch":
        """The line w.x + b = 0, with an arrow to its positive side."""
        terms = (*np.asarray(w, dtype=float).reshape(2).tolist(), np.asarray(b, dtype=float).item())
        return self._add(layers.Boundary(np.empty((0, 2)), coefficients=terms))

    def regions(self, predict: Callable[[Floats], Any], around: Any) -> "Sketch":
        """The plane near the points `around`, shaded by `predict(grid)`: a label for each row."""
        around = _bounded(_pairs(around))
        (left, right), (bottom, top) = (
            _padded(shared_range(values, values), 0.08) for values in around.T
        )
        steps = (np.arange(_GRID) + 0.5) / _GRID
        xs, ys = np.meshgrid(left + steps * (right - left), top + steps * (bottom - top))
        count = _GRID * _GRID
        labels = _labels(predict(np.column_stack([xs.ravel(), ys.ravel()])), count, slice(None))
        table = [labels[start : start + _GRID] for start in range(0, count, _GRID)]
        return self._add(layers.Regions(np.array([[left, top], [right, bottom]]), labels, table))

    def cells(self, table: Any) -> "Sketch":
        """A table of labels as coloured cells. Rows may differ in length, and None is blank."""
        rows = list(islice(table, _MOST_ROWS + 1))
        most = min(_MOST_BARS, _MOST_CELLS // max(1, len(rows)))
        rows = [list(islice(row, most + 1)) for row in rows]
        if len(rows) > _MOST_ROWS or any(len(row) > most for row in rows):
            self._notes.append("Only the start of the table is shown.")
        cells = [[_label(cell) for cell in row[:most]] for row in rows[:_MOST_ROWS]] or [[]]
        corners = np.array([[0, 0], [max(1, *map(len, cells)), len(cells)]]) - 0.5
        return self._add(layers.Cells(corners, [cell for row in cells for cell in row], cells))

    def bars(self, heights: Any) -> "Sketch":
        """One bar for each number."""
        heights = np.asarray(heights, dtype=float)
        if heights.ndim != 1:
            raise ValueError(f"Bars need one number each, but the shape is {heights.shape}.")
        if len(heights) > _MOST_BARS:
            self._notes.append(f"The first {_MOST_BARS} of {len(heights):,} bars are shown.")
        tops = list(enumerate(heights[:_MOST_BARS].tolist()))
        baseline = [(-0.5, 0.0), (max(1, len(tops)) - 0.5, 0.0)]
        return self._add(layers.Bars(_bounded(np.array([*baseline, *tops]))))

    def _add(self, layer: layers.Layer) -> "Sketch":
        self._layers.append(layer)
        return self

    def _sample(self, count: int, most: int) -> list[int]:
        """Evenly spaced positions, with the first and the last."""
        if count <= most:
            return list(range(count))
        self._notes.append(f"{most} of {count:,} points are shown.")
        return [n * (count - 1) // (most - 1) for n in range(most)]

    def _svg(self, frame: Frame, description: str) -> str:
        canvas = Canvas(frame)
        for layer in sorted(self._layers, key=lambda layer: -layer.depth):
            layer.draw(canvas)
        for note in self._notes[:3]:
            canvas.note(note)
        return canvas.svg(description)


def side_by_side(caption: str, yours: Sketch, expected: Sketch) -> Picture | None:
    """Both sketches on the same axes, or None if they would look the same."""
    with np.errstate(all="ignore"):
        frame = _frame(yours._layers, expected._layers)
        left = yours._svg(frame, f"Yours: {caption}.")
        right = expected._svg(frame, f"Expected: {caption}.")
    slack = 1 if frame.whole_y else 3  # a table's cells can be two pixels wide
    return None if _look_alike(left, right, slack) else Picture(caption, left, right)


def _frame(yours: list[layers.Layer], expected: list[layers.Layer]) -> Frame:
    mine, theirs = (
        np.concatenate([np.empty((0, 2)), *(layer.xy for layer in side)])
        for side in (yours, expected)
    )
    kinds = {type(layer) for layer in expected}
    margin = 0.0 if kinds & {layers.Regions, layers.Cells} else 0.06
    x, (low, high) = (_padded(shared_range(mine[:, n], theirs[:, n]), margin) for n in (0, 1))
    is_table = layers.Cells in kinds
    # The expected labels come first, so that stray ones cannot take their colours.
    labels = dict.fromkeys(_sorted_labels(expected) + _sorted_labels(yours))
    return Frame(
        x=x,
        y=(low, high) if is_table else (high, low),
        height=min(HEIGHT, round(36 * (high - low))) if is_table else HEIGHT,
        whole_x=is_table or layers.Bars in kinds,
        whole_y=is_table,
        looks=dict(zip(labels, LOOKS, strict=False)),
    )


def _padded(limits: tuple[float, float], share: float) -> tuple[float, float]:
    low, high = limits
    return low - share * (high - low), high + share * (high - low)


def _sorted_labels(side: list[layers.Layer]) -> list[str]:
    labels = {label for layer in side for label in layer.labels if label is not None}
    return sorted(labels, key=lambda text: (int(text) if _WHOLE.fullmatch(text) else HUGE, text))


def _look_alike(left: str, right: str, slack: int) -> bool:
    """Whether two drawings differ by no more than `slack` pixels anywhere."""
    ones, others = (_PATH_DATA.split(svg.partition(">")[2]) for svg in (left, right))
    if ones[::2] != others[::2]:
        return False
    for one, other in zip(ones[1::2], others[1::2], strict=True):
        if one != other:
            pairs = zip(_WHOLE.findall(one), _WHOLE.findall(other), strict=False)
            same_steps = _WHOLE.sub("", one) == _WHOLE.sub("", other)
            if not same_steps or any(abs(int(a) - int(b)) > slack for a, b in pairs):
                return False
    return True


def _pairs(xy: Any) -> Floats:
    pairs = np.asarray(xy, dtype=float)
    if pairs.shape in ((0,), (2,)):
        return pairs.reshape(-1, 2)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise ValueError(f"Points must have shape (n, 2), not {pairs.shape}.")
    return pairs


def _bounded(xy: Floats) -> Floats:
    """A copy that is safe to do arithmetic on. A point with an infinity in it becomes NaN."""
    return np.where(np.isfinite(xy).all(axis=1, keepdims=True), np.clip(xy, -HUGE, HUGE), np.nan)


def _labels(values: Any, count: int, kept: list[int] | slice) -> list[str | None]:
    labels = values if isinstance(values, np.ndarray) else np.array(list(values), dtype=object)
    if labels.shape != (count,):
        raise ValueError(f"There must be {count} labels, but the shape is {labels.shape}.")
    chosen = labels[kept].tolist()
    texts = {label: _label(label) for label in set(chosen)}
    return [texts[label] for label in chosen]


def _label(value: Any) -> str | None:
    """Equal values get equal text, whatever their type: 1, 1.0 and True."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else f"{value:.4g}"
    return None if value is None else str(int(value) if isinstance(value, bool) else value)[:60]
