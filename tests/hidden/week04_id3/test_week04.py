import math
from collections import Counter

import numpy as np

from autograder import Sketch, as_array, as_dict, as_number, datasets, exercise, picture
from autograder.properties import cause

WORDS = ["no", "maybe", "yes", "not yet"]
COLOURS = ["grey", "green", "blue"]


@exercise("entropy", points=1)
def test_two_classes(compare, rng):
    """Two classes, evenly and unevenly mixed, and one class alone."""
    compare(np.array([0, 1]))
    compare(np.array([1, 1, 0]))
    compare(np.array([1]))
    compare(np.array([0, 0, 0]))
    compare(datasets.labels(rng, 25, [0, 1]))
    compare(np.repeat([0, 1], [1200, 1]))


@exercise("entropy", points=1)
def test_many_classes(compare, rng):
    """Three to twelve classes."""
    compare(np.array([0, 1, 2]))
    for n, count in ((7, 4), (200, 6)):
        compare(datasets.labels(rng, n, range(count)))
    compare(np.arange(14) % 12)


@exercise("entropy", points=1)
def test_any_labels(compare, rng):
    """Labels that are negative, far apart or text."""
    compare(np.array([-1, 1]))
    compare(np.array(["yes", "no", "yes"]))
    compare(datasets.labels(rng, 12, [-7, 3, 40]))
    compare(datasets.labels(rng, 15, WORDS))
    compare(np.array([-2, -1, -2, 1, 2]))
    compare(np.array([100_000, 100_001, 100_001]))
    compare(np.array(["a", "A", "ab", "a"]))


@exercise("information_gain", points=1)
def test_two_branches(compare, rng):
    """Perfect, useless and lopsided splits into two branches."""
    compare(np.array([0, 1]), np.array([1, 0]))
    compare(np.array([0, 0, 1]), np.array([0, 1, 1]))
    compare(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]))
    compare(datasets.labels(rng, 21, [0, 1]), datasets.labels(rng, 21, [0, 1]))


@exercise("information_gain", points=1)
def test_many_branches(compare, rng):
    """A branch for each value, from one value to twelve."""
    compare(np.array([0, 1, 2]), np.array([0, 0, 1]))
    compare(np.array([2, 2, 2]), np.array([0, 1, 1]))
    for n, values in ((10, 3), (40, 5)):
        compare(datasets.labels(rng, n, range(values)), datasets.labels(rng, n, range(3)))
    compare(np.tile(np.arange(12), 2), np.repeat([0, 1], [14, 10]))
    compare(np.array([4]), np.array([1]))


@exercise("information_gain", points=1)
def test_gain_on_any_values(compare, rng):
    """Values and labels that are negative or text."""
    compare(np.array([-1, 4, 4]), np.array(["no", "yes", "no"]))
    compare(datasets.labels(rng, 14, COLOURS), datasets.labels(rng, 14, [-1, 1]))
    compare(datasets.labels(rng, 20, COLOURS), datasets.labels(rng, 20, WORDS))
    # Every branch is mixed, so none can be lost or merged unseen.
    labels = np.array([-1, 0, -1, -1, 0, 0, 9])
    for values in ([-3, 0, 3], [-2, -1, 100_000], ["a", "ab", "A"]):
        compare(np.repeat(values, [2, 3, 2]), labels)


def entropy_left(rows, j):
    """Bits per row after splitting (features, label) pairs on column j: lowest is best."""
    sizes = Counter(x[j] for x, _ in rows)
    cells = Counter((x[j], label) for x, label in rows)
    return sum(n * math.log2(sizes[value] / n) for (value, _), n in cells.items()) / len(rows)


def check_label(value, rows, what, tie_rule):
    counts = Counter(label for _, label in rows)
    expected = min(counts, key=lambda label: (-counts[label], label))
    label = as_array(value, (), what=what, dtype=object).item()
    assert label == expected or (not tie_rule and counts[label] == counts[expected]), (
        f"You have {label!r} as {what}. The label counts there are {dict(counts)}, so it should "
        f"be {expected!r}: the most common label of those rows, and the smallest if there is a tie."
        + cause(
            (
                counts[label] == counts[expected],
                f"{label!r} and {expected!r} are equally common there, and you take the larger. "
                "How does your vote break a tie? Compare the labels themselves, by `<`.",
            ),
            (
                str(label) == str(expected),
                "The label is right but for its type. Keep numbers as numbers, and text as text.",
            ),
            (
                label not in counts,
                "No row there has that label. Is it a position or a count, in place of the label, "
                "or does it come from other rows than this node's?",
            ),
            (
                True,
                "That label is in the minority there. Count the labels of this node's own rows.",
            ),
        )
    )


def wrong_feature(feature, rows, unused, left, best):
    def gain_ratio(j):
        sizes = Counter(x[j] for x, _ in rows).values()
        own = sum(n * math.log2(len(rows) / n) for n in sizes) / len(rows)
        return (entropy_left([((0,), label) for _, label in rows], 0) - left[j]) / (own or 1)

    return cause(
        (
            feature in map(unused.index, best),
            f"{feature:g} is the position of the best feature among the unused ones. If that is "
            "what you store, store its column number in X instead.",
        ),
        (feature not in unused, "That feature has been used on this path, or is not in X."),
        (
            feature == max(unused, key=gain_ratio),
            "That feature has the highest gain ratio. ID3 ranks by the gain itself.",
        ),
        (
            left.get(feature) == max(left.values()),
            "No unused feature gains less than that one on this node's rows. Check that you keep "
            "the highest gain, and work it out from these rows.",
        ),
    )


def check_tree(tree, rows, unused, tie_rule, path=()):
    """Accept any tree that the stub allows, whichever way it breaks ties between features."""
    where = "where " + " and ".join(path) if path else "at the root"
    mixed = len({label for _, label in rows}) > 1
    if not isinstance(tree, dict):
        check_label(tree, rows, f"the leaf {where}", tie_rule)
        varying = [j for j in unused if len({x[j] for x, _ in rows}) > 1]
        assert not (mixed and varying), (
            f"You have a leaf {where}, but the labels there differ and the features {varying} are "
            "unused on this path. Split on the best of them, even if it gains nothing."
        )
        return
    assert mixed, f"You split {where}, but the labels there all agree. Make a leaf."
    assert unused, f"You split {where}, but this path has used every feature. Make a leaf."
    for key in ("feature", "children", "default"):
        assert key in tree, f'Your node {where} has no "{key}". See the tree format in the stub.'
    left = {j: entropy_left(rows, j) for j in unused}
    # Wider than the stub's 1e-9, to allow for float32 and an epsilon inside the log.
    best = [j for j in unused if left[j] <= min(left.values()) + 1e-5]
    feature = as_number(tree["feature"], what=f'the "feature" {where}')
    assert feature in best, (
        f"You split on feature {feature:g} {where}, but of the unused features {unused} the gain "
        f"is highest for {' or '.join(map(str, best))}. Work out gains from this node's rows "
        "alone, and number the features as in the original X."
        + wrong_feature(feature, rows, unused, left, best)
    )
    j = int(feature)
    check_label(tree["default"], rows, f'the "default" {where}', tie_rule)
    children = as_dict(tree["children"], what=f'the "children" {where}')
    values = sorted({x[j] for x, _ in rows})
    keys = [key.item() if isinstance(key, np.generic) else key for key in children]
    assert set(keys) == set(values), (
        f"Your node {where} has children for {keys}. It needs one for each value of "
        f"feature {j} among its own rows, and no other: {values}."
        + cause(
            (set(keys) == set(map(str, values)), "Your keys are text. Keep each value as it is."),
            (set(keys) > set(values), "Do you take the values from the whole table?"),
            (keys == list(range(len(values))), "Your keys are positions. Use the values."),
        )
    )
    rest = [k for k in unused if k != j]
    for value in values:
        branch = [row for row in rows if row[0][j] == value]
        check_tree(children[value], branch, rest, tie_rule, (*path, f"feature {j} is {value!r}"))


def check_id3(student, X, y, tie_rule=False):
    """Only one test holds tied majorities to the rule, so that breaking it costs once."""
    X, y = np.array(X), np.array(y)
    rows = list(zip(X.tolist(), y.tolist(), strict=True))
    check_tree(student.id3(X, y), rows, list(range(X.shape[1])), tie_rule)


@exercise("id3", points=1.5)
def test_one_split(student, rng):
    """Tables that one question settles, or none."""
    check_id3(student, [[0], [1]], [1, 2])
    check_id3(student, [[0]], [1])
    check_id3(student, [["red"], ["blue"]], ["yes", "yes"])
    check_id3(student, [[0, 5], [0, -6], [1, 5]], ["yes", "no", "yes"])
    X = datasets.table(rng, 15, 4, COLOURS)
    check_id3(student, X, np.where(X[:, 2] == "grey", -1, 4))
    check_id3(student, [[-1], [-2], [1]], [0, -1, 0])


@exercise("id3", points=2)
def test_deeper_trees(student, rng):
    """Each node picks the best unused feature for its own rows."""
    check_id3(student, [[0, 0], [0, 1], [1, 0], [1, 1], [1, 1]], [1, 1, 1, 2, 2])
    # Feature 0 comes first; one branch then needs feature 1, and the other two feature 2.
    X = [[a, b, c] for a in range(3) for b in range(2) for c in range(2)]
    check_id3(student, X, [10 * a + (c if a else b) for a, b, c in X])
    for values, classes in (([-2, 0, 7], WORDS[:3]), (COLOURS, [-1, 1])):
        X = np.unique(datasets.table(rng, 18, 4, values), axis=0)
        check_id3(student, rng.permutation(X), datasets.labels(rng, len(X), classes))
    # The gain prefers feature 0, and the gain ratio feature 1.
    check_id3(student, [[0, 0], [1, 0], [2, 1], [3, 1], [4, 1], [5, 1]], [0, 0, 1, 1, 1, 0])
    # The gain prefers feature 1, by only 0.002, and Gini impurity prefers feature 0.
    X = [[1, 1], [1, 0], [0, 0], [1, 0], *[[0, 0]] * 6]
    check_id3(student, X, [1] * 3 + [0] * 7)
    # Each question settles one row, so the tree is eleven levels deep.
    check_id3(student, np.eye(12, 11, dtype=int), range(12))


@exercise("id3", points=1)
def test_zero_gain(student):
    """A split that gains nothing is still made, as XOR needs."""
    check_id3(student, [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    X = [[4, a, b, c] for a in range(2) for b in range(2) for c in range(2)]
    check_id3(student, X, [WORDS[sum(row) % 2] for row in X])


@exercise("id3", points=1.5)
def test_conflicting_rows(student, rng):
    """Equal rows with different labels, and ties for the majority."""
    check_id3(student, [[0], [0]], [2, 1], tie_rule=True)
    check_id3(student, [[0], [1]], [1, 2], tie_rule=True)
    check_id3(student, [[0], [0], [0], [1]], ["yes", "no", "yes", "no"], tie_rule=True)
    check_id3(student, [[3, 3]] * 5, [10, -4, 9, 9, 10], tie_rule=True)
    check_id3(student, [[0], [0]], [0, -3], tie_rule=True)
    check_id3(student, [["a"], ["a"]], ["9", "10"], tie_rule=True)
    X, y = datasets.table(rng, 20, 2, [0, 1]), datasets.labels(rng, 20, WORDS)
    check_id3(student, X, y, tie_rule=True)


def node(feature, children, default):
    return {"feature": feature, "children": children, "default": default}


def random_tree(rng, features, values, classes):
    """A lopsided tree: one branch of each node goes on until the features run out."""
    label = classes[rng.integers(len(classes))]
    if not features:
        return label
    feature, *rest = rng.permutation(features).tolist()
    children = {
        value: random_tree(rng, rest if i == 0 or rng.random() < 0.5 else [], values, classes)
        for i, value in enumerate(rng.permutation(values).tolist())
    }
    return node(feature, children, label)


def chain(depth):
    """Feature j is asked at depth j, and only a 0 leads further down."""
    tree = -1
    for j in reversed(range(depth)):
        tree = node(j, {0: tree, 1: j}, j)
    return tree


@exercise("tree_predict", points=1.5)
def test_known_values(compare, rng):
    """Rows follow their values down to a leaf."""
    compare(node(0, {1: 0, 2: 5}, 5), np.array([[2], [1]]))
    compare(7, np.array([[0, 1], [2, 3], [4, 5]]))
    compare(random_tree(rng, [0, 1, 2], [-1, 2], [0, 3, 8]), datasets.table(rng, 12, 3, [-1, 2]))
    compare(0, np.array([[3]]))
    compare(chain(12), np.eye(13, 12, dtype=int)[-2:])


@exercise("tree_predict", points=1)
def test_text_trees(compare, rng):
    """Values and labels that are text, of different lengths."""
    compare(node(0, {"red": "no", "blue": "maybe"}, "no"), np.array([["red"], ["blue"]]))
    compare("yes", np.array([["red"], ["blue"]]))
    compare(random_tree(rng, [0, 1, 3], COLOURS, WORDS), datasets.table(rng, 12, 4, COLOURS))
    compare(node(0, {-1: "no", 2: "not yet"}, "no"), np.array([[-1], [2]]))
    compare(node(0, {"1": -4, "01": 0}, -4), np.array([["01"], ["1"]]))


@exercise("tree_predict", points=1.5)
def test_unseen_values(compare, rng):
    """A value with no child gets the default of the node where it is met."""
    compare(node(0, {1: 4, 2: 5}, 5), np.array([[1], [9]]))
    tree = node(0, {0: 1, 1: node(1, {0: 2, 1: 3}, 3)}, 1)
    compare(tree, np.array([[1, 9], [9, 0], [1, 0]]))
    compare(random_tree(rng, [0, 1, 2], [0, 1], [-1, 2, 6]), datasets.table(rng, 20, 3, range(3)))
    tree = node(0, {0: 7, 1: node(1, {0: 2, 1: 3}, 0)}, 7)
    compare(tree, np.array([[1, -1], [-1, 0], [1, 1]]))
    compare(node(0, {"grey": "no", "red": "yes"}, "not yet"), np.array([["grey"], ["green"]]))


@exercise("gain_ratio", points=1)
def test_ratio(compare, rng):
    """Features with even and uneven branches."""
    compare(np.array([0, 1, 2]), np.array([0, 0, 1]))
    compare(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]))
    compare(datasets.labels(rng, 20, COLOURS), datasets.labels(rng, 20, WORDS))
    compare(np.repeat([-3, 0, 3], [2, 3, 2]), np.array([-1, 0, -1, -1, 0, 0, 9]))


@exercise("gain_ratio", points=1)
def test_ratio_extremes(compare, rng):
    """A feature with one value, a feature with a value for each row, and labels that agree."""
    compare(np.array([3, 3]), np.array([0, 1]))
    compare(np.array([3, 4]), np.array([1, 1]))
    compare(np.array([3, 4]), np.array([0, 1]))
    compare(rng.permutation(12) - 5, datasets.labels(rng, 12, [-1, 1]))
    compare(np.array(["a"]), np.array(["b"]))
    compare(np.repeat([0, 1], [200, 1]), np.repeat([0, 1], [199, 2]))


TWO_LEVELS = node(0, {0: "no", 1: node(1, {0: "no", 1: "yes"}, "yes")}, "no")


@exercise("limit_depth", points=1)
def test_cutting(compare, rng):
    """Nodes at the limit become their own defaults, even if those all agree."""
    compare(TWO_LEVELS, 1)
    tree = random_tree(rng, [0, 1, 2, 3], [-1, 2], [0, 3, 8])
    for max_depth in (1, 2, 3):
        compare(tree, max_depth)
    twins = node(0, {"a": node(1, {"a": 0, "b": 3}, 0), "b": node(1, {"a": 5, "b": 3}, 0)}, 3)
    for max_depth in (1, 2):
        compare(twins, max_depth)
    compare(chain(12), 11)


@exercise("limit_depth", points=1)
def test_extreme_limits(compare):
    """A limit of zero, a limit that is never reached, and a tree that is one leaf."""
    compare(node(0, {0: 4, 1: 5}, 4), 0)
    for max_depth in (0, 2, 5):
        compare(TWO_LEVELS, max_depth)
        compare("yes", max_depth)
    compare(0, 1)


@picture("tree_predict", "The label for each pair of values; the last row and column are unseen")
def label_grid(answer, rng):
    tree = node(0, {0: 0, 1: node(1, {0: 1, 1: 0, 2: 2}, 2), 2: node(1, {0: 2, 2: 0}, 0)}, 1)
    X = np.array([[a, b] for a in range(4) for b in range(4)])
    return Sketch().cells(as_array(answer.tree_predict(tree, X), (16,), dtype=int).reshape(4, 4))
