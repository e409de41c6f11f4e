import numpy as np

from autograder import as_dict, exercise

INNER = {"feature": 1, "children": {5: "stay", 6: "go"}, "default": "go"}
TREE = {"feature": 0, "children": {0: "stay", 1: INNER}, "default": "stay"}


@exercise("entropy")
def test_entropy(compare):
    """One, two and three classes, as numbers and as text."""
    compare(np.array([0, 1, 1, 1]))
    compare(np.array([4, 4]))
    compare(np.array([-1, 0, 0, 3]))
    compare(np.array(["go", "stay"]))


@exercise("information_gain")
def test_information_gain(compare):
    """Branches of different sizes."""
    compare(np.array([0, 0, 0, 1]), np.array([1, 1, 2, 2]))
    compare(np.array(["sun", "sun", "rain", "fog", "fog"]), np.array([1, 1, 2, 1, 3]))


@exercise("id3")
def test_small_tables(compare):
    """Tables that have only one right tree."""
    compare(np.array([[0], [0], [1]]), np.array(["stay", "go", "stay"]))
    X = np.array([[0, 5, 7], [0, 6, 8], [0, 6, 7], [1, 5, 7], [1, 6, 7], [2, 5, 7], [2, 5, 8]])
    compare(X, np.array([1, 2, 1, 3, 4, 5, 6]))


@exercise("id3")
def test_xor(student):
    """XOR needs a split that gains nothing."""
    tree = student.id3(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0]))
    assert isinstance(tree, dict), "You returned a leaf. Split even when the best gain is zero."
    children = as_dict(tree.get("children"), what='the root\'s "children"')
    assert [isinstance(child, dict) for child in children.values()] == [True, True], (
        "The root should have two children, and both should split on the other feature. A "
        "feature that one branch uses is still unused in its sibling."
    )


@exercise("tree_predict")
def test_tree_predict(compare):
    """Known values, unseen values and a leaf whose label is 0."""
    compare(TREE, np.array([[0, 6], [1, 5], [1, 6]]))
    compare(TREE, np.array([[1, 9], [9, 6]]))
    compare({"feature": 0, "children": {"sun": 0, "fog": 1}, "default": 1}, np.array([["sun"]]))


@exercise("gain_ratio")
def test_gain_ratio(compare):
    """Uneven branches, and a single branch."""
    compare(np.array([1, 1, 2, 3]), np.array(["go", "go", "stay", "stay"]))
    compare(np.array([1, 1, 1]), np.array(["go", "go", "stay"]))


@exercise("limit_depth")
def test_limit_depth(compare):
    """A tree of depth 2, cut at each depth."""
    for max_depth in (0, 1, 2):
        compare(TREE, max_depth)
