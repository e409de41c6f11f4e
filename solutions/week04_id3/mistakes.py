from collections import Counter

import numpy as np
from week04 import entropy, information_gain

from autograder import mistake


def shares_of(labels):
    return np.unique(labels, return_counts=True)[1] / len(labels)


@mistake("entropy", "Your value is 0.693 times the expected one. Which base does your log use?")
def natural_log(labels):
    return -np.sum(shares_of(labels) * np.log(shares_of(labels)))


@mistake("entropy", "Your entropy is negative. The log of a share is below zero: check the sign.")
def no_minus_sign(labels):
    return np.sum(shares_of(labels) * np.log2(shares_of(labels)))


@mistake("entropy", "You treat the labels as two classes. The sum needs a term for every class.")
def two_classes_only(labels):
    p = np.mean(labels == labels[0])
    return 0.0 if p == 1 else -p * np.log2(p) - (1 - p) * np.log2(1 - p)


@mistake(
    "entropy",
    "Your counting works only for labels 0, 1, 2, ..., as np.bincount does. Labels may be "
    "negative or text: count the distinct values that are really there.",
)
def counts_with_bincount(labels):
    counts = np.bincount(labels)
    shares = counts[counts > 0] / len(labels)
    return -np.sum(shares * np.log2(shares))


@mistake("entropy", "You add up the logs of the shares. Each is first multiplied by its own share.")
def logs_not_weighted(labels):
    return -np.log2(shares_of(labels)).sum()


@mistake(
    "entropy",
    "You use each class's count where its share belongs. Divide the counts by the number of "
    "labels.",
)
def counts_for_shares(labels):
    counts = shares_of(labels) * len(labels)
    return -counts @ np.log2(counts)


@mistake("entropy", "You add a term for each row. Each class should have just one.")
def term_for_each_row(labels):
    shares = shares_of(labels)
    return -(shares**2 * len(labels)) @ np.log2(shares)


@mistake("entropy", "You average the classes' terms. Add them up.")
def mean_over_classes(labels):
    return -np.mean(shares_of(labels) * np.log2(shares_of(labels)))


@mistake("entropy", "This is the Gini impurity. The entropy uses the log of each share.")
def gini_impurity(labels):
    return 1 - np.sum(shares_of(labels) ** 2)


def branches_of(feature, labels):
    return [labels[feature == value] for value in np.unique(feature)]


def weighted_entropy(branches):
    return np.average([entropy(b) for b in branches], weights=[len(b) for b in branches])


@mistake(
    "information_gain",
    "You take a plain mean of the branches' entropies. Weight each by its share of the rows.",
)
def unweighted_branches(feature, labels):
    return entropy(labels) - np.mean([entropy(b) for b in branches_of(feature, labels)])


@mistake(
    "information_gain",
    "You return the entropy that is left after the split. The gain is how far the entropy fell.",
)
def entropy_after_the_split(feature, labels):
    return weighted_entropy(branches_of(feature, labels))


@mistake("information_gain", "You split the rows in two. Every distinct value needs a branch.")
def two_branches(feature, labels):
    sides = branches_of(feature == feature[0], labels)
    return entropy(labels) - weighted_entropy(sides)


@mistake(
    "information_gain",
    "You subtract from the entropy of the feature. The gain is a fall in the labels' entropy.",
)
def starts_from_the_feature(feature, labels):
    return entropy(feature) - weighted_entropy(branches_of(feature, labels))


@mistake(
    "information_gain",
    "You lose the rows whose value is negative. Take the values that are in the column, and do "
    "not count up from 0.",
)
def values_from_zero(feature, labels):
    kept = feature >= 0 if feature.dtype.kind == "i" else slice(None)
    branches = branches_of(feature[kept], labels[kept])
    return entropy(labels) - sum(len(b) * entropy(b) for b in branches) / len(labels)


@mistake(
    "information_gain",
    "Your gain has the wrong sign. It is the entropy before the split, minus the entropy after it.",
)
def after_minus_before(feature, labels):
    return weighted_entropy(branches_of(feature, labels)) - entropy(labels)


@mistake(
    "information_gain",
    "You subtract each branch's whole entropy. Weight each by its share of the rows.",
)
def branches_added_up(feature, labels):
    return entropy(labels) - sum(entropy(b) for b in branches_of(feature, labels))


@mistake("information_gain", "You weight each branch by its number of rows. Use its share of them.")
def weighted_by_counts(feature, labels):
    return entropy(labels) - len(labels) * weighted_entropy(branches_of(feature, labels))


@mistake(
    "information_gain",
    "You subtract a branch once for each of its rows. Loop over the distinct values.",
)
def branch_for_each_row(feature, labels):
    return entropy(labels) - sum(
        np.mean(feature == v) * entropy(labels[feature == v]) for v in feature
    )


@mistake(
    "information_gain",
    "Your gain is the whole entropy of the labels, so your branches all count as pure. Take the "
    "entropy of each branch's labels.",
)
def entropy_of_the_branch_values(feature, labels):
    return entropy(labels)


def majority(y):
    classes, counts = np.unique(y, return_counts=True)
    return classes[counts.argmax()]


def best_feature(X, y, unused):
    return max(unused, key=lambda j: information_gain(X[:, j], y))


def is_finished(X, y, unused):
    return len(set(y)) == 1 or not unused


def grow(X, y, unused=None, vote=majority, choose=best_feature, stop=is_finished):
    unused = range(X.shape[1]) if unused is None else unused
    if stop(X, y, unused):
        return vote(y)
    j = choose(X, y, unused)
    rest = [k for k in unused if k != j]
    children = {
        v: grow(X[X[:, j] == v], y[X[:, j] == v], rest, vote, choose, stop)
        for v in np.unique(X[:, j])
    }
    return {"feature": j, "children": children, "default": vote(y)}


def nodes_of(tree):
    if isinstance(tree, dict):
        yield tree
        for child in tree["children"].values():
            yield from nodes_of(child)


@mistake(
    "id3",
    "You stop when the best gain is zero. Split anyway: in XOR, the first feature gains nothing "
    "and the second then settles every row.",
)
def stops_at_zero_gain(X, y):
    def stop(X, y, unused):
        return all(information_gain(X[:, j], y) < 1e-9 for j in unused)

    return grow(X, y, stop=stop)


@mistake("id3", "You go on splitting rows whose labels all agree. Such rows should be a leaf.")
def splits_pure_rows(X, y):
    return grow(X, y, stop=lambda X, y, unused: not unused)


@mistake(
    "id3",
    "When labels tie for the majority you take the first one seen, as Counter.most_common does. "
    "Ties go to the smallest label.",
)
def tie_goes_to_first_seen(X, y):
    return grow(X, y, vote=lambda y: Counter(y).most_common(1)[0][0])


@mistake(
    "id3",
    "You rank the features once, on the whole table. Work out the gains afresh at each node, "
    "from the rows that reach it.",
)
def gains_from_the_whole_table(X, y):
    return grow(X, y, choose=lambda rows, labels, unused: best_feature(X, y, unused))


@mistake(
    "id3",
    "Every node of yours has the root's default. Each needs the majority of its own rows.",
)
def default_from_the_root(X, y):
    tree = grow(X, y)
    for node in nodes_of(tree):
        node["default"] = majority(y)
    return tree


@mistake(
    "id3",
    'Below the root, your "feature" counts only the columns that are left. It must be a column '
    "of the original X: keep X whole, and track which features are unused.",
)
def deletes_the_used_column(X, y):
    if is_finished(X, y, range(X.shape[1])):
        return majority(y)
    j = best_feature(X, y, range(X.shape[1]))
    children = {
        v: deletes_the_used_column(np.delete(X[X[:, j] == v], j, axis=1), y[X[:, j] == v])
        for v in np.unique(X[:, j])
    }
    return {"feature": j, "children": children, "default": majority(y)}


@mistake(
    "id3",
    "A feature used in one branch is missing from its siblings. Are they sharing one list of "
    "unused features? Each child needs its own.",
)
def siblings_share_used_features(X, y):
    shared = list(range(X.shape[1]))

    def choose(X, y, unused):
        return shared.pop(shared.index(best_feature(X, y, shared)))

    return grow(X, y, choose=choose, stop=lambda X, y, unused: is_finished(X, y, shared))


@mistake(
    "id3",
    "You stop only when the labels agree, but equal rows can have different labels. What should "
    "happen when no unused feature is left?",
)
def never_runs_out_of_features(X, y):
    return grow(X, y, stop=lambda X, y, unused: len(set(y)) == 1)


@mistake(
    "id3", "When labels tie for the majority you take the largest. Ties go to the smallest label."
)
def tie_goes_to_largest(X, y):
    return grow(X, y, vote=lambda y: max(y, key=lambda label: (np.sum(y == label), label)))


def walk(node, row, unseen):
    while isinstance(node, dict):
        value = row[node["feature"]]
        node = node["children"][value] if value in node["children"] else unseen(node, value)
    return node


def own_default(node, value):
    return node["default"]


@mistake(
    "tree_predict",
    "You look up a value that has no child. Check for that first, and use the node's default.",
)
def unseen_value_crashes(tree, X):
    return [walk(tree, row, lambda node, value: node["children"][value]) for row in X]


@mistake(
    "tree_predict",
    "An unseen value gets the root's default. Use that of the node where the row got stuck.",
)
def falls_back_to_the_root(tree, X):
    return [walk(tree, row, lambda node, value: tree["default"]) for row in X]


@mistake(
    "tree_predict",
    "Your text labels are cut to one letter. An array made with dtype=str holds one character "
    "in each place: collect the labels first, and make the array afterwards.",
)
def labels_cut_short(tree, X):
    labels = [walk(tree, row, own_default) for row in X]
    predictions = np.empty(len(X), dtype=type(labels[0]))
    predictions[:] = labels
    return predictions


@mistake(
    "tree_predict",
    "A leaf with label 0 is taken for a missing child, because 0 counts as false. Ask whether "
    "the value is among the children, not whether the child is true.",
)
def zero_leaf_counts_as_missing(tree, X):
    def follow(node, row):
        while isinstance(node, dict):
            node = node["children"].get(row[node["feature"]]) or node["default"]
        return node

    return [follow(tree, row) for row in X]


@mistake(
    "tree_predict",
    'A row whose value has no child gets None. It should get that node\'s "default".',
)
def unseen_value_gives_none(tree, X):
    return [walk(tree, row, lambda node, value: None) for row in X]


@mistake(
    "tree_predict",
    "A row that needs a second question does not get it. Go on down until you reach a leaf.",
)
def one_question_only(tree, X):
    def step(node, row):
        return (
            node["children"].get(row[node["feature"]], node["default"])
            if isinstance(node, dict)
            else node
        )

    ends = (step(tree, row) for row in X)
    return [end["default"] if isinstance(end, dict) else end for end in ends]


@mistake(
    "tree_predict",
    'A value with no child goes down the first branch. It should get that node\'s "default".',
)
def unseen_takes_the_first_child(tree, X):
    return [walk(tree, row, lambda node, value: next(iter(node["children"].values()))) for row in X]


@mistake(
    "gain_ratio",
    "You divide by the entropy of the labels. Divide by that of the feature's own values.",
)
def divides_by_label_entropy(feature, labels):
    return information_gain(feature, labels) / entropy(labels) if entropy(labels) else 0.0


@mistake(
    "gain_ratio",
    "A feature with one value has entropy 0, and you divide by it. Its ratio is defined as 0.",
)
def divides_by_zero(feature, labels):
    return information_gain(feature, labels) / entropy(feature)


@mistake(
    "gain_ratio",
    "You divide by the log of the number of values. That is the feature's entropy only when its "
    "values are equally common.",
)
def assumes_equal_branches(feature, labels):
    count = len(set(feature))
    return information_gain(feature, labels) / np.log2(count) if count > 1 else 0.0


@mistake("gain_ratio", "You divide by the number of values. Divide by their entropy.")
def divides_by_the_count(feature, labels):
    return information_gain(feature, labels) / len(set(feature))


@mistake(
    "gain_ratio",
    "You divide by the labels' entropy after the split. Divide by that of the feature's own "
    "values.",
)
def divides_by_what_is_left(feature, labels):
    left = weighted_entropy(branches_of(feature, labels))
    return information_gain(feature, labels) / left if left else 0.0


def cut(tree, depth, leaf=lambda node: node["default"]):
    if not isinstance(tree, dict):
        return tree
    if depth <= 0:
        return leaf(tree)
    return {**tree, "children": {v: cut(t, depth - 1, leaf) for v, t in tree["children"].items()}}


@mistake(
    "limit_depth",
    "You keep one level too many. The root is at depth 0, so a max_depth of 0 leaves one leaf.",
)
def one_level_too_deep(tree, max_depth):
    return cut(tree, max_depth + 1)


@mistake(
    "limit_depth",
    "You cut one level too early. With a max_depth of 1, the root still asks its question.",
)
def one_level_too_shallow(tree, max_depth):
    return cut(tree, max_depth - 1)


@mistake(
    "limit_depth",
    "Your new leaves all have the root's default. A node that is cut becomes its own default.",
)
def leaves_from_the_root(tree, max_depth):
    return cut(tree, max_depth, lambda node: tree["default"])


@mistake(
    "limit_depth",
    "You turn a node whose children all agree into a leaf. Above max_depth, everything stays as "
    "it is.",
)
def merges_equal_children(tree, max_depth):
    def merged(node):
        if not isinstance(node, dict):
            return node
        children = {value: merged(child) for value, child in node["children"].items()}
        first, *others = children.values()
        same = not isinstance(first, dict) and all(other == first for other in others)
        return first if same else {**node, "children": children}

    return merged(cut(tree, max_depth))


@mistake(
    "limit_depth",
    "You cut the tree only when max_depth is 0. Does each child get a max_depth that is one less, "
    "and do you keep what it returns?",
)
def cuts_only_the_root(tree, max_depth):
    return cut(tree, 99 * max_depth)


@mistake(
    "limit_depth",
    'A node that you cut becomes one of its leaves. It should become its own "default".',
)
def first_child_as_leaf(tree, max_depth):
    return cut(tree, max_depth, lambda node: next(iter(cut(node, 1)["children"].values())))
