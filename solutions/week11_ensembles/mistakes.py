import numpy as np
from week11 import best_split, grow_tree, tree_predict

from autograder import mistake


def squared_error(y):
    return np.var(y) * len(y)


def midpoints(column):
    values = np.unique(column)
    return (values[:-1] + values[1:]) / 2


def search(X, y, features, thresholds=midpoints, cost=squared_error, ceiling=np.inf):
    splits = [
        (cost(y[X[:, j] <= t]) + cost(y[X[:, j] > t]), j, t)
        for j in features
        for t in thresholds(X[:, j])
    ]
    return min(splits)[1:] if splits and min(splits)[0] < ceiling else None


@mistake(
    "best_split",
    "You add the two sides' variances, so a side of one row counts as much as a side of fifty. "
    "Add their sums of squared differences.",
)
def adds_variances(X, y, features):
    return search(X, y, features, cost=np.var)


@mistake(
    "best_split",
    "Your threshold is one of the column's own values. It should be halfway to the next one.",
)
def threshold_on_a_value(X, y, features):
    return search(X, y, features, thresholds=lambda column: np.unique(column)[:-1])


@mistake("best_split", "You search every column. Search only those in `features`.")
def ignores_features(X, y, features):
    return search(X, y, range(X.shape[1]))


@mistake(
    "best_split",
    "You return a position in `features`. Return the column number that is stored there.",
)
def position_in_features(X, y, features):
    return search(X[:, features], y, range(len(features)))


@mistake(
    "best_split",
    "You return None when no split lowers the cost. Return the best one anyway: as in XOR, it "
    "may open the way to a good split below.",
)
def insists_on_improvement(X, y, features):
    return search(X, y, features, ceiling=squared_error(y) - 1e-9)


def grow(X, y, depth, draw, stop_when_equal=True):
    if depth <= 0 or (stop_when_equal and np.ptp(y) == 0):
        return y.mean()
    split = best_split(X, y, draw())
    if split is None:
        return y.mean()
    node = {"feature": split[0], "threshold": split[1], "value": y.mean()}
    left = X[:, split[0]] <= split[1]
    for side, rows in (("left", left), ("right", ~left)):
        node[side] = grow(X[rows], y[rows], depth - 1, draw, stop_when_equal)
    return node


def drawing(X, n_features, rng, replace=False):
    return lambda: rng.choice(X.shape[1], n_features, replace=replace)


@mistake(
    "grow_tree",
    "Your tree is one level too deep. The root is at depth 0, so a max_depth of 0 is one leaf.",
)
def one_level_too_deep(X, y, max_depth, n_features, rng):
    return grow(X, y, max_depth + 1, drawing(X, n_features, rng))


@mistake("grow_tree", "You go on splitting rows whose targets are all equal. Make a leaf.")
def splits_equal_targets(X, y, max_depth, n_features, rng):
    return grow(X, y, max_depth, drawing(X, n_features, rng), stop_when_equal=False)


@mistake(
    "grow_tree",
    "Your roots always find the best column, as if nothing were drawn. Each node may search only "
    "n_features columns, drawn at random from all of them.",
)
def every_feature(X, y, max_depth, n_features, rng):
    return grow(X, y, max_depth, lambda: np.arange(X.shape[1]))


@mistake("grow_tree", "You draw the columns once for the whole tree. Draw afresh at each node.")
def one_draw_per_tree(X, y, max_depth, n_features, rng):
    features = drawing(X, n_features, rng)()
    return grow(X, y, max_depth, lambda: features)


@mistake(
    "grow_tree",
    "You can draw the same column twice, as rng.choice does by default. Draw without replacement.",
)
def columns_with_replacement(X, y, max_depth, n_features, rng):
    return grow(X, y, max_depth, drawing(X, n_features, rng, replace=True))


@mistake(
    "grow_tree",
    "You split rows whose targets are all 0.1. Rounding can leave equal numbers with a variance "
    "just above 0, so compare the targets themselves.",
)
def equal_by_variance(X, y, max_depth, n_features, rng):
    if max_depth == 0 or y.var() == 0:
        return y.mean()
    split = best_split(X, y, drawing(X, n_features, rng)())
    if split is None:
        return y.mean()
    node = {"feature": split[0], "threshold": split[1], "value": y.mean()}
    left = X[:, split[0]] <= split[1]
    for side, rows in (("left", left), ("right", ~left)):
        node[side] = equal_by_variance(X[rows], y[rows], max_depth - 1, n_features, rng)
    return node


def descend(node, row, goes_left=np.less_equal):
    while isinstance(node, dict):
        node = node["left" if goes_left(row[node["feature"]], node["threshold"]) else "right"]
    return node


@mistake("tree_predict", "You send a value that equals the threshold to the right. It goes left.")
def equal_goes_right(tree, X):
    return [descend(tree, row, np.less) for row in X]


@mistake("tree_predict", "Your sides are swapped. Values up to the threshold go left.")
def sides_swapped(tree, X):
    return [descend(tree, row, np.greater) for row in X]


@mistake(
    "tree_predict",
    "Your predictions lose their fractions when X holds integers. Store them in a float array, "
    "not one that copies the type of X.",
)
def truncated_predictions(tree, X):
    return np.array([descend(tree, row) for row in X]).astype(X.dtype)


@mistake(
    "tree_predict",
    'You return the "value" of the last node on the path. Go on to the leaf below it.',
)
def value_of_the_last_node(tree, X):
    def parent(node, row):
        child = node["left" if row[node["feature"]] <= node["threshold"] else "right"]
        return parent(child, row) if isinstance(child, dict) else node

    return [parent(tree, row)["value"] if isinstance(tree, dict) else tree for row in X]


@mistake("tree_predict", 'You ask every question of column 0. Each node names its own "feature".')
def always_the_first_column(tree, X):
    return [descend(tree, np.full(len(row), row[0])) for row in X]


@mistake(
    "tree_predict",
    'You ask every question of the root\'s column. Each node names its own "feature".',
)
def always_the_roots_column(tree, X):
    column = tree["feature"] if isinstance(tree, dict) else 0
    return [descend(tree, np.full(len(row), row[column])) for row in X]


def errors(tree, X, y):
    return np.sum((y - tree_predict(tree, X)) ** 2) if len(y) else 0.0


def helps(node, X, y):
    return errors(node, X, y) < errors(node["value"], X, y)


def cut(tree, X, y, keep=helps, children_first=True, route=True):
    if not isinstance(tree, dict):
        return tree
    node = dict(tree)
    left = X[:, tree["feature"]] <= tree["threshold"]
    for side, rows in (("left", left), ("right", ~left)):
        rows = rows if route else slice(None)
        node[side] = cut(tree[side], X[rows], y[rows], keep, children_first, route)
    return node if keep(node if children_first else tree, X, y) else tree["value"]


@mistake(
    "prune",
    "You judge a node before its children are pruned, so a good split is lost for a bad one "
    "beneath it. Prune the children first.",
)
def top_down(tree, X, y):
    return cut(tree, X, y, children_first=False)


@mistake(
    "prune",
    "You keep a split whose error equals that of the leaf, as when no row reaches it. A split "
    "stays only if it is strictly better.",
)
def keeps_ties(tree, X, y):
    return cut(tree, X, y, lambda node, X, y: errors(node, X, y) <= errors(node["value"], X, y))


@mistake(
    "prune",
    "You judge every node on all the validation rows. Pass each child only the rows that reach it.",
)
def every_row_at_every_node(tree, X, y):
    return cut(tree, X, y, route=False)


@mistake(
    "prune",
    "You only ever cut a node whose children are both leaves. Any node can become a leaf, even "
    "one with a split left beneath it.",
)
def only_the_lowest_nodes(tree, X, y):
    def keep(node, X, y):
        return dict in (type(node["left"]), type(node["right"])) or helps(node, X, y)

    return cut(tree, X, y, keep)


@mistake(
    "prune", "You keep a node that no row reaches. Its split gains nothing, so it becomes a leaf."
)
def keeps_unreached_nodes(tree, X, y):
    def cut(node, X, y):
        if not isinstance(node, dict) or not len(y):
            return node
        left = X[:, node["feature"]] <= node["threshold"]
        node = node | {"left": cut(node["left"], X[left], y[left])}
        node["right"] = cut(node["right"], X[~left], y[~left])
        helps = np.sum((tree_predict(node, X) - y) ** 2) < np.sum((node["value"] - y) ** 2)
        return node if helps else node["value"]

    return cut(tree, X, y)


@mistake("prune", "You compare sums of absolute errors. Square them.")
def absolute_errors(tree, X, y):
    def keep(node, X, y):
        return len(y) and abs(y - tree_predict(node, X)).sum() < abs(y - node["value"]).sum()

    return cut(tree, X, y, keep)


@mistake(
    "prune",
    "You judge the leaf by the mean of the validation targets. It would predict the node's "
    '"value".',
)
def leaf_is_refitted(tree, X, y):
    return cut(tree, X, y, lambda node, X, y: len(y) and errors(node, X, y) < squared_error(y))


@mistake(
    "prune", "You keep the splits that do harm, and cut those that help. Check your comparison."
)
def comparison_reversed(tree, X, y):
    return cut(tree, X, y, lambda node, X, y: errors(node, X, y) > errors(node["value"], X, y))


@mistake(
    "prune",
    "You judge only the root, and the nodes below it stay as they were. Prune each child, and "
    "keep what comes back.",
)
def root_only(tree, X, y):
    return tree if not isinstance(tree, dict) or helps(tree, X, y) else tree["value"]


@mistake(
    "random_forest",
    "Every tree gets each row exactly once. Draw the rows with replacement, so that some repeat "
    "and some are left out.",
)
def no_replacement(X, y, n_trees, max_depth, n_features, rng):
    samples = [rng.permutation(len(y)) for _ in range(n_trees)]
    return [grow_tree(X[rows], y[rows], max_depth, n_features, rng) for rows in samples]


@mistake("random_forest", "All your trees share one sample. Draw a new one for each tree.")
def one_sample_for_all(X, y, n_trees, max_depth, n_features, rng):
    rows = rng.choice(len(y), len(y))
    return [grow_tree(X[rows], y[rows], max_depth, n_features, rng) for _ in range(n_trees)]


@mistake(
    "random_forest",
    "You resample X and y separately, so rows lose their targets. Draw row numbers once for each "
    "tree, and use them for both.",
)
def rows_and_targets_drawn_apart(X, y, n_trees, max_depth, n_features, rng):
    return [
        grow_tree(rng.choice(X, len(y)), rng.choice(y, len(y)), max_depth, n_features, rng)
        for _ in range(n_trees)
    ]


@mistake(
    "random_forest",
    "Your trees may search every column, which is plain bagging. Pass n_features on to grow_tree.",
)
def plain_bagging(X, y, n_trees, max_depth, n_features, rng):
    samples = rng.choice(len(y), (n_trees, len(y)))
    return [grow_tree(X[rows], y[rows], max_depth, X.shape[1], rng) for rows in samples]


@mistake(
    "random_forest",
    "You pick n_features columns for each tree and hide the rest. Give grow_tree all of X: it "
    "draws columns for each node, and must number them as in X.",
)
def columns_chosen_per_tree(X, y, n_trees, max_depth, n_features, rng):
    forest = []
    for rows in rng.choice(len(y), (n_trees, len(y))):
        columns = np.sort(rng.choice(X.shape[1], n_features, replace=False))
        forest.append(grow_tree(X[rows][:, columns], y[rows], max_depth, n_features, rng))
    return forest


@mistake("exponential_loss", "You add up the rows' losses. Take their mean.")
def sum_over_rows(y, scores):
    return np.exp(-y * scores).sum()


@mistake("exponential_loss", "Your loss grows when the scores are right. Check the sign.")
def no_minus_sign(y, scores):
    return np.exp(y * scores).mean()


@mistake(
    "exponential_loss",
    "You use only the sign of each score. Its size matters too: a confident mistake costs more.",
)
def sign_of_the_score(y, scores):
    return np.exp(-y * np.sign(scores)).mean()


@mistake(
    "exponential_loss",
    "You average y * score and then take exp. Take exp for each row, and then the mean.",
)
def exp_of_the_mean(y, scores):
    return np.exp(np.mean(-y * scores))


@mistake(
    "exponential_loss", "Only the rows on the wrong side count in your loss. Every row has one."
)
def only_the_mistakes(y, scores):
    return np.mean(np.exp(-y * scores) * (y * scores < 0))


@mistake(
    "exponential_loss", "You multiply by the label after taking exp. It belongs in the exponent."
)
def label_outside(y, scores):
    return np.mean(-y * np.exp(scores))


def boost(fit_weak, X, y, rounds, scale=0.5, direction=-1, weighted=True, rescale=True):
    weights = np.full(len(y), 1 / len(y))
    ensemble = []
    for _ in range(rounds):
        classifier = fit_weak(X, y, weights)
        agreement = y * classifier(X)
        error = np.average(agreement < 0, weights=weights if weighted else None)
        alpha = scale * np.log(1 / error - 1)
        ensemble.append((alpha, classifier))
        weights = weights * np.exp(direction * alpha * agreement)
        weights = weights / weights.sum() if rescale else weights
    return ensemble


@mistake("adaboost", "Your alphas are twice the right size. The formula starts with a half.")
def alpha_without_the_half(fit_weak, X, y, rounds):
    return boost(fit_weak, X, y, rounds, scale=1)


@mistake(
    "adaboost",
    "Your error is the share of rows that are wrong. It should be their total weight.",
)
def unweighted_error(fit_weak, X, y, rounds):
    return boost(fit_weak, X, y, rounds, weighted=False)


@mistake("adaboost", "Your weights stop summing to 1. Rescale them after each update.")
def weights_not_rescaled(fit_weak, X, y, rounds):
    return boost(fit_weak, X, y, rounds, rescale=False)


@mistake(
    "adaboost",
    "You give more weight to the rows that were right. The mistakes should gain it: check the "
    "sign inside exp.",
)
def rewards_the_right_rows(fit_weak, X, y, rounds):
    return boost(fit_weak, X, y, rounds, direction=1)


@mistake(
    "adaboost",
    "You stop at, or drop, a classifier whose error is a half or more. Keep it: there are always "
    "`rounds` pairs.",
)
def stops_at_chance(fit_weak, X, y, rounds):
    return [pair for pair in boost(fit_weak, X, y, rounds) if pair[0] > 1e-12]
