"""Where an expected Series or DataFrame has labels that mean something, they count."""

import numpy as np
import pandas as pd
import pytest

from autograder import expect
from autograder.authoring.comparison import Mismatch

ROWS = pd.DataFrame({"kind": list("babcbc"), "class": [1, 0, 1, 2, 1, 2], "x": np.arange(6.0)})
COUNTS = ROWS["kind"].value_counts()
BY_CLASS = ROWS.groupby("class").size()
SORTED = ROWS.sort_values("x", ascending=False)
NOON = pd.Timestamp("2021-06-01 12:00", tz="UTC")
BINS = ROWS.groupby(pd.cut(ROWS["x"], [-1, 0.3, 9]), observed=True).size()


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (ROWS.groupby("kind").size(), COUNTS),
        ({"a": 1, "b": 3, "c": 2}, COUNTS),
        (COUNTS, {"a": 1, "b": 3, "c": 2}),
        (ROWS["class"].value_counts(), BY_CLASS),
        ([1, 3, 2], BY_CLASS),
        (np.arange(6), ROWS["x"]),
        (ROWS.to_numpy(), ROWS),
        (ROWS.to_numpy().tolist(), ROWS),
        (SORTED[["x", "kind", "class"]], ROWS),
        (SORTED, SORTED.reset_index(drop=True)),
        (ROWS.astype({"kind": "category", "class": "Float64"}), ROWS),
        (pd.Series([1, None], dtype="Int64"), pd.Series([1, np.nan])),
        (pd.Series(["a", None], dtype=object), pd.Series(["a", pd.NA], dtype="string")),
        (pd.Series([2, 1], [np.nan, 0.1 + 0.2]), pd.Series([1, 2], [0.3, np.nan])),
        (pd.Series([3, 1, 2], list("baa")), pd.Series([1, 2, 3], list("aab"))),
        (ROWS.value_counts(["kind", "class"]), ROWS.groupby(["kind", "class"]).size()),
        (BINS[::-1], BINS),
        (pd.Series([2, 1], np.array([1 / 3, 0.1], "f4")), pd.Series([1, 2], [0.1, 1 / 3])),
        (pd.Series([1], [NOON.date()]), pd.Series([1], pd.to_datetime(["2021-06-01"]))),
        (NOON.to_pydatetime(), NOON),
        (pd.Series(["a", None], dtype=object), ["a", None]),
        (pd.Series([True, None], dtype="boolean"), [1, np.nan]),
        (["kind", "class", "x"], ROWS.columns),
        (ROWS.dtypes, ROWS.dtypes),
    ],
)
def test_a_right_answer_passes(actual, expected):
    assert expect(actual, expected) is None


@pytest.mark.parametrize(
    ("actual", "expected", "words"),
    [
        (COUNTS.set_axis(list("xyz")), COUNTS, "lacks the labels 'b', 'c' and 'a', and should not"),
        (COUNTS.set_axis(list("abc")), COUNTS, r"result\['b'\] is 2, but should be 3"),
        (COUNTS.to_numpy(), COUNTS, r"should be a Series with the labels \['b', 'c', 'a'\]"),
        (BY_CLASS.set_axis([2, 1, 0]), BY_CLASS, r"result\[0\] is 2, but should be 1"),
        (BY_CLASS.set_axis([1, 2, 3]), BY_CLASS, "lacks the label 0"),
        (pd.concat([COUNTS, COUNTS[:1]]), COUNTS, "should not have the label 'b' a second time"),
        (COUNTS.to_frame(), COUNTS, "is a DataFrame, but should be a Series"),
        (pd.Series([2, 1], [1, 0]), pd.Series([0, 0, 1]).value_counts(), "is 1, but should be 2"),
        (pd.Series([2, 1], [1, 2]), pd.Series([0, 0, 1]).value_counts(), "lacks the label 0"),
        ({1: 2, 0: 1}, pd.Series([2, 1]), "is 1, but should be 2"),
        (ROWS.rename(columns={"x": "X"}), ROWS, "lacks the column 'x'"),
        (pd.Series([1], [20_240_101.0]), pd.Series([1], [20_240_100.0]), "lacks the label"),
        (ROWS[:4], ROWS, "has 4 rows, but should have 6"),
        (ROWS.replace("c", "d"), ROWS, r"result\['kind'\]\[3\] is 'd', but should be 'c'"),
        (ROWS.replace("c", None), ROWS, r"result\['kind'\]\[3\] is"),
        (pd.Series([100_001, None], dtype="Int64"), pd.Series([100_000, None], dtype="Int64"), "0"),
        (None, ROWS, "Is a `return` missing"),
        (NOON.tz_localize(None), NOON, "should be 2021-06-01 12:00:00"),
        (pd.Series([NOON.tz_convert("Asia/Tokyo")]), pd.Series([NOON]), "21:00"),
        (ROWS.astype({"class": float}).dtypes, ROWS.dtypes, r"\['class'\] is dtype\('float64"),
    ],
)
def test_a_wrong_answer_is_told_where(actual, expected, words):
    with pytest.raises(Mismatch, match=words):
        expect(actual, expected)


def test_order_counts_when_the_test_asks():
    expect(SORTED, SORTED.reset_index(drop=True), ordered=True)
    for expected in (SORTED, SORTED.reset_index(drop=True), ROWS[["x", "kind", "class"]]):
        with pytest.raises(Mismatch):
            expect(ROWS, expected, ordered=True)
    with pytest.raises(Mismatch, match="wrong order: 'a' stands at position 0, where 'b' should"):
        expect(COUNTS.sort_index(), COUNTS, ordered=True)
