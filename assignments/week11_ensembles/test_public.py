import numpy as np

from autograder import as_array, as_list, as_number, exercise, expect, repeat
from autograder.properties import advice

X = np.array([[1], [2], [3], [4], [5], [6]])
Y = np.array([1, 1, 1, 4, 4, 8])
INNER = {"feature": 1, "threshold": 0.5, "left": -9.5, "right": 20.5, "value": 8.0}
TREE = {"feature": 0, "threshold": 2.0, "left": 0.5, "right": INNER, "value": 4.0}


@exercise("best_split")
def test_best_split(compare):
    """One column, a choice of columns, a split that improves nothing, and no split."""
    compare(X, Y, np.array([0]))
    compare(np.array([[0, 5], [1, 7], [1, 5]]), np.array([0, 6, 5]), np.array([1]))
    compare(np.array([[0], [1]]), np.array([3, 3]), np.array([0]))
    compare(np.array([[4], [4]]), np.array([1, 2]), np.array([0]))


@exercise("grow_tree")
def test_one_column(compare, rng):
    """With one column, there is only one right tree."""
    for max_depth in (0, 1, 3):
        compare(X, Y, max_depth, 1, rng)


@exercise("grow_tree")
def test_random_columns(student, rng):
    """Each node draws its own columns, without replacement."""
    twins, y = np.array([[0, 0], [1, 1], [2, 2], [3, 3]]), np.array([0, 1, 8, 9])
    trees = repeat(student.grow_tree, 100, twins, y, 2, 1, rng)
    assert len({(tree["feature"], tree["left"]["feature"]) for tree in trees}) == 4, (
        "With n_features=1, a root and its left child should each use either column, whatever "
        "the other did. Draw n_features columns afresh at each node."
    )
    trees = repeat(student.grow_tree, 100, np.array([[7, 0], [7, 1]]), y[:2], 1, 2, rng)
    assert all(isinstance(tree, dict) for tree in trees), (
        "Drawing two columns out of two should always find column 1. Draw without replacement."
    )


@exercise("tree_predict")
def test_tree_predict(compare):
    """Integer rows, one of them on a threshold."""
    compare(TREE, np.array([[2, 1], [3, 0], [3, 1]]))


@exercise("prune")
def test_prune(compare):
    """A bad split under a good one, a good one under a bad one, and a node that no row reaches."""
    compare(TREE, np.array([[1, 0], [3, 0]]), np.array([0, 8]))
    compare(TREE, np.array([[1, 0], [3, 1]]), np.array([40, 15]))
    compare(TREE, np.array([[1, 1], [3, 1]]), np.array([-6, 19]))
    compare(TREE, np.array([[1, 0]]), np.array([1]))


@exercise("random_forest")
def test_random_forest(student, rng):
    """Samples differ, rows keep their targets, and n_features is used."""
    rows, y = np.array([[7, 0], [7, 1]]), np.array([0, 10])
    forest = as_list(student.random_forest(rows, y, 100, 0, 2, rng), 100)
    assert {as_number(leaf, what="a tree of depth 0") for leaf in forest} == {0, 5, 10}, (
        "Samples of two rows should have the means 0, 5 and 10. Draw a new one for each tree, "
        "with replacement."
    )
    forest = as_list(student.random_forest(rows, y, 200, 1, 1, rng), 200)
    assert {tree["left"] for tree in forest if isinstance(tree, dict)} == {0}, (
        "Some trees should split, and their left leaf should be 0, the first row's target. Use "
        "the same row numbers for X and y."
    )
    assert {tree["feature"] for tree in forest if isinstance(tree, dict)} == {1}, (
        "Only column 1 varies, so every split should name it. Give grow_tree all the columns of X."
    )
    assert any(tree == 5 for tree in forest), (
        "With n_features=1, some trees should get both rows but draw only the constant column, "
        "and so be the leaf 5. Pass n_features on to grow_tree."
    )


@exercise("exponential_loss")
def test_exponential_loss(compare):
    """Two right scores and a wrong one."""
    compare(np.array([1, -1, -1]), np.array([0.5, -2.0, 1.5]))


@exercise("adaboost")
def test_adaboost(student):
    """The first two rounds of the handout's example."""
    given = []

    def fit_weak(X, y, weights):
        """Says +1 up to 2.5 in the first round, and +1 above 4.5 in the second."""
        given.append(as_array(weights, (5,), what="the weights that you gave to fit_weak"))
        threshold, sign = (2.5, 1) if len(given) == 1 else (4.5, -1)
        return lambda rows: np.where(np.asarray(rows)[:, 0] <= threshold, sign, -sign)

    ensemble = as_list(student.adaboost(fit_weak, X[:5], np.array([1, 1, -1, -1, 1]), 2), 2)
    alphas = [as_list(pair, 2, what="each (alpha, classifier) pair")[0] for pair in ensemble]
    expect(alphas, [0.693147, 0.549306], what="alphas")
    with advice("These are the weights that you gave to fit_weak, with a row for each round."):
        expect(given, [[0.2] * 5, [0.125] * 4 + [0.5]], what="weights")
