"""pandas objects, tensors and sparse matrices cross whole, can be shown, and equal themselves."""

import contextlib
import datetime
import importlib.util
from zoneinfo import ZoneInfo

import dateutil.tz
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.authoring.comparison import Mismatch, as_array, as_number, expect
from autograder.authoring.display import brief, literal
from autograder.wire import WireError, tree, values
from autograder.wire.references import read


def crossed(value):
    return read(values.encode(value, None))


def forged(tag, *parts):
    """What arrives from a child that makes its parts up."""
    return read(values.encode(object(), lambda _: (tag, *parts)))


def times(n, unit="us"):
    return pd.DatetimeIndex(np.datetime64("2021-03-27", unit) + n * np.timedelta64(7, "h"))


#: Each makes a column from whole numbers.
COLUMNS = {
    **{t: lambda n, t=t: n.astype(t) for t in ("i1", "u2", "i8", "u8", "f4", "f8", "c16", "?")},
    **{
        t: lambda n, t=t: pd.array(n, t)
        for t in ("Int8", "UInt64", "Int64", "Float32", "Float64", "Sparse[int]", "Sparse[float]")
    },
    **{unit: lambda n, unit=unit: times(n).as_unit(unit) for unit in ("s", "ms", "us", "ns")},
    "boolean": lambda n: pd.array(n % 2 == 0, "boolean"),
    "large": lambda n: pd.array(n + 2**60, "Int64"),
    "str": lambda n: pd.Series(n).astype(str).array,
    "string": lambda n: pd.array([f"é{i}" for i in n], "string"),
    "object": lambda n: pd.Index(
        [(1, "a") if i % 2 else f"{i}" for i in n], object, False, None, False
    ),
    "London": lambda n: times(n).tz_localize("UTC").tz_convert("Europe/London"),
    "UTC": lambda n: times(n).tz_localize("UTC"),
    "fixed": lambda n: times(n).tz_localize(datetime.timezone(datetime.timedelta(hours=5.5))),
    "durations": lambda n: pd.to_timedelta(n, "min"),
    "dates": lambda n: pd.Index(times(n).date, object),
    "clock": lambda n: pd.Index(times(n).time, object),
    "months": lambda n: times(100 * n).to_period("M"),
    "quarters": lambda n: times(400 * n).to_period("Q-NOV"),
    "cut": lambda n: pd.cut(n, [-1, 2.5, 7, 30]),
    "intervals": lambda n: pd.arrays.IntervalArray.from_arrays(n, n + 2, "left"),
    "spans": lambda n: pd.arrays.IntervalArray.from_arrays(times(n), times(n + 1)),
    "category": lambda n: pd.Categorical.from_codes(n % 2, ["z", "a", "unused"], ordered=True),
    "category of times": lambda n: pd.Categorical(times(n).tz_localize("Asia/Tokyo")),
}
if importlib.util.find_spec("pyarrow"):
    COLUMNS |= {
        "arrow": lambda n: pd.array(n, "int32[pyarrow]"),
        "arrow text": lambda n: (
            pd.Series(n).astype(str).convert_dtypes(dtype_backend="pyarrow").array
        ),
        "arrow times": lambda n: pd.array(times(n), "timestamp[us, tz=UTC][pyarrow]"),
    }
NAMES = st.sampled_from([None, "name", 3, ("a", 1), pd.Timestamp("2020-01-01")])


@st.composite
def columns(draw, size):
    numbers = np.array(draw(st.lists(st.integers(0, 20), min_size=size, max_size=size)), int)
    column = pd.Series(COLUMNS[draw(st.sampled_from(sorted(COLUMNS)))](numbers))
    return column.reindex([-1, *range(1, size)]) if size and draw(st.booleans()) else column


@st.composite
def indexes(draw, size):
    kind = draw(st.sampled_from(["column", "column", "range", "regular", "levels"]))
    if kind == "levels":
        levels = [draw(columns(size)).set_axis(range(size)) for _ in range(2)]
        with contextlib.suppress(TypeError, NotImplementedError):  # pandas cannot sort some
            return pd.MultiIndex.from_arrays(levels, names=[draw(NAMES), "inner"])
    if kind == "column":
        return pd.Index(draw(columns(size)), name=draw(NAMES))
    if kind == "regular":
        return pd.date_range("2021-03-20", periods=size, freq="W-TUE", tz="America/New_York")
    return pd.RangeIndex(size * 2, 0, -2, name=draw(NAMES))


@st.composite
def tables(draw):
    size, width = draw(st.integers(0, 4)), draw(st.integers(0, 3))
    data = {i: draw(columns(size)).set_axis(range(size)) for i in range(width)}
    frame = pd.DataFrame(data, range(size))
    frame.index, frame.columns = draw(indexes(size)), draw(indexes(width))
    return frame


@settings(max_examples=100)
@given(tables())
def test_any_table_crosses_whole_and_equals_itself(frame):
    arrived = crossed(frame)
    strictly = {"check_index_type": True, "check_exact": True}
    pd.testing.assert_frame_equal(arrived, frame, check_column_type=True, **strictly)
    expect(arrived, frame, ordered=True)
    assert brief(frame) and literal(frame)
    for _, column in frame.items():
        pd.testing.assert_series_equal(crossed(column), column, **strictly)


@pytest.mark.parametrize("kind", COLUMNS)
def test_each_kind_of_column_is_compared_cell_by_cell_and_can_be_pasted(kind):
    column, other = (pd.Series(COLUMNS[kind](np.array([0, 3, n]))) for n in (10, 1))
    if kind == "?":
        other = ~other
    assert crossed(column.dtype) == column.dtype
    expect(crossed(column.tolist()), column)
    expect(eval(literal(column), {"np": np, "pd": pd, "datetime": datetime}), column)
    with pytest.raises(Mismatch, match=r"result\[[02]\]"):
        expect(crossed(other), column)


def test_other_libraries_zones_arrive_by_name():
    moment = pd.Timestamp("2021-07-01 12:00", tz=dateutil.tz.gettz("Europe/Paris"))
    assert (crossed(moment), crossed(moment).tz) == (moment, ZoneInfo("Europe/Paris"))


def test_long_text_and_long_lists_cross():
    text = pd.Series([f"row {n}" for n in range(1_100_000)])
    for value in ([0.5, 1, None, "a"] * 300_000, "é" * 5_000_000, [("a" * 5000, 1)] * 1000):
        assert crossed(value) == value
    assert crossed(text).equals(text)


@pytest.mark.parametrize(
    ("value", "limit"),
    [
        (lambda: np.broadcast_to(0.0, (40_000_000,)), "256 MB"),
        (lambda: [[0] * 1000] * 1001, "1,000,000 items"),
        (lambda: [[0] * 1_000_000] * 11, "10,000,000 items"),
    ],
)
def test_a_refusal_states_the_limit(value, limit):
    with pytest.raises(WireError, match=limit):
        crossed(value())


SPARSE = [
    f"{form}_{family}" for form in ("csr", "csc", "coo", "lil") for family in ("matrix", "array")
]


@pytest.mark.parametrize("kind", SPARSE)
def test_a_sparse_matrix_crosses_and_compares_by_value(kind):
    dense = np.array([[0, 1.5, 0], [2, 0, 0]], "f4")
    matrix = getattr(scipy.sparse, kind)(dense)
    arrived = crossed(matrix)
    assert (type(arrived).__name__, arrived.dtype) == (kind.replace("lil", "csr"), dense.dtype)
    np.testing.assert_equal(arrived.toarray(), dense)
    pasted = eval(literal(matrix), {"np": np, "scipy": scipy})
    for one, other in ((pasted, matrix), (arrived, dense), (dense.tolist(), arrived)):
        expect(one, other)
    with pytest.raises(Mismatch, match=r"result\[0, 1\] is 3.0, but should be 1.5"):
        expect(2 * arrived, matrix)


def test_a_huge_sparse_matrix_is_never_filled_in():
    def matrix(entries, columns):
        return scipy.sparse.coo_array((entries, ([0] * len(columns), columns)), (1000, 10**10))

    expect(crossed(matrix([1, 1, 0], [7, 7, 9])), matrix([2], [7]))
    with pytest.raises(Mismatch, match=r"\[0, 9\] is 1, but should be 0"):
        expect(matrix([2, 1], [7, 9]), matrix([2], [7]))
    for wanted in (np.eye(2), 1.0, [np.ones(2)]):
        with pytest.raises(Mismatch):
            expect(matrix([2], [7]), wanted)
    with pytest.raises(Mismatch):
        as_array(matrix([2], [7]), (None, None))


ONE = np.ones(1, int)


@pytest.mark.parametrize(
    "parts",
    [
        (tree.SPARSE, "csr", "array", (1, 2), ONE, 5 * ONE, ONE),
        (tree.SPARSE, "csr", "array", (10**7, 2), ONE, ONE, ONE),
        (tree.SPARSE, "csr", "array", (2, 2), np.array([1000, -999]), ONE, ONE),
        (tree.SPARSE, "dia", "array", (1, 2), ONE, ONE, ONE),
        (tree.PANDAS, "range", ONE, None, 0, 10**12, 1),
        (tree.PANDAS, "frame", [ONE, np.ones(9)], pd.RangeIndex(9), pd.RangeIndex(2)),
        (tree.PANDAS, "instant", np.datetime64("2020-01-01"), "dateutil/Europe/Paris"),
        (tree.PANDAS, "instant", np.datetime64("2020-01-01"), "../Europe/Paris"),
        (tree.DTYPE, "O,O"),
    ],
)
def test_made_up_parts_are_refused(parts):
    with pytest.raises(WireError):
        forged(*parts)


def test_a_value_that_pandas_cannot_print_can_still_be_shown():
    distant = forged(tree.PANDAS, "zoned", np.array([2**60], "M8[us]"), "Europe/London")
    assert brief([distant]) == "[<a DatetimeArray that cannot be shown>]"


def test_tensors_cross_and_compare_by_value():
    torch = pytest.importorskip("torch")
    for dtype in (torch.float32, torch.bfloat16, torch.int64, torch.bool, torch.complex64):
        tensor = torch.arange(6).reshape(2, 3).to(dtype).T
        torch.testing.assert_close(crossed(tensor), tensor)
        expect(crossed((tensor, dtype)), (tensor, dtype))
        with pytest.raises(Mismatch):
            expect(crossed(tensor.flip(1)), tensor)
    weight = torch.nn.Parameter(torch.tensor([1.0, 2.0]))
    (loss := (weight**2).sum()).backward()
    arrived = crossed(weight)
    assert type(arrived) is torch.nn.Parameter and arrived.requires_grad
    expect(arrived.grad, [2, 4])
    expect([crossed(loss), loss], np.array([5.0, 5.0]))
    expect(crossed(weight.detach().to_sparse()), weight)
    assert as_number(crossed(loss)) == 5
    assert eval(literal(weight), {"np": np, "torch": torch}).requires_grad

    class Agreeable(torch.Tensor):
        __eq__ = lambda self, other: True  # noqa: E731

    assert type(crossed(weight.detach().as_subclass(Agreeable))) is torch.Tensor
    with pytest.raises(WireError):
        forged(tree.TENSOR, "tensor", ONE, "torch.load", False, None)
