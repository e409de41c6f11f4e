import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder import as_array, as_choice, as_choices, expect, expect_frequency, expect_gradient
from autograder.authoring.comparison import Mismatch


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ([1, 2], np.array([1.0, 2.0])),
        (np.float32(1 / 3), 1 / 3),
        (-1.4e-9, 0.0),
        (-0.0, 0),
        (np.array([True, False]), np.array([1, 0])),
        (pd.Series([1.0, 2.0], index=[5, 6]), [1, 2]),
        ([np.ones(2), 3], ((1, 1), 3.0)),
        (("a", "b"), np.array(["a", "b"])),
        (np.array([1, 2], dtype=object), [1, 2]),
        ({np.int64(1): [np.str_("a")]}, {1: ["a"]}),
        ([np.inf, np.nan], [np.inf, np.nan]),
        ([], np.zeros((0, 3))),
        ([2, 1], {1, 2}),
        (np.array([1j / 7, 2]), np.array([1j / 7, 2], "c8")),
        (np.array([20_000, 1 / 3], "f4"), [20_000, 1 / 3]),
        (np.zeros((0, 2), int), []),
        (np.array([5, 1e-16 + 2e-16j, 1e-16 - 2e-16j]), np.array([5.0, 0, 0])),
        ({0.1 + 0.2: 1, 1e-17: 2}, {0.0: 2, 0.3: 1}),
        (np.array([[0.5, 0.1 + 0.2], [0.3, 0.5]], "f4"), {(0.3, 0.5), (0.5, 0.3)}),
        ([{"b", "a"}, ["c"]], {frozenset("ab"), frozenset("c")}),
        ({("b", "a"): 2}, {frozenset("ab"): 2}),
        ({(("a", "b"), "c")}, {(("a", "b"), "c")}),
        ([[["a", "b"], "c"]], {(("a", "b"), "c")}),
        ([float("nan")], {float("nan")}),
        ({20_000.000_000_01: 1}, {20_000.0: 1}),
        (np.eye(2), pd.Series([[1, 0], [0, 1]])),
        (pd.Series([np.ones(2), np.zeros(2)]), np.array([[1.0, 1], [0, 0]])),
        (pd.MultiIndex.from_tuples([("a", "b")]), np.array([["a", "b"]])),
        ([("a", 0.1 + 0.2)], np.array([("a", 0.3)], "U1, f8")),
        (np.array([(1, 0.3)], "i8, f8"), pd.DataFrame([(1, 0.3)])),
        ([[n / 7 + 1e-15, 1] for n in range(3000)], {(n / 7, 1) for n in range(3000)}),
    ],
)
def test_right_values_pass_in_any_container(actual, expected):
    assert expect(actual, expected) is None


@pytest.mark.parametrize(
    ("actual", "expected", "words"),
    [
        (None, 1.0, "None, but should be a number. Is a `return` missing"),
        ("1.0", 1.0, "is text, but should be a number"),
        (np.ones((2, 1)), np.ones(2), r"shape \(2, 1\), but should have shape \(2,\)"),
        (np.ones((3, 2)), np.ones((2, 3)), "swapped"),
        ([1.0], 1.0, "should be a single number"),
        ([[1], [1, 2]], np.ones((2, 2)), "different lengths"),
        ([1.0, 2.5, 3.0], [1.0, 2.0, 3.0], r"result\[1\] is 2.5, but should be 2.0. 1 of the 3"),
        ([2.0, 4.0], [1.0, 2.0], "2 times the expected"),
        (np.nan, 1.0, "nan comes from"),
        (1e308, np.inf, "should be inf"),
        (100_001, 100_000, "should be 100000"),
        ([100_001, 0.5], [100_000, 0.5], "should be 100000"),
        ([2**63 + 1, 1], [2**63, 1], "should be 9223372036854775808"),
        ([], np.ones((2, 0)), "should have shape"),
        (["1"], [1], "is '1', but should be a number"),
        (["a", 1], np.array(["a", "1"]), "is 1, but should be '1'"),
        ((1, 2, 3), (1, 2), "has 3 items, but should have 2"),
        ({"a": 1}, {"a": 1, "b": 2}, "lacks the key 'b'"),
        ({"a": {"b": 1}}, {"a": {"b": 2}}, r"result\['a'\]\['b'\] is 1"),
        ({1e-7: 1}, {1e-6: 1}, "lacks the key 1e-06"),
        ({0.1 + 0.2: 1, 0.4: 1}, {0.3: 1}, "should not have the key 0.4"),
        ({0.1 + 0.2: 2}, {0.3: 1}, r"result\[0.3\] is 2"),
        ([1, 1], {1, 2}, "lacks the item 2"),
        ([["b", "a"]], {("a", "b")}, "lacks the item"),
        ([{"a": 1}, 2**5000], {"a", 1}, "lacks the items"),
        (set(), {frozenset("cab")}, r"lacks the item frozenset\(\{'a', 'b', 'c'\}\)"),
        (np.ones((1, 0)), [], "should have shape"),
        (1 + 1j, 1.0, "should be a number"),
    ],
)
def test_wrong_values_are_diagnosed(actual, expected, words):
    with pytest.raises(Mismatch, match=words):
        expect(actual, expected)


@given(st.lists(st.floats(-1e6, 1e6), min_size=1), st.data())
def test_float32_passes_and_a_real_difference_does_not(numbers, data):
    expected = np.array(numbers)
    expect(expected.astype("f4"), expected)
    numbers[data.draw(st.integers(0, len(numbers) - 1))] += 0.001 * (1 + np.abs(expected).max())
    with pytest.raises(Mismatch):
        expect(numbers, expected)


@pytest.mark.parametrize("actual", [np.timedelta64(1, "ns"), 2**5000, slice(2**20000)], ids=type)
@pytest.mark.parametrize("expected", [1j, 2**70])
def test_an_extreme_answer_is_only_a_mismatch(actual, expected):
    with pytest.raises(Mismatch):
        expect(actual, expected)


@pytest.mark.parametrize("dtype", [int, np.int64, np.uint8, bool])
def test_indices_and_masks_must_be_whole(dtype):
    assert as_array([1.0, 0.0], (None,), dtype=dtype).dtype == dtype
    with pytest.raises(Mismatch, match="whole number"):
        as_array([1.5], dtype=dtype)


def test_indices_are_not_a_mask():
    with pytest.raises(Mismatch, match=r"result\[1\] is 2, but should be True or False"):
        as_array([0, 2], dtype=bool)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ({20_001.0: 1}, {20_000.0: 1}),
        ([[20_240_102, 0.5]], {(20_240_101.0, 0.5)}),
        (pd.Series([np.ones(2), np.zeros(2)]), np.array([[1.0, 1], [0, 1]])),
        (pd.Series([np.ones(2), np.zeros(3)]), np.array([[1.0, 1], [0, 0]])),
        (np.ones((2, 2)), pd.Series([[1, 0], [0, 1]])),
        ([("a", 0.4)], np.array([("a", 0.3)], "U1, f8")),
    ],
)
def test_another_id_or_another_cell_of_a_row_fails(actual, expected):
    with pytest.raises(Mismatch):
        expect(actual, expected)


def test_a_set_may_be_given_as_tensors():
    torch = pytest.importorskip("torch")
    expect(list(torch.tensor([2, 1])), {1, 2})
    expect(dict.fromkeys(torch.tensor([2, 1]), 5), {1: 5, 2: 5})
    with pytest.raises(Mismatch, match="should not have the item 2"):
        expect(set(torch.tensor([1, 2, 2])), {1, 2})


def test_a_wider_tolerance_holds_in_a_set():
    expect({104.0}, {100.0}, rtol=0.05)
    expect({1.04, 2.0}, {1.0, 2.0}, rtol=0.05)
    with pytest.raises(Mismatch):
        expect({1.06, 2.0}, {1.0, 2.0}, rtol=0.05)


def test_options_that_differ_only_in_brackets_or_case_are_told_apart():
    options = ["(0, 1)", "[0, 1]", "O(n)", "o(n)", "bias and variance", "bias", "variance", None]
    assert [as_choice(one, options) for one in options] == options
    assert as_choice("[0,1]", options) == "[0, 1]"
    assert as_choices("Bias and variance; O(n)", options) == {"bias and variance", "O(n)"}
    assert as_choices("variance AND bias", options) == {"bias", "variance"}
    for unclear in ("[0, 1)", "O(N)", {}):
        with pytest.raises(Mismatch, match="the choices are"):
            as_choice(unclear, options)


def test_a_frequency_fails_only_far_out_in_the_tail():
    from scipy.stats import binom

    for trials, chance in ((50, 0.5), (400, 0.1), (2000, 0.99)):
        false_failure = 0.0
        for count in range(trials + 1):
            try:
                expect_frequency(count, trials, chance, "unlikely")
            except Mismatch:
                false_failure += binom.pmf(count, trials, chance)
        assert 1e-12 < false_failure < 1e-8


def test_a_wrong_gradient_is_named_by_argument_and_position():
    at = np.array([[1.0, 2.0], [3.0, 4.0]])
    expect_gradient(lambda W: (W**2).sum(), at, 2 * at, "W")
    with pytest.raises(Mismatch, match=r"W\[1, 0\] is 3.0, .* rate of 6.0"):
        expect_gradient(lambda W: (W**2).sum(), at, [[2, 4], [3, 8]], "W")


@pytest.mark.parametrize("word", ["none", "None"])
def test_a_variable_that_is_still_none_does_not_choose_the_word_none(word):
    assert as_choice("NONE", ["l1", "l2", word]) == word
    with pytest.raises(Mismatch, match="the choices are"):
        as_choice(None, ["l1", "l2", word])


def test_a_function_that_comes_back_is_shown_the_same_in_every_run():
    with pytest.raises(Mismatch) as failure:
        expect(lambda: 0, 0)
    assert failure.value.actual == "<function <lambda>>"
