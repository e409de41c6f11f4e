import math
from itertools import pairwise, product

import numpy as np

from autograder import (
    Sketch,
    as_array,
    as_list,
    as_number,
    datasets,
    exercise,
    expect,
    expect_frequency,
    picture,
    repeat,
)
from autograder.datasets import quarters
from autograder.properties import cause, expect_repeatable


def pairs(X, y):
    return list(zip(np.asarray(X).tolist(), np.asarray(y).tolist(), strict=True))


def sides(rows, feature, threshold):
    left = [row for row in rows if row[0][feature] <= threshold]
    return left, [row for row in rows if row[0][feature] > threshold]


def mean(rows):
    return sum(target for _, target in rows) / len(rows)


def spread(rows):
    centre = mean(rows)
    return sum((target - centre) ** 2 for _, target in rows)


def costs_of(rows, feature):
    """{threshold: cost} for every split on one column."""
    thresholds = [(a + b) / 2 for a, b in pairwise(sorted({x[feature] for x, _ in rows}))]
    return {t: sum(map(spread, sides(rows, feature, t))) for t in thresholds}


def wrong_cost(rows, feature, threshold, costs):
    """Which other cost would choose this threshold, if just one would."""

    def chooses(cost):
        return threshold == min(costs, key=lambda t: sum(map(cost, sides(rows, feature, t))))

    others = {
        "the sum of the two sides' variances. Add their squared differences, without dividing": (
            chooses(lambda side: spread(side) / len(side))
        ),
        "the sum of the absolute differences. Square them": (
            chooses(lambda side: sum(abs(target - mean(side)) for _, target in side))
        ),
    }
    if len(costs) > 2 and sum(others.values()) == 1:
        return cause((True, f"Your split is the one that minimises {max(others, key=others.get)}."))
    return ""


def check_split(feature, threshold, rows, allowed, drawn, where):
    """Accept any split that is best in some set of `drawn` allowed columns, and return it."""
    feature = as_number(feature, what=f"the feature{where}")
    threshold = as_number(threshold, what=f"the threshold{where}")
    assert feature in allowed, (
        f"You split on feature {feature:g}{where}, but the columns allowed are {allowed}. Use "
        "only those, and number them as in X."
    )
    costs = {j: costs_of(rows, j) for j in allowed}
    own = costs[feature]
    assert own, (
        f"You split on feature {feature:g}{where}, but that column is constant among the rows "
        "there, so it has no threshold. Skip such columns, and number the others as in X."
    )
    exact = min(own, key=lambda t: abs(t - threshold))
    assert abs(exact - threshold) < 1e-4 + 1e-6 * abs(exact), (
        f"Your threshold {threshold:g}{where} is not halfway between two neighbouring values of "
        f"feature {feature:g}. The rows there offer {[round(t, 4) for t in own]}."
        + cause(
            (
                threshold in map(math.floor, own),
                "Your threshold is a whole number, just below a midpoint. Is it a value from the "
                "column, or has `//` or an integer array cut off its fraction?",
            ),
            (
                any(x[int(feature)] == threshold for x, _ in rows),
                "Your threshold is one of the column's own values. Take the midpoints of its "
                "distinct values, once they are sorted.",
            ),
        )
    )
    # Wider than the stub's 1e-9, to allow for float32.
    bar = own[exact] - 1e-8 - 1e-5 * sum(target**2 for _, target in rows)
    better = [(cost, j, t) for j in allowed for t, cost in costs[j].items() if cost < bar]
    rivals = {j for _, j, _ in better}
    if feature in rivals or len(rivals) > len(allowed) - drawn:
        cost, j, t = min(s for s in better if s[1] == feature or feature not in rivals)
        advice = (
            "Add up the squared differences from each side's mean, and keep the lowest total."
            if j == feature
            else f"Check that you search {drawn} different columns, and keep the lowest total."
        )
        raise AssertionError(
            f"Your split{where}, on feature {feature:g} at {threshold:g}, costs {own[exact]:.4g}, "
            f"but feature {j} at {t:g} costs {cost:.4g}. {advice}"
            + (wrong_cost(rows, j, exact, own) if j == feature else "")
        )
    return int(feature), exact


def constant_columns(rows):
    return [j for j in range(len(rows[0][0])) if len({x[j] for x, _ in rows}) == 1]


def check_best_split(student, X, y, features):
    split, rows = student.best_split(np.array(X), np.array(y), np.array(features)), pairs(X, y)
    if set(features) <= set(constant_columns(rows)):
        assert split is None, "Each allowed column is constant, so there is no split: return None."
        return
    assert split is not None, (
        "You returned None, but an allowed column varies. Return the best split, even if it is "
        "no better than not splitting."
    )
    check_split(*as_list(split, 2), rows, features, len(features), "")


@exercise("best_split", points=1)
def test_one_column(student, rng):
    """The best threshold on one column, unsorted, with repeats and on any scale."""
    check_best_split(student, [[1], [2]], [0, 4], [0])
    check_best_split(student, [[5], [1], [2]], [9, 1, 2], [0])
    # Adding variances would cut off the last row instead.
    check_best_split(student, [[0], [1], [2], [3], [4], [5]], [0, 0, 0, 3, 3, 7], [0])
    for n in (6, 15):
        check_best_split(student, quarters(rng, n, 1), quarters(rng, n), [0])
    # Absolute differences would cut in the middle.
    check_best_split(student, np.arange(7)[:, None], [0, 0, 0, 4, 4, 4, 11], [0])
    check_best_split(student, [[-3], [-2], [2]], [-5, 1, 1], [0])
    check_best_split(student, [[-3], [-2], [2]], [0.25, 0.25, 0.75], [0])
    check_best_split(student, [[0.001], [0.002], [0.0045]], [0.001, 0.002, 0.009], [0])
    check_best_split(student, [[1e6], [2e6], [5e6]], [1e8, 2e8, 9e8], [0])
    check_best_split(student, np.arange(40)[:, None], np.arange(40) // 37, [0])


@exercise("best_split", points=1)
def test_allowed_columns(student, rng):
    """The best of the allowed columns, and no other."""
    for features in ([1], [1, 0], [0, 1]):
        check_best_split(student, [[0, 0], [1, 1], [1, 0]], [0, 5, 4], features)
    X, y = datasets.numbers(rng, 10, 4), quarters(rng, 10)
    for features in ([0, 1, 2, 3], [3, 1], [2, 0, 3]):
        check_best_split(student, X, y, features)
    check_best_split(student, [[0] * 12, [0] * 11 + [1]], [0, 5], list(range(12)))


@exercise("best_split", points=1)
def test_useless_columns(student):
    """Constant columns have no split, but a split that improves nothing is still returned."""
    check_best_split(student, [[3]], [1], [0])
    for features in ([0], [0, 1], [1, 0]):
        check_best_split(student, [[3, 0], [3, 1]], [1, 2], features)
    check_best_split(student, [[0], [1]], [2, 2], [0])
    check_best_split(student, [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 900, 900, 0], [0, 1])


def check_keys(node, where):
    for key in ("feature", "threshold", "left", "right", "value"):
        assert key in node, f'Your node{where} has no "{key}". See the tree format in the stub.'


def check_tree(tree, rows, depth_left, n_features, path="root"):
    """Accept any tree that some run of draws and tie-breaks could have grown."""
    where, is_node = f" at {path}", isinstance(tree, dict)
    targets = [target for _, target in rows]
    mixed = len(set(targets)) > 1
    if is_node:
        check_keys(tree, where)
    value = as_number(tree["value"] if is_node else tree, what=f"the value{where}")
    assert abs(value - mean(rows)) <= 1e-4 * max(map(abs, targets)) + 1e-9, (
        f"You have the value {value:g}{where}, but the targets that reach it are {targets}. It "
        "should be their mean. Check which rows go to each side, and that each keeps its target."
        + cause(
            (value == sum(targets), "That is their sum."),
            (value == np.median(targets) != int(mean(rows)), "That is their median."),
            (value == int(mean(rows)), "That is their mean without its fraction."),
            (value == round(mean(rows), 2) or value == round(mean(rows), 4), "Do not round it."),
        )
    )
    if not is_node:
        assert not depth_left or not mixed or len(constant_columns(rows)) >= n_features, (
            f"You have a leaf{where}, but max_depth allows another split, and the targets "
            f"{targets} differ. Split there, even if it improves nothing."
            + cause(
                (
                    np.ptp(targets) < 1e-2,
                    "These targets are close, but not equal. Compare them without a tolerance.",
                ),
                (
                    depth_left == 1,
                    "You stop with one level still allowed. Check how you count the depth, and "
                    "that nothing else, such as having few rows, makes a leaf.",
                ),
            )
        )
        return
    assert depth_left, f"You split{where}, which is at max_depth. The root is at depth 0."
    assert mixed, f"You split{where}, but the targets there are all equal. Make a leaf."
    columns = list(range(len(rows[0][0])))
    split = check_split(tree["feature"], tree["threshold"], rows, columns, n_features, where)
    for side, branch in zip(("left", "right"), sides(rows, *split), strict=True):
        check_tree(tree[side], branch, depth_left - 1, n_features, f"{path}.{side}")


def check_growth(student, rng, X, y, max_depth, n_features):
    tree = student.grow_tree(np.array(X), np.array(y), max_depth, n_features, rng)
    check_tree(tree, pairs(X, y), max_depth, n_features)


@exercise("grow_tree", points=1)
def test_growth(student, rng):
    """With every column allowed, each node takes its best split, down to max_depth."""
    for max_depth in (1, 0, 2):
        check_growth(student, rng, [[1], [2], [5]], [1, 2, 9], max_depth, 1)
    check_growth(student, rng, datasets.numbers(rng, 14, 3), quarters(rng, 14), 3, 3)
    check_growth(student, rng, [[-1], [1], [2]], [-3e6, 1e6, 2e6], 2, 1)
    # Each split cuts off one row, so the tree is eleven levels deep.
    check_growth(student, rng, np.arange(12)[:, None], 4 ** np.arange(12), 20, 1)
    check_growth(student, rng, [[1], [2], [5]], [0.00125, 0.0025, 0.01], 1, 1)


@exercise("grow_tree", points=1)
def test_early_leaves(student, rng):
    """Equal targets and equal rows make a leaf; a split that improves nothing does not."""
    check_growth(student, rng, [[0], [1]], [3, 3], 2, 1)
    check_growth(student, rng, [[0], [0], [1]], [1, 2, 6], 5, 1)
    check_growth(student, rng, [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], 2, 2)
    check_growth(
        student, rng, datasets.table(rng, 12, 2, [0, 1, 4]), rng.integers(3, size=12), 9, 2
    )
    check_growth(student, rng, [[4, 2]], [0.5], 3, 1)
    # Rounding gives three equal targets of 0.1 a variance above 0. The next two are not equal.
    check_growth(student, rng, [[0], [1], [2]], [0.1, 0.1, 0.1], 2, 1)
    check_growth(student, rng, [[0], [1]], [1000, 1000.004], 2, 1)
    check_growth(student, rng, [[0], [1], [2]], [0.25, 0.75, 0.25], 2, 1)


def feature_of(tree, where):
    assert isinstance(tree, dict), (
        f"You have a leaf{where}, but the targets differ, every column varies and max_depth "
        "allows a split."
    )
    check_keys(tree, where)
    return as_number(tree["feature"], what=f"the feature{where}")


# Column 1 splits these rows best, then column 2, then column 0.
RANKED = np.array([[0, 0, 0], [1, 0, 1], [0, 1, 1]]), np.array([0, 2, 10])


@exercise("grow_tree", points=1)
def test_drawn_columns(student, rng):
    """A node searches n_features different columns, and every set is equally likely."""
    trees = repeat(student.grow_tree, 200, *RANKED, 1, 2, rng)
    for tree in trees[:5]:
        check_tree(tree, pairs(*RANKED), 1, 2)
    counts = [[feature_of(tree, " at root") for tree in trees].count(j) for j in range(3)]
    assert counts[0] == 0, (
        "A root split on column 0, the worst of the three, which cannot win among two different "
        "columns. Draw without replacement, and search all that you draw."
    )
    expect_frequency(
        counts[1],
        len(trees),
        2 / 3,
        f"{counts[1]} of {len(trees)} roots split on column 1, the best. It should be among the "
        "two drawn about two times in three. Draw n_features columns at random, from all of them.",
    )
    trees = repeat(student.grow_tree, 60, np.array([[7, 0], [7, 1]]), np.array([0, 4]), 1, 1, rng)
    splits = sum(isinstance(tree, dict) for tree in trees)
    expect_frequency(
        splits,
        len(trees),
        0.5,
        f"One of these two columns is constant, and {splits} of your {len(trees)} roots split. "
        "About half should: draw once, from all the columns, and if that gives no split, make a "
        "leaf.",
    )


# Both columns vary among any two of these rows, and either splits them down the middle.
TWINS = np.array([[0, 0], [1, 1], [2, 2], [3, 3]]), np.array([0, 1, 8, 9])


@exercise("grow_tree", points=1)
def test_fresh_draws(student, rng):
    """Each node makes its own draw, from rng."""
    trees = repeat(student.grow_tree, 60, *TWINS, 2, 1, rng)
    check_tree(trees[0], pairs(*TWINS), 2, 1)
    root = np.array([feature_of(tree, " at root") for tree in trees])
    left = np.array([feature_of(tree["left"], " at root.left") for tree in trees])
    right = np.array([feature_of(tree["right"], " at root.right") for tree in trees])
    expect_frequency(
        [sum(root == left), sum(root == right), sum(left == right)],
        len(trees),
        0.5,
        "With one column drawn out of two, any two nodes of a tree should share their feature "
        "about half the time. Draw afresh at each node, from all the columns.",
    )
    X, y = np.tile(TWINS[0], 20), TWINS[1]
    expect_repeatable(lambda own: features_in(student.grow_tree(X, y, 2, 1, own)), "tree")


def features_in(tree):
    if not isinstance(tree, dict):
        return []
    return [feature_of(tree, ""), *features_in(tree["left"]), *features_in(tree["right"])]


def node(feature, threshold, left, right, value):
    return {
        "feature": feature,
        "threshold": threshold,
        "left": left,
        "right": right,
        "value": value,
    }


def random_tree(rng, features):
    """A tree that asks about the features in turn; one side of each node may stop early."""
    value = float(quarters(rng))
    if not features:
        return value
    rests = [features[1:], features[1:] if rng.random() < 0.6 else []]
    left, right = (random_tree(rng, rests[i]) for i in rng.permutation(2))
    return node(features[0], float(rng.integers(-2, 3) / 2), left, right, value)


STUMP = node(0, 2.0, 1.5, 6.5, 4.0)


def staircase_of(depth):
    """A row that holds the whole number x ends at the leaf x, after x + 1 questions."""
    tree = float(depth)
    for x in reversed(range(depth)):
        tree = node(0, x + 0.5, float(x), tree, x + 0.75)
    return tree


@exercise("tree_predict", points=1)
def test_paths(compare, rng):
    """Rows follow the thresholds down to a leaf."""
    compare(STUMP, np.array([[1.0], [3.0]]))
    compare(2.5, np.array([[0.0, 1.0], [2.0, 3.0], [4.0, 5.0]]))
    compare(random_tree(rng, [2, 0, 1, 0]), quarters(rng, 12, 3) + 0.125)
    compare(staircase_of(12), np.array([[12.0], [11.0], [-4e6]]))
    # Leaves may be integers, or 0, and the first must not set the type of the rest.
    compare(node(0, -1, 0, 2.5, 1), np.array([[-3.0], [0.0]]))
    compare(3, np.array([[0.0]]))
    compare(node(0, 0.0, 0.00125, -4e6, 1.0), np.array([[-1.0], [1.0]]))


@exercise("tree_predict", points=1)
def test_rows_on_a_threshold(compare, rng):
    """Integer rows, and rows on a threshold or just above it."""
    compare(STUMP, np.array([[2], [3]]))
    compare(node(1, 0.0, 0.0, STUMP, 3.0), np.array([[3, 0], [2, 1]]))
    compare(random_tree(rng, [1, 0]), rng.integers(-2, 3, (12, 2)))
    compare(STUMP, np.array([[2.0], [2.00001]]))


@exercise("prune", points=1)
def test_one_node(compare):
    """A split stays if it lowers the squared error on the validation rows."""
    compare(STUMP, np.array([[1], [3]]), np.array([4, 5]))
    compare(STUMP, np.array([[2], [3]]), np.array([1, 7]))
    compare(2.5, np.array([[1]]), np.array([3]))
    # By absolute error, this split would stay.
    compare(STUMP, np.array([[3], [3], [3]]), np.array([7, 7, 0]))
    compare(STUMP, np.array([[3]]), np.array([5.2505]))
    compare(node(0, 0, -3e6, 5e6, 0), np.array([[-1], [1]]), np.array([-2e6, 9e6]))
    compare(node(0, 0, -3, 5, 0), np.array([[-1], [1]]), np.array([1, 1]))
    compare(0, np.array([[1]]), np.array([3]))
    compare(node(0, 0.5, 0.00125, 2.0, 1.0), np.array([[0.25], [0.75]]), np.array([0.0, 2.0]))


TWO_LEVELS = node(0, 2.0, 0.0, node(1, 0.5, -9.0, 19.0, 8.0), 4.0)


@exercise("prune", points=1)
def test_bottom_up(compare, rng):
    """Children are pruned first, each on the rows that reach it."""
    compare(TWO_LEVELS, np.array([[1, 0], [3, 0]]), np.array([0, 8]))
    compare(TWO_LEVELS, np.array([[2, 1], [3, 1]]), np.array([-5, 18]))
    compare(TWO_LEVELS, np.array([[1, 0], [3, 1]]), np.array([30, 14]))
    mirrored = node(0, 2.0, TWO_LEVELS["right"], 0.0, 4.0)
    compare(mirrored, np.array([[2, 0], [3, 0]]), np.array([8, -5]))
    compare(mirrored, np.array([[2, 1], [3, 1]]), np.array([18, 0]))
    X = np.array(list(product((-2, 2), repeat=3)))
    for _ in range(3):
        compare(random_tree(rng, [1, 2, 0]), X, quarters(rng, 8))
    compare(staircase_of(12), np.arange(12)[:, None], np.array([*range(11), 12]))
    # The sides have unequal numbers of rows, so their mean errors would mislead.
    compare(STUMP, np.array([[1], [3], [3], [3]]), np.array([4, 6, 6, 6]))


@exercise("prune", points=1)
def test_ties_and_unreached_nodes(compare, rng):
    """A split goes if it only ties, or if no row reaches it."""
    compare(STUMP, np.array([[3]]), np.array([5.25]))
    compare(TWO_LEVELS, np.array([[1, 0]]), np.array([1]))
    compare(random_tree(rng, [0, 1, 2]), quarters(rng, 4, 3), quarters(rng, 4))


# With these targets, a root's value spells out its sample: four times the mean, written in base
# 5, has one digit for the number of copies of each row.
SPELLING = np.array([[0.5, 0], [-1.5, 1], [1.5, 3], [-0.5, 2]]), np.array([1, 5, 25, 125])


def root_value(tree):
    return as_number(tree.get("value") if isinstance(tree, dict) else tree, what="a root's value")


def sample_of(tree):
    value = root_value(tree)
    total = round(4 * min(abs(value), 1000))
    copies = [total // 5**i % 5 for i in range(4)]
    assert abs(4 * value - total) < 0.01 and total <= 500 and sum(copies) == 4, (
        f"A tree's root has the value {value:g}, which is not the mean of four of the targets. "
        "Each sample needs exactly as many rows as X has, with repeats counted."
    )
    return copies


def forest_of(student, X, y, n_trees, max_depth, n_features, rng):
    forest = student.random_forest(X, y, n_trees, max_depth, n_features, rng)
    return as_list(forest, n_trees, what="your list of trees")


@exercise("random_forest", points=1)
def test_bootstrap_samples(student, rng):
    """Each tree has its own sample of n rows, drawn from rng with replacement."""
    copies = np.array([sample_of(tree) for tree in forest_of(student, *SPELLING, 200, 0, 2, rng)])
    left_out = (copies == 0).sum(axis=0)
    expect_frequency(
        left_out,
        len(copies),
        0.75**4,
        f"Your four rows were left out of {left_out.tolist()} of the {len(copies)} samples. Each "
        "should miss about 63. Draw a new sample for each tree, from all rows, with replacement."
        + cause(
            (
                not left_out.any(),
                "Every tree has each target exactly once. Draw with replacement, and select y by "
                "the same row numbers as X.",
            ),
            (
                (copies == copies[0]).all(),
                "Every tree has the same sample. Draw inside the loop, from the rng that you get.",
            ),
            (
                (copies[-20:] == copies[-1]).all(),
                "Your samples dwindle to one row. Do you draw each from the sample before it?",
            ),
            (
                (left_out == len(copies)).sum() == 1,
                f"Row {left_out.argmax()} is never drawn. `rng.integers(n)` gives 0 to n - 1.",
            ),
        ),
    )
    expect_repeatable(
        lambda own: list(map(sample_of, forest_of(student, *SPELLING, 10, 0, 2, own))), "forest"
    )


@exercise("random_forest", points=1)
def test_trees_fit_their_samples(student, rng):
    """Each tree is grown to max_depth on its sample, in which rows keep their targets."""
    for n_trees, max_depth in ((1, 1), (12, 1), (20, 2), (5, 9), (5, 0)):
        for tree in forest_of(student, *SPELLING, n_trees, max_depth, 2, rng):
            sample = np.repeat(range(4), sample_of(tree))
            try:
                check_tree(tree, pairs(SPELLING[0][sample], SPELLING[1][sample]), max_depth, 2)
            except AssertionError as problem:
                raise AssertionError(
                    f"A tree with the root value {root_value(tree):g} has the targets of rows "
                    f"{sample.tolist()}, but does not fit those rows of X. {problem}"
                ) from None
    forest = forest_of(student, np.array([[-0.5, 2.5]]), np.array([-1.25]), 2, 3, 1, rng)
    expect(forest, [-1.25, -1.25], what="forest")


@exercise("random_forest", points=1)
def test_forests_draw_columns(student, rng):
    """The trees of a forest search only n_features columns at each node."""
    # Column 1 settles these rows. Column 0 is constant, so a root that draws it is a leaf.
    X, y = np.array([[7, 0], [7, 1]]), np.array([0, 4])
    forest = [tree for tree in forest_of(student, X, y, 200, 1, 1, rng) if root_value(tree) == 2]
    assert forest, "No tree got both rows, though about half should. Draw a sample for each tree."
    roots = [feature_of(tree, " at root") for tree in forest if isinstance(tree, dict)]
    assert set(roots) <= {1}, (
        "A tree splits on a column other than 1, the only one that varies. Give grow_tree every "
        "column of X, in its place."
    )
    expect_frequency(
        len(roots),
        len(forest),
        0.5,
        f"Of your {len(forest)} trees that got both rows, {len(roots)} found the column that "
        "varies. Drawing one column of two, half should. Pass n_features and rng on to grow_tree.",
    )
    forest = forest_of(student, *TWINS, 60, 2, 1, rng)
    assert any(len(set(features_in(tree))) == 2 for tree in forest), (
        "None of your trees uses both columns. Columns are drawn for each node, not for each "
        "tree: give grow_tree all of them."
    )


@exercise("exponential_loss", points=1)
def test_loss(compare, rng):
    """Scores on the right side and on the wrong side."""
    compare(np.array([1, -1]), np.array([2.0, 0.5]))
    compare(datasets.labels(rng, 12, [-1, 1]), datasets.numbers(rng, 12))


@exercise("exponential_loss", points=0.5)
def test_extreme_scores(compare):
    """Integer scores, scores of zero and very confident ones."""
    compare(np.array([-1]), np.array([2]))
    compare(np.array([1, -1]), np.array([0, 0]))
    compare(np.array([1, 1]), np.array([-50.0, 50.0]))
    compare.within(atol=0)(np.array([1, -1]), np.array([45, -50]))


def stump(feature, threshold, sign, d):
    def classifier(rows):
        """A threshold on one column."""
        rows = as_array(rows, (None, d), what="the rows that you gave to a classifier")
        return np.where(rows[:, feature] > threshold, sign, -sign)

    return classifier


def weak_learner(X, y, calls, pick=np.argmin):
    """Picks a stump by its weighted error, and notes (weights, predictions) in `calls`."""
    splits = [(j, t) for j in range(X.shape[1]) for t in np.unique(X[:, j])[:-1] + 0.005]
    stumps = [(j, t, sign) for j, t in splits for sign in (1, -1)]
    predictions = np.array([np.where(X[:, j] > t, sign, -sign) for j, t, sign in stumps])

    def fit_weak(rows, labels, weights):
        """Returns a threshold on one column, chosen by its weighted error."""
        rows = as_array(rows, X.shape, what="the X that you gave to fit_weak")
        labels = as_array(labels, y.shape, what="the y that you gave to fit_weak")
        weights = as_array(weights, y.shape, what="the weights that you gave to fit_weak")
        assert abs(rows - X).max() < 1e-4 and (labels == y).all(), (
            "Give fit_weak X and y as they are. Only the weights change from round to round."
        )
        # Rounded, so that right answers which differ in the last digits get the same stump.
        choice = pick(((predictions != y) @ weights).round(5))
        calls.append((weights, predictions[choice]))
        return stump(*stumps[choice], X.shape[1])

    return fit_weak


def wrong_alpha(alpha, right):
    def is_times(factor):
        return math.isclose(alpha, factor * right, rel_tol=1e-3)

    return cause(
        (right < 0 <= alpha, "You never let alpha go below 0. With an error above 0.5, it should."),
        (is_times(-1), "Your alpha has the wrong sign. The error is the weight of the wrong rows."),
        (is_times(2), "Your alpha is twice too large: it lacks the half."),
        (is_times(1 / math.log(2)), "Your logarithm has base 2. It should be the natural one."),
        (is_times(1 / math.log(10)), "Your logarithm has base 10. It should be the natural one."),
        (abs(alpha - right) < 0.02, "Your alpha is nearly right. Do you add a constant, or round?"),
    )


def check_boosting(student, X, y, rounds, pick=np.argmin):
    """Follow the student's own run, so that a tie between two stumps cannot matter."""
    calls = []
    ensemble = student.adaboost(weak_learner(X, y, calls, pick), X, y, rounds)
    ensemble = as_list(ensemble, rounds, what="your list of (alpha, classifier) pairs")
    assert len(calls) == rounds, (
        f"You called fit_weak {len(calls)} times in {rounds} rounds. Call it once in each round."
    )
    scores = np.zeros(len(y))
    for number, (pair, (given, predictions)) in enumerate(zip(ensemble, calls, strict=True), 1):
        losses = np.exp(-y * scores)
        weights = losses / losses.sum()
        assert np.allclose(given, weights, rtol=1e-3, atol=1e-6), (
            f"In round {number} you gave fit_weak the weights {given.round(4).tolist()}, not "
            f"{weights.round(4).tolist()}. They start equal and always sum to 1. After each "
            "round, the rows that its classifier got wrong should hold half of the weight."
            + cause(
                (
                    abs(given.sum() - 1) > 1e-3,
                    f"Your weights sum to {given.sum():.4g}. Rescale them.",
                ),
                (
                    np.ptp(given) < 1e-9,
                    "Your weights are still equal. Does each row get its own factor, and does "
                    "fit_weak get the new weights?",
                ),
                (
                    number > 2,
                    "Your first update is right, and a later one is not. Multiply the weights "
                    "that the round began with, by a factor from this round's classifier.",
                ),
                (
                    np.allclose(given * weights, (given * weights)[0]),
                    "You move the weights the wrong way: the rows that were right gain. Check the "
                    "sign inside exp.",
                ),
                (
                    number == 2,
                    "Your first alpha is right, but the update after it is not. Right rows are "
                    "multiplied by exp(-alpha), and wrong ones by exp(alpha).",
                ),
            )
        )
        alpha, classifier = as_list(pair, 2, what=f"the pair for round {number}")
        assert callable(classifier), "Each pair is (alpha, classifier), with the function second."
        labels = as_array(classifier(X), y.shape, what=f"the result of round {number}'s classifier")
        assert np.array_equal(labels, predictions), (
            f"The classifier in your pair for round {number} is not the one that fit_weak returned "
            f"in that round: it labels the rows {labels.astype(int).tolist()}, not "
            f"{predictions.tolist()}. Store each round's own classifier, unchanged."
        )
        alpha = as_number(alpha, what=f"the alpha of round {number}")
        edge = weights @ (y * predictions)
        assert abs(alpha - np.arctanh(edge)) < 1e-3, (
            f"In round {number} the wrong rows have a total weight of {(1 - edge) / 2:.4g}, so "
            f"alpha is {np.arctanh(edge):.4g}, not {alpha:.4g}. Check your error, then the half "
            "and the natural log." + wrong_alpha(alpha, np.arctanh(edge))
        )
        scores += np.arctanh(edge) * predictions


# No stump gets all of these right, or all of them wrong.
STRIPES = np.array([[1], [2], [3], [4], [5]]), np.array([1, 1, -1, -1, 1])


def tangled(rng, n):
    """Random rows and the corners of XOR, which keep every stump's error between 0 and 1."""
    X, y = datasets.moons(rng, n, noise=0.3)
    return np.vstack([X, [[0, 0], [0, 1], [1, 0], [1, 1]]]), np.append(y, [1, -1, -1, 1])


@exercise("adaboost", points=1)
def test_first_round(student, rng):
    """One round, from equal weights, and no rounds at all."""
    check_boosting(student, *STRIPES, 1)
    check_boosting(student, *STRIPES, 0)
    check_boosting(student, *tangled(rng, 5), 1)
    # One row in 200 is wrong, so alpha is large.
    check_boosting(student, np.repeat([0, 1], 100)[:, None], np.repeat([1, -1], [99, 101]), 1)


@exercise("adaboost", points=1.5)
def test_later_rounds(student, rng):
    """Each round reweights the rows for the next."""
    check_boosting(student, *STRIPES, 2)
    check_boosting(student, *STRIPES, 12)
    check_boosting(student, *tangled(rng, 8), 6)


@exercise("adaboost", points=1)
def test_worse_than_chance(student):
    """A classifier with an error of a half or more is kept, with an alpha of 0 or less."""
    check_boosting(student, *STRIPES, 3, pick=np.argmax)
    check_boosting(student, np.array([[0], [0], [1], [1]]), np.array([1, -1, 1, -1]), 2)


def value_at(tree, x):
    while isinstance(tree, dict):
        tree = tree["left" if x <= as_number(tree["threshold"]) else "right"]
    return as_number(tree)


def staircase(tree, x, y):
    curve = [[point, value_at(tree, point)] for point in np.linspace(-1, 1, 81)]
    return Sketch().points(np.column_stack([x, y])).line(np.array(curve))


@picture("grow_tree", "A tree of depth 2, fitted to a wave")
def fitted_steps(answer, rng):
    x, y = datasets.wave(rng, 20)
    return staircase(answer.grow_tree(x[:, None], y, 2, 1, rng), x, y)


@picture("prune", "A tree with two bad splits, pruned on these validation points")
def pruned_steps(answer, rng):
    tree = node(0, 0.0, node(0, -0.5, -2.5, 1.2, -0.6), node(0, 0.5, -1.2, 2.5, 0.6), 0.0)
    x = np.linspace(-0.9, 0.9, 10)
    y = np.sin(np.pi * x).round(2)
    return staircase(answer.prune(tree, x[:, None], y), x, y)


@picture("adaboost", "The weighted vote after eight rounds")
def boosted_regions(answer, rng):
    X, y = tangled(rng, 26)
    ensemble = as_list(answer.adaboost(weak_learner(X, y, []), X, y, 8), 8)

    def vote(grid):
        scores = sum(as_number(alpha) * as_array(h(grid), (len(grid),)) for alpha, h in ensemble)
        return np.where(scores >= 0, 1, -1)

    return Sketch().regions(vote, X).points(X, y)
