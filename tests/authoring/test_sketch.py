import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.authoring.sketch import Sketch, side_by_side

X = np.array([[0.0, 0.0], [1.0, 3.0], [4.0, 1.0], [5.0, 5.0]])
LAYERS = {
    "points": lambda xy: Sketch().points(xy, np.arange(len(xy)) % 2),
    "marks": lambda xy: Sketch().marks(xy),
    "line": lambda xy: Sketch().line(xy, "fit"),
    "boundary": lambda xy: Sketch().points(X).boundary(xy[1], -xy[-1][0]),
    "regions": lambda xy: Sketch().regions(lambda grid: grid[:, 0] > xy[1][0], X),
    "regions around": lambda xy: Sketch().regions(lambda grid: grid[:, 0] > 2, xy),
    "cells": lambda xy: Sketch().cells(xy),
    "bars": lambda xy: Sketch().bars(np.array(xy)[:, 1]),
}


def paths(svg, colour):
    """The numbers of each path of one colour, within the plot."""
    plot = ElementTree.fromstring(svg).find("svg")
    found = [path.get("d") for path in plot.iter("path") if path.get("class") == colour]
    return [[int(number) for number in re.findall(r"-?\d+", data)] for data in found]


def axes(svg):
    return svg[svg.index('<path class="axis"') : svg.index("<svg", 1)]


@pytest.mark.parametrize("draw", LAYERS.values(), ids=LAYERS)
def test_a_picture_appears_only_if_the_two_would_look_different(draw):
    assert side_by_side("c", draw(X.astype(np.float32).tolist()), draw(X * (1 + 1e-14))) is None
    picture = side_by_side("c", draw(X[::-1] * 0.7 + 0.2), draw(X))
    assert axes(picture.yours) == axes(picture.expected)
    assert len(picture.yours) < 4000


@given(
    st.sampled_from(list(LAYERS)),
    *[st.lists(st.tuples(st.floats(), st.floats()), min_size=2, max_size=5)] * 2,
)
@pytest.mark.filterwarnings("error")
def test_any_numbers_give_well_formed_drawings(layer, yours, expected):
    picture = side_by_side("c", LAYERS[layer](yours), LAYERS[layer](expected))
    for svg in (picture.yours, picture.expected) if picture else ():
        for path in ElementTree.fromstring(svg).iter("path"):
            assert re.fullmatch(r"([MmlHhVvz -]|(?<!\d)\d{1,4})+", path.get("d"))


@pytest.mark.parametrize("draw", LAYERS.values(), ids=LAYERS)
def test_a_million_points_stay_small(draw):
    picture = side_by_side("c", draw(np.random.default_rng(0).random((10**6, 2)) * 3), draw(X))
    assert len(picture.yours) < 10_000


@pytest.mark.parametrize(("value", "note"), [(1e200, "off the chart"), (np.nan, "NaN or infinite")])
def test_a_wild_value_is_named_and_does_not_squash_the_rest(value, note):
    picture = side_by_side("c", Sketch().points([*X, [value, value]]), Sketch().points(X))
    assert note in picture.yours and note not in picture.expected
    (numbers,) = paths(picture.expected, "plain")
    assert max(numbers[::3]) - min(numbers[::3]) > 200


def test_up_is_up_and_a_boundary_passes_through_its_points():
    def drawn(sign):
        return Sketch().points([[0, 1], [4, 3]]).boundary([-sign, 2 * sign], -2 * sign)

    picture = side_by_side("c", drawn(-1), drawn(1))
    ((x0, y0, _, x1, y1, _),) = paths(picture.expected, "plain")
    (ax, ay, bx, by), arrow = paths(picture.expected, "ink")
    assert x0 < x1 and y0 > y1
    for x, y in ((x0, y0), (x1, y1)):
        assert abs(ay + (x - ax) * (by - ay) / (bx - ax) - y) < 1.5
    assert arrow[3] < (ay + by) / 2 < paths(picture.yours, "ink")[1][3]


def test_regions_ask_once_and_shade_the_right_side():
    grids = []
    expected = Sketch().regions(lambda grid: grids.append(grid) or grid[:, 1] > 2.5, X)
    assert [grid.shape for grid in grids] == [(576, 2)]
    svg = side_by_side("c", Sketch(), expected).expected
    (below,), (above,) = paths(svg, "c0"), paths(svg, "c1")
    assert max(above[1::5]) < min(below[1::5]) and len(grids) == 1


def test_a_label_keeps_its_colour_whatever_its_type_or_company():
    yours = Sketch().points(X, [-7, True, 1.0, np.int8(1)])
    picture = side_by_side("c", yours, Sketch().points(X, [0, 1, 1, 1]))
    assert paths(picture.yours, "c1") == paths(picture.expected, "c1") != []
    assert not paths(picture.yours, "c0")


def test_labels_and_captions_stay_text():
    markup = '<a b="&">\x00'
    yours = Sketch().cells([[markup]]).points([[0, 0]], [markup]).line(X, markup)
    root = ElementTree.fromstring(side_by_side(markup, yours, Sketch().cells([[1]])).yours)
    assert {node.tag for node in root.iter()} == {"svg", "g", "path", "text"}
    assert '<a b="&">\\x00' in [node.text for node in root.iter("text")]


def test_a_shift_too_small_to_see_is_not_shown_but_one_narrow_cell_is():
    assert side_by_side("c", Sketch().line(X + 0.03), Sketch().line(X)) is None
    yours, expected = (Sketch().cells([[n < edge for n in range(120)]] * 2) for edge in (60, 61))
    assert side_by_side("c", yours, expected)


def test_a_sketch_keeps_what_it_was_given_at_the_time():
    changing = X.copy()
    before = Sketch().line(changing)
    changing[0] = 3
    assert side_by_side("c", before, Sketch().line(X)) is None
