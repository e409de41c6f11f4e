"""The wire format keeps values and refuses nonsense, and nothing it lets in trips the grader."""

import collections
import contextlib
import fractions

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.authoring.comparison import Mismatch, as_array, as_list, expect
from autograder.authoring.display import brief, literal
from autograder.marking.transcripts import behaviour
from autograder.wire import WireError, protocol, values
from autograder.wire.references import read

KEYS = st.integers() | st.text() | st.tuples(st.integers(), st.text())
NUMERIC = st.sampled_from(["?", "i1", "u8", "<i8", ">i4", "f2", "f4", "f8", "c16", "U3"])
ARRAYS = arrays.arrays(NUMERIC, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary() | ARRAYS
VALUES = st.recursive(
    LEAVES | st.sets(st.integers()) | st.complex_numbers() | st.floats().map(np.float64),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.tuples(inner, inner)
        | st.dictionaries(KEYS, inner, max_size=3)
        | inner.map(lambda item: np.fromiter([item], object).reshape(()))
    ),
    max_leaves=8,
)
TREES = st.recursive(
    st.integers(-2, 25) | st.sampled_from(["<f8", "<U1", "|O", "frame", "series", 2**62, None]),
    st.lists,
)


def crossed(value):
    return read(values.encode(value, lambda _: [20, 1, "", ""]))


def spelt_out(value):
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, spelt_out(value.tolist())
    if isinstance(value, list | tuple | dict):
        items = value.items() if isinstance(value, dict) else value
        return type(value), [spelt_out(item) for item in items]
    return value if isinstance(value, set) else repr(value)


@given(VALUES)
def test_values_come_back_the_same(value):
    assert type(crossed(value)) is type(value)
    assert spelt_out(crossed(value)) == spelt_out(value)


@given(VALUES, st.data())
def test_a_damaged_message_is_read_or_refused(value, data):
    message = bytearray(values.encode(value, None))
    for _ in range(data.draw(st.integers(1, 3))):
        message[data.draw(st.integers(0, len(message) - 1))] = data.draw(st.integers(0, 255))
    with contextlib.suppress(WireError):
        assert isinstance(brief(read(bytes(message))), str)


@given(TREES, st.binary(max_size=32))
def test_any_tree_is_read_or_refused(tree, heap):
    packed = msgspec.msgpack.encode(tree)
    with contextlib.suppress(WireError):
        assert isinstance(brief(read(len(packed).to_bytes(4, "little") + packed + heap)), str)


@given(VALUES, VALUES)
def test_any_answer_gets_a_verdict_and_no_crash(answer, other):
    for expected in (1.5, "a", [1, 2], np.eye(2), (np.ones(1), 2), {"a": [1]}, {1}, None):
        with contextlib.suppress(Mismatch):
            expect(answer, expected)
    for check in (as_array, as_list, lambda value: as_array(value, dtype=object)):
        with contextlib.suppress(Mismatch):
            check(answer)
    one, two = (
        behaviour([(False, [values.encode((protocol.RETURNED, value, ()), None)])])
        for value in (answer, other)
    )
    assert one.matches(two) == two.matches(one)
    assert len(one.signature()) == 16


@given(arrays.arrays(NUMERIC.filter(lambda t: t != "c16"), arrays.array_shapes(min_side=0)))
def test_a_shown_argument_can_be_pasted(array):
    pasted = eval(literal(array), {"np": np})
    assert pasted.shape == array.shape
    np.testing.assert_equal(pasted, array)


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        (range(3), [0, 1, 2]),
        ((n for n in (1, 2)), [1, 2]),
        (zip("a", "b", strict=True), [("a", "b")]),
        ({"a": 1}.keys(), ["a"]),
        (collections.Counter("aa"), {"a": 2}),
        (collections.deque([1]), [1]),
        (collections.namedtuple("Pair", "a b")(1, 2), (1, 2)),
        (fractions.Fraction(1, 2), 0.5),
        ({frozenset({1}): 2}, {frozenset({1}): 2}),
    ],
)
def test_look_alikes_arrive_plain(value, plain):
    arrived = crossed(value)
    assert (type(arrived), arrived) == (type(plain), plain)


def test_a_masked_value_arrives_as_nan():
    np.testing.assert_equal(crossed(np.ma.array([1, 2], mask=[0, 1])), [1, np.nan])
    assert np.isnan(crossed(np.ma.masked))


def test_data_frames_keep_their_types_and_labels():
    frame = pd.DataFrame(
        {
            "text": ["a", None],
            "kind": pd.Categorical(["x", "y"]),
            "count": pd.array([1, None], "Int64"),
            "when": pd.to_datetime(["2020-01-01", "2021-01-01"]),
            "size": [1.5, np.nan],
        },
        index=pd.MultiIndex.from_tuples([("a", 1), ("b", 2)], names=["p", "q"]),
    )
    pd.testing.assert_frame_equal(crossed(frame), frame)
    pd.testing.assert_series_equal(crossed(frame["size"]), frame["size"])
